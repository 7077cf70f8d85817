package env

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/source"
)

// Given is what the arguments of every plan give variables.
type Given struct {
	// Files holds the paths of -var-file, and Variables the names of -var.
	Files, Variables []string
}

// ToPlan returns the environments of some roots or units: those that are declared, or else the directory as it is.
// If names are given, it returns only those; with no directory, they are looked for in the whole repository.
func (r *Repository) ToPlan(dirs, names []string, given Given) (chosen []*Environment, err error) {
	if len(dirs) == 0 {
		if dirs, err = r.rootsOf(names); err != nil {
			return nil, err
		}
	}
	var known []string
	seen := map[string]bool{}
	for _, dir := range dirs {
		plain := At(dir)
		if seen[plain.Path] {
			continue
		}
		seen[plain.Path] = true
		all, err := r.declaredOr(plain)
		if err != nil {
			return nil, err
		}
		first := len(chosen)
		for _, e := range all {
			if e.Declared != nil {
				known = append(known, e.Name)
			}
			if names == nil || e.Declared != nil && slices.Contains(names, e.Name) {
				if err := checkOwnFiles(e, all, given.Files); err != nil {
					return nil, err
				}
				chosen = append(chosen, e)
			}
		}
		if err := r.checkOwnValues(chosen[first:], given); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, errNoSuch(name, known)
		}
	}
	return toldApart(chosen), nil
}

// Named returns the declared environment of a name, or nil if there is none.
func (r *Repository) Named(name string) (*Environment, error) {
	if errs := r.DeclarationErrors(r.Cwd); errs != nil {
		return nil, errs[0]
	}
	switch all, _ := r.ToPlan(nil, []string{name}, Given{}); len(all) { // only the name can be at fault
	case 0:
		return nil, nil
	case 1:
		return all[0], nil
	default:
		return nil, fmt.Errorf("%s and %s each have an environment called %s; run this in the one that was planned",
			all[0].Dir, all[1].Dir, name)
	}
}

func (r *Repository) declaredOr(plain *Environment) ([]*Environment, error) {
	if !r.FS.IsDir(plain.Path) {
		return []*Environment{plain}, nil // opening it reports the error
	}
	x := r.indexAround(plain.Path)
	if errs := x.declared().errs; errs != nil {
		return nil, errs[0]
	}
	if _, err := r.Policies.For(plain.Path); err != nil {
		return nil, err
	}
	if all := x.declaredAt(*plain); all != nil {
		return all, nil
	}
	return []*Environment{plain}, nil
}

// rootsOf returns the directories that have an environment of one of the names. The current one wins.
func (r *Repository) rootsOf(names []string) (dirs []string, _ error) {
	if names == nil {
		return []string{"."}, nil
	}
	if _, err := r.declaredOr(At(".")); err != nil {
		return nil, err
	}
	for _, name := range names {
		var roots, known []string
		for root, blocks := range r.indexAround(r.Cwd).declared().byRoot {
			for _, block := range blocks {
				if known = append(known, block.Name); block.Name == name {
					roots = append(roots, r.Display(root))
				}
			}
		}
		if roots == nil {
			return nil, errNoSuch(name, known)
		} else if slices.Contains(roots, ".") {
			roots = []string{"."}
		}
		dirs = append(dirs, slices.Sorted(slices.Values(roots))...)
	}
	return dirs, nil
}

func errNoSuch(name string, known []string) error {
	if known == nil {
		return fmt.Errorf("no environment is called %s, and none is declared here; "+
			"docs/environments.md shows the block for .tfignore.hcl", name)
	}
	slices.Sort(known)
	return fmt.Errorf("no environment is called %s; there are %s", name, source.FirstFew(slices.Compact(known), 8))
}

// checkOwnFiles keeps one environment's variable file away from the state of another.
func checkOwnFiles(e *Environment, siblings []*Environment, given []string) error {
	for _, file := range given {
		for _, other := range siblings {
			if other.Reads(file) && !e.Reads(file) {
				return fmt.Errorf("%s belongs to the environment %s, and would also be given to %s; "+
					"leave it out, and pick environments with --env", file, other.Name, e.Name)
			}
		}
	}
	return nil
}

