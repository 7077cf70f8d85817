package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// withGoverned adds the files that a policy among the targets governs.
func (run *invocation) withGoverned(targets []string) ([]string, error) {
	if !slices.ContainsFunc(targets, workspace.MayBePolicy) {
		return targets, nil
	}
	w, err := run.workspace()
	if err != nil {
		return nil, err
	}
	return w.WithGoverned(targets), nil
}

// noteUnfittedPolicy points at a policy entry that no selected type has. It is no
// finding, since files that were not passed may have one.
func noteUnfittedPolicy(out *outcome.Outcome) {
	for _, miss := range out.Misses {
		var problem *schema.Problem
		if errors.As(miss.Cause, &problem) && problem.Cause == schema.NoField && miss.File != "" && !slices.Contains(out.Fitted, miss.Label) {
			out.Note(miss.Place, fmt.Sprintf("this block fits none of the resources checked: on %s, %s", miss.Type, problem), "")
		}
	}
}
