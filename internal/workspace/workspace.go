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
	"sync"
	"sync/atomic"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/schema"
)

// Options says what a run may read and edit.
type Options struct {
	Catalog *schema.Catalog
	// FS is the disk unless it is set.
	FS       config.FS
	Selector policy.Selector
	Exclude  []string
	// Modules holds globs for the installed modules to reach.
	Modules []string
	// SeesOverrides opens a unit that has generate blocks of tfignore's with those in effect.
	SeesOverrides bool
	// Quick lets a run on a few files leave the callers of their modules unknown.
	Quick bool
}

// Workspace is what the modules of one run share.
type Workspace struct {
	Options
	// Done and Total count directories, for a progress line.
	Done, Total atomic.Int64

	project     *config.Project
	walked      []string // the targets that are directories
	unread      outcome.Unread
	barred      map[string]error // why a module may not be edited, by its path
	trees       []string         // where a symbolic link may lead
	policies    parallel.Memo[string, *policyFile]
	indexes     parallel.Memo[string, *callerIndex]
	directories []*directory // of the run
	// visitRest visits the directories that the run has yet to start on.
	visitRest func()
	waiting   atomic.Int64
	// listed tells, for each directory that a walk has listed, whether a policy or a repository starts there.
	listed     map[string]bool
	addresses  sync.Map // holds each module's local addresses, by its path
	small      parallel.Memo[string, bool]
	unsearched sync.Map // holds the directories of modules whose callers are not known
	isIndex    bool     // the run only looks for callers

	units      []*config.Unit // the Terragrunt units that the targets reach
	aimedAt    []string       // the directories that were named, among which may be units
	sources    []string       // the modules of those units
	metUnits   atomic.Bool
	rendered   parallel.Memo[string, *config.Unit]
	unfollowed sync.Map // holds the directories of units whose source is not known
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
	return newAt(options, cwd, cwd), nil
}

func newAt(options Options, cwd, tree string) *Workspace {
	options.FS = cmp.Or[config.FS](options.FS, Disk{})
	w := &Workspace{Options: options, listed: map[string]bool{}, trees: []string{tree}}
	w.project = &config.Project{FS: options.FS, Repository: w, Catalog: options.Catalog, Cwd: cwd}
	return w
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
	}
	w.Total.Store(int64(len(directories)))
	queue := parallel.NewQueue(directories, func(dir *directory) outcome.Outcome {
		defer w.Done.Add(1)
		if ctx.Err() != nil {
			return outcome.Outcome{}
		}
		return w.runIn(dir, visit)
	})
	w.directories, w.visitRest = directories, queue.Work
	parts := slices.Insert(queue.Finish(), 0, outcome.Outcome{Messages: messages, Unread: w.unread})
	if ctx.Err() != nil {
		return out, ErrInterrupted
	}
	return edit.Combine(append(parts, w.Unknowns())...), nil
}

// runIn applies a module's draft at once, so that the module need not stay in memory.
func (w *Workspace) runIn(dir *directory, visit Visitor) (out outcome.Outcome) {
	module, err := w.admit(dir.open(w.project), dir.isNamed)
	if err != nil {
		out.Report(outcome.Place{}, err)
		return out
	}
	module.leaveOwnFiles()
	unread := module.unread()
	draft := visit(module)
	draft.Unread.Add(unread)
	draft.Append(module.noteUnreadContext())
	return Apply(draft, module).Outcome
}

// resolve returns the absolute path of name with every link followed.
func (w *Workspace) resolve(name string) (string, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(w.project.Cwd, name)
	}
	return w.FS.Resolve(name)
}

// DiffRoot returns the directory that a diff of the files is relative to: the
// current one if it holds them all, since git apply takes no path with "..".
func (w *Workspace) DiffRoot(files []outcome.File) (root string, isCurrent bool) {
	holdsAll := func(dir string) bool {
		return !slices.ContainsFunc(files, func(f outcome.File) bool { return !config.Within(f.Path, dir) })
	}
	if holdsAll(w.project.Cwd) {
		return w.project.Cwd, true
	}
	for root = filepath.Dir(files[0].Path); !holdsAll(root) && filepath.Dir(root) != root; {
		root = filepath.Dir(root)
	}
	if repository := repositoryOf(root); repository != "" {
		return repository, false
	}
	return root, false
}

// Unknowns returns what the run has not been able to work out so far.
func (w *Workspace) Unknowns() (out outcome.Outcome) {
	for dir := range w.unfollowed.Range {
		out.Unread.Units = append(out.Unread.Units, dir.(string))
	}
	for dir := range w.unsearched.Range {
		out.Unread.Callers = append(out.Unread.Callers, dir.(string))
	}
	for _, at := range w.project.CutOffs() {
		out.Unread.CutOffs++
		out.Note(outcome.At(at, ""), "this takes too much work to evaluate, so its value counts as unknown",
			"tfignore audit lets Terraform evaluate it")
	}
	return out
}

func (w *Workspace) isListed(path string) bool {
	_, found := w.listed[path]
	return found
}

func (w *Workspace) isWalked(path string) bool {
	return slices.Contains(w.sources, path) || slices.ContainsFunc(w.walked, func(top string) bool { return config.Within(path, top) })
}
