package lint

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// Run checks the targets, and whatever the policy files among them govern. The outcome holds the findings and,
// with Fix, the mended files; nothing is written. A workspace serves one run.
func Run(ctx context.Context, w *workspace.Workspace, named []string, options Options) (outcome.Outcome, error) {
	targets := named
	if slices.ContainsFunc(named, workspace.MayBePolicy) {
		apart, err := workspace.New(w.Options)
		if err != nil {
			return outcome.Outcome{}, err
		}
		targets = apart.WithGoverned(named)
	}
	var speller typeSpeller
	out, err := w.Run(ctx, targets, func(m *workspace.Module) edit.Draft {
		draft := options.check(m)
		draft.Append(speller.check(m))
		return draft
	})
	if err == nil && options.Base != nil {
		err = options.Base.Err()
	}
	if err != nil {
		return outcome.Outcome{}, err
	}
	out.Append(w.NotePolicies(named, out))
	out.Append(noteUnfittedPolicy(out))
	return out, nil
}

// noteUnfittedPolicy points at a policy entry that no selected type has. It is no
// finding, since files that were not passed may have one.
func noteUnfittedPolicy(run outcome.Outcome) (notes outcome.Messages) {
	for _, miss := range run.Misses {
		var problem *schema.Problem
		lacksField := errors.As(miss.Cause, &problem) && problem.Cause == schema.NoField
		if lacksField && miss.File != "" && !slices.Contains(run.Fitted, miss.Label) {
			notes.Note(miss.Place, fmt.Sprintf("this block fits none of the resources checked: on %s, %s", miss.Type, problem), "")
		}
	}
	return notes
}
