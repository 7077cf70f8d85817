package cli_test

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestARunUnderFlockSaysThatItWaitsAndEndsOnSIGTERM(t *testing.T) {
	p := newProject(t, files{"infra/main.tf": plain})
	// The shell gives its process ID and becomes tfignore, so that the signal spares flock.
	run := p.command("add", addOwner, "-w", "infra")
	flock, err := exec.LookPath("flock")
	p.must(err)
	run.Path, run.Args = flock,
		append([]string{"flock", "infra", "sh", "-c", `echo $$ >&2 && exec "$@"`, "sh"}, run.Args...)
	run.Stderr = nil
	pipe, err := run.StderrPipe()
	p.must(err)
	run.start()

	stderr, pid := bufio.NewReader(pipe), 0
	_, err = fmt.Fscanln(stderr, &pid)
	p.must(err)
	said, err := stderr.ReadString('\n')
	p.must(err)
	if !strings.HasPrefix(said,
		"tfignore: note: waiting to write infra/main.tf, since another program has locked its directory") {
		t.Fatalf("the first message is %q", said)
	}
	p.must(syscall.Kill(pid, syscall.SIGTERM))
	_, err = io.Copy(&run.stderr, stderr)
	p.must(err)
	run.ends(2, "infra/main.tf: error: not written: the run was interrupted")
	p.holds(files{"infra/main.tf": plain})
}
