package prove

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/trial"
)

func TestATrialDisprovesTheProposalThatIsToBlame(t *testing.T) {
	change := func(name, path string, cause outcome.Cause) plan.Difference {
		return plan.Difference{Instance: name, Name: name, Block: name, Path: path, Action: planfile.Updated,
			Cause: cause}
	}
	a, b := change("a", "x", outcome.Outside), change("b", "x", outcome.Outside)
	meant := map[drift.Choice][]plan.Difference{{Module: "a"}: {a}, {Module: "b"}: {b}}
	upstream := func(d plan.Difference) []string { return map[string][]string{"below-b": {"b"}}[d.Block] }
	onTop := change("below-b", "y", outcome.Outside)
	onTop.IsEditedOnTop = true
	lost := func(path string, action planfile.Action, replaces bool) plan.Difference {
		d := change("below-b", path, outcome.Configuration)
		d.Action, d.Replaces = action, replaces
		return d
	}
	zero := change("a", "y", outcome.Configuration)
	zero.IsZeroForNull = true
	type list = []plan.Difference
	for name, c := range map[string]struct {
		hidden, revealed list
		want             string
	}{
		"all hold":                    {list{a, b}, nil, ""},
		"a difference stays":          {list{b}, nil, "a"},
		"an edit goes too":            {list{a, b, change("a", "y", outcome.Configuration)}, nil, "a"},
		"an import's false goes too":  {list{a, b, zero}, nil, ""},
		"a follower goes quiet":       {list{a, b, change("below-b", "y", outcome.Unclear)}, nil, ""},
		"a follower loses an edit":    {list{a, b, change("below-b", "y", outcome.Configuration)}, nil, "b"},
		"or one on top of drift":      {list{a, b, onTop}, nil, "b"},
		"or one that replaces it":     {list{a, b, lost("y", planfile.Replaced, true)}, nil, "b"},
		"or is no longer created":     {list{a, b, lost("", planfile.Created, false)}, nil, "b"},
		"its replacement ends":        {list{a, b, lost("", planfile.Replaced, true)}, nil, ""},
		"with what that would reset":  {list{a, b, lost("y", planfile.Replaced, false)}, nil, ""},
		"its resource changes":        {list{a, b}, list{change("a", "y", outcome.Outside)}, "a"},
		"a follower changes":          {list{a, b}, list{change("below-b", "y", outcome.Configuration)}, "b"},
		"something unrelated changes": {list{a, b}, list{change("c", "y", outcome.Outside)}, "a b"},
	} {
		var blamed []string
		for proposal := range disproved(meant, c.hidden, c.revealed, upstream) {
			blamed = append(blamed, proposal.Module)
		}
		if got := strings.Join(slices.Sorted(slices.Values(blamed)), " "); got != c.want {
			t.Errorf("%s: blamed %q, want %q", name, got, c.want)
		}
	}
}

func TestOnlyAChoiceInsideAListExcusesItsNewValue(t *testing.T) {
	meant := map[drift.Choice][]plan.Difference{{}: {{Instance: "a", Path: "rules[0].size"}}}
	altered := []plan.Difference{
		{Instance: "a", Path: "rules"}, {Instance: "a", Path: "rule"}, {Instance: "b", Path: "rules"},
	}
	if got := withoutHolders(altered, meant); !slices.Equal(got, altered[1:]) {
		t.Errorf("got %v", got)
	}
}

func TestQuietTakesNothingWhoseValuesReachAnUnsureInstance(t *testing.T) {
	const code = `
resource "terraform_data" "above" {}
resource "terraform_data" "apart" {}
resource "terraform_data" "unsure" {}`
	var changes []string
	for _, name := range []string{"above", "apart", "unsure"} {
		changes = append(changes, fmt.Sprintf(`{"address": "terraform_data.%s", "type": "terraform_data", "name": %[1]q,
"change": {"actions": ["no-op"], "before": {}, "after": {}}}`, name))
	}
	made := trial.Plan{Unsure: []string{"terraform_data.unsure"}, JSON: fmt.Appendf(nil, `{"format_version": "1.2",
"resource_changes": [%s], "prior_state": {"values": {"root_module": {"resources": [
{"type": "terraform_data", "name": "unsure", "depends_on": ["terraform_data.above"]}]}}}}`, strings.Join(changes, ","))}
	roots, at := rootsWith(t, code)
	control, err := roots.load(at.source(made))
	if err != nil {
		t.Fatal(err)
	}
	blind := feedingUnsure(map[drift.Choice][]plan.Difference{
		{Module: "above"}: {{Env: at.Environment, Instance: "terraform_data.above"}},
		{Module: "apart"}: {{Env: at.Environment, Instance: "terraform_data.apart"}},
	}, control)
	if len(blind) != 1 || blind[drift.Choice{Module: "above"}] == "" {
		t.Errorf("got %v", blind)
	}
}

func TestTheChangesInsideOneValueAreOneEffect(t *testing.T) {
	roots, at := rootsWith(t, `resource "terraform_data" "it" {}`)
	plans, err := roots.load(at.source(trial.Plan{JSON: []byte(`{"format_version": "1.2", "resource_changes": [
{"address": "terraform_data.it", "type": "terraform_data", "name": "it", "change": {"actions": ["update"],
"before": {"input": {"a": 1, "b": 1}}, "after": {"input": {"a": 2, "b": 2}}}}]}`)}))
	if err != nil {
		t.Fatal(err)
	}
	if all := plans.Differences(); len(all) != 2 || len(comparison{revealed: all}.effects()) != 1 {
		t.Errorf("%v gives %v", all, comparison{revealed: all}.effects())
	}
}
