package workspace

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/git"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
)

// Revision is the repository as an earlier commit has it.
type Revision struct {
	*git.Commit
	now, then *Workspace
	modules   parallel.Memo[string, *Module]
}

// OpenRevision starts to read a revision of the repository that holds a target. Close it afterwards.
func (w *Workspace) OpenRevision(name, target string) (*Revision, error) {
	path, err := w.Repository.Locate(target)
	if err != nil {
		path = w.Repository.Cwd // the run reports a missing target
	}
	top := files.RepositoryOf(path)
	if top == "" {
		return nil, errors.New("--since compares with a git revision, and " + target + " is in no git repository; run it in a clone, or leave out --since")
	}
	commit, err := git.OpenCommit(files.Disk(), top, name)
	if err != nil {
		return nil, err
	}
	options := w.Options
	options.FS = commit
	return &Revision{Commit: commit, now: w, then: newAt(options, w.Repository.Cwd, top)}, nil
}

// Targets lets a variables file or a lock file stand for the code beside it. Without any
// target, it returns the code below the current directory that lies beside a change.
func (r *Revision) Targets(named []string) (targets []string, err error) {
	dirs, isGiven := map[string]bool{}, len(named) > 0
	if !isGiven {
		if named, err = r.Touched(); err != nil {
			return nil, err
		}
	}
	for _, name := range named {
		base := filepath.Base(name)
		isContext := base == ".terraform.lock.hcl" || strings.Contains(base, ".tfvars")
		switch {
		case isGiven && !isContext:
			targets = append(targets, name)
		case isGiven:
			dirs[filepath.Dir(name)] = true
		case !files.Within(name, r.now.Repository.Cwd) || strings.Contains(strings.TrimPrefix(filepath.Dir(name), r.now.Repository.Cwd), string(filepath.Separator)+"."):
		case isContext || files.IsLoaded(base):
			dirs[r.now.Repository.Display(filepath.Dir(name))] = true
		case base == policy.FileName && r.now.FS.Exists(name):
			targets = append(targets, r.now.Repository.Display(name))
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		path, _ := r.now.Repository.Locate(dir)
		listing, _, _ := r.now.Repository.List(dir, path) // a directory that is gone has no files
		for _, name := range listing.FileNames() {
			targets = append(targets, filepath.Join(dir, name))
		}
	}
	return targets, nil
}

// Module returns the module that the revision has at a path, with every file a target, or nil.
func (r *Revision) Module(path string) *Module {
	found, _ := r.modules.Get(path, func() (*Module, error) {
		opened, err := r.then.Repository.ModuleAt(path)
		if err != nil {
			return nil, nil
		}
		// A policy that was broken then required nothing.
		m, err := r.then.admit(opened, func(*config.File) bool { return true })
		if err != nil {
			m = r.then.admitUnder(policy.None(), opened, func(*config.File) bool { return true })
		}
		return m, nil
	})
	return found
}
