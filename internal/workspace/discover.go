package workspace

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// directory is a module and the files of it that the user asked for.
type directory struct {
	config.Listing
	named []string // in order
}

func (d *directory) isNamed(file *config.File) bool {
	_, found := slices.BinarySearch(d.named, filepath.Base(file.Path))
	return found
}

// discovery gathers each directory once, however many targets reach it.
type discovery struct {
	*Workspace
	found    map[string]*directory
	messages outcome.Messages
	// unitDirs holds the directories with a terragrunt.hcl.
	unitDirs       []visit
	namesUnitFiles bool
}

func (w *Workspace) discover(ctx context.Context, targets []string) ([]*directory, outcome.Messages, error) {
	d := &discovery{Workspace: w, found: map[string]*directory{}}
	for _, target := range targets {
		resolved, err := w.resolve(target)
		if err != nil {
			return nil, nil, source.FileError(target, err)
		}
		if err := d.addTarget(filepath.Clean(target), resolved); err != nil {
			d.messages.Report(outcome.Place{File: target}, err)
		}
	}
	w.units = w.readUnits(d.unitDirs)
	var overridden []*directory
	if !w.isIndex {
		w.metUnits.Store(len(w.units) > 0)
		overridden = d.addSources(ctx)
	}
	if ctx.Err() != nil {
		return nil, nil, ErrInterrupted
	}
	found := slices.SortedFunc(maps.Values(d.found), func(a, b *directory) int { return strings.Compare(a.Dir, b.Dir) })
	return append(found, overridden...), d.messages, nil
}

func (d *discovery) addTarget(target, resolved string) error {
	if cache := d.project.CacheAround(resolved); cache != config.NoCache {
		d.messages.Note(outcome.Place{File: target}, "skipped, because "+cache.Explain().Text, cache.Explain().Advice)
		return nil
	}
	if !config.Within(resolved, d.project.Cwd) {
		d.trees = append(d.trees, resolved)
	}
	if d.FS.IsDir(resolved) {
		d.walked, d.aimedAt = append(d.walked, resolved), append(d.aimedAt, resolved)
		d.walk(target, resolved)
		return nil
	}
	path, err := d.resolve(filepath.Dir(target))
	if err != nil {
		return source.FileError(target, err)
	}
	if filepath.Base(target) == config.UnitFile {
		d.unitDirs, d.aimedAt, d.namesUnitFiles = append(d.unitDirs, visit{name: filepath.Dir(target), path: path}), append(d.aimedAt, path), true
		return nil
	}
	dir := d.found[path]
	if dir == nil {
		dir = &directory{}
		if dir.Listing, _, err = d.project.List(filepath.Dir(target), path); err != nil {
			return err
		}
		d.found[path] = dir
	}
	switch name := filepath.Base(target); {
	case slices.Contains(dir.FileNames(), name):
		at, _ := slices.BinarySearch(dir.named, name)
		dir.named = slices.Insert(dir.named, at, name)
	case name != policy.FileName:
		return &source.Error{File: target, Text: "not a file that Terraform loads; name a .tf or .tofu file, or a directory"}
	}
	return nil
}

// visit is a directory that a walk has yet to list.
type visit struct {
	name, path string
	ignored    map[string]bool
	asksGit    bool // the walk starts here, inside a repository
}

// listing is what a walk finds in one directory.
type listing struct {
	dir   *directory
	below []visit
	// ignoredDirs counts the subdirectories that git ignores.
	ignoredDirs int
	isUnit      bool
	// isMarked is set if the directory holds a policy or a repository.
	isMarked    bool
	err, gitErr error
}

// walk lists one level of the tree at a time, in parallel. It follows no link
// to a directory, so it cannot loop.
func (d *discovery) walk(name, path string) {
	for level := []visit{{name: name, path: path, asksGit: repositoryOf(path) != ""}}; len(level) > 0; {
		listings := parallel.Map(level, d.visit)
		level = nil
		for _, listed := range listings {
			if listed.err != nil {
				d.messages.Report(outcome.Place{}, listed.err)
				continue
			}
			d.listed[listed.dir.Path] = listed.isMarked
			if listed.gitErr != nil {
				d.messages.Note(outcome.Place{File: listed.dir.Dir}, "git-ignored files are not skipped, because git failed: "+listed.gitErr.Error(),
					"mend that, or leave them out with --exclude")
			}
			if files := len(listed.dir.FileNames()); files > 0 {
				d.add(listed.dir)
				d.unread.IgnoredFiles += files - len(listed.dir.named)
			}
			if listed.isUnit {
				d.unitDirs = append(d.unitDirs, visit{name: listed.dir.Dir, path: listed.dir.Path})
			}
			d.unread.IgnoredDirs += listed.ignoredDirs
			level = append(level, listed.below...)
		}
	}
}

func (d *discovery) visit(at visit) listing {
	listed, entries, err := d.project.List(at.name, at.path)
	if err != nil {
		return listing{err: err}
	}
	if at.asksGit || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }) {
		at.ignored, err = gitIgnored(at.path)
	}
	named := slices.DeleteFunc(listed.FileNames(), func(name string) bool {
		return len(at.ignored) > 0 && at.ignored[filepath.Join(at.path, name)]
	})
	found := listing{dir: &directory{listed, named}, gitErr: err}
	found.isUnit = slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == config.UnitFile }) && !at.ignored[filepath.Join(at.path, config.UnitFile)]
	found.isMarked = slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == policy.FileName || e.Name() == ".git" })
	found.below, found.ignoredDirs = d.subdirectories(at, entries)
	return found
}

func (d *discovery) subdirectories(at visit, entries []fs.DirEntry) (below []visit, ignored int) {
	for _, entry := range entries {
		if !entry.IsDir() || entry.Name()[0] == '.' {
			continue
		}
		next := visit{name: filepath.Join(at.name, entry.Name()), path: filepath.Join(at.path, entry.Name()), ignored: at.ignored}
		switch {
		case at.ignored[next.path]:
			ignored++
		case entry.Name() == "modules" && d.project.HoldsManifest(next.path):
		case !d.excludedByFlag(next.name, next.path):
			below = append(below, next)
		}
	}
	return below, ignored
}

func (d *discovery) add(dir *directory) {
	if known := d.found[dir.Path]; known != nil {
		dir.named = slices.Compact(slices.Sorted(slices.Values(append(dir.named, known.named...))))
	}
	d.found[dir.Path] = dir
}

// open lays Terragrunt's files over a unit's source only where that unit alone is edited.
func (d *directory) open(project *config.Project) *config.Module {
	if d.Installed != nil {
		return project.OpenPlanned(d.Listing)
	}
	return project.Open(d.Listing)
}
