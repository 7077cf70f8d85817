package cli

import (
	"os"
	"slices"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/prove"
	"github.com/tfignore/tfignore/internal/report"
)

func auditCommand() *command {
	return &command{
		name: "audit", arguments: "[ROOT...]", summary: "show what each entry hides today, by a plan without it",
		about: `An entry is needed, too broad, idle or unknown. Your own values that an entry keeps
from applying come first. With -w, it narrows the broad entries and leaves the plan as it is.

` + rootHelp,
		examples: `tfignore audit envs/*
tfignore audit --diff --remove-idle
tfignore audit -w -- -var-file=prod.tfvars`,
		flags: writeFlags + selectFlags + "remove-idle allow-unplanned strict comment modules binary format",
		flagHelp: map[string]string{
			"write":           "narrow the entries that are too broad",
			"strict":          "exit 1 while an entry is too broad",
			"allow-unplanned": "also edit code that other roots or workspaces use",
			"modules":         "also edit installed modules, or those whose call path matches `GLOB`",
		},
		run: (*invocation).audit,
	}
}

func (run *invocation) audit() (int, error) {
	w, err := run.workspace()
	if err != nil {
		return 0, err
	}
	showsDiff := run.diff || run.dryRun || run.removeIdle && !run.write && run.format == formatText
	wantsEdits := showsDiff || run.write || run.check || run.removeIdle
	out := &outcome.Outcome{}
	var entries []outcome.Audited
	if err := run.withRoots(run.targets(), func(roots *prove.Roots) (err error) {
		entries, *out, err = roots.Audit(drift.AuditOptions{RemoveIdle: run.removeIdle, AllowUnplanned: run.allowUnplanned, Comment: run.comment}, wantsEdits)
		return err
	}); err != nil {
		return 0, err
	}
	run.commit(w, out, showsDiff)
	if run.write {
		updateCommands(entries, out.Changes)
	}
	if showsDiff {
		run.tell(run.palette(os.Stderr).Audit(entries))
	} else {
		annotated := *out
		annotated.Messages = slices.Concat(out.Messages, report.AuditAsMessages(entries, run.strict))
		run.printResults(&annotated, func() string { return run.palette(os.Stdout).Audit(entries) },
			func(*outcome.Outcome) string { return report.AuditJSON(out, entries, run.write) })
	}
	isBroad := slices.ContainsFunc(entries, func(e outcome.Audited) bool { return e.Verdict == outcome.TooBroad })
	summary := report.CountVerdicts(entries)
	if wantsEdits {
		summary += "; " + run.summary(out)
	} else if isBroad {
		summary += "; --diff shows narrower entries, and -w writes them"
	}
	palette := run.palette(os.Stderr)
	run.tell(palette.Messages(out.Messages) + palette.Skips(out.Skips) + "tfignore: " + summary + troubles(out) + "\n")
	return exitCode(out, run.check && len(out.Files) > 0 || run.strict && isBroad && !run.write), nil
}

// updateCommands makes the commands fit the entries that have just been written.
func updateCommands(entries []outcome.Audited, changes []outcome.Change) {
	written := map[[2]string]bool{}
	for _, change := range changes {
		written[[2]string{change.Resource, change.Entry}] = change.Action == outcome.Narrow
	}
	for _, entry := range entries {
		if entry.Narrower == nil || !written[[2]string{entry.Resource, entry.Narrower[0]}] {
			continue
		}
		for i, hidden := range entry.Hidden {
			entry.Hidden[i].Command = hidden.CommandOnceNarrowed
		}
	}
}
