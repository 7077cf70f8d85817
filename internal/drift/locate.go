package drift

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// Mapping ties a plan's instances to the source blocks that they come from.
type Mapping struct {
	plan    *Plan
	tree    *workspace.Tree
	modules map[string]*moduleInstance // by address
	blocks  map[blockKey][]*instance
	// unreached holds the instances of modules whose source is not at hand.
	unreached []*instance
}

type blockKey struct {
	module             *workspace.Module
	resourceType, name string
}

// moduleInstance is one instance of a module call, or the root.
type moduleInstance struct {
	module *workspace.Module
	scope  evaluate.Scope
	parent *moduleInstance
	call   *workspace.ModuleCall
	key    string // the call path, as in "app.db"
	err    error
}

// errOtherDirectory is a name in the plan that the source lacks.
type errOtherDirectory struct{ missing, dir string }

func (e errOtherDirectory) Error() string {
	return fmt.Sprintf("the plan was made for another directory, or before an edit: %s has no %s; "+
		"name the root module's directory, or plan again there with: %s", e.dir, e.missing, showCommand)
}

// Map finds the plan's root module, which is the one target if that is a
// directory which fits, and otherwise lies above the targets. Then only the
// targets may be edited.
func (p *Plan) Map(w *workspace.Workspace, targets []string) (*Mapping, error) {
	first, only := targets[0], targets
	info, err := os.Stat(first)
	switch {
	case err != nil:
		return nil, source.FileError(first, err)
	case !info.IsDir():
		first = filepath.Dir(first)
	case len(targets) == 1:
		only = nil
	}
	mapping, err := p.mapFrom(w, first, only)
	if errors.As(err, new(errOtherDirectory)) && filepath.IsLocal(first) && filepath.Clean(first) != "." {
		if fromHere, hereErr := p.mapFrom(w, ".", targets); hereErr == nil && fromHere.tree.HasTarget() {
			return fromHere, nil
		}
	}
	if errors.As(err, new(errOtherDirectory)) {
		err = &source.Error{File: p.name, Text: err.Error()}
	}
	return mapping, err
}

func (p *Plan) mapFrom(w *workspace.Workspace, root string, only []string) (*Mapping, error) {
	tree, err := w.OpenTree(root, only)
	if err != nil {
		return nil, err
	}
	m := &Mapping{plan: p, tree: tree, blocks: map[blockKey][]*instance{},
		modules: map[string]*moduleInstance{"": {module: tree.Root, scope: evaluate.Planned(tree.Root, p.variable)}}}
	declared := map[*workspace.Module]map[string]bool{}
	requireDeclared := func(module *workspace.Module, resourceType, name string) error {
		blocks, unreadable := module.Find("resource", "resource")
		if declared[module] == nil {
			declared[module] = map[string]bool{}
			for _, block := range blocks {
				declared[module][strings.Join(block.Labels, ".")] = true
			}
		}
		// A file that cannot be read is reported later, and may hold it.
		if address := resourceType + "." + name; !declared[module][address] && unreadable == nil && !module.HasUnreadable() {
			return errOtherDirectory{address, module.Dir}
		}
		return nil
	}
	for _, resource := range p.configuration.Get("resources").Array() {
		if resource.Get("mode").String() == "managed" && err == nil {
			err = requireDeclared(tree.Root, resource.Get("type").String(), resource.Get("name").String())
		}
	}
	for _, each := range p.instances {
		if err != nil {
			break
		}
		switch in := m.moduleAt(each.module); {
		case errors.As(in.err, new(errOtherDirectory)):
			err = in.err
		case in.err != nil:
			m.unreached = append(m.unreached, each)
		default:
			key := blockKey{in.module, each.resourceType, each.name}
			m.blocks[key], err = append(m.blocks[key], each), requireDeclared(in.module, each.resourceType, each.name)
		}
	}
	return m, err
}

// moduleAt follows an address such as module.app["b.x"].module.db from the root.
func (m *Mapping) moduleAt(address string) *moduleInstance {
	if found := m.modules[address]; found != nil {
		return found
	}
	found := &moduleInstance{err: &source.Error{File: m.plan.name, Text: "a module address cannot be read; make the plan again with: " + showCommand}}
	if len(address) <= source.MaxExpressionBytes {
		traversal, diags := hclsyntax.ParseTraversalAbs([]byte(address), "", hcl.InitialPos)
		path, key := schema.PathOf(traversal), cty.NilVal
		if last := len(path) - 1; last > 0 && path[last].Kind != schema.AttrStep {
			path, key = path[:last], traversal[last].(hcl.TraverseIndex).Key
		}
		if last := len(path) - 1; !diags.HasErrors() && last > 0 && path[last-1] == (schema.Step{Name: "module"}) {
			parent := ""
			if last > 1 {
				parent = path[:last-1].String()
			}
			found = m.child(m.moduleAt(parent), path[last].Name, key)
		}
	}
	m.modules[address] = found
	return found
}

