//go:build e2e

package e2e

import (
	"regexp"
	"strconv"
	"strings"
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

// BenchmarkTrials reports the time and the API reads of quiet and audit as multiples of a plan's. An outsider has put
// a label and an annotation on 100 config maps, so both commands make all of their plans.
func BenchmarkTrials(b *testing.B) {
	useTools(b)
	config, dir := startCluster(b), b.TempDir()
	b.Setenv("KUBECONFIG", config)
	b.Setenv("KUBE_CONFIG_PATH", config)
	writeFile(b, dir, "main.tf", requireProvider("kubernetes", "2.38.0")+configMaps)
	mustRun(b, dir, "sh", "-c", "tofu init && tofu apply -auto-approve && "+
		"kubectl label configmaps -l app=many team=a && kubectl annotate configmaps -l app=many example.com/owner=a")
	readsSoFar := func() (reads float64) {
		metrics := mustRun(b, dir, "kubectl", "get", "--raw", "/metrics")
		for _, match := range configMapReads.FindAllStringSubmatch(metrics, -1) {
			count, _ := strconv.ParseFloat(match[1], 64) // It is all digits.
			reads += count
		}
		return reads
	}
	seconds, reads := map[string]float64{}, map[string]float64{}
	for b.Loop() {
		for _, line := range []string{"tofu plan", "tfignore quiet", "tfignore audit"} {
			words, before, start := strings.Fields(line), readsSoFar(), time.Now()
			printed, _ := command(dir, words[0], words[1:]...).CombinedOutput() // A finding gives exit code 1.
			seconds[words[1]] += time.Since(start).Seconds()
			reads[words[1]] += readsSoFar() - before
			if !regexp.MustCompile(`example.com/owner|labels\["team"\]`).Match(printed) {
				b.Fatalf("%s found nothing, so its time means nothing:\n%s", line, printed)
			}
		}
	}
	b.ReportMetric(seconds["plan"]/float64(b.N), "s/plan")
	for _, name := range []string{"quiet", "audit"} {
		b.ReportMetric(seconds[name]/seconds["plan"], name+"-time/plan")
		b.ReportMetric(reads[name]/reads["plan"], name+"-reads/plan")
	}
}
