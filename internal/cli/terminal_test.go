//go:build linux || darwin

package cli_test

import (
	"bufio"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// onTerminal starts a run and returns its screen, which ends when the run does.
func onTerminal(run *process) *bufio.Reader {
	screen, terminal, err := pty.Open()
	if err != nil {
		run.project.Skipf("there is no terminal: %v", err)
	}
	run.project.Cleanup(func() { _ = screen.Close() })
	run.Stdout, run.Stderr = terminal, terminal
	run.start()
	run.project.must(terminal.Close())
	return bufio.NewReader(screen)
}

func restOf(screen io.Reader) string {
	text, _ := io.ReadAll(screen) // Linux ends a terminal with an error
	return string(text)
}

func TestDiffsAreColouredOnATerminal(t *testing.T) {
	const green = "\x1b[32m+"
	p := newProject(t, files{"main.tf": plain})
	for _, test := range []struct {
		variable, flag     string
		terminal, coloured bool
	}{
		{"NO_COLOR=", "auto", true, true},
		{"NO_COLOR=1", "auto", true, false},
		{"TERM=dumb", "auto", true, false},
		{"NO_COLOR=", "never", true, false},
		{"NO_COLOR=1", "always", true, true},
		{"NO_COLOR=", "auto", false, false},
		{"FORCE_COLOR=1", "auto", false, true},
	} {
		run := p.command("add", addOwner, "--color", test.flag)
		run.Env = append(run.Env, test.variable)
		var shown string
		if test.terminal {
			shown = restOf(onTerminal(run))
		} else {
			run.start()
		}
		shown += run.ends(0).stdout.String()
		if !strings.Contains(shown, "ignore_changes") || strings.Contains(shown, green) != test.coloured {
			t.Errorf("%+v shows %q", test, shown)
		}
	}
}

func TestASlowRunShowsProgressOnATerminalOnly(t *testing.T) {
	p := newProject(t, files{"a/main.tf": plain, "b/main.tf": plain})
	unlockA, unlockB := p.lock("a"), p.lock("b")
	piped, run := p.run("add", addOwner, "-w", "b"), p.command("add", addOwner, "-w", "a")
	screen := onTerminal(run)
	for line := ""; !strings.Contains(line, "tfignore: 1 of 1 directories ("); {
		var err error
		line, err = screen.ReadString(')')
		p.must(err)
	}
	unlockA()
	// The wait for the lock may have been long enough to get its own message.
	if shown := restOf(screen); !regexp.MustCompile(
		`\r\x1b\[K(.*waiting to write.*\n)?tfignore: changed 1 block in 1 file\r\n$`).MatchString(shown) {
		t.Errorf("the summary does not replace the progress line: %q", shown)
	}
	run.ends(0)
	unlockB()
	if said := piped.ends(0).stderr.String(); strings.Contains(said, "directories") || strings.Contains(said, "\r") {
		t.Errorf("a pipe gets %q", said)
	}
}
