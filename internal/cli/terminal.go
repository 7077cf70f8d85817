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

// progress is a line on a terminal's stderr, shown once a run has taken most of a second. That is before
// the message about a wait for a lock, which ends the line.
type progress struct {
	stopOnce      sync.Once
	stopped, done chan struct{}
}

func (run *invocation) startProgress(describe func() string) {
	if !isTerminal(os.Stderr) {
		return
	}
	p := &progress{stopped: make(chan struct{}), done: make(chan struct{})}
	run.progress = p
	go func() {
		defer close(p.done)
		const clearLine = "\r\x1b[K"
		start, wait, erase := time.Now(), 800*time.Millisecond, ""
		for {
			select {
			case <-p.stopped:
				run.tell(erase)
				return
			case <-time.After(wait):
				run.tell(fmt.Sprintf("%stfignore: %s (%.0fs)", clearLine, describe(), time.Since(start).Seconds()))
				wait, erase = 200*time.Millisecond, clearLine
			}
		}
	}()
}

// stop clears the line. It may be called on nil, and more than once.
func (p *progress) stop() {
	if p != nil {
		p.stopOnce.Do(func() { close(p.stopped) })
		<-p.done
	}
}

func (run *invocation) style(stream *os.File) report.Style {
	return report.Style{Palette: run.palette(stream), Version: Version, Command: run.command.name, Args: run.words}
}
