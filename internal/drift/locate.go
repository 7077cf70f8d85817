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
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// Mapping ties a plan's instances to the source blocks that they come from.
type Mapping struct {
	plan     *planfile.Plan
	w        *workspace.Workspace
	tree     *workspace.Tree
	modules  map[string]*moduleInstance // by address
	declared map[*workspace.Module]map[string]bool
	blocks   map[blockKey]block
	// unreached holds the instances of modules whose source is not at hand.
	unreached []*planfile.Instance
}

type blockKey struct {
	module             *workspace.Module
	resourceType, name string
}

// block holds the instances that share one resource block, and so its entries.
type block struct {
	instances, leftOut []*planfile.Instance
	module             *workspace.Module
}

// moduleInstance is one instance of a module call, or the root.
type moduleInstance struct {
	module *workspace.Module
	scope  evaluate.Scope
	node   *config.Node
	key    string // the call path, as in "app.db"
	err    error
}

// errOtherDirectory is a name in the plan that the source lacks.
type errOtherDirectory struct{ missing, dir string }

func (e errOtherDirectory) Error() string {
	return fmt.Sprintf("the plan was made for another directory, or before an edit: %s has no %s; "+
		"name the root module's directory, or plan again there with: %s", e.dir, e.missing, planfile.ShowCommand)
}

// Map finds the plan's root module, which is the one target if that is a
// directory which fits, and otherwise lies above the targets. Then only the
// targets may be edited.
func Map(p *planfile.Plan, w *workspace.Workspace, targets []string) (*Mapping, error) {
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
	mapping, err := mapFrom(p, w, first, only)
	if errors.As(err, new(errOtherDirectory)) && filepath.IsLocal(first) && filepath.Clean(first) != "." {
		if fromHere, hereErr := mapFrom(p, w, ".", targets); hereErr == nil && slices.ContainsFunc(fromHere.tree.Modules, (*workspace.Module).HasTarget) {
			return fromHere, nil
		}
	}
	if errors.As(err, new(errOtherDirectory)) {
		err = &source.Error{File: p.Name, Text: err.Error()}
	}
	return mapping, err
}

func mapFrom(p *planfile.Plan, w *workspace.Workspace, root string, only []string) (*Mapping, error) {
	tree, err := w.OpenTree(root, only)
	if err != nil {
		return nil, err
	}
	m := &Mapping{plan: p, w: w, tree: tree, blocks: map[blockKey]block{},
		declared: map[*workspace.Module]map[string]bool{},
		modules:  map[string]*moduleInstance{"": {module: tree.Modules[0], node: tree.Root, scope: evaluate.Planned(tree.Root.Module, p.Variable).WithoutSecrets()}}}
	for _, resource := range p.Configuration.Get("resources").Array() {
		if resource.Get("mode").String() != "managed" {
			continue
		}
		if err := m.requireDeclared(blockKey{tree.Modules[0], resource.Get("type").String(), resource.Get("name").String()}); err != nil {
			return nil, err
		}
	}
	for _, each := range p.Instances {
		if err := m.place(each); err != nil {
			return nil, err
		}
	}
	for _, each := range p.LeftOut {
		// Its block may be gone, since the plan has not looked at it.
		if in := m.moduleAt(each.Module); in.err == nil {
			key := blockKey{in.module, each.Type, each.Name}
			m.blocks[key] = block{instances: m.blocks[key].instances, leftOut: append(m.blocks[key].leftOut, each)}
		}
	}
	return m, nil
}

func (m *Mapping) place(each *planfile.Instance) error {
	in := m.moduleAt(each.Module)
	switch {
	case errors.As(in.err, new(errOtherDirectory)):
		return in.err
	case in.err != nil:
		m.unreached = append(m.unreached, each)
		return nil
	}
	key := blockKey{in.module, each.Type, each.Name}
	m.blocks[key] = block{instances: append(m.blocks[key].instances, each)}
	return m.requireDeclared(key)
}

