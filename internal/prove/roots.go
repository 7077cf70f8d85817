// Package prove tries edits with real plans. It makes three for each environment, and rarely more.
package prove

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/trial"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// maxParallel bounds the plans that run at once, since each starts its own providers.
const maxParallel = 4

// Options says what to plan, and how.
type Options struct {
	// Binary is the CLI to run, or "" to find it.
	Binary   string
	PlanArgs []string
	CacheDir string
	// Environments holds the names that pick declared environments, or nil for all.
	Environments []string
	// IsGate fails the run where a state holds nothing to look at.
	IsGate bool
	// Workspace starts a run that also knows the given schemas.
	Workspace func(given []*schema.Provider) (*workspace.Workspace, error)
}

// Roots is the environments that one command plans.
type Roots struct {
	Options
	ctx context.Context
	all []*root
	// expected holds the files of the second plan, if they are known before the first.
	expected map[string][]byte
}

type root struct {
	*env.Environment
	// trial is nil until the root is open.
	trial   *trial.Root
	seen    env.Observed
	schemas []*schema.Provider
	// control is the plan of the code as it is, and failed is set once any plan has failed.
	control trial.Plan
	failed  bool
	// latest is the last plan of changed code, and latestFiles are the changes that reached the root.
	latest      trial.Plan
	latestFiles map[string][]byte

	doing  atomic.Pointer[string]
	active sync.Mutex // held while the root is being opened or closed
}

// New finds the environments of some directories, and runs nothing yet. When ctx ends, so does every plan.
func New(ctx context.Context, dirs []string, options Options) (*Roots, error) {
	// A glob such as envs/* also matches a README.
	isOtherFile := func(name string) bool {
		info, err := os.Stat(name)
		return err == nil && !info.IsDir() && filepath.Ext(name) != ".tf" && filepath.Ext(name) != ".hcl"
	}
	if kept := slices.DeleteFunc(slices.Clone(dirs), isOtherFile); len(kept) > 0 {
		dirs = kept
	}
	w, err := options.Workspace(nil)
	if err != nil {
		return nil, err
	}
	chosen, err := w.Repository.ToPlan(dirs, options.Environments, trial.Given(options.PlanArgs))
	roots := &Roots{Options: options, ctx: ctx}
	for _, e := range chosen {
		roots.all = append(roots.all, &root{Environment: e})
	}
	return roots, err
}

// Close removes every stand-in and plan file. It may be called while plans run, once ctx has ended.
func (r *Roots) Close() (err error) {
	for _, each := range r.all {
		each.active.Lock()
		if each.trial != nil {
			err = errors.Join(err, each.trial.Close())
		}
		each.active.Unlock()
	}
	return err
}

// Progress names the roots that are being planned, and their plans.
func (r *Roots) Progress() string {
	var running []string
	for _, each := range r.all {
		if doing := each.doing.Load(); doing != nil {
			running = append(running, each.Name+": "+*doing)
		}
	}
	return cmp.Or(source.FirstFew(running, maxParallel), "reading the plans")
}

// sound returns the roots for which no plan has failed.
func (r *Roots) sound() []*root {
	return slices.DeleteFunc(slices.Clone(r.all), func(each *root) bool { return each.failed })
}

// each runs a step in every sound root, and returns a failure for each in which it fails.
func (r *Roots) each(doing string, step func(*root) error) (failures outcome.Messages) {
	roots, slots := r.sound(), make(chan struct{}, maxParallel)
	errs := make([]error, len(roots))
	var running sync.WaitGroup
	for i, each := range roots {
		slots <- struct{}{}
		running.Go(func() {
			each.doing.Store(&doing)
			errs[i] = step(each)
			each.doing.Store(nil)
			<-slots
		})
	}
	running.Wait()
	for i, err := range errs {
		if err != nil {
			failures.Append(roots[i].fail(err))
		}
	}
	return failures
}

// fail counts even a refusal as a failure, since the root could not be planned.
func (r *root) fail(err error) (failure outcome.Messages) {
	r.failed = true
	if r.Declared != nil && errors.Is(err, trial.ErrNoWorkspace) {
		err = source.ErrorAt(r.Declared.Workspace.At, err.Error())
	}
	failure.Report(outcome.Place{}, err)
	if failure[0].Level = outcome.Failure; r.Declared != nil && failure[0].File == "" {
		failure[0].Place = outcome.At(r.Declared.At, "")
		failure[0].Text = "in " + r.Name + ", " + failure[0].Text
	}
	return failure
}

