package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/pflag"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/prove"
	"github.com/tfignore/tfignore/internal/trial"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

const (
	verifyFlags = " verify force binary "
	rootHelp    = `A ROOT is an initialised root module or a Terragrunt unit, and the default is the
current directory. Arguments after -- go to plan. The plans run in a private copy of
your files. They take no lock, and nothing is applied.`
)

// trialFlags holds the flags of the commands that run plans.
type trialFlags struct {
	planArgs, verify  []string
	force, removeIdle bool
}

func (o *trialFlags) defineFlag(set *pflag.FlagSet, name string) {
	switch name {
	case "verify":
		set.StringArrayVar(&o.verify, name, nil, "show what the edit does to the plan of this directory, or of `ROOT` (repeatable)")
		set.Lookup(name).NoOptDefVal = "."
	case "force":
		set.BoolVar(&o.force, name, false, "with --verify, write even if the plan then deletes a key or replaces a resource")
	case "remove-idle":
		set.BoolVar(&o.removeIdle, name, false, "also remove the entries that hide nothing today")
	}
}

func (o *trialFlags) validateTrial() error {
	if o.force && o.verify == nil {
		return errors.New("--force needs --verify")
	}
	return trial.CheckArgs(o.planArgs)
}

func (run *invocation) takesPlanArgs() bool {
	return run.verify != nil || run.command.name == "quiet" || run.command.name == "audit"
}

// withRoots runs work that makes plans, and removes their files before it returns. After an
// interrupt it does not wait for the work, which may be waiting for an answer at the prompt.
func (run *invocation) withRoots(dirs []string, work func(*prove.Roots) error) error {
	ctx := run.ctx
	roots := prove.New(ctx, dirs, prove.Options{Binary: run.binary, PlanArgs: run.planArgs, CacheDir: cacheDir(),
		Workspace: func(given []*schema.Provider) (*workspace.Workspace, error) { return run.workspace(given...) }})
	run.progress.stop()
	run.startProgress(roots.Progress)
	done := make(chan error, 1)
	go func() { done <- work(roots) }()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
	}
	closeErr := roots.Close()
	if ctx.Err() != nil {
		return errors.Join(workspace.ErrInterrupted, closeErr)
	}
	return cmp.Or(err, closeErr)
}

// verifyEdit tries the outcome's edits, and turns the run into a preview if they must not be written.
func (run *invocation) verifyEdit(out *outcome.Outcome) error {
	if run.verify == nil || len(out.Files) == 0 {
		return nil
	}
	return run.withRoots(run.verify, func(roots *prove.Roots) error {
		v, err := roots.Verify(out.Files, run.force)
		out.Messages, out.Effects = append(out.Messages, v.Messages...), v.Effects
		run.withheld, run.write = !v.MayWrite, run.write && v.MayWrite
		return err
	})
}
