// Package since compares the working tree with an earlier revision. For each environment, it holds the old code with
// its old inputs against the new code with its new inputs, and returns the edits that an entry keeps from being
// applied.
package since

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/git"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/internal/workspace"
)

// Base is what one run compares its files with. Those may be unsaved buffers. It is safe for concurrent use.
type Base struct {
	// coversDeleted adds the deleted files to those that are named.
	coversDeleted bool

	now *workspace.Workspace
	top string
	// alone is the one directory that is compared, or "".
	alone string
	// revisions holds one, or each parent while a merge is under way.
	revisions []*revision
	codes     parallel.Memo[*env.Module, *code]
	pasts     parallel.Memo[*env.Module, *workspace.Module]
}

// revision is one earlier commit.
type revision struct {
	*Base
	commit *git.Commit
	then   *workspace.Workspace
	// changed holds the paths of the files that differ, and others those of them that are not code.
	changed map[string]bool
	others  []string
	// homes holds the directories at and below which those may give a root other environments than it had.
	homes         func() []string
	before, after form.Files
	texts         parallel.Memo[string, *text] // by path
}

// Open starts to read a revision of the repository that holds a target. Close it afterwards. Unless it expects
// edits, it searches the repository only once git has found one.
func Open(ctx context.Context, w *workspace.Workspace, name, target string, expectsEdits bool) (*Base, error) {
	path, err := w.Repository.Locate(target)
	if err != nil {
		path = w.Repository.Cwd // the run reports a missing target
	}
	base := &Base{now: w, top: files.RepositoryOf(path)}
	if base.top == "" {
		return nil, errors.New("--since compares with a git revision, and " + target +
			" is in no git repository; run it in a clone, or leave out --since")
	}
	// Git looks for changes while the callers are found, since each takes about as long as the other.
	var commits []*git.Commit
	steps := []func() error{func() (err error) { commits, err = git.Open(ctx, base.top, name); return err }}
	if expectsEdits {
		steps = append(steps, func() error { w.Repository.ReadAll(base.top); return nil })
	}
	err = parallel.Map(steps, func(step func() error) error { return step() })[0]
	if err != nil && ctx.Err() != nil {
		return nil, workspace.ErrInterrupted
	} else if err != nil {
		return nil, err
	}
	base.add(commits, files.Unsaved(w.FS))
	return base, nil
}

func (b *Base) add(commits []*git.Commit, unsaved []string) {
	for _, commit := range commits {
		r := &revision{Base: b, commit: commit, then: b.over(b.now, commit), changed: map[string]bool{}}
		for _, path := range slices.Concat(commit.Changed(), unsaved) {
			if r.changed[path] = true; !files.IsConfig(filepath.Base(path)) {
				r.others = append(r.others, path)
			}
		}
		r.precede()
		r.homes = sync.OnceValue(r.findHomes)
		r.before = form.Files{View: r.then.Repository.View, Revision: "before", IsEdited: r.isEdited}
		b.revisions = append(b.revisions, r)
	}
}

// precede ties the revision to the files that it is compared with.
func (r *revision) precede() {
	r.then.Repository.Precede(r.now.Repository, r.commit.HasOtherFiles(), func(file *config.File) bool {
		return file.IsLink || r.changed[file.Path]
	})
	r.after = form.Files{View: r.now.Repository.View, Revision: "after", IsEdited: r.isEdited}
}

// KeepToCommit serves a hook of pre-commit, which names the files of a commit. It passes no deleted one, and it sets
// aside what is not staged only in the files that git tracks.
func (b *Base) KeepToCommit(named []string) {
	b.coversDeleted = true
	within := b.newSelection(named)
	clear(within.dirs)
	var hidden []string
	for _, r := range b.revisions {
		for _, path := range r.commit.Untracked {
			if len(named) > 0 && within.holds(path) {
				continue
			}
			if delete(r.changed, path); mayOverride(path) {
				hidden = append(hidden, path)
			} else {
				r.commit.Overlook(path)
			}
		}
		r.others = slices.DeleteFunc(r.others, func(path string) bool { return !r.changed[path] })
	}
	if len(hidden) > 0 {
		b.now = b.now.Over(unlisted{b.now.FS, hidden}, b.top)
		for _, r := range b.revisions {
			r.precede()
		}
	}
}

// mayOverride reports whether a file can hide an edit in another. That of an installed module is never committed.
func mayOverride(path string) bool {
	name := filepath.Base(path)
	return files.IsAutomatic(name) || files.IsConfig(name) && files.IsOverride(name) && name != files.OverrideName
}

// unlisted is a file system whose directories do not list some files, so that no module loads them.
type unlisted struct {
	files.FS
	paths []string
}

