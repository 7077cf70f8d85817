// Package drift reads a plan and works out which entries would keep the changes
// that others made. Plans hold secrets, so nothing here puts a value in a
// message: only addresses, paths and keys.
package drift

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/source"
)

// MaxPlanBytes is the size limit for a plan's JSON.
const MaxPlanBytes = 512 << 20

// Plan is the part of a plan's JSON that tells of drift. Values stay text until
// they are compared, so an unchanged resource costs almost nothing.
type Plan struct {
	name      string
	instances []*instance
	// leftOut holds the instances in state that the plan passes over, as with -target.
	leftOut []*instance
	partial bool
	// refreshed is set if any object differs from its saved state. Nothing else
	// tells a normal plan from one made with -refresh=false.
	refreshed     bool
	command       string // terraform or tofu
	variables     gjson.Result
	configuration gjson.Result
}

// action is what a plan does to an instance that will exist afterwards.
type action int

const (
	unchanged action = iota
	updated
	replaced
	created
)

// identity tells instances apart in every part of a plan. Old versions spell
// their addresses differently in the state.
type identity struct {
	module, resourceType, name, index string
}

// instance is one instance of a managed resource.
type instance struct {
	identity
	address      string
	key          cty.Value
	action       action
	reason       string
	replacePaths gjson.Result
	state        values
	// These mirror the live and the planned value, with true where it is sensitive.
	liveMarks, plannedMarks gjson.Result
}

func (i *instance) exists() bool { return i.action != created }

func (i *instance) isChanged() bool { return i.action == updated || i.action == replaced }

// mayBeReverted needs no schema, so it may also hold for an edit to an object
// whose revision has moved on.
func (i *instance) mayBeReverted() bool { return i.isChanged() && !same(i.state.saved, i.state.live) }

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
	plan := &Plan{name: name, command: "terraform", variables: top["variables"], configuration: top["configuration"].Get("root_module")}
	saved, planned := map[string]gjson.Result{}, map[identity]bool{}
	for _, drifted := range top["resource_drift"].Array() {
		before := drifted.Get("change.before")
		saved[drifted.Get("address").String()] = before
		// A move, or a change of sensitivity, is listed too, and takes no refresh.
		plan.refreshed = plan.refreshed || before.Raw != drifted.Get("change.after").Raw
	}
	for _, change := range top["resource_changes"].Array() {
		if fields := change.Map(); fields["mode"].String() != "data" && !fields["deposed"].Exists() {
			found := newInstance(fields["module_address"].String(), fields)
			if !strings.HasPrefix(found.address, strings.TrimPrefix(found.module+"."+found.resourceType+"."+found.name, ".")) || found.name == "" {
				return nil, &source.Error{File: name, Text: "a resource's module_address, type or name is missing, or does not match its address; make the plan again with: " + showCommand}
			}
			planned[found.identity] = true
			plan.addChange(found, fields, saved[found.address])
		}
	}
	if !plan.findLeftOut(top["prior_state"].Get("values.root_module"), planned, 0) {
		return nil, &source.Error{File: name, Text: fmt.Sprintf("the modules are nested deeper than the limit of %d", maxDepth)}
	}
	plan.partial = plan.leftOut != nil || top["complete"].Type == gjson.False
	return plan, nil
}

func newInstance(module string, fields map[string]gjson.Result) *instance {
	index := fields["index"]
	found := &instance{address: fields["address"].String(),
		identity: identity{module, fields["type"].String(), fields["name"].String(), index.Raw}}
	switch index.Type {
	case gjson.String:
		found.key = cty.StringVal(index.String())
	case gjson.Number:
		found.key = cty.NumberIntVal(index.Int())
	}
	return found
}

func (p *Plan) addChange(found *instance, fields map[string]gjson.Result, saved gjson.Result) {
	change := fields["change"].Map()
	switch first := change["actions"].Get("0").String(); {
	case !change["after"].IsObject():
		return // deleted or forgotten
	case !change["before"].IsObject():
		found.action = created
	case first == "no-op":
		found.action = unchanged
	case first == "update":
		found.action = updated
	default:
		found.action = replaced
	}
	if !saved.IsObject() || !found.exists() {
		saved = change["before"]
	}
	found.state = values{saved, change["before"], change["after"], change["after_unknown"]}
	found.liveMarks, found.plannedMarks = change["before_sensitive"], change["after_sensitive"]
	found.reason, found.replacePaths = fields["action_reason"].String(), change["replace_paths"]
	if strings.HasPrefix(fields["provider_name"].String(), "registry.opentofu.org/") {
		p.command = "tofu"
	}
	p.instances = append(p.instances, found)
}

// findLeftOut compares a module of the state with the plan's changes, because
// OpenTofu does not say that a plan is partial, and neither CLI says where. It
// fails past the depth limit.
func (p *Plan) findLeftOut(module gjson.Result, planned map[identity]bool, depth int) (ok bool) {
	parts := module.Map()
	for _, resource := range parts["resources"].Array() {
		fields := resource.Map()
		if found := newInstance(parts["address"].String(), fields); !planned[found.identity] && fields["mode"].String() != "data" && !fields["deposed_key"].Exists() {
			p.leftOut = append(p.leftOut, found)
		}
	}
	return !slices.ContainsFunc(parts["child_modules"].Array(), func(child gjson.Result) bool {
		return depth == maxDepth || !p.findLeftOut(child, planned, depth+1)
	})
}

// variable returns the value that the plan was given for a root variable.
func (p *Plan) variable(name string) (cty.Value, bool) {
	given := p.variables.Get(gjson.Escape(name))
	return toValue(given.Get("value"), 0), given.Exists()
}
