//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// regions keep parallel stories apart. IAM is global, so roles are named after $NAME.
var regions = []string{
	"eu-west-1", "eu-west-2", "eu-west-3", "eu-central-1", "eu-north-1", "us-east-2", "us-west-1", "us-west-2",
	"ca-central-1", "sa-east-1", "ap-south-1", "ap-northeast-1", "ap-northeast-2", "ap-southeast-1", "ap-southeast-2",
}

// awsCloud returns the script command aws-cloud, which points the provider and the aws CLI at a region of
// their own in the moto emulator. The first story that asks starts the emulator.
func awsCloud(t *testing.T) func(*testscript.TestScript, bool, []string) {
	t.Helper()
	dir, proxy := t.TempDir(), refusingProxy(t)
	endpoint := sync.OnceValues(func() (string, error) { return startMoto(t, dir, proxy) })
	var taken atomic.Int32
	return func(ts *testscript.TestScript, _ bool, _ []string) {
		stayOnLoopback(ts, proxy)
		url, err := endpoint()
		ts.Check(err)
		next := int(taken.Add(1)) - 1
		if next >= len(regions) {
			ts.Fatalf("every region is taken; add one to the list in aws_test.go")
		}
		for name, value := range map[string]string{
			"AWS_ENDPOINT_URL": url, "AWS_REGION": regions[next], "AWS_DEFAULT_REGION": regions[next],
			"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true",
			"AWS_MAX_ATTEMPTS": "2", "AWS_DEFAULT_OUTPUT": "text", "AWS_PAGER": "",
		} {
			ts.Setenv(name, value)
		}
	}
}

// refusingProxy passes nothing on, and fails the test when a tool asks for a host that is not among those expected.
func refusingProxy(t testing.TB, expected ...string) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !slices.Contains(expected, r.Host) {
			t.Errorf("a story tried to reach %s", r.Host)
		}
		http.Error(w, "the stories stay on loopback", http.StatusForbidden)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// startMoto returns its failures, because it runs in a story's goroutine, which cannot stop t.
func startMoto(t testing.TB, dir, proxy string) (url string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	port := listener.Addr().(*net.TCPAddr).Port
	_ = listener.Close() // it only found a free port
	server := command(dir, "moto_server", "-H", "127.0.0.1", "-p", fmt.Sprint(port))
	server.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "AWS_EC2_METADATA_DISABLED=true",
		"HTTP_PROXY=" + proxy, "HTTPS_PROXY=" + proxy, "NO_PROXY=127.0.0.1"}
	if err := launch(t, server); err != nil {
		return "", err
	}
	url = fmt.Sprintf("http://127.0.0.1:%d", port)
	for range 240 {
		if response, err := http.Get(url + "/moto-api/"); err == nil {
			return url, response.Body.Close()
		}
		time.Sleep(500 * time.Millisecond)
	}
	log, _ := os.ReadFile(filepath.Join(dir, "moto_server.log"))
	return "", fmt.Errorf("moto did not become ready:\n%s", log)
}
