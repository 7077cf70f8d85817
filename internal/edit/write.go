package edit

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/safefile"
	"github.com/tfignore/tfignore/internal/source"
)

var errInterrupted = errors.New("the run was interrupted; run the command again")

// Write writes the outcome's files. Those that fail are reported and dropped
// from the outcome.
func Write(out *outcome.Outcome) {
	// An interrupt takes effect between files, so that the run can say which it
	// wrote. A second one ends it at once.
	interrupt, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(interrupt, stop)
	failed := map[string]bool{}
	for _, file := range out.Files {
		unlinked, err := false, errInterrupted
		if interrupt.Err() == nil {
			unlinked, err = safefile.Replace(file.Path, file.Before, file.After)
		}
		switch {
		case err != nil:
			failed[file.Name] = true
			out.Report(outcome.Place{}, &source.Error{File: file.Name, Text: "not written: " + source.Cause(err).Error()})
		case unlinked:
			out.Note(outcome.Place{File: file.Name}, "the file had other hard links, and they keep the old text", "")
		}
	}
	out.Retract(failed)
	mended, _ := out.Mended()
	for _, finding := range mended {
		finding.Fix.Applied = true
	}
}
