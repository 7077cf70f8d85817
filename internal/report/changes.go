package report

import "github.com/tfignore/tfignore/internal/outcome"

// ChangesJSON prints the result of a command that edits.
func ChangesJSON(out *outcome.Outcome, written bool) string {
	return JSON(struct {
		Written  bool              `json:"written"`
		Changes  []outcome.Change  `json:"changes"`
		Messages []outcome.Message `json:"messages"`
		Skipped  []countedSkip     `json:"skipped"`
	}{written, array(out.Changes), array(out.Messages), array(countSkips(out.Skips))})
}
