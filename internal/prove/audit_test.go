package prove

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/report"
	"github.com/tfignore/tfignore/internal/trial"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

const (
	manyKeysCode = `resource "kubernetes_config_map_v1" "many" {
  metadata {
    name = "many"
  }
  data = %s
  lifecycle {
    ignore_changes = [data]
  }
}
`
	manyKeysPlan = `{"format_version": "1.2", "resource_changes": [{"address": "kubernetes_config_map_v1.many",
"mode": "managed", "type": "kubernetes_config_map_v1", "name": "many", "change": {"actions": [%q],
"before": {"data": {%s}}, "after": {"data": {%s}}, "before_sensitive": {}, "after_sensitive": {}}}]}`
)

// rootsWith enters a root that can read plans, but makes none.
func rootsWith(t testing.TB, code string) (*Roots, *root) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("main.tf", []byte(code), 0o600); err != nil {
		t.Fatal(err)
	}
	catalog := schema.NewCatalog("")
	start := func([]*schema.Provider) (*workspace.Workspace, error) {
		return workspace.New(workspace.Options{Catalog: catalog})
	}
	return &Roots{ctx: t.Context(), Options: Options{Workspace: start}}, &root{Environment: env.At(".")}
}

// auditOfEditedKeys returns all of the work of audit --diff but for running the plans, on a map whose keys are all
// edited. Form is the map's expression. That work returns its output.
func auditOfEditedKeys(t testing.TB, keys int, form string) func() string {
	pairs := func(value string) string {
		all := make([]string, keys)
		for i := range all {
			all[i] = fmt.Sprintf(`"key-%d": %q`, i, value)
		}
		return strings.Join(all, ",\n")
	}
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	roots, at := rootsWith(t, fmt.Sprintf(manyKeysCode, fmt.Sprintf(form, pairs("new"))))
	kept := at.source(trial.Plan{JSON: fmt.Appendf(nil, manyKeysPlan, "no-op", pairs("old"), pairs("old"))})
	lifted := at.source(trial.Plan{JSON: fmt.Appendf(nil, manyKeysPlan, "update", pairs("old"), pairs("new"))})
	return func() string {
		control, err := roots.load(kept)
		must(err)
		a, err := roots.newAudit(control, []plan.Source{lifted})
		must(err)
		_, err = a.tighten()
		must(err)
		result := outcome.Result{Kind: outcome.Audit, Outcome: a.propose(AuditOptions{}), Audited: a.entries()}
		if hidden := len(result.Audited[0].Hidden); hidden != keys {
			t.Fatalf("%d keys are hidden, want %d", hidden, keys)
		}
		return report.Text(result, report.Style{}) + report.Palette(false).Closing(result)
	}
}

func TestAuditCostsInProportionToTheKeys(t *testing.T) {
	for _, form := range []string{"{%s}", "merge({%s}, {})"} {
		cost := func(keys int) (bytes int, allocations float64) {
			run := auditOfEditedKeys(t, keys, form)
			allocations = testing.AllocsPerRun(1, func() { bytes = len(run()) })
			return bytes, allocations
		}
		fewBytes, few := cost(40)
		if manyBytes, many := cost(200); manyBytes > 6*fewBytes || many > 6*few {
			t.Errorf("in %s, 40 keys take %d bytes and %.0f allocations, and 200 take %d and %.0f", form, fewBytes, few,
				manyBytes, many)
		}
	}
}

func BenchmarkEditedKeys(b *testing.B) {
	for _, c := range []struct {
		name, form string
		keys       int
	}{
		{"literal", "{%s}", 100}, {"literal", "{%s}", 1000},
		{"merged", "merge({%s}, {})", 100}, {"merged", "merge({%s}, {})", 1000},
	} {
		b.Run(c.name+"/"+strconv.Itoa(c.keys), func(b *testing.B) {
			run, printed := auditOfEditedKeys(b, c.keys, c.form), 0
			run() // The first one reads the schema and the presets.
			for b.Loop() {
				printed = len(run())
			}
			b.ReportMetric(float64(printed), "bytes-printed")
		})
	}
}
