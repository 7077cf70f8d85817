package workspace

import (
	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/policy"
)

// Over starts a run like this one on another revision of the repository in a directory.
func (w *Workspace) Over(revision files.FS, top string) *Workspace {
	options := w.Options
	options.FS = revision
	return newAt(options, w.Repository.Cwd, top)
}

// Whole returns a module with every file a target. If its policy is broken, it has none.
func (w *Workspace) Whole(module *env.Module) *Module {
	isNamed := func(*config.File) bool { return true }
	m, err := w.admit(module, isNamed)
	if err != nil {
		return w.admitUnder(policy.None(), module, isNamed)
	}
	return m
}
