//go:build e2e

package e2e

import (
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

type vpc struct {
	ID    string `xml:"vpcId"`
	Block string `xml:"cidrBlock"`
	Tags  []struct {
		Key   string `xml:"key"`
		Value string `xml:"value"`
	} `xml:"tagSet>item"`
}

// callEC2 asks the emulator itself, since the aws CLI takes a second to start.
func callEC2(ts *testscript.TestScript, action string, form url.Values) []byte {
	form.Set("Action", action)
	form.Set("Version", "2016-11-15")
	request, err := http.NewRequest(http.MethodPost, ts.Getenv("AWS_ENDPOINT_URL"), strings.NewReader(form.Encode()))
	ts.Check(err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	// The emulator reads the region and the service here, and checks no signature.
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20260101/"+ts.Getenv("AWS_REGION")+
		"/ec2/aws4_request, SignedHeaders=host, Signature=0")
	response, err := http.DefaultClient.Do(request)
	ts.Check(err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	ts.Check(err)
	if response.StatusCode != http.StatusOK {
		ts.Fatalf("%s: %s\n%s", action, response.Status, answer)
	}
	return answer
}

func findVPCs(ts *testscript.TestScript, filter, value string) []vpc {
	var found struct {
		VPCs []vpc `xml:"vpcSet>item"`
	}
	form := url.Values{"Filter.1.Name": {filter}, "Filter.1.Value.1": {value}}
	ts.Check(xml.Unmarshal(callEC2(ts, "DescribeVpcs", form), &found))
	if len(found.VPCs) == 0 {
		ts.Fatalf("no VPC has %s %s", filter, value)
	}
	return found.VPCs
}

// tag-vpcs GLOB KEY=VALUE plays the outsider, who tags the VPCs whose address block matches.
func tagVPCs(ts *testscript.TestScript, _ bool, args []string) {
	key, value, _ := strings.Cut(args[1], "=")
	for _, vpc := range findVPCs(ts, "cidr", args[0]) {
		callEC2(ts, "CreateTags", url.Values{"ResourceId.1": {vpc.ID}, "Tag.1.Key": {key}, "Tag.1.Value": {value}})
	}
}

// vpc-tags prints what the API holds, a line for each VPC: its address block, then KEY=VALUE in order.
func vpcTags(ts *testscript.TestScript, _ bool, _ []string) {
	for _, vpc := range findVPCs(ts, "is-default", "false") {
		var tags []string
		for _, tag := range vpc.Tags {
			tags = append(tags, tag.Key+"="+tag.Value)
		}
		slices.Sort(tags)
		_, err := fmt.Fprintln(ts.Stdout(), vpc.Block, strings.Join(tags, " "))
		ts.Check(err)
	}
}
