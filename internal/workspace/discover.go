package workspace

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/internal/walk"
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
	found          map[string]*directory
	messages       outcome.Messages
	unitFiles      []terragrunt.Place
	namesUnitFiles bool
}

func (w *Workspace) discover(ctx context.Context, targets []string) ([]*directory, outcome.Messages, error) {
	d := &discovery{Workspace: w, found: map[string]*directory{}}
	for _, target := range targets {
		resolved, err := w.Repository.Locate(target)
		if err != nil {
			return nil, nil, source.FileError(target, err)
		}
		if err := d.addTarget(filepath.Clean(target), resolved); err != nil {
			d.messages.Report(outcome.Place{File: target}, err)
		}
	}
	overridden := d.addSources(ctx)
	d.addCalled()
	if ctx.Err() != nil {
		return nil, nil, ErrInterrupted
	}
	found := slices.SortedFunc(maps.Values(d.found), func(a, b *directory) int { return strings.Compare(a.Dir, b.Dir) })
	return append(found, overridden...), d.messages, nil
}

func (d *discovery) addTarget(target, resolved string) error {
	if cache := d.Repository.CacheAround(resolved); cache != config.NoCache {
		d.messages.Note(outcome.Place{File: target}, "skipped, because "+cache.Explain().Text, cache.Explain().Advice)
		return nil
	}
	if !files.Within(resolved, d.Repository.Cwd) {
		d.reach(resolved)
	}
	if d.FS.IsDir(resolved) {
		d.walked, d.aimedAt = append(d.walked, resolved), append(d.aimedAt, resolved)
		d.walk(target, resolved)
		return nil
	}
	path, err := d.Repository.Locate(filepath.Dir(target))
	if err != nil {
		return source.FileError(target, err)
	}
	if name := filepath.Base(target); terragrunt.IsOwnFile(name) {
		d.unitFiles = append(d.unitFiles, terragrunt.Place{Name: target, Path: filepath.Join(path, name)})
		d.aimedAt, d.namesUnitFiles = append(d.aimedAt, path), true
		return nil
	}
	dir := d.found[path]
	if dir == nil {
		dir = &directory{}
		if dir.Listing, _, err = d.Repository.List(filepath.Dir(target), path); err != nil {
			return err
		}
		d.found[path] = dir
	}
	switch name := filepath.Base(target); {
	case slices.Contains(dir.FileNames(), name):
		at, _ := slices.BinarySearch(dir.named, name)
		dir.named = slices.Insert(slices.Clip(dir.named), at, name)
	case name != policy.FileName:
		return &source.Error{File: target,
			Text: "not a file that Terraform loads; name a .tf or .tofu file, or a directory"}
	}
	return nil
}

func (d *discovery) walk(name, path string) {
	var tree *walk.Tree
	if len(d.Exclude) > 0 {
		tree = walk.From(d.Repository.Project, name, path, d.excludedByFlag)
	} else {
		tree = d.Repository.Walk(name, path)
	}
	for _, err := range tree.Errs {
		d.messages.Report(outcome.Place{}, err)
	}
	for _, dir := range tree.Dirs {
		if dir.GitErr != nil {
			d.messages.Note(outcome.Place{File: dir.Dir},
				"git-ignored files are not skipped, because git failed: "+dir.GitErr.Error(),
				"mend that, or leave them out with --exclude")
		}
		if dir.Len() > 0 {
			d.add(&directory{dir.Listing, dir.Wanted})
		}
	}
	d.unitFiles = append(d.unitFiles, tree.UnitFiles()...)
	d.unread.IgnoredFiles += tree.IgnoredFiles
	d.unread.IgnoredDirs += tree.IgnoredDirs
}

func (d *discovery) add(dir *directory) {
	if known := d.found[dir.Path]; known != nil {
		dir.named = slices.Compact(slices.Sorted(slices.Values(slices.Concat(dir.named, known.named))))
	}
	d.found[dir.Path] = dir
}

// excludedByFlag reports whether --exclude leaves out a file, or all of a directory.
func (w *Workspace) excludedByFlag(name, path string) bool {
	excluded, _ := policy.LastMatch(w.Exclude, func(glob string) bool {
		return w.matchesFlag(policy.MatchFile, glob, name, path)
	})
	return excluded && !slices.ContainsFunc(w.Exclude, func(glob string) bool {
		glob, takesBack := strings.CutPrefix(glob, "!")
		return takesBack && w.matchesFlag(policy.MayMatchFileIn, glob, name, path) && w.FS.IsDir(path)
	})
}

// matchesFlag reads a glob relative to the current directory and, for what lies
// outside that, to the target.
func (w *Workspace) matchesFlag(match func(glob, name string) bool, glob, name, path string) bool {
	if filepath.IsAbs(glob) {
		typed, _ := filepath.Abs(name) // as the shell's $PWD has it, links included
		if match(filepath.ToSlash(glob), path) || match(filepath.ToSlash(glob), typed) {
			return true
		}
	}
	return match(glob, name) || slices.ContainsFunc(w.trees, func(tree string) bool {
		below, within := files.Below(path, tree)
		return within && match(glob, below)
	})
}
