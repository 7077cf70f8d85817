package cli

import (
	"context"
	"os"
	"slices"

	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/report"
	"github.com/tfignore/tfignore/internal/workspace"
)

// finish ends every command that has a result: it tries the edits, writes them, prints, and returns the exit code.
// It writes before it prints, so that a closed stdout cannot stop a write halfway.
func (run *invocation) finish(r outcome.Result) (int, error) {
	r.Strict, r.Check = run.strict, run.check
	if run.verify != nil && len(r.Files) > 0 {
		v, err := run.verifyEdit(r.Outcome)
		if err != nil {
			return 0, err
		}
		if r.Messages, r.Effects = append(r.Messages, v.Messages...), v.Effects; !v.MayWrite {
			r.State = outcome.Withheld
		}
	}
	if run.ctx.Err() != nil {
		return 0, workspace.ErrInterrupted
	}
	// The policy comes after the trial, since no plan reads it.
	r.Merge(policy.Amend(r.Amendments))
	if !slices.Equal(run.addresses, run.resources) && len(r.Changes) > 0 {
		r.Note(outcome.Place{}, "-r names an instance, and an entry applies to every instance of its block",
			"docs/conditional.md shows how to ignore for one")
	}
	if run.write && r.State == outcome.Previewed {
		r = run.writeFiles(r)
	}
	run.stopProgress()
	r.Taken = stillTaken(r)
	r.Messages = lists.Distinct(r.Messages) // Every resource of a module meets the same broken file.
	results := r
	switch {
	case run.showsDiff(r):
		notes, err := run.printDiff(r.Files)
		if err != nil {
			return 0, err
		}
		r.Append(notes)
		_, results.Findings = r.Mended() // The diff shows the others.
		run.tell(report.Text(results, run.style(os.Stderr)))
	case run.printsBuffer:
		run.print(fixedBuffer(run.buffer, r.Outcome))
		run.tell(report.Text(results, run.style(os.Stderr)))
	default:
		run.print(run.chosenFormat().Print(results, run.style(os.Stdout)))
	}
	if !run.allNotes {
		r.Outcome = report.GroupRepeats(r.Outcome)
	}
	run.tell(run.palette(os.Stderr).Closing(r))
	return exitCode(r), nil
}

func exitCode(r outcome.Result) int {
	switch {
	case r.Has(outcome.Failure):
		return exitFailed
	case r.NeedsPerson():
		return exitNeedsPerson
	}
	return exitDone
}

// showsDiff reports whether stdout gets a diff. That is the default where edits are the point of the run.
func (run *invocation) showsDiff(r outcome.Result) bool {
	isForEdits := r.Kind == outcome.Edits || r.Kind == outcome.Drift || run.removeIdle
	return run.diff || run.dryRun || isForEdits && run.format == formatText && r.State != outcome.Written
}

func (run *invocation) printDiff(files []outcome.File) (notes outcome.Messages, _ error) {
	if len(files) == 0 {
		return nil, nil
	}
	w, err := workspace.New(workspace.Options{})
	if err != nil {
		return nil, err
	}
	root, isCurrent := w.DiffRoot(files)
	run.print(run.palette(os.Stdout).Diff(files, root))
	if !isCurrent {
		notes.Note(outcome.Place{}, "the diff's paths are relative to "+root, "")
	}
	return notes, nil
}

func (run *invocation) writeFiles(r outcome.Result) outcome.Result {
	context.AfterFunc(run.ctx, run.releaseSignals) // A second interrupt ends a write at once.
	r.State = outcome.Written
	r.Outcome = edit.Write(run.ctx, r.Outcome, func(text string) {
		run.stopProgress()
		var note outcome.Messages
		note.Note(outcome.Place{}, text, "")
		run.tell(run.palette(os.Stderr).Messages(note))
	})
	updateCommands(r.Audited, r.Changes)
	return r
}

// stillTaken leaves out the differences whose file could not be written, which has been reported as a failure.
func stillTaken(r outcome.Result) []outcome.Taken {
	edited := map[string]bool{}
	for _, change := range r.Changes {
		edited[change.File] = true
	}
	return slices.DeleteFunc(r.Taken, func(t outcome.Taken) bool { return !edited[t.EditedFile] })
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