// planControls opens the roots, plans their code as it is, and reads those plans. The set is nil if none is left.
func (r *Roots) planControls() (*plan.Set, outcome.Messages, error) {
	out := r.each("plan 1, of the code as it is", func(each *root) (err error) {
		each.active.Lock()
		if err = r.ctx.Err(); err == nil {
			options := trial.Options{Binary: r.Binary, PlanArgs: r.PlanArgs, CacheDir: r.CacheDir}
			each.trial, err = trial.Open(r.ctx, each.Environment, options)
		}
		each.active.Unlock()
		if err != nil {
			return err
		}
		each.trial.Expect(each.trial.Reached(r.expected))
		if each.control, err = each.trial.Plan(r.ctx, nil); err != nil {
			return err
		}
		if each.schemas, err = each.trial.Schemas(); err != nil {
			return err
		}
		if each.Declared == nil {
			each.seen, err = each.trial.Observed()
		}
		return err
	})
	for _, each := range r.sound() {
		if others := each.seen.OtherWorkspaces; len(others) > 0 {
			out.Note(outcome.Place{File: each.Dir},
				"other workspaces share this code and were not planned: "+source.FirstFew(others, 8),
				"declare the environments in .tfignore.hcl, and one run plans them all")
		}
	}
	control, failures, err := r.readControls()
	return control, append(out, failures...), err
}

// readControls sets aside the roots whose source cannot be read. It returns nil if none is left.
func (r *Roots) readControls() (_ *plan.Set, failures outcome.Messages, _ error) {
	for len(r.sound()) > 0 {
		var sources []plan.Source
		var reading *root
		for _, each := range r.sound() {
			from := each.source(each.control)
			from.Read = func() ([]byte, error) { reading = each; return each.control.JSON, nil }
			sources = append(sources, from)
		}
		w, err := r.workspace()
		if err != nil {
			return nil, failures, err
		}
		plans, err := plan.Load(r.ctx, w, nil, sources...)
		if err == nil {
			plans.IsGate = r.IsGate
		}
		if err == nil || reading == nil {
			return plans, failures, err
		}
		failures.Append(reading.fail(err))
	}
	return nil, failures, nil
}

func (r *root) source(made trial.Plan) plan.Source {
	return plan.Source{Name: r.Name, Environment: r.Environment,
		Trial: &plan.Trial{Unsure: made.Unsure, Observed: r.seen},
		Read:  func() ([]byte, error) { return made.JSON, nil }}
}

func (r *Roots) load(sources ...plan.Source) (*plan.Set, error) {
	w, err := r.workspace()
	if err != nil {
		return nil, err
	}
	return plan.Load(r.ctx, w, nil, sources...)
}

func (r *Roots) workspace() (*workspace.Workspace, error) {
	var given []*schema.Provider
	for _, each := range r.all {
		given = append(given, each.schemas...)
	}
	return r.Workspace(given)
}

// plan plans every sound root with some files changed. The sources are those in which that does not fail.
func (r *Roots) plan(doing string, changed map[string][]byte) (sources []plan.Source, failures outcome.Messages) {
	failures = r.each(doing, func(each *root) (err error) {
		// The same code would give the same plan.
		switch reached := each.trial.Reached(changed); {
		case len(reached) == 0:
			each.latest, each.latestFiles = each.control, nil
		case !maps.EqualFunc(reached, each.latestFiles, bytes.Equal):
			each.latestFiles = reached
			each.latest, err = each.trial.Plan(r.ctx, reached)
		}
		return err
	})
	for _, each := range r.sound() {
		sources = append(sources, each.source(each.latest))
	}
	return sources, failures
}

// comparison is what some changed files take out of today's plans, and what they put in.
type comparison struct {
	hidden, revealed []plan.Difference
	// altered holds the differences that stay, with another value.
	altered []plan.Difference
	after   *plan.Set
	// failures is set, and nothing else is, if a plan has failed.
	failures outcome.Messages
}

// try plans the roots with some changed files.
func (r *Roots) try(doing string, control *plan.Set, changed map[string][]byte) (tried comparison, err error) {
	sources, failures := r.plan(doing, changed)
	if failures != nil {
		return comparison{failures: failures}, nil
	}
	if tried.after, err = r.load(sources...); err != nil {
		return tried, err
	}
	before, after := control.Differences(), tried.after.Differences()
	tried.hidden, tried.revealed = plan.Compare(before, after)
	tried.altered = plan.Without(plan.Altered(before, after), tried.revealed)
	return tried, nil
}

func contentsOf(files []outcome.File) map[string][]byte {
	changed := map[string][]byte{}
	for _, file := range files {
		changed[file.Path] = file.After
	}
	return changed
}

func (c comparison) effects() []outcome.Effect {
	effects := []outcome.Effect{}
	for i, d := range slices.Concat(c.revealed, c.hidden) {
		effect := outcome.Effect{Root: d.Env.Dir, Environment: d.Env.Name,
			Resource: d.Instance, Path: d.Path, Effect: outcome.Hidden,
			Replaces: d.Replaces, DeletesKey: d.DeletesKey, Destroys: d.Action == planfile.Deleted}
		if i < len(c.revealed) {
			effect.Effect = outcome.Revealed
		}
		if d.Invokes {
			effect.Action = outcome.Invoke
		} else if d.Action == planfile.Created {
			effect.Action = "create"
		}
		effects = append(effects, effect)
	}
	return slices.Compact(effects) // The changes inside a dynamic value all have its path.
}
