package edit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/safefile"
	"github.com/tfignore/tfignore/internal/source"
)

var errInterrupted = errors.New("the run was interrupted; run the command again")

// Write writes the outcome's files. Those that fail are reported and dropped
// from the outcome. It calls tell when the run has to wait for another program.
func Write(out *outcome.Outcome, tell func(message string)) {
	// An interrupt takes effect between files or in a wait, so that the run can say
	// which files it wrote. A second one ends it at once.
	interrupt, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(interrupt, stop)
	failed := map[string]bool{}
	var writer safefile.Writer
	for _, file := range out.Files {
		writer.OnWait = func(string) {
			tell(fmt.Sprintf("waiting to write %s, since another program has locked its directory (at most %d seconds)",
				file.Name, safefile.MaxWait/time.Second))
		}
		unlinked, err := false, interrupt.Err()
		if err == nil {
			unlinked, err = writer.Replace(interrupt, file.Path, file.Before, file.After)
		}
		if errors.Is(err, context.Canceled) {
			err = errInterrupted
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
	mended, left := out.Mended()
	for _, finding := range mended {
		finding.Fix.Applied = true
	}
	dropStaleEdits(left, out.Files)
}
