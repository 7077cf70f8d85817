package cli

import (
	"os"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/report"
	"github.com/tfignore/tfignore/internal/workspace"
)

// finishEdit ends every command that edits.
func (run *invocation) finishEdit(w *workspace.Workspace, out *outcome.Outcome) int {
	run.commit(w, out, run.format == formatText && (!run.write || run.diff))
	run.printResults(out, func() string { return "" }, func(out *outcome.Outcome) string { return report.ChangesJSON(out, run.write) })
	palette := run.palette(os.Stderr)
	run.tell(palette.Messages(out.Messages) + palette.Skips(out.Skips) + "tfignore: " + run.summary(out) + troubles(out) + "\n")
	return exitCode(out, run.check && len(out.Files) > 0)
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
	return "would change " + what + " (-w writes)"
}
