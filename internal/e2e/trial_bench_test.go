//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const configMaps = `
resource "kubernetes_config_map_v1" "many" {
  count = 100
  metadata {
    name   = "many-${count.index}"
    labels = { app = "many" }
  }
  data = { index = count.index }
  lifecycle {
    ignore_changes = [metadata[0].labels]
  }
}
`

var configMapReads = regexp.MustCompile(`(?m)^apiserver_request_total\{.*resource="configmaps".*verb="GET".* (\d+)$`)

const logGroups = `
resource "aws_cloudwatch_log_group" "covered" {
  count = 50
  name  = "many-${count.index}"
  tags  = { App = "many" }
  lifecycle {
    ignore_changes = [tags]
  }
}

resource "aws_cloudwatch_log_group" "bare" {
  count = 50
  name  = "many-${50 + count.index}"
  tags  = { App = "many" }
}
`

// BenchmarkTrials reports the time and the API reads of quiet and audit as multiples of a plan's. An outsider has
// changed 100 objects, so that quiet has an entry to prove and audit has one to narrow.
func BenchmarkTrials(b *testing.B) {
	useTools(b)
	b.Run("kubernetes", func(b *testing.B) {
		config, dir := startCluster(b), b.TempDir()
		b.Setenv("KUBECONFIG", config)
		b.Setenv("KUBE_CONFIG_PATH", config)
		writeFile(b, dir, "main.tf", requireProvider("kubernetes", "2.38.0")+configMaps)
		mustRun(b, dir, "sh", "-c", "tofu init && tofu apply -auto-approve && "+
			"kubectl label configmaps -l app=many Owner=a && kubectl annotate configmaps -l app=many Owner=a")
		compareWithPlan(b, dir, func() (reads float64) {
			metrics := mustRun(b, dir, "kubectl", "get", "--raw", "/metrics")
			for _, match := range configMapReads.FindAllStringSubmatch(metrics, -1) {
				count, _ := strconv.ParseFloat(match[1], 64) // It is all digits.
				reads += count
			}
			return reads
		})
	})
	b.Run("aws", func(b *testing.B) {
		dir := b.TempDir()
		endpoint, calls := countedMoto(b)
		writeFile(b, dir, "main.tf", requireProvider("aws", "6.46.0")+logGroups)
		mustRun(b, dir, "sh", "-c", "tofu init && tofu apply -auto-approve")
		for i := range 100 {
			tagLogGroup(b, endpoint, fmt.Sprint("many-", i))
		}
		compareWithPlan(b, dir, func() float64 { return float64(calls.Load()) })
	})
}

// countedMoto points the provider at a new emulator, and counts the calls to its service for logs.
func countedMoto(b *testing.B) (endpoint string, calls *atomic.Int64) {
	b.Helper()
	proxy := refusingProxy(b)
	endpoint, err := startMoto(b, b.TempDir(), proxy)
	if err != nil {
		b.Fatal(err)
	}
	target, _ := url.Parse(endpoint) // It has answered.
	moto, calls := httputil.NewSingleHostReverseProxy(target), new(atomic.Int64)
	counter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Header.Get("X-Amz-Target"), "Logs_") {
			calls.Add(1)
		}
		moto.ServeHTTP(w, r)
	}))
	b.Cleanup(counter.Close)
	for name, value := range map[string]string{"AWS_ENDPOINT_URL": counter.URL, "AWS_REGION": "us-east-1",
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "HOME": b.TempDir(),
		"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": "127.0.0.1"} {
		b.Setenv(name, value)
	}
	return endpoint, calls
}

// tagLogGroup calls the emulator itself, since the aws CLI takes a second to start.
func tagLogGroup(b *testing.B, endpoint, name string) {
	b.Helper()
	body := fmt.Sprintf(`{"logGroupName": %q, "tags": {"Owner": "a"}}`, name)
	request, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, endpoint, strings.NewReader(body))
	request.Header.Set("X-Amz-Target", "Logs_20140328.TagLogGroup")
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/logs/aws4_request")
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
		b.Fatalf("%s is not tagged: %v, %v", name, response, err)
	}
}

func compareWithPlan(b *testing.B, dir string, readsSoFar func() float64) {
	b.Helper()
	runs := []struct {
		name, line, prints  string
		seconds, cpu, reads float64
	}{
		{name: "plan", line: "tofu plan", prints: `"Owner"`},
		{name: "quiet", line: "tfignore quiet", prints: "would change 1 block"},
		{name: "audit", line: "tfignore audit", prints: "is needed only for"},
		{name: "audit-diff", line: "tfignore audit --diff", prints: "would change 1 block"},
	}
	for b.Loop() {
		for i := range runs {
			r, words := &runs[i], strings.Fields(runs[i].line)
			cmd, before, start := command(dir, words[0], words[1:]...), readsSoFar(), time.Now()
			printed, err := cmd.CombinedOutput()
			if r.seconds += time.Since(start).Seconds(); err != nil || !strings.Contains(string(printed), r.prints) {
				b.Fatalf("%s found nothing, so its time means nothing: %v\n%s", r.line, err, printed)
			}
			r.cpu += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
			r.reads += readsSoFar() - before
		}
	}
	plan := runs[0]
	b.ReportMetric(plan.seconds/float64(b.N), "s/plan")
	for _, r := range runs[1:] {
		b.ReportMetric(r.seconds/plan.seconds, r.name+"-time/plan")
		b.ReportMetric(r.cpu/plan.cpu, r.name+"-cpu/plan")
		b.ReportMetric(r.reads/plan.reads, r.name+"-reads/plan")
	}
}
