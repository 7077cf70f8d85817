package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

func (run *invocation) workspace(given ...*schema.Provider) (*workspace.Workspace, error) {
	catalog, err := run.catalog(given...)
	if err != nil {
		return nil, err
	}
	return workspace.New(workspace.Options{Catalog: catalog, Exclude: run.exclude, Modules: run.modules,
		ReachesOverrides: run.command.name == "check" && run.stdinName == "",
		SeesOverrides:    run.command.name == "audit" || run.command.name == "once",
		Selector:         policy.Selector{Types: run.types, Resources: run.resources}})
}

func (run *invocation) targets() []string {
	if len(run.args) == 0 {
		return []string{"."}
	}
	return run.args
}

func (run *invocation) visitTargets(visit workspace.Visitor) (outcome.Outcome, error) {
	w, err := run.workspace()
	if err != nil {
		return outcome.Outcome{}, err
	}
	run.showDirectories(w)
	out, err := w.Run(run.ctx, run.targets(), visit)
	return out, run.explainTarget(err)
}

func (run *invocation) showDirectories(w *workspace.Workspace) {
	run.startProgress(func() string { return fmt.Sprintf("%d of %d directories", w.Done.Load(), w.Total.Load()) })
}

// explainTarget points out that a missing target may have been meant as the value of --modules.
func (run *invocation) explainTarget(err error) error {
	if errors.As(err, new(*source.Error)) && slices.Contains(run.modules, "*") {
		return usage(err.Error(), "; to select modules, write --modules=GLOB with the =")
	}
	return err
}
