package prove

import (
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/trial"
)

func TestAChangeToAFileOfNoModuleIsNotProved(t *testing.T) {
	roots, at := rootsWith(t, `resource "terraform_data" "it" {}`)
	plans, err := roots.load(at.source(trial.Plan{JSON: []byte(`{"format_version": "1.2", "resource_changes": [
{"address": "terraform_data.it", "type": "terraform_data", "name": "it", "change": {"actions": ["no-op"]}}]}`)}))
	if err != nil {
		t.Fatal(err)
	}
	change := outcome.Change{Place: outcome.Place{File: "other/terragrunt.hcl"}, Action: outcome.Add, Entry: "input"}
	got := hearOthers(plans, drift.NewGuard(plans, false), []outcome.Change{change})
	if !got.Has(outcome.Refused) || !strings.Contains(got[0].Text, "no planned root uses this file") {
		t.Errorf("got %v", got)
	}
}
