package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tfignore/tfignore/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tfignore": func() { os.Exit(cli.Main()) }})
}

// One resource, before and after addOwner.
const (
	addOwner = `tags["Owner"]`
	plain    = "resource \"aws_vpc\" \"a\" {\n  cidr_block = \"10.0.0.0/16\"\n}\n"
	mended   = "resource \"aws_vpc\" \"a\" {\n  cidr_block = \"10.0.0.0/16\"\n\n  lifecycle {\n    ignore_changes = " +
		"[tags[\"Owner\"]]\n  }\n}\n"

	ownerPolicy = "ignore \"owner\" {\n  types   = [\"aws_*\"]\n  entries = [tags[\"Owner\"]]\n}\n"
)

type files map[string]string

// project is a temporary directory in which tfignore runs, for the cases that a
// txtar script cannot hold: odd bytes, huge files and several processes.
type project struct {
	*testing.T
	dir string
}

func newProject(t *testing.T, contents files) project {
	p := project{t, t.TempDir()}
	for name, text := range contents {
		p.write(name, text)
	}
	return p
}

func (p project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) path(name string) string { return filepath.Join(p.dir, name) }

func (p project) write(name, text string) {
	p.Helper()
	p.must(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	p.must(os.WriteFile(p.path(name), []byte(text), 0o644))
}

func (p project) read(name string) string {
	p.Helper()
	text, err := os.ReadFile(p.path(name))
	p.must(err)
	return string(text)
}

func (p project) holds(want files) {
	p.Helper()
	for name, text := range want {
		if got := p.read(name); got != text {
			p.Errorf("%s holds\n%.400q\nwant\n%.400q", name, got, text)
		}
	}
}

// process is a run of tfignore that has yet to end.
type process struct {
	*exec.Cmd
	project        project
	stdout, stderr strings.Builder
}

func (p project) command(args ...string) *process {
	run := &process{Cmd: exec.CommandContext(p.Context(), "tfignore", args...), project: p}
	run.Dir, run.Stdout, run.Stderr = p.dir, &run.stdout, &run.stderr
	run.Env = append(os.Environ(), "TFIGNORE_CACHE_DIR="+p.path(".cache"), "TERM=xterm", "NO_COLOR=", "FORCE_COLOR=")
	return run
}

func (run *process) start() *process {
	run.project.Helper()
	run.project.must(run.Start())
	return run
}

// wait returns the exit code, or -1 after a signal.
func (run *process) wait() int {
	run.project.Helper()
	if err := run.Wait(); !errors.As(err, new(*exec.ExitError)) {
		run.project.must(err)
	}
	return run.ProcessState.ExitCode()
}

// ends checks the exit code, and that stderr holds each of the messages.
func (run *process) ends(code int, messages ...string) *process {
	run.project.Helper()
	if got := run.wait(); got != code {
		run.project.Errorf("%q exits with %d, want %d; stderr:\n%.2000s", run.Args, got, code, &run.stderr)
	}
	for _, message := range messages {
		if !strings.Contains(filepath.ToSlash(run.stderr.String()), message) {
			run.project.Errorf("%q does not say %q; stderr:\n%.2000s", run.Args, message, &run.stderr)
		}
	}
	return run
}

func (p project) run(args ...string) *process {
	p.Helper()
	return p.command(args...).start()
}
