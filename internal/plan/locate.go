package plan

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
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// Plan is a plan with its root module.
type Plan struct {
	File    *planfile.Plan
	Env     *env.Environment
	tree    *workspace.Tree
	Trial   *Trial
	modules map[string]*moduleInstance // by address
	// Instances holds all that exist after the apply. Those of unreached lie in
	// modules whose source is not at hand.
	Instances, unreached, Deleted []*Instance

	// elsewhere is set for a text that does not fit the source.
	elsewhere *errOtherDirectory
	// hasNeighbours is set if the set has a plan of another environment.
	hasNeighbours bool
	hasState      bool
	state, result planfile.Digest
}

// moduleInstance is one instance of a module call, or the root.
type moduleInstance struct {
	module *Module
	scope  evaluate.Scope
	node   *env.Node
	key    string // the call path, as in "app.db"
	err    error
}

// errOtherDirectory is a name in the plan that the source lacks.
type errOtherDirectory struct{ missing, dir string }

func (e errOtherDirectory) Error() string {
	return fmt.Sprintf("the plan was made for another directory, or before an edit: %s has no %s; "+
		"name the root module's directory, as in --plan ROOT=FILE, or plan again there with: %s", e.dir, e.missing,
		planfile.ShowCommand)
}

// place ties a plan's instances to the blocks below a root.
func (s *Set) place(file *planfile.Plan, of *env.Environment, only []string) error {
	p, err := s.openRoot(file, of, only)
	if err == nil {
		err = s.checkFit(p)
	}
	if err == nil {
		s.fill(p)
	}
	return err
}

// checkFit finds a name in a plan that the source lacks, before any instance is tied to a block.
func (s *Set) checkFit(p *Plan) error {
	for _, resource := range p.File.Configuration.Get(`resources.#(mode=="managed")#`).Array() {
		address := config.Address{Type: resource.Get("type").String(), Name: resource.Get("name").String()}
		if err := p.Root().requireDeclared(address); err != nil {
			return err
		}
	}
	for _, each := range p.File.Instances {
		found := s.newInstance(p, each)
		err := found.Unread()
		if err == nil {
			err = found.in.module.requireDeclared(found.local())
		}
		if errors.As(err, new(errOtherDirectory)) {
			return err
		}
	}
	return nil
}

func (s *Set) fill(p *Plan) {
	file := p.File
	for _, each := range file.Instances {
		p.addInstance(s.newInstance(p, each))
	}
	for _, each := range file.LeftOut {
		// Its block may be gone, since the plan has not looked at it.
		if found := s.newInstance(p, each); found.in.err == nil {
			b := found.Block()
			b.LeftOut = append(b.LeftOut, found)
		}
	}
	for _, each := range file.Deleted {
		found := s.newInstance(p, each)
		found.describe(description{reason: outcome.Deleted, cause: outcome.Configuration})
		p.Deleted = append(p.Deleted, found)
	}
	s.Plans = append(s.Plans, p)
}

func (s *Set) openRoot(file *planfile.Plan, of *env.Environment, only []string) (*Plan, error) {
	tree, err := s.Workspace.OpenTree(s.Context, of, only)
	if err != nil {
		return nil, err
	}
	top := &moduleInstance{module: s.adopt(tree.Modules[0]), node: tree.Root,
		scope: tree.Root.Module.Planned(file.Variable)}
	return &Plan{File: file, Env: of, tree: tree, modules: map[string]*moduleInstance{"": top}}, nil
}

func (s *Set) newInstance(p *Plan, of *planfile.Instance) *Instance {
	found := &Instance{Instance: of, Plan: p, in: s.moduleAt(p, of.Module), Label: of.Address}
	if of.Text != nil && (p.elsewhere != nil || of.Text.Address == "") {
		found.in = &moduleInstance{key: found.in.key, err: errNoSource}
	}
	if s.IsSeveral {
		found.Label += " (" + p.File.Name + ")"
	}
	return found
}

func (p *Plan) addInstance(each *Instance) {
	p.Instances = append(p.Instances, each)
	if each.Unread() != nil {
		p.unreached = append(p.unreached, each)
		return
	}
	b := each.Block()
	b.Instances = append(b.Instances, each)
	// Where the two CLIs read different files, Terraform's come first.
	if versions := b.Module.resources[each.local()]; len(versions) > 0 {
		if each.Resource = versions[0]; p.File.Command == "tofu" {
			each.Resource = versions[len(versions)-1]
		}
	}
}

