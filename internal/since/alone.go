package since

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/git"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/workspace"
)

// OpenAlone is Open for HEAD and the module in one directory, at a cost that does not grow with the repository. Its
// comparison finds only the edits that are swallowed whatever the variables, the other modules and the other
// directories hold. Only the whole comparison can tell whether any environment has the object and keeps it.
// It returns nil where it could find nothing, and leaves it to that comparison to report a failure.
func OpenAlone(ctx context.Context, w *workspace.Workspace, dir string) *Base {
	base := &Base{top: files.RepositoryOf(dir), alone: dir}
	base.now = base.over(w, w.FS)
	m, err := base.now.Repository.ModuleAt(dir)
	if err != nil || base.top == "" || !m.Mentions("ignore_changes") || m.Project.CacheAround(dir) != config.NoCache {
		return nil
	}
	var paths []string
	entries, _ := w.FS.ReadDir(dir) // it has just been listed
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); !entry.IsDir() {
			target, _ := files.Disk().Resolve(path) // a text that was never saved is no link
			paths = append(paths, slices.Compact([]string{path, target})...)
		}
	}
	commits, err := git.Open(ctx, base.top, "HEAD", paths...)
	if err != nil {
		return nil
	}
	base.add(commits, files.Unsaved(w.FS))
	return base
}

// over starts a run on a revision.
func (b *Base) over(w *workspace.Workspace, revision files.FS) *workspace.Workspace {
	if b.alone != "" {
		revision = confined{revision, b.alone}
	}
	w = w.Over(revision, b.top)
	w.Repository.Hurried = b.alone != ""
	return w
}

// confined reads one directory, and the lock file above it. Git was not asked about the rest, which so counts as
// unknown in both revisions.
type confined struct {
	files.FS
	dir string
}

func (c confined) ReadDir(path string) ([]fs.DirEntry, error) {
	if path != c.dir {
		return nil, fs.ErrPermission
	}
	return c.FS.ReadDir(path)
}

func (c confined) ReadFile(path string, limit int64) ([]byte, error) {
	if filepath.Dir(path) != c.dir && filepath.Base(path) != files.LockName {
		return nil, fs.ErrPermission
	}
	return c.FS.ReadFile(path, limit)
}

// forAnyEnvironment returns the part of a module's own result that no input could change. It names no environment.
func (r Result) forAnyEnvironment() (kept Result) {
	for _, edit := range r.Edits {
		if edit.Doubt == "" && !edit.isConditional {
			edit.Environments, edit.Once, edit.Unnamed = []string{"."}, outcome.Command{}, 0
			kept.Edits = append(kept.Edits, edit)
		}
	}
	return kept
}
