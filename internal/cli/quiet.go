package cli

import (
	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/prove"
)

func quietCommand() *command {
	return &command{
		name: "quiet", arguments: "[ROOT...]", summary: "plan, add entries for outside changes, and prove them with another plan",
		about: "It takes the same changes as from-plan, and never ignores an edit of yours unasked.\n\n" + rootHelp,
		examples: `tfignore quiet
tfignore quiet -w envs/dev envs/prod
tfignore quiet -i -w -- -var-file=prod.tfvars`,
		flags:    writeFlags + selectFlags + triageFlags + "modules binary format",
		flagHelp: triageFlagHelp,
		run:      (*invocation).quiet,
	}
}

func (run *invocation) quiet() (int, error) {
	options, err := run.triageOptions()
	if err != nil {
		return 0, err
	}
	w, err := run.workspace()
	if err != nil {
		return 0, err
	}
	var result drift.Result
	if err := run.withRoots(run.targets(), func(roots *prove.Roots) (err error) {
		result, err = roots.Quiet(options)
		return err
	}); err != nil {
		return 0, err
	}
	return run.finishTriage(w, &result.Outcome, result.Triage), nil
}