func (m *Mapping) child(parent *moduleInstance, name string, key cty.Value) *moduleInstance {
	if parent.err != nil {
		return parent
	}
	calls, err := parent.module.Calls()
	i := slices.IndexFunc(calls, func(call *workspace.ModuleCall) bool { return call.Name == name })
	switch {
	case i < 0 && err != nil:
		return &moduleInstance{err: err}
	case i < 0:
		return &moduleInstance{err: errOtherDirectory{"module." + name, parent.module.Dir}}
	}
	child := &moduleInstance{parent: parent, call: calls[i], key: strings.TrimPrefix(parent.key+"."+name, ".")}
	if child.module, child.err = m.tree.Open(parent.module, child.call, child.key); child.err == nil {
		child.scope = parent.scope.Child(child.module, child.call, key)
	}
	return child
}

// each visits every selected resource that has instances in the plan.
func (m *Mapping) each(out *outcome.Outcome, visit func(*workspace.Resource, []*instance, *outcome.Outcome) error) {
	for _, module := range slices.Clone(m.tree.Modules) {
		instancesOf := func(r *workspace.Resource) []*instance { return m.blocks[blockKey{module, r.Type, r.Name}] }
		resources := slices.DeleteFunc(module.Resources(module.Declarations(out, "resource")), func(r *workspace.Resource) bool {
			return instancesOf(r) == nil
		})
		module.Each(resources, out, func(r *workspace.Resource, out *outcome.Outcome) error { return visit(r, instancesOf(r), out) })
	}
}

// Modules returns the root module and those below it that the plan has instances in.
func (m *Mapping) Modules() []*workspace.Module { return m.tree.Modules }

// Collect adds the edited files to the outcome.
func (m *Mapping) Collect(out *outcome.Outcome) { m.tree.Collect(out) }

// reportUnreached names the drift in modules whose source is not at hand.
func (m *Mapping) reportUnreached(w *workspace.Workspace, out *outcome.Outcome) {
	for _, each := range m.unreached {
		if each.actions == "no-op" || same(each.state.saved, each.state.live) || !w.Selector.Selects(each.resourceType, each.name) {
			continue
		}
		err := m.modules[each.module].err
		if errors.Is(err, workspace.ErrNotInstalled) {
			err = outcome.Refuse("it changed outside Terraform, but lies in a module from a registry or git that is not installed here",
				"run terraform init, then pass --modules")
		}
		out.Report(outcome.Place{Resource: each.address}, err)
	}
}

// providerBlock follows a resource's provider up through the module calls, and
// returns its configuration, or nil for the default one.
func (in *moduleInstance) providerBlock(reference string) (*workspace.ProviderBlock, evaluate.Scope, error) {
	blocks, err := in.module.Providers()
	for _, block := range blocks {
		// A block with only an alias stands for one that the caller passes in.
		if block.Name == reference && (in.parent == nil || in.passed(reference) == "") {
			return block, in.scope, nil
		}
	}
	if in.parent == nil || err != nil {
		return nil, in.scope, err
	}
	if passed := in.passed(reference); passed != "" {
		reference = passed
	}
	return in.parent.providerBlock(reference)
}

func (in *moduleInstance) passed(reference string) string {
	if expr := workspace.Argument(in.call.Parts, "providers"); expr != nil {
		pairs, _ := hcl.ExprMap(expr)
		for _, pair := range pairs {
			if traversal, diags := hcl.AbsTraversalForExpr(pair.Key); !diags.HasErrors() && schema.PathOf(traversal).String() == reference {
				return workspace.ProviderReference(pair.Value)
			}
		}
	}
	return ""
}

// addresses names a few instances for a message.
func addresses(instances []*instance) string {
	const shown = 3
	var names []string
	for _, each := range instances[:min(shown, len(instances))] {
		names = append(names, each.address)
	}
	if len(instances) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(instances)-shown)
	}
	return strings.Join(names, ", ")
}

func stepsOf(path gjson.Result) []string {
	var steps []string
	for _, step := range path.Array() {
		steps = append(steps, step.String())
	}
	return steps
}