// checkOwnValues keeps one value for all plans from masking an edit that waits in one environment's variable file.
func (r *Repository) checkOwnValues(siblings []*Environment, given Given) error {
	if len(siblings) < 2 {
		return nil
	}
	first := siblings[0]
	m, err := r.ModuleAt(first.Path)
	if err != nil {
		return nil //nolint:nilerr // planning it reports the error
	}
	passed, _ := m.givenIn(&Environment{Path: first.Path, VarFiles: given.Files})
	firsts, _ := m.givenIn(first)
	for _, other := range siblings[1:] {
		others, _ := m.givenIn(other)
		for _, name := range slices.Concat(given.Variables, slices.Sorted(maps.Keys(passed))) {
			a, inFirst := firsts[name]
			if b, inOther := others[name]; inFirst != inOther || inFirst && !isSame(a, b) {
				return fmt.Errorf("the plan arguments would give %s one value in %s and %s, whose variable files "+
					"differ in it; leave it out, or put each environment's value into its var_files",
					name, first.Name, other.Name)
			}
		}
	}
	return nil
}

// Reads reports whether a path, which starts at the environment's directory, is one of its variable files.
func (e *Environment) Reads(file string) bool {
	given, err := os.Stat(files.From(e.Path, file))
	return err == nil && slices.ContainsFunc(e.VarFiles, func(own string) bool {
		info, err := os.Stat(files.From(e.Path, own))
		return err == nil && os.SameFile(info, given)
	})
}

// Names is Reads, for a file that is reached by the same path and through no other link.
func (e *Environment) Names(file string) bool {
	return slices.ContainsFunc(e.VarFiles,
		func(own string) bool { return files.From(e.Path, own) == files.From(e.Path, file) })
}

// toldApart adds the directory to a name that several roots use.
func toldApart(all []*Environment) []*Environment {
	counts := map[string]int{}
	for _, e := range all {
		counts[e.Name]++
	}
	for _, e := range all {
		if counts[e.Name] > 1 && e.Declared != nil {
			e.Name += " in " + e.Dir
		}
	}
	return all
}

// IsPlanOf reports whether a saved plan's variables hold every value of the environment's variable files. It also
// returns the names that those files set.
func (m *Module) IsPlanOf(e *Environment, variable func(string) (cty.Value, bool)) (names []string, fits bool) {
	given, isRead := m.givenIn(e)
	for name, value := range given {
		if planned, ok := variable(name); !ok || !isSame(value, planned) {
			return nil, false
		}
	}
	return slices.Collect(maps.Keys(given)), isRead
}

// Contradicts reports whether a saved plan has another value than the environment's variable files give today. A
// plan leaves out an ephemeral variable.
func (m *Module) Contradicts(e *Environment, variable func(string) (cty.Value, bool)) bool {
	given, _ := m.givenIn(e)
	for name, value := range given {
		if planned, ok := variable(name); ok && value.IsWhollyKnown() && !isSame(value, planned) {
			return true
		}
	}
	return false
}

// givenIn returns what an environment's own variable files give the module's variables.
func (m *Module) givenIn(e *Environment) (given map[string]cty.Value, isRead bool) {
	given = map[string]cty.Value{}
	for _, name := range e.VarFiles {
		file := m.Repository.varFileAt(files.From(e.Path, name))
		if file.Err != nil {
			return nil, false
		}
		for name, expr := range file.Values {
			if m.code.Declares(name) {
				given[name] = m.Bare().Value(source.Parsed(expr))
			}
		}
	}
	return given, true
}

// isSame compares primitives as text, since a variable's type may convert them.
func isSame(given, planned cty.Value) bool {
	switch {
	case !given.IsWhollyKnown() || !planned.IsWhollyKnown():
		return false
	case given.IsNull() || planned.IsNull():
		return given.IsNull() == planned.IsNull()
	case !given.CanIterateElements():
		a, _ := evaluate.Text(given)
		b, isText := evaluate.Text(planned)
		return isText && a == b
	case !planned.CanIterateElements() || given.LengthInt() != planned.LengthInt():
		return false
	}
	for key, member := range given.Elements() {
		if other, diags := hcl.Index(planned, key, nil); diags.HasErrors() || !isSame(member, other) {
			return false
		}
	}
	return true
}
