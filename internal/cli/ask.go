package cli

import (
	"bufio"
	"errors"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/tfignore/tfignore/internal/outcome"
)

// asker puts each difference to the person at the terminal.
type asker struct {
	run   *invocation
	input *bufio.Reader
	// done is set once the person has chosen to leave the rest.
	done bool
}

func (run *invocation) newAsker() (*asker, error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil, usage("--interactive needs a terminal; in a script, choose with --preset, --any-value, -t and -r")
	}
	return &asker{run: run, input: bufio.NewReader(os.Stdin)}, nil
}

func (a *asker) ask(taken outcome.Taken, left *outcome.Remaining) (bool, error) {
	if a.done {
		return false, nil
	}
	a.run.stopProgress()
	a.run.tell(a.run.palette(os.Stderr).Question(taken, left))
	choices := "[Y/n/q]"
	if left != nil {
		choices = "[y/N/q]"
	}
	for {
		a.run.tell("Ignore it from now on? " + choices + " ")
		line, err := untilInterrupted(a.run.ctx, func() (string, error) { return a.input.ReadString('\n') })
		if err != nil {
			a.run.tell("\n")
			if a.run.ctx.Err() != nil {
				return false, err
			}
			return false, errors.New("the input ended before the last answer, so nothing was written")
		}
		switch strings.ToLower(strings.TrimSpace(line)) {
		case "":
			return left == nil, nil
		case "y", "yes":
			return true, nil
		case "n", "no":
			return false, nil
		case "q", "quit":
			a.done = true
			return false, nil
		}
		a.run.tell("y ignores it, n leaves it, and q leaves it and all the rest.\n")
	}
}
