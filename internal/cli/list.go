package cli

import (
	"os"

	"github.com/tfignore/tfignore/internal/lint"
	"github.com/tfignore/tfignore/internal/report"
)

func listCommand() *command {
	return &command{
		name: "list", arguments: "[TARGET...]", summary: "show what is ignored, and where",
		about:    "It shows each entry with its comment and its preset, and also provider patterns,\ncomputed_fields and ignore_fields.",
		examples: "tfignore list -t 'aws_*' --format json",
		flags:    selectFlags + "modules format",
		run:      (*invocation).list,
	}
}

func (run *invocation) list() (int, error) {
	w, out, err := run.visitTargets(lint.List)
	if err != nil {
		return 0, err
	}
	run.commit(w, out, false)
	run.printResults(out, func() string { return run.palette(os.Stdout).Entries(out.Entries) }, report.EntriesJSON)
	palette := run.palette(os.Stderr)
	run.tell(palette.Messages(out.Messages) + palette.CommonEntries(out.Entries) + "tfignore: " + report.Count(len(out.Entries), "entry") + troubles(out) + "\n")
	return exitCode(out, false), nil
}
