package drift

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// rootPlan is a plan with its root module.
type rootPlan struct {
	*planfile.Plan
	// root is the directory as it was given, and rootPath its absolute path.
	root, rootPath string
	tree           *workspace.Tree
	trial          *Trial
	modules        map[string]*moduleInstance // by address
	// instances holds all that exist after the apply. Those of unreached lie in
	// modules whose source is not at hand.
	instances, unreached, deleted []*instance

	hasState      bool
	state, result planfile.Digest
}

// moduleInstance is one instance of a module call, or the root.
type moduleInstance struct {
	module *module
	scope  evaluate.Scope
	node   *env.Node
	key    string // the call path, as in "app.db"
	err    error
}

// errOtherDirectory is a name in the plan that the source lacks.
type errOtherDirectory struct{ missing, dir string }

func (e errOtherDirectory) Error() string {
	return fmt.Sprintf("the plan was made for another directory, or before an edit: %s has no %s; "+
		"name the root module's directory, as in --plan ROOT=FILE, or plan again there with: %s", e.dir, e.missing, planfile.ShowCommand)
}

// place ties a plan's instances to the blocks below a root.
func (m *Mapping) place(plan *planfile.Plan, root string, only []string) error {
	p, err := m.openRoot(plan, root, only)
	if err != nil {
		return err
	}
	for _, resource := range plan.Configuration.Get("resources").Array() {
		if resource.Get("mode").String() != "managed" {
			continue
		}
		if err := p.modules[""].module.requireDeclared(resource.Get("type").String(), resource.Get("name").String()); err != nil {
			return err
		}
	}
	for _, each := range plan.Instances {
		if err := p.addInstance(m.newInstance(p, each)); err != nil {
			return err
		}
	}
	for _, each := range plan.LeftOut {
		// Its block may be gone, since the plan has not looked at it.
		if found := m.newInstance(p, each); found.in.err == nil {
			b := found.block()
			b.leftOut = append(b.leftOut, found)
		}
	}
	for _, each := range plan.Deleted {
		found := m.newInstance(p, each)
		found.leaves = []leaf{{kind: toldOf, instance: found, told: told{reason: outcome.Deleted, cause: outcome.Configuration}}}
		p.deleted = append(p.deleted, found)
	}
	m.plans = append(m.plans, p)
	return nil
}

func (m *Mapping) openRoot(plan *planfile.Plan, root string, only []string) (*rootPlan, error) {
	tree, err := m.w.OpenTree(m.ctx, root, only)
	if err != nil {
		return nil, err
	}
	top := &moduleInstance{module: m.adopt(tree.Modules[0]), node: tree.Root, scope: tree.Root.Module.Planned(plan.Variable)}
	return &rootPlan{Plan: plan, root: filepath.Clean(root), rootPath: tree.Path, tree: tree, modules: map[string]*moduleInstance{"": top}}, nil
}

func (m *Mapping) newInstance(p *rootPlan, of *planfile.Instance) *instance {
	found := &instance{Instance: of, plan: p, in: m.moduleAt(p, of.Module), name: of.Address}
	if m.several {
		found.name += " (" + p.Name + ")"
	}
	return found
}

func (p *rootPlan) addInstance(each *instance) error {
	p.instances = append(p.instances, each)
	switch {
	case errors.As(each.in.err, new(errOtherDirectory)):
		return each.in.err
	case each.in.err != nil:
		p.unreached = append(p.unreached, each)
		return nil
	}
	b := each.block()
	b.instances = append(b.instances, each)
	// Where the two CLIs read different files, Terraform's come first.
	if versions := b.module.resources[each.Type+"."+each.Name]; len(versions) > 0 {
		if each.r = versions[0]; p.Command == "tofu" {
			each.r = versions[len(versions)-1]
		}
	}
	return b.module.requireDeclared(each.Type, each.Name)
}

// blockAddress is the address without any instance key, as dependencies have it.
func (i *instance) blockAddress() string {
	return config.Address{Calls: i.in.key, Type: i.Type, Name: i.Name}.String()
}

func (i *instance) block() *block {
	in, address := i.in.module, i.Type+"."+i.Name
	if in.blocks[address] == nil {
		in.blocks[address] = &block{module: in}
	}
	return in.blocks[address]
}

func (in *module) requireDeclared(resourceType, name string) error {
	// A file that cannot be read is reported later, and may hold it.
	if address := resourceType + "." + name; in.resources[address] == nil && !in.unreadable {
		return errOtherDirectory{address, in.Dir}
	}
	return nil
}

// moduleAt follows an address such as module.app["b.x"].module.db from the root.
func (m *Mapping) moduleAt(p *rootPlan, address string) *moduleInstance {
	if found := p.modules[address]; found != nil {
		return found
	}
	found := &moduleInstance{err: &source.Error{File: p.Name, Text: "a module address cannot be read; make the plan again with: " + planfile.ShowCommand}}
	if parent, name, key, ok := splitModuleAddress(address); ok {
		found = m.child(p, m.moduleAt(p, parent), name, key)
	}
	p.modules[address] = found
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

func (m *Mapping) child(p *rootPlan, parent *moduleInstance, name string, key cty.Value) *moduleInstance {
	path := strings.TrimPrefix(parent.key+"."+name, ".")
	if parent.err != nil {
		return &moduleInstance{key: path, err: parent.err}
	}
	calls, err := parent.node.Module.Calls()
	i := slices.IndexFunc(calls, func(call *config.ModuleCall) bool { return call.Name == name })
	switch {
	case i < 0 && err != nil:
		return &moduleInstance{key: path, err: err}
	case i < 0:
		return &moduleInstance{err: errOtherDirectory{"module." + name, parent.module.Dir}}
	}
	child := &moduleInstance{node: parent.node.Child(calls[i]), key: path}
	var opened *workspace.Module
	if opened, child.err = p.tree.Enter(child.node); child.err == nil {
		child.module = m.adopt(opened)
		child.scope = child.node.Inside(parent.scope, key)
	}
	return child
}
