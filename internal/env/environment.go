package env

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/schema"
)

// Environment is one state that code is applied to.
type Environment struct {
	// Name is the label of its block in a policy, or else says where it was found.
	Name string
	// Dir is the directory that is planned, as messages call it: a root module or a Terragrunt unit. Path is
	// absolute, with links resolved.
	Dir, Path string
	// Workspace is "" where nothing chooses one, and the selected one is planned.
	Workspace string
	// VarFiles and BackendConfig start at Path.
	VarFiles, BackendConfig []string
	// Unit is nil without Terragrunt.
	Unit *terragrunt.Unit
	// Component is set for a component of a Terraform stack, which cannot be planned on this machine.
	Component *hcl.Block
	// componentDir is the path of that component's module.
	componentDir string
	// Declared is its block in a policy, or nil.
	Declared *policy.Environment
	// MayBeUnused is set for a root that has variable files and could also be planned without any.
	MayBeUnused bool
	// IsAssumed is set for a module that counts as a root only because nothing is known to call it.
	IsAssumed bool
	// MayBeModule is set for a directory that others use, and that shows only a weak sign of being a root too.
	MayBeModule bool
	// IsUnnamed is set for a workspace or a state that only an environment block would let a run plan.
	IsUnnamed bool
}

// At returns the environment that a directory is planned in when nothing chooses a workspace or a variable file.
func At(dir string) *Environment {
	path, _ := filepath.Abs(dir)
	if resolved, err := filepath.EvalSymlinks(path); err == nil { // opening it reports any error
		path = resolved
	}
	return &Environment{Name: filepath.Clean(dir), Dir: filepath.Clean(dir), Path: path}
}

// WithUnit returns the environment with the unit as Terragrunt has worked it out.
func (e Environment) WithUnit(unit *terragrunt.Unit) *Environment {
	e.Unit = unit
	return &e
}

// OnceCommand saves a plan of the environment that applies the value at a path, in the instances at an address.
func (e *Environment) OnceCommand(address string, path schema.Path) outcome.Command {
	command := outcome.Command{Name: "once", Flags: []string{"--out", "once.tfplan"}, Resource: address,
		Entry: path.String()}
	if e.Declared != nil {
		command.Environment = e.Name
	}
	if filepath.Clean(e.Dir) != "." {
		command.Paths = []string{e.Dir}
	}
	return command
}

// Environments returns those that run the module, in order. A module that nothing calls is a root.
func (m *Module) Environments() (all []*Environment) {
	for _, above := range m.withCallers() {
		all = append(all, above.ownEnvironments()...)
	}
	slices.SortStableFunc(all, func(a, b *Environment) int { return strings.Compare(a.Path, b.Path) })
	return all
}

// IsRunFrom reports whether the module at a path is this one, or calls it through any others.
func (m *Module) IsRunFrom(path string) bool {
	return slices.ContainsFunc(m.withCallers(), func(above *Module) bool { return above.Path == path })
}

func (m *Module) withCallers() []*Module {
	all, seen := []*Module{m}, map[string]bool{m.Path: true}
	for i := 0; i < len(all); i++ {
		for _, caller := range all[i].Callers() {
			if !seen[caller.Module.Path] {
				seen[caller.Module.Path], all = true, append(all, caller.Module)
			}
		}
	}
	return all
}

// UnfollowedUnits returns the environments that may run the module too: those of the units whose source only
// Terragrunt can work out.
func (m *Module) UnfollowedUnits() (all []*Environment) {
	x := m.index()
	if slices.ContainsFunc(x.units().bySource[m.Path], func(u *terragrunt.Unit) bool { return u.Path == m.Path }) {
		return nil // it is a unit's own code
	}
	for _, unit := range x.units().unfollowed {
		all = append(all, x.ofUnit(unit)...)
	}
	return all
}

// EnvironmentsAt returns those that are planned from a directory, which is taken for a root module or a unit.
func (r *Repository) EnvironmentsAt(path string) ([]*Environment, error) {
	x := r.indexAround(path)
	if terragrunt.IsUnit(r.FS, path) {
		return x.ofUnit(r.UnitAt(r.Display(path), path)), nil
	}
	m, err := r.ModuleAt(path)
	if err != nil {
		return nil, err
	}
	return x.ofRoot(m), nil
}

// UnitAt reads the unit in a directory. A copy that a stack has generated is read from the stack's own files.
func (r *Repository) UnitAt(name, path string) *terragrunt.Unit {
	if terragrunt.InStack(path) {
		all := r.indexAround(path).units().all
		if i := slices.IndexFunc(all, func(u *terragrunt.Unit) bool { return u.Path == path }); i >= 0 {
			return all[i]
		}
	}
	return r.Units.Unit(name, path)
}

