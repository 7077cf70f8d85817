package env

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/internal/walk"
)

// VarFile is a file of values for variables.
type VarFile struct {
	// Values are taken through source.Parsed, since most questions need only the names.
	Values map[string]hcl.Expression
	// Err says why it cannot be read. It may then set any variable.
	Err error
}

// varFileAt reads a variable file once.
func (r *Repository) varFileAt(path string) VarFile {
	values, err := r.values.Get(path, func() (map[string]hcl.Expression, error) {
		src, err := r.Read(r.Display(path), path, source.MaxBytes)
		if err != nil {
			return nil, err
		}
		attributes, err := source.Arguments(r.Display(path), src)
		values := make(map[string]hcl.Expression, len(attributes))
		for name, attribute := range attributes {
			values[name] = attribute.Expr
		}
		return values, err
	})
	return VarFile{values, err}
}

// listSettings puts each file that may hold variables or backend settings under the nearest directory, at or above
// it, that has code or is a unit.
func (x *index) listSettings() map[string][]string {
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
			if files.IsVariables(name) || files.MayHoldBackend(name) {
				found[home] = append(found[home], filepath.Join(dir.Path, name))
			}
		}
	}
	return found
}

// varFilesOf returns the paths of the variable files that are meant for a root, in order. Those are the ones in or
// below it that set any of its variables or keep every default, those elsewhere that fit it and nothing nearer, and
// those that are like a planned one.
func (x *index) varFilesOf(m *Module) (paths []string) {
	for _, path := range x.settings()[m.Path] {
		if !files.IsVariables(path) || m.isBackendConfig(path) {
			continue
		}
		if file := x.varFileAt(path); len(file.Values) == 0 || m.declared(file) > 0 {
			paths = append(paths, path)
		}
	}
	for home, beside := range x.settings() {
		for i := 0; home != m.Path && (home == "" || files.Within(m.Path, home)) && i < len(beside); i++ {
			if path := beside[i]; files.IsVariables(path) && m.isFitBy(x.varFileAt(path)) &&
				!x.fitsNearer(path, home, m) {
				paths = append(paths, path)
			}
		}
	}
	for _, planned := range x.plannedFiles[m.Path] {
		paths = append(paths, x.filesLike(planned, m)...)
	}
	return x.wantedIn(m.Path, paths)
}

// varFilesBeside returns those in or below a unit that set variables of its code, and that only a flag can pass.
func (x *index) varFilesBeside(unit *terragrunt.Unit) []string {
	paths := slices.DeleteFunc(slices.Clone(x.settings()[unit.Path]), func(path string) bool {
		if !files.IsVariables(path) || unit.SourceDir == "" {
			return true
		}
		m, err := x.ModuleAt(unit.SourceDir)
		return err != nil || m.declared(x.varFileAt(path)) == 0 || m.isBackendConfig(path) ||
			x.isPassedBy([]*terragrunt.Unit{unit}, path)
	})
	if len(paths) == 0 {
		return nil
	}
	return x.wantedIn(unit.Path, paths)
}

// wantedIn sorts variable files, and leaves out the examples and what a directory's policy excludes.
func (x *index) wantedIn(dir string, paths []string) []string {
	governing, err := x.Policies.For(dir)
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return slices.Contains(examples, nameOf(filepath.Base(path))) || err == nil && governing.Excludes(path)
	})
	slices.Sort(paths)
	return slices.Compact(paths)
}

// NotePlanned records the variable files that a root was planned with, as paths from it. They show where its others
// are, so it must come before any question about that root's environments.
func (r *Repository) NotePlanned(root string, varFiles []string) {
	for _, name := range varFiles {
		r.plannedFiles[root] = append(r.plannedFiles[root], files.From(root, name))
	}
}

// filesLike finds the variable files whose paths differ from a planned one's in one word, as ../prod/app.json does
// from ../dev/app.json. They may have any name, and lie where no walk goes.
func (x *index) filesLike(planned string, m *Module) (paths []string) {
	if info, err := os.Stat(planned); err != nil || !info.Mode().IsRegular() { // a pipe has been read by the plan
		return nil
	}
	above := filepath.Dir(filepath.Dir(planned))
	if files.Within(planned, m.Path) {
		above = m.Path
	}
	name, _ := files.Below(planned, above)
	for _, word := range wordsOf(name) {
		glob := literalGlob.Replace(above) + string(filepath.Separator) +
			strings.ReplaceAll(literalGlob.Replace(name), literalGlob.Replace(word), "*")
		matches, _ := filepath.Glob(glob) // the pattern is sound
		for _, path := range matches {
			dir := filepath.Dir(path)
			isLoaded := dir == m.Path && files.IsLoaded(filepath.Base(path))
			if !isLoaded && m.isAlike(path, planned) && !m.isBackendConfig(path) &&
				(dir == m.Path || !x.fitsNearer(path, dir, m)) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

var literalGlob = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// isAlike allows for a file that serves several roots, and so mostly sets what this one does not declare.
func (m *Module) isAlike(path, planned string) bool {
	file, shared := m.Repository.varFileAt(path), 0
	for name := range m.Repository.varFileAt(planned).Values {
		if file.Values[name] != nil {
			shared++
		}
	}
	return m.isFitBy(file) || m.declared(file) > 0 && 2*shared > len(file.Values) ||
		len(file.Values) == 0 && files.IsVariables(path)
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
		return err == nil && other.isFitBy(x.varFileAt(path))
	})
}