// BlockAddress is the address without any instance key, as dependencies have it.
func (i *Instance) BlockAddress() string { return i.local().In(i.in.key).String() }

func (i *Instance) local() config.Address { return config.Address{Type: i.Type, Name: i.Name} }

// Unread says why the instance's module is not at hand, or returns nil.
func (i *Instance) Unread() error { return i.in.err }

// ModuleScope is the scope of the module instance that holds it, with the plan's variables.
func (i *Instance) ModuleScope() evaluate.Scope { return i.in.scope }

// Scope is that of its own arguments, so it also knows each.key.
func (i *Instance) Scope() evaluate.Scope {
	return i.in.scope.Instance(i.Resource.Argument("for_each"), i.Key)
}

// Root returns the plan's root module.
func (p *Plan) Root() *Module { return p.modules[""].module }

// Block is for an instance whose module is at hand.
func (i *Instance) Block() *Block {
	in, address := i.in.module, i.local()
	if in.blocks[address] == nil {
		in.blocks[address] = &Block{Module: in}
	}
	return in.blocks[address]
}

func (in *Module) requireDeclared(address config.Address) error {
	// A file that cannot be read is reported later, and may hold it.
	if in.resources[address] == nil && !in.unreadable {
		return errOtherDirectory{address.String(), in.Dir}
	}
	return nil
}

// moduleAt follows an address such as module.app["b.x"].module.db from the root.
func (s *Set) moduleAt(p *Plan, address string) *moduleInstance {
	if found := p.modules[address]; found != nil {
		return found
	}
	found := &moduleInstance{err: &source.Error{File: p.File.Name,
		Text: "a module address cannot be read; make the plan again with: " + planfile.ShowCommand}}
	if parent, name, key, ok := splitModuleAddress(address); ok {
		found = s.child(p, s.moduleAt(p, parent), name, key)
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

func (s *Set) child(p *Plan, parent *moduleInstance, name string, key cty.Value) *moduleInstance {
	path := strings.TrimPrefix(parent.key+"."+name, ".")
	if parent.err != nil {
		return &moduleInstance{key: path, err: parent.err}
	}
	calls, err := parent.node.Module.Calls()
	call, found := lists.Find(calls, func(call *config.ModuleCall) bool { return call.Name == name })
	switch {
	case !found && err != nil:
		return &moduleInstance{key: path, err: err}
	case !found:
		return &moduleInstance{err: errOtherDirectory{"module." + name, parent.module.Dir}}
	}
	child := &moduleInstance{node: parent.node.Child(call), key: path}
	var opened *workspace.Module
	if opened, child.err = p.tree.Enter(child.node); child.err == nil {
		child.module = s.adopt(opened)
		child.scope = child.node.Inside(parent.scope, key)
	}
	return child
}

// Unused names the files that none of the planned roots reads.
func (s *Set) Unused(files []outcome.File) (names []string) {
	s.EnterAll()
	for _, file := range files {
		if !s.reads(file.Path) {
			names = append(names, file.Name)
		}
	}
	return names
}

func (s *Set) reads(path string) bool {
	return slices.ContainsFunc(s.Plans, func(p *Plan) bool {
		return p.tree.Unit != nil && p.tree.Unit.File.Path == path
	}) ||
		slices.ContainsFunc(s.Modules, func(in *Module) bool {
			return in.Path == filepath.Dir(path) || slices.ContainsFunc(in.Files, func(f *config.File) bool {
				if !f.IsLink {
					return f.Path == path
				}
				resolved, _ := s.Workspace.FS.Resolve(f.Path)
				return resolved == path
			})
		})
}

// EnterAll adds the modules that the roots call and that no instance lies in.
func (s *Set) EnterAll() {
	for _, p := range s.Plans {
		for _, node := range p.tree.Root.Descendants() {
			if opened, err := p.tree.Enter(node); err == nil { // an instance in it is listed as unreached
				s.adopt(opened)
			}
		}
	}
}
