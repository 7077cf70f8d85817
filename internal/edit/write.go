package edit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/safefile"
	"github.com/tfignore/tfignore/internal/source"
)

var errInterrupted = errors.New("the run was interrupted; run the command again")

// Write writes an outcome's files, and returns the outcome with those that failed reported and dropped. The end of
// ctx takes effect between files or in a wait. It calls tell when the run has to wait for another program.
func Write(ctx context.Context, out outcome.Outcome, tell func(message string)) outcome.Outcome {
	failed := map[string]bool{}
	var writer safefile.Writer
	for _, file := range out.Files {
		writer.OnWait = func(string) {
			tell(fmt.Sprintf("waiting to write %s, since another program has locked its directory (at most %d seconds)",
				file.Name, safefile.MaxWait/time.Second))
		}
		unlinked, err := false, ctx.Err()
		if err == nil {
			unlinked, err = writer.Replace(ctx, file.Path, file.Before, file.After)
		}
		if errors.Is(err, context.Canceled) {
			err = errInterrupted
		}
		switch {
		case err != nil:
			failed[file.Name] = true
			out.Report(outcome.Place{},
				&source.Error{File: file.Name, Text: "not written: " + source.Cause(err).Error()})
		case unlinked:
			out.Note(outcome.Place{File: file.Name}, "the file had other hard links, and they keep the old text", "")
		}
	}
	out.Retract(failed)
	dropStaleEdits(out.MarkFixed(), out.Files)
	return out
}

// dropStaleEdits takes the edits from open fixes in files that have been written,
// where they would now land in the wrong place.
func dropStaleEdits(open []outcome.Finding, written []outcome.File) {
	paths := map[string]bool{}
	for _, file := range written {
		paths[file.Path] = true
	}
	for _, finding := range open {
		if finding.Fix != nil &&
			slices.ContainsFunc(finding.Fix.Edits, func(e outcome.Edit) bool { return paths[e.Path] }) {
			finding.Fix.Edits = nil
		}
	}
}
