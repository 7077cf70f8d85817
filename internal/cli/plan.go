package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/policy"
)

// triageFlags choose what is taken from a plan.
const triageFlags = " any-value deleted-keys preset on-provider on-manifest interactive allow-unplanned strict comment "

// triageFlagHelp words the flags among triageFlags that other commands use differently.
var triageFlagHelp = map[string]string{
	"preset":      "also ignore the outside changes that the preset `NAME` explains (repeatable)",
	"on-provider": "put a key into the provider's block where it has a setting for that",
	"strict":      "exit 1 while an outside change remains",
}

func (o *options) hasPlan() bool { return len(o.plans) > 0 }

func fromPlanCommand() *command {
	return &command{
		name: "from-plan", arguments: "PLAN [DIR]",
		summary: "add entries for the outside changes that a plan would revert",
		about: `PLAN is a plan's JSON or text, or - for stdin, and DIR its root module.
From JSON it ignores keys that others added to annotations, labels or tags, and restart stamps.
A value that you configure, such as replicas or an image, is ignored only on request.
It lists the rest with their causes, and never ignores an edit unasked.
Text cannot tell an edit from drift, so it gives each entry with the command that
writes it, and ignores unasked only keys that people never write.
For several plans, give each with --plan; every argument is then a target.`,
		examples: `terraform plan -out=plan.out && terraform show -json plan.out | tfignore from-plan -
pbpaste | tfignore from-plan -
tfignore from-plan plan.json envs/prod --deleted-keys -w
tfignore from-plan --plan envs/dev=dev.json --plan envs/prod=prod.json --on-provider`,
		flags:    writeFlags + selectFlags + "plan" + triageFlags + "modules schema format",
		flagHelp: triageFlagHelp,
		run:      (*invocation).fromPlan,
	}
}

// triageOptions reads triageFlags.
func (run *invocation) triageOptions() (drift.Options, error) {
	options := drift.Options{AnyValue: run.anyValue, DeletedKeys: run.deletedKeys, Presets: run.presets,
		OnProvider: run.onProvider, OnManifest: run.onManifest, AllowUnplanned: run.allowUnplanned,
		Comment: run.comment}
	if _, err := run.presetRules(policy.Rule{}); err != nil || !run.interactive {
		return options, err
	}
	asker, err := run.newAsker()
	options.Ask = asker.ask
	return options, err
}

func (run *invocation) fromPlan() (outcome.Result, error) {
	if !run.hasPlan() {
		if len(run.args) == 0 || len(run.args) > 2 {
			return outcome.Result{}, usage("give the plan's JSON or text file, or - for stdin, " +
				"and at most one directory; give several plans each with --plan")
		}
		run.plans, run.args = run.args[:1], run.args[1:]
	}
	options, err := run.triageOptions()
	if err != nil {
		return outcome.Result{}, err
	}
	plans, err := run.loadPlans()
	if err != nil {
		return outcome.Result{}, err
	}
	if run.anyValue && plans.HasText() {
		return outcome.Result{}, usage("--any-value would ignore your own edits too, which a plan's text cannot tell " +
			"from outside changes; choose with --preset, --deleted-keys or -i, or give the plan's JSON")
	}
	return driftResult(drift.Propose(plans, options))
}

func driftResult(r drift.Result, err error) (outcome.Result, error) {
	return outcome.Result{Kind: outcome.Drift, Outcome: r.Outcome, Triage: r.Triage}, err
}

func (run *invocation) narrowByPlan() (outcome.Result, error) {
	if len(run.entries)+len(run.presets) > 0 {
		return outcome.Result{}, usage("--plan finds the entries itself, so it takes no -e or --preset")
	}
	plans, err := run.loadWholePlans()
	if err != nil {
		return outcome.Result{}, err
	}
	out := drift.Narrow(plans, drift.Options{Unverified: run.unverified, AllowUnplanned: run.allowUnplanned,
		Comment: run.comment})
	return outcome.Result{Kind: outcome.Edits, Outcome: out}, nil
}

func (run *invocation) addOnProviderWithPlan(request mend.Request) (outcome.Result, error) {
	if slices.ContainsFunc(request.Rules, func(r policy.Rule) bool { return !r.OnProvider }) {
		return outcome.Result{},
			usage("add takes --plan only with --on-provider; to find entries in a plan, use from-plan")
	}
	plans, err := run.loadWholePlans()
	if err != nil {
		return outcome.Result{}, err
	}
	out, err := drift.AddSettings(plans, request, drift.Options{AllowUnplanned: run.allowUnplanned})
	return outcome.Result{Kind: outcome.Edits, Outcome: out}, err
}

// loadWholePlans is for the commands that go by the values which a plan leaves as they are.
func (run *invocation) loadWholePlans() (*plan.Set, error) {
	plans, err := run.loadPlans()
	if err == nil && plans.HasText() {
		return nil, usage("a plan's text hides what does not change, so only from-plan reads it; make the JSON with: " +
			planfile.ShowCommand)
	}
	return plans, err
}

func (run *invocation) loadPlans() (*plan.Set, error) {
	w, err := run.workspace()
	if err != nil {
		return nil, err
	}
	sources, err := run.planSources(w.Repository)
	if err != nil {
		return nil, err
	}
	run.startProgress(func() string { return "reading the plan" })
	plans, err := plan.Load(run.ctx, w, run.args, sources...)
	if err == nil {
		plans.IsGate = run.isGate()
	}
	return plans, err
}

// plannedAs reads the NAME of --plan NAME=FILE. A declared environment wins over a directory of the same name.
func plannedAs(repository *env.Repository, name string) (*env.Environment, error) {
	declared, err := repository.Named(name)
	if _, missing := os.Stat(name); declared == nil && err == nil && missing != nil {
		err = usage(name + " is neither a directory nor an environment that .tfignore.hcl declares")
	}
	return cmp.Or(declared, env.At(name)), err
}

// planSources reads the values of --plan.
func (run *invocation) planSources(repository *env.Repository) ([]plan.Source, error) {
	var sources []plan.Source
	readsStdin := false
	for _, value := range run.plans {
		root, file, hasRoot := strings.Cut(value, "=")
		// A file's own name may hold an equals sign.
		if _, err := os.Stat(value); err == nil || !hasRoot {
			if root, file, hasRoot = "", value, false; len(run.plans) > 1 {
				root = filepath.Dir(file)
			}
		} else if root == "" {
			file = ""
		}
		switch {
		case file == "":
			return nil,
				usage("--plan takes FILE or NAME=FILE, where NAME is the environment or directory that was planned")
		case file == "-" && readsStdin:
			return nil, usage("only one plan can come from stdin")
		case file == "-" && run.interactive:
			return nil, usage("--interactive reads your answers from stdin, so give the plan as a file")
		}
		name := file
		if file == "-" {
			name, readsStdin = planfile.Stdin, true
		}
		var planned *env.Environment
		if hasRoot {
			var err error
			if planned, err = plannedAs(repository, root); err != nil {
				return nil, err
			}
		} else if root != "" {
			planned = env.At(root)
		}
		sources = append(sources, plan.Source{Name: name, Environment: planned, Read: func() ([]byte, error) {
			return untilInterrupted(run.ctx, func() ([]byte, error) { return planfile.ReadFile(file) })
		}})
	}
	return sources, nil
}