// ownEnvironments returns those in which the module is the root module.
func (m *Module) ownEnvironments() []*Environment {
	x := m.index()
	found, _ := x.own.Get(m.Path, func() (all []*Environment, _ error) {
		for _, unit := range x.units().bySource[m.Path] {
			all = append(all, x.ofUnit(unit)...)
		}
		all = append(all, x.components()[m.Path]...)
		isUnit := slices.ContainsFunc(all, func(e *Environment) bool { return e.Path == m.Path && e.Unit != nil })
		// Under Terragrunt, a backend block or a variable file in the source is no sign of a root.
		switch hasUnits := x.units().bySource[m.Path] != nil; {
		case isUnit:
		case x.declared().byRoot[m.Path] != nil, !hasUnits && (len(m.VarFiles) > 0 || m.HasBackend()),
			all == nil && len(m.Callers()) == 0:
			all = append(all, x.onceOfRoot(m)...)
		default:
			all = append(all, x.byUnclaimedFiles(m)...)
		}
		return all, nil
	})
	return found
}

// byUnclaimedFiles returns the environments in which a module that others use is a root too: those of the variable
// files that are meant for it, and not for a caller or a unit.
func (x *index) byUnclaimedFiles(m *Module) []*Environment {
	return x.byVarFiles(x.plainAt(m.Path), slices.DeleteFunc(x.varFilesOf(m), func(path string) bool {
		if name, isBelow := files.Below(path, m.Path); isBelow {
			return isForTrials(name) || x.isPassedBy(x.units().bySource[m.Path], path)
		}
		fits := func(above *Module) bool { return above.isFitBy(x.varFileAt(path)) }
		return !m.IsRoot() || slices.ContainsFunc(m.withCallers()[1:], fits) || x.isPassedBy(x.units().all, path)
	}))
}

// isPassedBy reports whether any of some units may read a file by itself.
func (x *index) isPassedBy(units []*terragrunt.Unit, path string) bool {
	return slices.ContainsFunc(units, func(unit *terragrunt.Unit) bool {
		return x.unitReads.Value(unit.Path, func() *form.Builder { return x.readUnit(unit).builder }).MayHaveRead(path)
	})
}

func (x *index) plainAt(path string) Environment {
	return Environment{Name: x.Display(path), Dir: x.Display(path), Path: path}
}

func (x *index) byVarFiles(plain Environment, paths []string) (all []*Environment) {
	for _, path := range paths {
		each := plain
		relative, _ := filepath.Rel(plain.Path, path)
		each.Name, each.VarFiles = x.Display(path), []string{relative}
		all = append(all, &each)
	}
	return all
}

func (x *index) ofUnit(unit *terragrunt.Unit) []*Environment {
	plain := x.plainAt(unit.Path)
	plain.Unit = unit
	if declared := x.declaredAt(plain); declared != nil {
		return declared
	}
	return append([]*Environment{&plain}, x.byVarFiles(plain, x.varFilesBeside(unit))...)
}

func (x *index) onceOfRoot(m *Module) []*Environment {
	return x.roots.Value(m.Path, func() []*Environment { return x.ofRoot(m) })
}

func (x *index) ofRoot(m *Module) []*Environment {
	plain := x.plainAt(m.Path)
	all := x.declaredAt(plain)
	if all != nil {
		return all
	}
	all = x.byVarFiles(plain, x.varFilesOf(m))
	plain.MayBeUnused, plain.IsAssumed = all != nil, all == nil && !m.IsRoot()
	if all == nil || m.hasAllValues() {
		all = slices.Insert(all, 0, &plain)
	}
	return all
}

// readComponents finds the components of Terraform stacks that have a local source.
func (x *index) readComponents() map[string][]*Environment {
	found := map[string][]*Environment{}
	for _, dir := range x.tree.Dirs {
		for _, name := range dir.Others {
			if !files.IsComponents(name) {
				continue
			}
			path := filepath.Join(dir.Path, name)
			body, err := x.Parse(x.Display(path), path)
			if err != nil {
				x.noteUnfollowed(x.Display(path))
				continue
			}
			for _, block := range source.Nested(body, "component", 1) {
				address, _ := source.String(source.Argument(block.Body, "source"))
				if module, err := x.FS.Resolve(files.From(dir.Path, address)); err == nil &&
					config.IsLocalSource(address) {
					found[module] = append(found[module], &Environment{Dir: x.Display(dir.Path), Path: dir.Path,
						Name: "component." + block.Labels[0] + " in " + x.Display(path), Component: block,
						componentDir: module})
				}
			}
		}
	}
	return found
}

func (r *Repository) noteUnfollowed(name string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.unfollowed[name] = true
}
