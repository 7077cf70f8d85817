// Package walk lists the directories of a tree that matter to Terraform, less those that git ignores.
package walk

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/git"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/terragrunt"
)

// Dir is a directory that a walk has listed.
type Dir struct {
	config.Listing
	// Wanted names the files of code that git does not ignore, in order.
	Wanted []string
	// Others names the policy, and the files that make environments. Git may ignore a variable file among them.
	Others []string
	// GitErr is set if git could not say what it ignores from here down.
	GitErr error
}

// Tree is what a walk has found.
type Tree struct {
	// Dirs holds every directory, level by level.
	Dirs []*Dir
	// Errs says which directories could not be read.
	Errs                      []error
	IgnoredFiles, IgnoredDirs int
	// passed holds the directories that are hidden or that git ignores, less the caches.
	passed []visit
}

// visit is a directory that a walk has yet to list.
type visit struct {
	name, path string
	ignored    map[string]bool
	asksGit    bool // the walk starts here, inside a repository
}

// listed is what a walk finds in one directory.
type listed struct {
	dir           *Dir
	below, passed []visit
	ignoredDirs   int
	err           error
}

// From walks the tree at a path, which messages call by name. It lists one level at a time, in parallel, and
// follows no link to a directory, so it cannot loop. Skips may be nil.
func From(project *config.Project, name, path string, skips func(name, path string) bool) *Tree {
	tree := &Tree{}
	tree.walk(project, []visit{{name: name, path: path, asksGit: files.RepositoryOf(path) != ""}}, skips)
	return tree
}

// PassedAround returns the directory at or above a path that the walk has passed over, or "".
func (t *Tree) PassedAround(path string) string {
	if i := slices.IndexFunc(t.passed, func(at visit) bool { return files.Within(path, at.path) }); i >= 0 {
		return t.passed[i].path
	}
	return ""
}

// Entering returns the tree with some of the directories that the walk has passed over.
func (t *Tree) Entering(project *config.Project, enters func(path string, isIgnored bool) bool) *Tree {
	for {
		var level []visit
		wider := &Tree{Dirs: slices.Clip(t.Dirs)}
		for _, at := range t.passed {
			if enters(at.path, at.ignored[at.path]) {
				level = append(level, at)
			} else {
				wider.passed = append(wider.passed, at)
			}
		}
		if level == nil {
			return t
		}
		wider.walk(project, level, nil)
		t = wider
	}
}

func (t *Tree) walk(project *config.Project, level []visit, skips func(name, path string) bool) {
	for len(level) > 0 {
		results := parallel.Map(level, func(at visit) listed { return list(project, at, skips) })
		level = nil
		for _, each := range results {
			if each.err != nil {
				t.Errs = append(t.Errs, each.err)
				continue
			}
			t.Dirs, level = append(t.Dirs, each.dir), append(level, each.below...)
			t.passed = append(t.passed, each.passed...)
			t.IgnoredFiles += each.dir.Len() - len(each.dir.Wanted)
			t.IgnoredDirs += each.ignoredDirs
		}
	}
}

func list(project *config.Project, at visit, skips func(name, path string) bool) listed {
	listing, entries, err := project.List(at.name, at.path)
	if err != nil {
		return listed{err: err}
	}
	found := listed{dir: &Dir{Listing: listing}}
	if at.asksGit || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }) {
		at.ignored, found.dir.GitErr = git.Ignored(at.path)
	}
	isIgnored := func(name string) bool { return len(at.ignored) > 0 && at.ignored[filepath.Join(at.path, name)] }
	found.dir.Wanted = slices.DeleteFunc(listing.FileNames(), isIgnored)
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() {
			if isOther(name, isIgnored) {
				found.dir.Others = append(found.dir.Others, name)
			}
			continue
		}
		next := visit{name: filepath.Join(at.name, name), path: filepath.Join(at.path, name), ignored: at.ignored}
		switch {
		case name == ".git", name == ".terraform", terragrunt.InCache(name), terragrunt.InStack(name),
			strings.HasPrefix(name, TrialPrefix):
		case name[0] == '.':
			found.passed = append(found.passed, next)
		case isIgnored(name):
			found.passed, found.ignoredDirs = append(found.passed, next), found.ignoredDirs+1
		case name == "modules" && project.HoldsManifest(next.path):
		case skips == nil || !skips(next.name, next.path):
			found.below = append(found.below, next)
		}
	}
	return found
}

func isOther(name string, isIgnored func(name string) bool) bool {
	if terragrunt.IsOwnFile(name) || files.IsComponents(name) {
		return !isIgnored(name)
	}
	return !files.IsAutomatic(name) &&
		(name == policy.FileName || files.IsVariables(name) || files.MayHoldBackend(name))
}

// UnitFiles returns the files that declare Terragrunt units.
func (t *Tree) UnitFiles() (places []terragrunt.Place) {
	for _, dir := range t.Dirs {
		for _, name := range dir.Others {
			if terragrunt.IsOwnFile(name) {
				places = append(places,
					terragrunt.Place{Name: filepath.Join(dir.Dir, name), Path: filepath.Join(dir.Path, name)})
			}
		}
	}
	return places
}

// TrialPrefix starts the name of a directory in which a trial keeps its copy of the code. That is no environment, even
// where the temporary directory lies inside the repository.
const TrialPrefix = "tfignore-trial-"
