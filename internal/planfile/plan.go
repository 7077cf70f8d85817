// Package planfile reads a plan's JSON or its text. Plans hold secrets, so nothing
// may put their values in a message: only addresses, paths and keys.
package planfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/plantext"
)

// MaxBytes is the size limit for a plan.
const MaxBytes = 512 << 20

// Plan is the part of a plan's JSON that tells of drift. Values stay text until
// they are compared, so an unchanged resource costs almost nothing.
type Plan struct {
	Name      string
	Instances []*Instance
	// LeftOut holds the instances in state that the plan passes over, as with -target.
	LeftOut []*Instance
	// Deleted holds the instances that the plan deletes, without their values.
	Deleted []*Instance
	// Asides holds what the plan does besides.
	Asides  []Aside
	Partial bool
	// Refreshed is set if any object differs from its saved state. Nothing else
	// tells a normal plan from one made with -refresh=false.
	Refreshed     bool
	Command       string // terraform or tofu
	Configuration gjson.Result
	variables     gjson.Result
	// Text is nil for JSON.
	Text *plantext.Plan
}

// Action is what a plan does to an instance.
type Action int

// The actions.
const (
	Unchanged Action = iota
	Updated
	Replaced
	Created
	Deleted
)

// identity tells instances apart in every part of a plan. Old versions spell
// their addresses differently in the state.
type identity struct {
	Module, Type, Name, index string
}

// Instance is one instance of a managed resource.
type Instance struct {
	identity
	Address string
	Key     cty.Value
	Action  Action
	reason  string
	// Vanished is set if the instance is created because it was deleted outside.
	Vanished     bool
	ReplacePaths gjson.Result
	State        Values
	// These mirror the live and the planned value, with true where it is sensitive.
	LiveMarks, PlannedMarks gjson.Result
	dependsOn               gjson.Result
	lastMap                 *splitMap
	// Text is nil for JSON.
	Text *plantext.Resource
}

// Exists is false for an instance that is yet to be created.
func (i *Instance) Exists() bool { return i.Action != Created }

// IsChanged reports whether the plan updates or replaces the instance.
func (i *Instance) IsChanged() bool { return i.Action == Updated || i.Action == Replaced }

// IsReplacedByArgument is false for a taint, -replace and replace_triggered_by.
func (i *Instance) IsReplacedByArgument() bool {
	return i.reason == "" || i.reason == "replace_because_cannot_update"
}

// DependsOn returns the resource blocks whose values may flow into an existing
// instance, however indirectly. Their addresses have no instance keys.
func (i *Instance) DependsOn() []string { return lists.Map(i.dependsOn.Array(), gjson.Result.String) }

// Destroys reports whether the plan keeps nothing, as with -destroy.
func (p *Plan) Destroys() bool { return len(p.Instances) == 0 && len(p.Deleted) > 0 }

// ManagesNothing reports whether the root has neither a managed resource nor a module, in its code or its state.
func (p *Plan) ManagesNothing() bool {
	return len(p.Instances)+len(p.Deleted) == 0 && p.Configuration.Exists() &&
		!p.Configuration.Get(`resources.#(mode=="managed")`).Exists() && !p.Configuration.Get("module_calls").Exists()
}

// MayBeReverted needs no schema, so it may also hold for an edit to an object
// whose revision has moved on.
func (i *Instance) MayBeReverted() bool { return i.IsChanged() && !Same(i.State.Saved, i.State.Live) }

