package cli

import (
	"os"
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/report"
	"github.com/tfignore/tfignore/internal/workspace"
)

// finishEdit ends every command that edits.
func (run *invocation) finishEdit(w *workspace.Workspace, out *outcome.Outcome) (int, error) {
	if err := run.verifyEdit(out); err != nil {
		return 0, err
	}
	run.commit(w, out, run.format == formatText && (!run.write || run.diff))
	run.printResults(out, func() string { return "" }, func(out *outcome.Outcome) string { return report.ChangesJSON(out, run.write) })
	palette := run.palette(os.Stderr)
	run.tell(palette.Messages(out.Messages) + palette.Skips(out.Skips) + palette.Effects(out.Effects) +
		"tfignore: " + run.summary(out) + report.CountEffects(out.Effects) + troubles(out) + "\n")
	return exitCode(out, run.check && len(out.Files) > 0), nil
}

// finishTriage is finishEdit for a command that also lists what remains in a plan.
func (run *invocation) finishTriage(w *workspace.Workspace, out *outcome.Outcome, triage outcome.Triage) int {
	run.commit(w, out, run.format == formatText && (!run.write || run.diff))
	edited := map[string]bool{}
	for _, change := range out.Changes {
		edited[change.File] = true
	}
	// A file that could not be written has been reported as a failure.
	triage.Taken = slices.DeleteFunc(triage.Taken, func(t outcome.Taken) bool { return !edited[t.EditedFile] })
	annotated := *out
	if run.strict {
		annotated.Messages = slices.Concat(out.Messages, report.DriftAsRefusals(triage))
	}
	run.printResults(&annotated, func() string { return "" }, func(*outcome.Outcome) string { return report.TriageJSON(out, triage, run.write) })
	palette, summary := run.palette(os.Stderr), run.summary(out)
	if len(out.Files) > 0 {
		summary += report.CountEffects(out.Effects)
	}
	run.tell(palette.Messages(out.Messages) + palette.Skips(out.Skips) + palette.Triage(triage) +
		"tfignore: " + summary + troubles(out) + report.CountRemaining(triage.Remaining) + "\n")
	return exitCode(out, run.check && len(out.Files) > 0 || run.strict && triage.HasDrift())
}

func (run *invocation) summary(out *outcome.Outcome) string {
	if len(out.Files) == 0 {
		return "nothing changed"
	}
	blocks := map[outcome.Place]bool{}
	for _, change := range out.Changes {
		blocks[change.Place] = true
	}
	what := report.Count(len(blocks), "block") + " in " + report.Count(len(out.Files), "file")
	if run.write {
		return "changed " + what
	}
	if run.withheld {
		return "did not change " + what
	}
	return "would change " + what + " (-w writes)"
}
