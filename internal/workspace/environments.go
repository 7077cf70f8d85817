package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/terragrunt"
)

// Served returns the environments that an edit to a local module reaches, less those that are excluded. It asks
// Terragrunt about the units whose source is an expression, and counts one that even Terragrunt cannot work out.
func (m *Module) Served(ctx context.Context) []*env.Environment {
	w := m.workspace
	all := m.Environments()
	unfollowed := parallel.Map(m.UnfollowedUnits(), func(e *env.Environment) *env.Environment {
		unit, _ := w.askTerragrunt(ctx, e.Unit)
		if unit.Kind == terragrunt.UnknownSource || unit.SourceDir != "" && m.IsRunFrom(unit.SourceDir) {
			return e.WithUnit(unit)
		}
		return nil
	})
	for _, e := range unfollowed {
		if e != nil {
			// What seemed a root, since nothing was known to call it, is this unit's source.
			all = append(slices.DeleteFunc(all, func(other *env.Environment) bool {
				return other.IsAssumed && (other.Path == e.Unit.SourceDir || e.Unit.Kind == terragrunt.UnknownSource)
			}), e)
		}
	}
	slices.SortStableFunc(all, func(a, b *env.Environment) int { return strings.Compare(a.Path, b.Path) })
	return slices.DeleteFunc(all, w.ExcludesEnvironment)
}

// ExcludesEnvironment reports whether --exclude or the policy keeps an environment out of every run.
func (w *Workspace) ExcludesEnvironment(e *env.Environment) bool {
	isExcluded := func(path string) bool {
		governing, err := w.Repository.Policies.For(filepath.Dir(path))
		return w.excludedByFlag(w.Repository.Display(path), path) || err == nil && governing.Excludes(path)
	}
	switch {
	case e.Unit != nil:
		return w.excludesUnit(e.Unit)
	case e.Component != nil:
		return isExcluded(files.From(w.Repository.Cwd, e.Component.DefRange.Filename))
	case e.Declared == nil && e.VarFiles != nil && isExcluded(files.From(e.Path, e.VarFiles[0])):
		return true
	}
	root, err := w.Repository.ModuleAt(e.Path)
	return err == nil && !slices.ContainsFunc(root.Files, func(f *config.File) bool { return !isExcluded(f.Path) })
}
