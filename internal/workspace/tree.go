package workspace

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
)

// Tree is a root module, and the modules below it that a command has entered.
type Tree struct {
	Root *env.Node
	// Unit is nil without Terragrunt.
	Unit *terragrunt.Unit
	// Modules holds the root first.
	Modules []*Module

	workspace *Workspace
	only      []string
}

// OpenTree opens an environment's root module or Terragrunt unit. The targets are the files of every module
// that it calls or, if only is given, those at or below one of these.
func (w *Workspace) OpenTree(ctx context.Context, of *env.Environment, only []string) (*Tree, error) {
	tree, name := &Tree{workspace: w}, of.Dir
	for _, target := range append(slices.Clip(only), name) {
		path, err := w.Repository.Locate(target)
		if err != nil {
			return nil, source.FileError(target, err)
		}
		tree.only = append(tree.only, path)
	}
	path := tree.only[len(only)]
	tree.only = tree.only[:len(only)]
	if cache := w.Repository.CacheAround(path); cache != config.NoCache {
		return nil, &source.Error{File: name, Text: cache.Explain().Text + "; " + cache.Explain().Advice}
	}
	w.reach(cmp.Or(files.RepositoryOf(path), path))
	listing, err := tree.listRoot(ctx, name, path)
	if err != nil {
		return nil, err
	}
	tree.Root = w.Repository.OpenPlanned(listing).Tree()
	_, err = tree.Enter(tree.Root)
	return tree, err
}

func (t *Tree) listRoot(ctx context.Context, name, path string) (listing config.Listing, err error) {
	w := t.workspace
	if !terragrunt.IsUnit(w.FS, path) {
		listing, _, err = w.Repository.List(name, path)
		return listing, err
	}
	w.metUnits.Store(true)
	w.aimedAt = append(w.aimedAt, path)
	if t.Unit, err = w.askTerragrunt(ctx, w.Repository.UnitAt(name, path)); err != nil {
		return listing, err
	}
	if t.Unit.Kind == terragrunt.LocalSource {
		w.reach(t.Unit.SourceDir)
	}
	return w.Repository.ListUnit(t.Unit, w.Modules != nil || w.SeesOverrides && t.Unit.Overrides() != nil)
}

// Enter returns a node's module as the run sees it.
func (t *Tree) Enter(node *env.Node) (*Module, error) {
	if node.Err != nil {
		return nil, node.Err
	}
	if i := slices.IndexFunc(t.Modules, func(m *Module) bool { return m.Module == node.Module }); i >= 0 {
		return t.Modules[i], nil
	}
	module, err := t.workspace.admit(node.Module, func(file *config.File) bool {
		return len(t.only) == 0 ||
			slices.ContainsFunc(t.only, func(target string) bool { return files.Within(file.Path, target) })
	})
	if err == nil {
		t.Modules = append(t.Modules, module)
	}
	return module, err
}