func (m *Mapping) requireDeclared(key blockKey) error {
	blocks, unreadable := key.module.Find("resource", "resource")
	if m.declared[key.module] == nil {
		m.declared[key.module] = map[string]bool{}
		for _, declaration := range blocks {
			m.declared[key.module][strings.Join(declaration.Labels, ".")] = true
		}
	}
	// A file that cannot be read is reported later, and may hold it.
	if address := key.resourceType + "." + key.name; !m.declared[key.module][address] && unreadable == nil && !key.module.HasUnreadable() {
		return errOtherDirectory{address, key.module.Dir}
	}
	return nil
}

// moduleAt follows an address such as module.app["b.x"].module.db from the root.
func (m *Mapping) moduleAt(address string) *moduleInstance {
	if found := m.modules[address]; found != nil {
		return found
	}
	found := &moduleInstance{err: &source.Error{File: m.plan.Name, Text: "a module address cannot be read; make the plan again with: " + planfile.ShowCommand}}
	if parent, name, key, ok := splitModuleAddress(address); ok {
		found = m.child(m.moduleAt(parent), name, key)
	}
	m.modules[address] = found
	return found
}

func splitModuleAddress(address string) (parent, name string, key cty.Value, ok bool) {
	if len(address) > source.MaxExpressionBytes {
		return "", "", key, false
	}
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(address), "", hcl.InitialPos)
	const stepsPerModule = 3
	if diags.HasErrors() || len(traversal) > stepsPerModule*planfile.MaxDepth {
		return "", "", key, false
	}
	path, last := schema.PathOf(traversal), len(traversal)-1
	if kind := path[last].Kind; kind == schema.IndexStep || kind == schema.KeyStep {
		key, last = traversal[last].(hcl.TraverseIndex).Key, last-1
	}
	if last < 1 || path[last].Kind != schema.AttrStep || path[last-1] != (schema.Step{Name: "module"}) {
		return "", "", key, false
	}
	if last > 1 {
		parent = path[:last-1].String()
	}
	return parent, path[last].Name, key, true
}

func (m *Mapping) child(parent *moduleInstance, name string, key cty.Value) *moduleInstance {
	path := strings.TrimPrefix(parent.key+"."+name, ".")
	if parent.err != nil {
		return &moduleInstance{key: path, err: parent.err}
	}
	calls, err := parent.module.Calls()
	i := slices.IndexFunc(calls, func(call *config.ModuleCall) bool { return call.Name == name })
	switch {
	case i < 0 && err != nil:
		return &moduleInstance{key: path, err: err}
	case i < 0:
		return &moduleInstance{err: errOtherDirectory{"module." + name, parent.module.Dir}}
	}
	child := &moduleInstance{node: parent.node.Child(calls[i]), key: path}
	if child.module, child.err = m.tree.Enter(child.node); child.err == nil {
		child.scope = parent.scope.Child(child.node.Module, calls[i], key).WithoutSecrets()
	}
	return child
}

// selects reports whether -t and -r choose an instance's block.
func (m *Mapping) selects(each *planfile.Instance) bool {
	in := m.modules[each.Module]
	calls := []string{in.key}
	if in.err == nil {
		calls = in.module.Installed.CallPaths()
	}
	return m.w.Selector.SelectsIn(calls, each.Type, each.Name)
}

// each visits every selected resource of the target files.
func (m *Mapping) each(out *outcome.Outcome, visit func(*config.Resource, block, *outcome.Outcome) (*edit.Proposal, error)) {
	for _, module := range slices.Clone(m.tree.Modules) {
		module.Each(module.Selected(module.Declarations(out, "resource")), out, func(r *config.Resource, out *outcome.Outcome) (*edit.Proposal, error) {
			b := m.blocks[blockKey{module, r.Type, r.Name}]
			b.module = module
			return visit(r, b, out)
		})
	}
}

// Modules returns the root module and those below it that the plan has instances in.
func (m *Mapping) Modules() []*workspace.Module { return m.tree.Modules }

// Collect adds the edited files to the outcome.
func (m *Mapping) Collect(out *outcome.Outcome) { m.tree.Collect(out) }
