package env

import (
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/internal/walk"
)

// VarFile is a file of values for variables.
type VarFile struct {
	Values map[string]hcl.Expression
	// Err says why it cannot be read. It may then set any variable.
	Err error
}

// VarFileAt reads a variable file once.
func (r *Repository) VarFileAt(path string) VarFile {
	values, err := r.values.Get(path, func() (map[string]hcl.Expression, error) {
		body, err := r.Parse(r.Display(path), path)
		if err != nil {
			return nil, err
		}
		attributes, _ := body.JustAttributes()
		values := make(map[string]hcl.Expression, len(attributes))
		for name, attribute := range attributes {
			values[name] = attribute.Expr
		}
		return values, nil
	})
	return VarFile{values, err}
}

// listByHome puts each file of a kind under the nearest directory, at or above it, that has code or is a unit.
func (x *index) listByHome(isOfKind func(name string) bool) map[string][]string {
	found, homes := map[string][]string{}, map[string]string{}
	for _, dir := range x.tree.Dirs { // a directory comes after its parent
		home := homes[filepath.Dir(dir.Path)]
		if dir.Len() > 0 || slices.ContainsFunc(dir.Others, terragrunt.IsUnitFile) {
			home = dir.Path
		}
		homes[dir.Path] = home
		names := dir.Others
		if home != dir.Path { // beside no code, as in envs/prod, even terraform.tfvars has to be named
			names = slices.Concat(dir.VarFiles, names)
		}
		for _, name := range names {
			if isOfKind(name) {
				found[home] = append(found[home], filepath.Join(dir.Path, name))
			}
		}
	}
	return found
}

// varFilesOf returns the paths of the variable files that are meant for a root, in order. Those are the ones in
// or below it that set any of its variables, and those elsewhere that fit it and nothing nearer.
func (x *index) varFilesOf(m *Module) (paths []string) {
	for _, path := range x.varFiles()[m.Path] {
		if file := x.VarFileAt(path); file.Err != nil || m.declared(file) > 0 {
			paths = append(paths, path)
		}
	}
	for home, beside := range x.varFiles() {
		for i := 0; home != m.Path && (home == "" || files.Within(m.Path, home)) && i < len(beside); i++ {
			if file := x.VarFileAt(beside[i]); m.isFitBy(file) && !x.fitsNearer(beside[i], home, m) {
				paths = append(paths, beside[i])
			}
		}
	}
	if governing, err := x.Policies.For(m.Path); err == nil {
		paths = slices.DeleteFunc(paths, governing.Excludes)
	}
	slices.Sort(paths)
	return paths
}

// declared counts the values in a file for which the module has a variable.
func (m *Module) declared(file VarFile) (count int) {
	for name := range file.Values {
		if m.code.Declares(name) {
			count++
		}
	}
	return count
}

// isFitBy allows for a few values that are left over from deleted variables.
func (m *Module) isFitBy(file VarFile) bool { return 2*m.declared(file) > len(file.Values) }

// fitsNearer reports whether a variable file fits the code above it, or a module that shares more of its path than
// the root does.
func (x *index) fitsNearer(path, home string, root *Module) bool {
	side := path
	for !files.Within(root.Path, filepath.Dir(side)) {
		side = filepath.Dir(side)
	}
	return slices.ContainsFunc(x.tree.Dirs, func(dir *walk.Dir) bool {
		if dir.Len() == 0 || dir.Path != home && !files.Within(dir.Path, side) {
			return false
		}
		other, err := x.ModuleAt(dir.Path)
		return err == nil && other.isFitBy(x.VarFileAt(path))
	})
}
