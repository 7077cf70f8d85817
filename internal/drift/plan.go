// Package drift reads a plan and works out which entries would keep the changes
// that others made. Plans hold secrets, so nothing here puts a value in a
// message: only addresses, paths and keys.
package drift

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/source"
)

// MaxPlanBytes is the size limit for a plan's JSON.
const MaxPlanBytes = 512 << 20

const showCommand = "terraform plan -out=plan.out && terraform show -json plan.out > plan.json"

// Plan is the part of a plan's JSON that tells of drift. Values stay text until
// they are compared, so an unchanged resource costs almost nothing.
type Plan struct {
	name          string
	instances     []*instance
	hasDrift      bool
	incomplete    bool
	command       string // terraform or tofu
	variables     gjson.Result
	configuration gjson.Result
}

// instance is one managed resource instance that exists and is to be kept or replaced.
type instance struct {
	address, module    string
	resourceType, name string
	key                cty.Value
	actions            string // joined by commas
	reason             string
	replacePaths       gjson.Result
	state              values
}

// values holds one part of an instance as it was saved, is now, and is planned.
type values struct {
	saved, live, planned, unknown gjson.Result
}

// ReadPlan reads the output of "terraform show -json" for a saved plan.
func ReadPlan(name string, data []byte) (*Plan, error) {
	data = source.TrimBOM(data)
	if cause := notJSON(data); cause != "" {
		return nil, &source.Error{File: name, Text: cause}
	}
	top := gjson.Parse(string(data)).Map()
	if cause := notAPlan(top); cause != "" {
		return nil, &source.Error{File: name, Text: cause}
	}
	plan := &Plan{name: name, command: "terraform", variables: top["variables"], configuration: top["configuration"].Get("root_module"),
		incomplete: top["complete"].Type == gjson.False}
	saved := map[string]gjson.Result{}
	for _, drifted := range top["resource_drift"].Array() {
		saved[drifted.Get("address").String()] = drifted.Get("change.before")
		plan.hasDrift = true
	}
	for _, change := range top["resource_changes"].Array() {
		plan.add(change.Map(), saved)
	}
	return plan, nil
}

func (p *Plan) add(fields, saved map[string]gjson.Result) {
	change := fields["change"].Map()
	var actions []string
	for _, action := range change["actions"].Array() {
		actions = append(actions, action.String())
	}
	if fields["mode"].String() == "data" || fields["deposed"].Exists() || !change["before"].IsObject() || !change["after"].IsObject() {
		return
	}
	found := &instance{
		address: fields["address"].String(), module: fields["module_address"].String(),
		resourceType: fields["type"].String(), name: fields["name"].String(), key: instanceKey(fields["index"]),
		actions: strings.Join(actions, ","), reason: fields["action_reason"].String(), replacePaths: change["replace_paths"],
		state: values{change["before"], change["before"], change["after"], change["after_unknown"]},
	}
	if before := saved[found.address]; before.IsObject() {
		found.state.saved = before
	}
	if strings.HasPrefix(fields["provider_name"].String(), "registry.opentofu.org/") {
		p.command = "tofu"
	}
	p.instances = append(p.instances, found)
}

func instanceKey(index gjson.Result) cty.Value {
	switch index.Type {
	case gjson.String:
		return cty.StringVal(index.String())
	case gjson.Number:
		return cty.NumberIntVal(index.Int())
	}
	return cty.NilVal
}

func notJSON(data []byte) string {
	if json.Valid(data) {
		return ""
	}
	text := bytes.TrimSpace(data)
	firstLine, _, _ := bytes.Cut(text[:min(len(text), 4096)], []byte("\n"))
	var syntaxErr *json.SyntaxError
	switch err := json.Unmarshal(data, &struct{}{}); {
	case len(text) == 0:
		return "the plan is empty; make one with: " + showCommand
	case bytes.HasPrefix(text, []byte("PK")):
		return "this is a binary plan; turn it into JSON with: terraform show -json FILE > plan.json"
	case bytes.Contains(firstLine, []byte(`"@level"`)):
		return logStream
	case text[0] != '{':
		return "this is not JSON, and may be a plan's text or a wrapper's output; make the JSON with: " + showCommand
	case !errors.As(err, &syntaxErr) || int(syntaxErr.Offset) >= len(data):
		return "the JSON is cut short; save it again with: terraform show -json plan.out > plan.json"
	case strings.Contains(err.Error(), "max depth"):
		return "the JSON is nested deeper than the limit of 10000"
	}
	// The decoder's own message would quote the plan.
	return fmt.Sprintf("the JSON is broken at byte %d; save it again with: terraform show -json plan.out > plan.json", syntaxErr.Offset)
}

const logStream = "this is the log that plan -json prints, which has no values; make the plan's JSON with: " + showCommand

func notAPlan(top map[string]gjson.Result) string {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return top[key].Exists() })
	}
	major, _, _ := strings.Cut(top["format_version"].String(), ".")
	switch {
	case has("@level"):
		return logStream
	case !has("planned_values", "resource_changes", "resource_drift") && has("lineage", "values", "serial"):
		return "this is a state, not a plan; make a plan with: " + showCommand
	case major != "" && major != "1" && major != "0":
		return "the plan's format_version is not 1.x, the newest that this tfignore reads; upgrade tfignore, or use an older terraform show -json"
	case major == "" || !has("planned_values", "resource_changes", "resource_drift"):
		return "this JSON is not a plan; make one with: " + showCommand
	case top["errored"].Bool():
		return "planning failed, so the plan is incomplete; mend the error and run: " + showCommand
	case !has("resource_changes") && has("resource_drift", "prior_state"):
		return "the plan has no resource changes, as with -refresh-only, so it does not show what an apply would revert; make a normal one with: " + showCommand
	}
	return ""
}

// variable returns the value that the plan was given for a root variable.
func (p *Plan) variable(name string) (cty.Value, bool) {
	given := p.variables.Get(gjson.Escape(name))
	return toValue(given.Get("value"), 0), given.Exists()
}

// maxValueDepth bounds walks that scan their input again at each level.
const maxValueDepth = 64

func toValue(v gjson.Result, depth int) cty.Value {
	switch {
	case depth > maxValueDepth:
		return cty.DynamicVal
	case v.IsObject():
		attributes := map[string]cty.Value{}
		for key, member := range v.Map() {
			attributes[key] = toValue(member, depth+1)
		}
		return cty.ObjectVal(attributes)
	case v.IsArray():
		var elements []cty.Value
		for _, element := range v.Array() {
			elements = append(elements, toValue(element, depth+1))
		}
		return cty.TupleVal(elements)
	case v.IsBool():
		return cty.BoolVal(v.Bool())
	case v.Type == gjson.Null:
		return cty.NullVal(cty.DynamicPseudoType)
	case v.Type == gjson.Number:
		return cty.NumberFloatVal(v.Float())
	}
	return cty.StringVal(v.String())
}
