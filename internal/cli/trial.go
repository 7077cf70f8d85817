package cli

import (
	"cmp"
	"errors"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/prove"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

const (
	verifyFlags = " verify force binary "
	rootHelp    = `A ROOT is an initialised root module or a Terragrunt unit, and the default is the
current directory. Arguments after -- go to plan. The plans run in a private copy of
your files. They take no lock, and nothing is applied.`
)

func (run *invocation) takesPlanArgs() bool {
	return run.verify != nil || run.command.name == "quiet" || run.command.name == "audit"
}

// withRoots runs work that makes plans, and removes their files before it returns.
func withRoots[T any](run *invocation, dirs []string, work func(*prove.Roots) (T, error)) (T, error) {
	roots := prove.New(run.ctx, dirs, prove.Options{Binary: run.binary, PlanArgs: run.planArgs, CacheDir: cacheDir(),
		Workspace: func(given []*schema.Provider) (*workspace.Workspace, error) { return run.workspace(given...) }})
	run.progress.stop()
	run.startProgress(roots.Progress)
	result, err := untilInterrupted(run.ctx, func() (T, error) { return work(roots) })
	closeErr := roots.Close()
	if run.ctx.Err() != nil {
		return result, errors.Join(workspace.ErrInterrupted, closeErr)
	}
	return result, cmp.Or(err, closeErr)
}

func (run *invocation) verifyEdit(files []outcome.File) (prove.Verification, error) {
	return withRoots(run, run.verify, func(roots *prove.Roots) (prove.Verification, error) {
		return roots.Verify(files, run.force)
	})
}

func quietCommand() *command {
	return &command{
		name: "quiet", arguments: "[ROOT...]",
		summary: "plan, add entries for outside changes, and prove them with another plan",
		about:   "It takes the same changes as from-plan, and never ignores an edit of yours unasked.\n\n" + rootHelp,
		examples: `tfignore quiet
tfignore quiet -w envs/dev envs/prod
tfignore quiet -i -w -- -var-file=prod.tfvars`,
		flags:    writeFlags + selectFlags + triageFlags + "modules binary format",
		flagHelp: triageFlagHelp,
		run:      (*invocation).quiet,
	}
}

func (run *invocation) quiet() (outcome.Result, error) {
	options, err := run.triageOptions()
	if err != nil {
		return outcome.Result{}, err
	}
	return driftResult(withRoots(run, run.targets(), func(roots *prove.Roots) (drift.Result, error) {
		return roots.Quiet(options)
	}))
}

func auditCommand() *command {
	return &command{
		name: "audit", arguments: "[ROOT...]", summary: "show what each entry hides today, by a plan without it",
		about: `An entry is needed, too broad, idle or unknown. Your own values that an entry keeps
from applying come first. With -w, it narrows the broad entries and leaves the plan as it is.

` + rootHelp,
		examples: `tfignore audit envs/*
tfignore audit --diff --remove-idle
tfignore audit -w -- -var-file=prod.tfvars`,
		flags: writeFlags + selectFlags + "remove-idle allow-unplanned strict comment modules binary format",
		flagHelp: map[string]string{
			"write":           "narrow the entries that are too broad",
			"strict":          "exit 1 while an entry is too broad",
			"allow-unplanned": "also edit code that other roots or workspaces use",
			"modules":         "also edit installed modules, or those whose call path matches `GLOB`",
		},
		run: (*invocation).audit,
	}
}

func (run *invocation) audit() (outcome.Result, error) {
	options := prove.AuditOptions{RemoveIdle: run.removeIdle, AllowUnplanned: run.allowUnplanned, Comment: run.comment}
	wantsEdits := run.asksForEdits() || run.removeIdle
	return withRoots(run, run.targets(), func(roots *prove.Roots) (outcome.Result, error) {
		audited, out, err := roots.Audit(options, wantsEdits)
		result := outcome.Result{Kind: outcome.Audit, Outcome: out, Audited: audited}
		if !wantsEdits {
			result.State = outcome.NotWanted
		}
		return result, err
	})
}
