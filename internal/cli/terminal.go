package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/tfignore/tfignore/internal/report"
)

func isTerminal(stream *os.File) bool {
	return os.Getenv("TERM") != "dumb" && term.IsTerminal(int(stream.Fd()))
}

func (run *invocation) palette(stream *os.File) report.Palette {
	switch {
	case run.color != "auto":
		return run.color == "always"
	case os.Getenv("NO_COLOR") != "":
		return false
	}
	return report.Palette(os.Getenv("FORCE_COLOR") != "" || isTerminal(stream))
}

// startProgress puts a line on a terminal's stderr once a run has taken most of a second. That is before the message
// about a wait for a lock, which ends the line.
func (run *invocation) startProgress(describe func() string) {
	if !isTerminal(os.Stderr) {
		return
	}
	stopped, done := make(chan struct{}), make(chan struct{})
	run.stopProgress = sync.OnceFunc(func() {
		close(stopped)
		<-done
	})
	go func() {
		defer close(done)
		const clearLine = "\r\x1b[K"
		start, wait, erase := time.Now(), 800*time.Millisecond, ""
		for {
			select {
			case <-stopped:
				run.tell(erase)
				return
			case <-time.After(wait):
				run.tell(fmt.Sprintf("%stfignore: %s (%.0fs)", clearLine, describe(), time.Since(start).Seconds()))
				wait, erase = 200*time.Millisecond, clearLine
			}
		}
	}()
}

func (run *invocation) style(stream *os.File) report.Style {
	return report.Style{Palette: run.palette(stream), Version: Version, Command: run.command.name, Args: run.words}
}
