// Package workspace finds Terraform files, reads each directory as a module,
// runs a command over the modules and writes what it changed.
package workspace

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/schema"
)

// Options says what a run may read and edit.
type Options struct {
	Catalog  *schema.Catalog
	Selector policy.Selector
	Exclude  []string
	// Modules holds globs for the installed modules to reach.
	Modules []string
}

// Workspace is what the modules of one run share.
type Workspace struct {
	Options
	// Done and Total count directories, for a progress line.
	Done, Total atomic.Int64

	cwd      string
	trees    []string // where a symbolic link may lead
	policies parallel.Memo[string, *policyFile]
	locks    parallel.Memo[string, map[string]string]
	surveys  parallel.Memo[string, *survey]
	matches  parallel.Memo[[2]string, []schema.Match]
}

// New starts a run in the current directory.
func New(options Options) (*Workspace, error) {
	cwd, err := os.Getwd()
	if err == nil {
		cwd, err = filepath.EvalSymlinks(cwd)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot find the current directory: %w", err)
	}
	return &Workspace{Options: options, cwd: cwd, trees: []string{cwd}}, nil
}

// Run visits the module of every directory that the targets reach, in parallel,
// and returns the outcomes in order. It fails only for a missing target.
func (w *Workspace) Run(targets []string, visit func(*Module, *outcome.Outcome)) (*outcome.Outcome, error) {
	out := &outcome.Outcome{}
	directories, err := w.discover(targets, out)
	if err != nil {
		return nil, err
	}
	if w.Modules != nil {
		directories = append(directories, w.installedUnder(directories, out)...)
	}
	w.Total.Store(int64(len(directories)))
	for _, result := range parallel.Map(directories, func(dir *directory) *outcome.Outcome {
		defer w.Done.Add(1)
		result := &outcome.Outcome{}
		if module, err := w.open(dir); err != nil {
			result.Report(outcome.Place{}, err)
		} else {
			visit(module, result)
			module.noteUnreadContext(result)
			module.collect(result)
		}
		return result
	}) {
		out.Merge(result)
	}
	mergeLinked(out)
	return out, nil
}

// mergeLinked leaves one edit for a file that several symbolic links lead to.
func mergeLinked(out *outcome.Outcome) {
	first := map[string]outcome.File{}
	dropped := map[string]bool{}
	for _, file := range out.Files {
		switch other, ok := first[file.Path]; {
		case !ok:
			first[file.Path] = file
		case bytes.Equal(file.After, other.After):
			out.Changes = slices.DeleteFunc(out.Changes, func(c outcome.Change) bool { return c.File == file.Name })
		default:
			dropped[file.Name], dropped[other.Name] = true, true
			out.Report(outcome.Place{File: file.Name}, outcome.Refuse(
				fmt.Sprintf("this is the same file as %s, and the two directories need different edits", other.Name),
				"pin the same provider version in both, or replace the link by a copy"))
		}
	}
	out.Files = slices.DeleteFunc(out.Files, func(file outcome.File) bool { return first[file.Path].Name != file.Name })
	out.Retract(dropped)
}

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(dir[len(dir)-1]))
}

// resolve returns the absolute path of name with every link followed.
func (w *Workspace) resolve(name string) (string, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(w.cwd, name)
	}
	return filepath.EvalSymlinks(name)
}

// display returns the shortest way to call an absolute path.
func (w *Workspace) display(path string) string {
	if relative, err := filepath.Rel(w.cwd, path); err == nil && len(relative) < len(path) {
		return relative
	}
	return path
}

// DiffRoot returns the directory that a diff of the files is relative to: the
// current one if it holds them all, since git apply takes no path with "..".
func (w *Workspace) DiffRoot(files []outcome.File) (root string, isCurrent bool) {
	holdsAll := func(dir string) bool {
		return !slices.ContainsFunc(files, func(f outcome.File) bool { return !within(f.Path, dir) })
	}
	if holdsAll(w.cwd) {
		return w.cwd, true
	}
	for root = filepath.Dir(files[0].Path); !holdsAll(root) && filepath.Dir(root) != root; {
		root = filepath.Dir(root)
	}
	if repository := repositoryOf(root); repository != "" {
		return repository, false
	}
	return root, false
}
