// Package workspace finds Terraform files, decides which of them a run may edit,
// and runs a command over their modules, in parallel and in order.
package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/schema"
)

// Options says what a run may read and edit.
type Options struct {
	Catalog *schema.Catalog
	// FS is the disk unless it is set.
	FS       files.FS
	Selector policy.Selector
	Exclude  []string
	// Modules holds globs for the installed modules to reach.
	Modules []string
	// ReachesOverrides also reaches, without Modules, the installed modules that have an override or should have one.
	ReachesOverrides bool
	// SeesOverrides opens a unit that has generate blocks of tfignore's with those in effect.
	SeesOverrides bool
}

// Workspace is what the modules of one run share.
type Workspace struct {
	Options
	// Done and Total count directories, for a progress line.
	Done, Total atomic.Int64
	Repository  *env.Repository
	// Late holds the words by which a module shows that it may ask for its callers. Those modules are visited last, so
	// that the search for callers need not read the others again.
	Late []string

	walked  []string         // the targets that are directories
	aimedAt []string         // the directories that were named, among which may be units
	sources []string         // the modules of those units
	trees   []string         // where a symbolic link may lead
	barred  map[string]error // why a module may not be edited, by its path
	unread  outcome.Unread
	// metUnits is set if the targets reach a Terragrunt unit.
	metUnits atomic.Bool
	rendered parallel.Memo[string, *terragrunt.Unit]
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
	return NewIn(cwd, options), nil
}

// NewIn starts a run in a directory, whose path has no links.
func NewIn(dir string, options Options) *Workspace { return newAt(options, dir, dir) }

func newAt(options Options, cwd, tree string) *Workspace {
	options.FS = cmp.Or(options.FS, files.Disk())
	repository := env.New(&config.Project{View: files.View{FS: options.FS, Cwd: cwd}, Catalog: options.Catalog})
	repository.Trees, repository.Preferred = []string{tree}, [][]string{options.Modules}
	for _, glob := range options.Selector.Resources {
		call, _ := policy.SplitAddress(glob)
		repository.Preferred = append(repository.Preferred, []string{call})
	}
	return &Workspace{Options: options, Repository: repository, trees: []string{tree}}
}

// WithBuffer starts a run like this one, in which the named file has the text. The file need not exist, but its
// directory must.
func (w *Workspace) WithBuffer(name string, text []byte) (*Workspace, error) {
	dir, err := w.Repository.Locate(filepath.Dir(name))
	if err != nil {
		return nil, source.FileError(filepath.Dir(name), err)
	}
	path := filepath.Join(dir, filepath.Base(name))
	if w.FS.IsDir(path) {
		return nil, &source.Error{File: name, Text: "this is a directory; name the file that the text belongs to"}
	}
	options := w.Options
	options.FS = files.WithBuffers(w.FS, map[string][]byte{path: text})
	return New(options)
}

// reach lets links lead into a tree, and looks for callers there if it lies in no repository.
func (w *Workspace) reach(tree string) {
	w.trees, w.Repository.Trees = append(w.trees, tree), append(w.Repository.Trees, tree)
}

// Visitor is a command's work in one module.
type Visitor func(*Module) edit.Draft

// Run visits the module of every directory that the targets reach, in parallel, applies the drafts, and returns
// the outcome in the order of the files. It fails only for a missing target, or with ErrInterrupted once ctx ends.
func (w *Workspace) Run(ctx context.Context, targets []string, visit Visitor) (out outcome.Outcome, err error) {
	directories, messages, err := w.discover(ctx, targets)
	if err != nil {
		return out, err
	}
	if w.Modules != nil {
		own := slices.DeleteFunc(slices.Clone(directories), func(d *directory) bool { return d.Installed != nil })
		w.barShared(own)
		installed, failures := w.installedUnder(own)
		messages.Append(failures)
		if directories = append(directories, installed...); len(directories) == len(own) {
			messages.Note(outcome.Place{}, "--modules found no installed module to reach", w.installAdvice())
		}
	} else if w.ReachesOverrides {
		directories = append(directories, slices.Concat(parallel.Map(directories, w.overriddenUnder)...)...)
	}
	w.Total.Store(int64(len(directories)))
	parts, isDone := make([]outcome.Outcome, len(directories)), make([]bool, len(directories))
	for _, mayWait := range []bool{true, false} {
		parallel.Each(len(directories), func(i int) {
			if !isDone[i] && ctx.Err() == nil {
				if parts[i], isDone[i] = w.runIn(directories[i], visit, mayWait); isDone[i] {
					w.Done.Add(1)
				}
			}
		})
	}
	parts = slices.Insert(parts, 0, outcome.Outcome{Messages: messages, Unread: w.unread})
	if ctx.Err() != nil {
		return out, ErrInterrupted
	}
	return edit.Combine(append(parts, w.Unknowns())...), nil
}

// runIn applies a module's draft at once, so that the module need not stay in memory.
func (w *Workspace) runIn(dir *directory, visit Visitor, mayWait bool) (out outcome.Outcome, isDone bool) {
	module, err := w.admit(w.Repository.Open(dir.Listing), dir.isNamed)
	if err != nil {
		out.Report(outcome.Place{}, err)
		return out, true
	}
	if mayWait && module.isWalked() && slices.ContainsFunc(w.Late, module.Mentions) && module.KeepAhead() {
		return out, false
	}
	module.leaveOwnFiles()
	unread := module.unread()
	draft := visit(module)
	draft.Unread.Add(unread)
	draft.Append(module.noteUnreadContext())
	return Apply(draft, module).Outcome, true
}

// DiffRoot returns the directory that a diff of the files is relative to: the
// current one if it holds them all, since git apply takes no path with "..".
func (w *Workspace) DiffRoot(edited []outcome.File) (root string, isCurrent bool) {
	holdsAll := func(dir string) bool {
		return !slices.ContainsFunc(edited, func(f outcome.File) bool { return !files.Within(f.Path, dir) })
	}
	if holdsAll(w.Repository.Cwd) {
		return w.Repository.Cwd, true
	}
	for root = filepath.Dir(edited[0].Path); !holdsAll(root) && filepath.Dir(root) != root; {
		root = filepath.Dir(root)
	}
	if repository := files.RepositoryOf(root); repository != "" {
		return repository, false
	}
	return root, false
}

// Unknowns returns what the run has not been able to work out so far.
func (w *Workspace) Unknowns() (out outcome.Outcome) {
	out.Unread.Units = w.Repository.Unfollowed()
	for _, at := range w.Repository.CutOffs.All() {
		out.Unread.CutOffs++
		out.Note(outcome.At(at, ""), "this takes too much work to evaluate, so its value counts as unknown",
			"tfignore audit lets Terraform evaluate it")
	}
	return out
}

func (w *Workspace) isWalked(path string) bool {
	return slices.Contains(w.sources, path) ||
		slices.ContainsFunc(w.walked, func(top string) bool { return files.Within(path, top) })
}
