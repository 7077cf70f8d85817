package planfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfignore/tfignore/internal/plantext"
	"github.com/tfignore/tfignore/internal/source"
)

// ReadAll reads the output of "terraform show -json" for a saved plan, or else a plan's text, where one log may hold
// the plans of several units. A text's instances have no State yet, since it means little without a schema.
func ReadAll(name string, data []byte) ([]*Plan, error) {
	plans, err := readAll(name, data)
	if err != nil {
		return nil, source.FileError(name, err)
	}
	return plans, nil
}

func readAll(name string, data []byte) ([]*Plan, error) {
	// PowerShell's > writes UTF-16 with a byte order mark.
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	cause := notJSON(data)
	if cause == "" {
		plan, err := readJSON(name, data)
		return []*Plan{plan}, err
	}
	var plans []*Plan
	byUnit := map[[2]string]*plantext.Plan{}
	for _, text := range plantext.Parse(string(data)) {
		unit := [2]string{text.Unit, text.Workspace}
		switch earlier := byUnit[unit]; {
		case earlier == nil:
			byUnit[unit], plans = text, append(plans, fromText(name, text))
		case !earlier.IsRepeatedBy(text): // A job often runs show after plan.
			return nil, fmt.Errorf("the plans at lines %d and %d differ, and the "+
				"text does not give each a directory of its own; save each in a file, and pass it as --plan ROOT=FILE",
				earlier.Line, text.Line)
		}
	}
	switch {
	case plans == nil:
		return nil, errors.New(cause)
	case len(plans) == 1 && plans[0].WhyUseless() != "":
		return nil, errors.New(plans[0].WhyUseless())
	case len(plans) > 1:
		for _, each := range plans {
			each.Name = fmt.Sprintf("%s:%d", name, each.Text.Line)
		}
	}
	return plans, nil
}

// WhyUseless says why a plan's text cannot be judged, and else returns "".
func (p *Plan) WhyUseless() string {
	switch {
	case p.Text.Failed:
		return "planning failed, so the plan is incomplete; mend the error and plan again"
	case p.Text.IsCut && len(p.Text.Resources) == 0:
		return "the text announces changes, and shows none that can be read; " + textAdvice
	case p.Text.OnlyDrift:
		return "the text shows only what changed outside Terraform, as with -refresh-only, " +
			"and not what an apply would revert; give what follows \"will perform the following actions\""
	}
	return ""
}

var actions = map[plantext.Mark]Action{plantext.Added: Created, plantext.Removed: Deleted, plantext.Changed: Updated,
	plantext.Replaced: Replaced}

func fromText(name string, text *plantext.Plan) *Plan {
	plan := &Plan{Name: name, Text: text, Command: "terraform", Partial: text.Targeted}
	if text.IsTofu {
		plan.Command = "tofu"
	}
	for _, r := range text.Resources {
		found := &Instance{identity: identity{r.Module, r.Type, r.Name, r.Key}, Address: r.Address, Text: r,
			Action: actions[r.Mark], Key: instanceKey(r.Key)}
		if r.Address == "" {
			found.Address = r.Type + "." + r.Name
		}
		if r.IsForced {
			found.reason = "replace_by_request"
		}
		if found.Action == Deleted {
			plan.Deleted = append(plan.Deleted, found)
		} else {
			plan.Instances = append(plan.Instances, found)
		}
	}
	return plan
}

func instanceKey(text string) cty.Value {
	if text == "" || len(text) > source.MaxExpressionBytes {
		return cty.NilVal
	}
	if !strings.HasPrefix(text, `"`) {
		return toNumber(text)
	}
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte("a["+text+"]"), "", hcl.InitialPos)
	if diags.HasErrors() {
		return cty.NilVal
	}
	return traversal[1].(hcl.TraverseIndex).Key
}
