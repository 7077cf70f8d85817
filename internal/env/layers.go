package env

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/files"
)

// VarFile returns the path of the variable file that the environment was found by, or "" if it was found otherwise.
func (e *Environment) VarFile() string {
	if e.Declared != nil || len(e.VarFiles) != 1 {
		return ""
	}
	return files.From(e.Path, e.VarFiles[0])
}

// IsExample reports whether the environment was found by a variable file whose name says that it is an example.
func (e *Environment) IsExample() bool {
	return e.VarFile() != "" && wordsIn(filepath.Base(e.VarFile()), ".", examples) != nil
}

// NamesStage reports whether a variable file's path has a word such as prod. Such a file wins over one without.
func (e *Environment) NamesStage(path string) bool { return wordsIn(path, e.Path, stages) != nil }

// MayLayer reports whether a team might pass another variable file together with the one that the environment was
// found by, as with common.tfvars and prod.tfvars. Only an environment block can settle that.
func (r *Repository) MayLayer(e *Environment, other string) bool {
	own := e.VarFile()
	ownStages, otherStages := wordsIn(own, e.Path, stages), wordsIn(other, e.Path, stages)
	if own == other || wordsIn(filepath.Base(other), ".", examples) != nil ||
		ownStages != nil && otherStages != nil &&
			!slices.Equal(slices.Compact(ownStages), slices.Compact(otherStages)) {
		return false
	}
	mine, theirs := r.varFileAt(own).Values, r.varFileAt(other).Values
	shared := len(slices.DeleteFunc(slices.Collect(maps.Keys(mine)),
		func(name string) bool { return theirs[name] == nil }))
	isNested := files.Within(own, filepath.Dir(other)) || files.Within(other, filepath.Dir(own))
	switch {
	case (ownStages == nil) != (otherStages == nil):
		return true
	case !isNested && (shared > 0 || filepath.Base(own) == filepath.Base(other)):
		return false
	case ownStages != nil: // such as prod-eu and prod-us
		return 2*shared <= max(len(mine), len(theirs))
	}
	// A layer that the next one overrides whole would be of no use.
	return shared < max(len(mine), len(theirs))
}

// Lacks reports whether the root module needs a variable that the environment does not set, and another file does.
func (m *Module) Lacks(e *Environment, other string) bool {
	inputs := m.inputsIn(e)
	return slices.ContainsFunc(m.code.Required(), func(name string) bool {
		return m.Repository.varFileAt(other).Values[name] != nil && inputs(name).Expr == nil
	})
}

// WithVarFiles returns the environment as it is when it reads those of some variable files that exist.
func (r *Repository) WithVarFiles(e *Environment, paths []string) *Environment {
	layered := *e
	layered.VarFiles = nil
	for _, path := range paths {
		if relative, err := filepath.Rel(e.Path, path); err == nil && r.FS.Exists(path) {
			layered.VarFiles = append(layered.VarFiles, relative)
		}
	}
	return &layered
}