func readJSON(name string, data []byte) (*Plan, error) {
	top := gjson.Parse(string(data)).Map()
	if cause := notAPlan(top); cause != "" {
		return nil, errors.New(cause)
	}
	plan := &Plan{Name: name, Command: "terraform", variables: top["variables"],
		Configuration: top["configuration"].Get("root_module")}
	saved, planned := map[string]gjson.Result{}, map[identity]*Instance{}
	for _, drifted := range top["resource_drift"].Array() {
		before := drifted.Get("change.before")
		saved[drifted.Get("address").String()] = before
		// A move, or a change of sensitivity, is listed too, and takes no refresh.
		plan.Refreshed = plan.Refreshed || before.Raw != drifted.Get("change.after").Raw
	}
	for _, change := range top["resource_changes"].Array() {
		fields := change.Map()
		plan.Asides = append(plan.Asides, asidesOfChange(fields)...)
		if isManaged(fields) && !fields["deposed"].Exists() {
			found := newInstance(fields["module_address"].String(), fields)
			if !strings.HasPrefix(found.Address, strings.TrimPrefix(found.Module+"."+found.Type+"."+found.Name, ".")) ||
				found.Name == "" {
				return nil, errors.New("a resource's module_address, type or name is missing, " +
					"or does not match its address; make the plan again with: " + ShowCommand)
			}
			planned[found.identity] = found
			plan.addChange(found, fields, saved[found.Address])
		}
	}
	if !plan.findLeftOut(top["prior_state"].Get("values.root_module"), planned, 0) {
		return nil, fmt.Errorf("the modules are nested deeper than the limit of %d", MaxDepth)
	}
	plan.Asides = append(plan.Asides, asidesOfPlan(top)...)
	plan.Partial = plan.LeftOut != nil || top["complete"].Type == gjson.False
	return plan, nil
}

// isManaged is false for data sources and ephemeral resources.
func isManaged(fields map[string]gjson.Result) bool {
	return !fields["mode"].Exists() || fields["mode"].String() == "managed"
}

// newInstance copies the names, so that they do not hold on to the plan's text.
func newInstance(module string, fields map[string]gjson.Result) *Instance {
	index := fields["index"]
	text := func(name string) string { return strings.Clone(fields[name].String()) }
	found := &Instance{Address: text("address"), reason: text("action_reason"),
		identity: identity{strings.Clone(module), text("type"), text("name"), strings.Clone(index.Raw)}}
	switch index.Type {
	case gjson.String:
		found.Key = cty.StringVal(text("index"))
	case gjson.Number:
		found.Key = cty.NumberIntVal(index.Int())
	}
	return found
}

func (p *Plan) addChange(found *Instance, fields map[string]gjson.Result, saved gjson.Result) {
	change := fields["change"].Map()
	switch first := change["actions"].Get("0").String(); {
	case !change["after"].IsObject():
		if first == "delete" { // and not forgotten, which leaves the object alone
			found.Action, p.Deleted = Deleted, append(p.Deleted, found)
		}
		return
	case !change["before"].IsObject():
		found.Action, found.Vanished = Created, saved.IsObject()
	case first == "no-op":
		found.Action = Unchanged
	case first == "update":
		found.Action = Updated
	default:
		found.Action = Replaced
	}
	if !saved.IsObject() || !found.Exists() {
		saved = change["before"]
	}
	found.State = Values{saved, change["before"], change["after"], change["after_unknown"]}
	found.LiveMarks, found.PlannedMarks = change["before_sensitive"], change["after_sensitive"]
	found.ReplacePaths = change["replace_paths"]
	if strings.HasPrefix(fields["provider_name"].String(), "registry.opentofu.org/") {
		p.Command = "tofu"
	}
	p.Instances = append(p.Instances, found)
}

// findLeftOut compares a module of the state with the plan's changes, because
// OpenTofu does not say that a plan is partial, and neither CLI says where. It
// fails past the depth limit.
func (p *Plan) findLeftOut(module gjson.Result, planned map[identity]*Instance, depth int) (ok bool) {
	parts := module.Map()
	for _, resource := range parts["resources"].Array() {
		fields := resource.Map()
		switch found := newInstance(parts["address"].String(), fields); {
		case !isManaged(fields) || fields["deposed_key"].Exists():
		case planned[found.identity] == nil:
			p.LeftOut = append(p.LeftOut, found)
		default:
			planned[found.identity].dependsOn = fields["depends_on"]
		}
	}
	return !slices.ContainsFunc(parts["child_modules"].Array(), func(child gjson.Result) bool {
		return depth == MaxDepth || !p.findLeftOut(child, planned, depth+1)
	})
}

// Variable returns the value that the plan was given for a root variable.
func (p *Plan) Variable(name string) (cty.Value, bool) {
	if p.Text != nil {
		return cty.DynamicVal, true // It may have been given anything.
	}
	given := p.variables.Get(gjson.Escape(name))
	return toValue(given.Get("value"), 0), given.Exists()
}
