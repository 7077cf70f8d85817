package report

import (
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
)

type changes struct {
	Written  bool              `json:"written"`
	Changes  []outcome.Change  `json:"changes"`
	Messages []outcome.Message `json:"messages"`
	Skipped  []countedSkip     `json:"skipped"`
	Effects  []outcome.Effect  `json:"effects,omitzero"`
}

func changesOf(out *outcome.Outcome, written bool) changes {
	return changes{written, array(out.Changes), array(out.Messages), array(countSkips(out.Skips)), out.Effects}
}

// ChangesJSON prints the result of a command that edits.
func ChangesJSON(out *outcome.Outcome, written bool) string { return JSON(changesOf(out, written)) }

// TriageJSON is ChangesJSON with what remains in the plans.
func TriageJSON(out *outcome.Outcome, triage outcome.Triage, written bool) string {
	type worded struct {
		outcome.Remaining
		outcome.Remark
	}
	document := struct {
		changes
		Remaining []worded `json:"remaining"`
	}{changesOf(out, written), []worded{}}
	document.Messages = array(slices.Concat(TriageNotes(triage), document.Messages))
	for _, r := range triage.Remaining {
		document.Remaining = append(document.Remaining, worded{r, describeLeft(r)})
	}
	return JSON(document)
}