func (u unlisted) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := u.FS.ReadDir(dir)
	isHidden := func(e fs.DirEntry) bool { return slices.Contains(u.paths, filepath.Join(dir, e.Name())) }
	return slices.DeleteFunc(entries, isHidden), err
}

// Close ends the git process.
func (b *Base) Close() { b.revisions[0].commit.Close() }

// Err returns the first failure to read from git, after which no result holds.
func (b *Base) Err() error { return b.revisions[0].commit.Err() }

// isEdited reports whether a file differs, or the one that it links to. A star in the glob matches any text.
func (r *revision) isEdited(glob string) bool {
	if !strings.Contains(glob, "*") {
		if r.changed[glob] || glob == "" {
			return glob != ""
		}
		resolved, _ := r.commit.Resolve(glob) // a file that is missing leads nowhere
		if r.changed[resolved] || resolved == glob || resolved == "" {
			return r.changed[resolved]
		}
		now, _ := r.now.FS.Resolve(glob)
		return resolved != now && now != ""
	}
	// Else a name that is not known would match each edit to the code beside it.
	takesCode := !strings.HasSuffix(glob, "*") || strings.HasSuffix(glob, "**")
	for path := range r.changed {
		if form.Matches(glob, path) && (takesCode || !files.IsConfig(filepath.Base(path))) {
			return true
		}
	}
	return false
}

// Targets returns what the rules that look at one revision are to check. A variable file or a lock file stands for
// the code beside it, and any other file that is not code for nothing. Without any name, it returns the code below the
// current directory that lies beside a change.
func (b *Base) Targets(named []string) (targets []string) {
	repository, dirs := b.now.Repository, map[string]bool{}
	isContext := func(base string) bool { return base == files.LockName || files.IsVariables(base) }
	for _, name := range named {
		switch base, path := filepath.Base(name), files.From(repository.Cwd, name); {
		case !b.now.FS.Exists(path) || b.now.FS.IsDir(path) || files.IsConfig(base) || base == policy.FileName ||
			terragrunt.IsOwnFile(base):
			targets = append(targets, name)
		case isContext(base):
			dirs[filepath.Dir(name)] = true
		}
	}
	for path := range b.revisions[0].changed {
		dir, base := filepath.Dir(path), filepath.Base(path)
		switch isHidden := strings.Contains(strings.TrimPrefix(dir, repository.Cwd), string(filepath.Separator)+"."); {
		case len(named) > 0 || !files.Within(dir, repository.Cwd) || isHidden:
		case isContext(base) || files.IsConfig(base):
			dirs[repository.Display(dir)] = true
		case base == policy.FileName && b.now.FS.Exists(path):
			targets = append(targets, repository.Display(path))
		}
	}
	if len(named) == 0 {
		slices.Sort(targets)
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		path, _ := repository.Locate(dir)
		listing, _, _ := repository.List(dir, path) // a directory that is gone has no files
		for _, name := range listing.FileNames() {
			targets = append(targets, filepath.Join(dir, name))
		}
	}
	return targets
}

// Past is a module as an earlier revision has it.
type Past struct {
	*workspace.Module
	// Resource is what a resource block was there.
	Resource *config.Resource
}

// Pasts returns the modules that held a block's file, under any name. For a resource, it returns only those that had
// the resource, under any address.
func (b *Base) Pasts(block config.Declaration) (found []Past) {
	for _, r := range b.revisions {
		dirs := []string{block.File.Module.Path}
		if path := r.commit.FormerPath(block.File.Path); path != "" && filepath.Dir(path) != dirs[0] {
			dirs = append(dirs, filepath.Dir(path))
		}
		for _, dir := range dirs {
			then, err := r.then.Repository.ModuleAt(dir)
			if err != nil {
				continue
			}
			past := Past{Module: b.pasts.Value(then, func() *workspace.Module { return r.then.Whole(then) })}
			if block.Type != "resource" || len(block.Labels) != 2 {
				found = append(found, past)
			} else if past.Resource = r.formerResource(block, then); past.Resource != nil {
				found = append(found, past)
				break
			}
		}
	}
	return found
}

func (b *Base) formerResource(block config.Declaration, then *env.Module) *config.Resource {
	resources, names := b.codeOf(then).resources(), []string{block.Local().String()}
	if resources[names[0]] == nil {
		if now, err := b.now.Repository.ModuleAt(block.File.Module.Path); err == nil {
			names = b.codeOf(now).formerNames(names[0])
		}
	}
	for _, name := range names {
		if versions := resources[name]; versions != nil {
			return versionFor(block.File, versions)
		}
	}
	return nil
}
