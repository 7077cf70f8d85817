package since

import (
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/internal/workspace"
)

// compareReading compares an environment as it is here, and then without the variable files and overrides that git
// ignores. Those count as part of both revisions, so they can hide an edit that another checkout has.
func (r *root) compareReading(p pairing) Result {
	found, used := r.compareWithout(p, nil)
	ignored := lists.Filter(lists.Sorted(used), r.isIgnored)
	if ignored == nil {
		return found
	}
	if slices.ContainsFunc(ignored, isOverride) {
		p.then, p.now = r.rootWithout(r.then, p.was, ignored), r.rootWithout(r.now, p.is, ignored)
		if p.then == nil || p.now == nil {
			return found
		}
	}
	p.doubt = "it is edited only without " + source.FirstFew(lists.Map(ignored, r.now.Repository.Display), 3) +
		", which git ignores"
	elsewhere, _ := r.compareWithout(p, ignored)
	found.merge(elsewhere)
	return found
}

func isOverride(path string) bool { return files.IsConfig(filepath.Base(path)) && mayOverride(path) }

// isIgnored leaves out what init and Terragrunt bring, since every checkout gets that.
func (r *revision) isIgnored(path string) bool {
	dir := filepath.Dir(path)
	return r.now.Repository.CacheAround(dir) == config.NoCache && !terragrunt.InStack(dir) &&
		files.RepositoryOf(dir) == r.top && r.now.FS.Exists(path) && r.commit.Ignores(path)
}

// rootWithout opens an environment's root module afresh, so that no module below it loads some files.
func (r *revision) rootWithout(w *workspace.Workspace, e *env.Environment, paths []string) *env.Module {
	hidden := map[string]bool{}
	for _, path := range paths {
		hidden[path] = true
	}
	repository := w.Over(unlisted{w.FS, hidden}, r.top).Repository
	repository.Hurried = true
	return repository.RootOf(e)
}
