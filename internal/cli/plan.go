package cli

import (
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
)

const narrowPlanFlags = "plan "

// planFlags holds the flags of the commands that read plans.
type planFlags struct {
	plan                  string
	anyValue, deletedKeys bool
}

func (o *planFlags) defineFlag(set *pflag.FlagSet, name string) {
	switch name {
	case "plan":
		set.StringVar(&o.plan, name, "", "take evidence from the plan JSON in `FILE`, or - for stdin")
	case "any-value":
		set.BoolVar(&o.anyValue, name, false, "take every outside change that has an exact entry")
	case "deleted-keys":
		set.BoolVar(&o.deletedKeys, name, false, "take map keys that are in state and not in the configuration")
	}
}

func (o *planFlags) hasPlan() bool { return o.plan != "" }

func fromPlanCommand() *command {
	return &command{
		name: "from-plan", arguments: "PLAN [DIR]", summary: "add entries for the outside changes that a plan would revert",
		about: `PLAN is the output of terraform show -json, or - for stdin, and DIR its root module.
It takes keys that others added to annotations, labels or tags, and restarts, scaling
and images. It lists the rest, and never ignores an edit to the configuration.`,
		examples: `terraform plan -out=plan.out && terraform show -json plan.out | tfignore from-plan -
tfignore from-plan plan.json envs/prod --deleted-keys -w`,
		flags: writeFlags + selectFlags + "any-value deleted-keys comment modules schema format",
		run:   (*invocation).fromPlan,
	}
}

func (run *invocation) fromPlan() (int, error) {
	if len(run.args) == 0 || len(run.args) > 2 {
		return 0, usage("give the plan's JSON file, or - for stdin, and at most one directory")
	}
	name := run.args[0]
	run.args = run.args[1:]
	return run.withPlan(name, func(mapping *drift.Mapping, out *outcome.Outcome) error {
		return mapping.Propose(drift.Options{AnyValue: run.anyValue, DeletedKeys: run.deletedKeys, Comment: run.comment}, out)
	})
}

func (run *invocation) narrowByPlan() (int, error) {
	if len(run.entries)+len(run.presets) > 0 {
		return 0, usage("--plan finds the entries itself, so it takes no -e or --preset")
	}
	return run.withPlan(run.plan, func(mapping *drift.Mapping, out *outcome.Outcome) error {
		mapping.Narrow(drift.Options{Unverified: run.unverified, Comment: run.comment}, out)
		return nil
	})
}

func (run *invocation) addOnProviderWithPlan(request mend.Request) (int, error) {
	if slices.ContainsFunc(request.Rules, func(r policy.Rule) bool { return !r.OnProvider }) {
		return 0, usage("add takes --plan only with --on-provider; to find entries in a plan, use from-plan")
	}
	settings, err := provider.Settings(request.Rules)
	if err != nil {
		return 0, err
	}
	return run.withPlan(run.plan, func(mapping *drift.Mapping, out *outcome.Outcome) error {
		if err := mapping.RefuseConfigured(settings, out); err != nil {
			return err
		}
		for _, module := range mapping.Modules() {
			request.Add(module, out)
		}
		reportUnfitted(request.Rules, out)
		mapping.CoverSaved(settings, out)
		return nil
	})
}

func (run *invocation) withPlan(name string, work func(*drift.Mapping, *outcome.Outcome) error) (int, error) {
	w, err := run.workspace()
	if err != nil {
		return 0, err
	}
	var data []byte
	if name == "-" {
		name = "stdin"
		data, err = source.ReadStream(name, os.Stdin, planfile.MaxBytes)
	} else {
		data, err = source.ReadArgument(name, planfile.MaxBytes)
	}
	if err != nil {
		return 0, err
	}
	run.startProgress(func() string { return "reading the plan" })
	plan, err := planfile.Read(name, data)
	if err != nil {
		return 0, err
	}
	mapping, err := drift.Map(plan, w, run.targets())
	if err != nil {
		return 0, err
	}
	out := &outcome.Outcome{}
	if err := work(mapping, out); err != nil {
		return 0, err
	}
	mapping.Collect(out)
	return run.finishEdit(w, out), nil
}
