package cli

import (
	"os"
	"slices"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
)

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
		if err := mapping.RefuseConfigured(settings); err != nil {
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
