package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/prove"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

const (
	verifyFlags = " verify force env allow-unplanned binary "
	rootHelp    = `A ROOT is an initialised root module or a Terragrunt unit, and the default is the
current directory. Each environment that .tfignore.hcl declares for it is planned.
Arguments after -- go to plan. The plans run in a private copy of your files. They
take no lock, and nothing is applied.`
)

func (run *invocation) takesPlanArgs() bool {
	return run.verify != nil || slices.Contains([]string{"quiet", "audit", "once"}, run.command.name)
}

// isGate reports whether the exit code is what the run is for.
func (o *options) isGate() bool { return o.strict || o.check }

// withRoots runs work that makes plans, and removes their files before it returns.
func withRoots[T any](run *invocation, dirs []string, work func(*prove.Roots) (T, error)) (none T, _ error) {
	roots, err := prove.New(
		run.ctx, dirs, prove.Options{Binary: run.binary, PlanArgs: run.planArgs, CacheDir: cacheDir(),
			Environments: run.environments, IsGate: run.isGate(),
			Workspace: func(given []*schema.Provider) (*workspace.Workspace, error) { return run.workspace(given...) }})
	if err != nil {
		return none, err
	}
	run.stopProgress()
	run.startProgress(roots.Progress)
	result, err := untilInterrupted(run.ctx, func() (T, error) { return work(roots) })
	closeErr := roots.Close()
	if run.ctx.Err() != nil {
		return result, errors.Join(workspace.ErrInterrupted, closeErr)
	}
	return result, cmp.Or(err, closeErr)
}

func (run *invocation) verifyEdit(edits outcome.Outcome) (prove.Verification, error) {
	return withRoots(run, run.verify, func(roots *prove.Roots) (prove.Verification, error) {
		return roots.Verify(edits, run.force, run.allowUnplanned)
	})
}

func quietCommand() *command {
	return &command{
		name: "quiet", arguments: "[ROOT...]",
		summary: "plan, add entries for outside changes, and prove them with another plan",
		about:   "It ignores the same changes as from-plan, and never an edit of yours unasked.\n\n" + rootHelp,
		examples: `tfignore quiet
tfignore quiet -w envs/dev envs/prod
tfignore quiet -w --preset hpa
tfignore quiet -i -w --env prod`,
		flags:    writeFlags + selectFlags + triageFlags + "env modules binary format",
		flagHelp: triageFlagHelp,
		run:      (*invocation).quiet,
	}
}

func (run *invocation) quiet() (outcome.Result, error) {
	options, err := run.triageOptions()
	if err != nil {
		return outcome.Result{}, err
	}
	return driftResult(withRoots(run, run.args, func(roots *prove.Roots) (drift.Result, error) {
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
		flags: writeFlags + selectFlags + "remove-idle env allow-unplanned strict comment modules binary format",
		flagHelp: map[string]string{
			"write":   "narrow the entries that are too broad",
			"strict":  "exit 1 while an entry is too broad",
			"modules": "also edit installed modules, or those whose call path matches `GLOB`",
		},
		run: (*invocation).audit,
	}
}

func (run *invocation) audit() (outcome.Result, error) {
	options := prove.AuditOptions{RemoveIdle: run.removeIdle, AllowUnplanned: run.allowUnplanned, Comment: run.comment}
	wantsEdits := run.asksForEdits() || run.removeIdle
	return withRoots(run, run.args, func(roots *prove.Roots) (outcome.Result, error) {
		audited, out, err := roots.Audit(options, wantsEdits)
		result := outcome.Result{Kind: outcome.Audit, Outcome: out, Audited: audited}
		if !wantsEdits {
			result.State = outcome.NotWanted
		}
		return result, err
	})
}

func onceCommand() *command {
	return &command{
		name: "once", arguments: "ENTRY [ROOT]",
		summary: "save a plan that applies one ignored value, and keep the entry",
		about: `The plan is for the instances in which the value differs, and every other entry stays in
force. No file is edited, and you apply the plan yourself with the command that is printed.
ROOT is an initialised root module or a Terragrunt unit. Arguments after -- go to plan.`,
		examples: `tfignore once '**.container.image' --out once.tfplan
tfignore once task_definition -r 'module.app["web"].aws_ecs_service.this' --env prod --out once.tfplan`,
		flags: "out type resource force env binary format",
		flagHelp: map[string]string{
			"resource": "only the instances at `ADDRESS`, as a plan prints it (repeatable)",
			"force":    "save the plan even if it replaces or deletes a resource",
			"env":      "plan the declared environment `NAME`",
		},
		run: (*invocation).once,
	}
}

func (run *invocation) once() (none outcome.Result, _ error) {
	switch {
	case len(run.args) == 0 || len(run.args) > 2:
		return none, usage("give one entry, and at most one root")
	case run.out == "":
		return none, usage("say where the plan goes, as in: --out once.tfplan")
	}
	entry, err := schema.ParsePattern(run.args[0])
	if err != nil {
		return none, usageError{err}
	}
	options := prove.OnceOptions{Entry: entry, Addresses: run.addresses, Out: run.out, Force: run.force}
	return withRoots(run, run.args[1:], func(roots *prove.Roots) (outcome.Result, error) {
		saved, out, err := roots.Once(options)
		return outcome.Result{Kind: outcome.Once, Outcome: out, Saved: saved, State: outcome.NotWanted}, err
	})
}
