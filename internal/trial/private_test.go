//go:build unix

package trial

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// stubborn stands for a provider that ignores an interrupt. It holds a pipe open for as long as it runs. Its
// pause lets the run tell the cleaner of it, which can happen only after it has started.
const stubborn = fakeCLI + `-- plan.sh --
trap '' INT
sleep 0.3
exec sleep 600 >"$TREE/pipe"
`

// whileItRuns calls stop once the provider runs, and returns once that has ended.
func whileItRuns(t *testing.T, start, stop func()) {
	check(t, syscall.Mkfifo("pipe", 0o600))
	start()
	pipe, err := os.Open("pipe")
	check(t, err)
	stop()
	_, err = io.ReadAll(pipe)
	check(t, errors.Join(err, pipe.Close()))
}

func TestAnInterruptStopsAProviderThatIgnoresIt(t *testing.T) {
	tree(t, stubborn)
	defer func(old time.Duration) { grace = old }(grace)
	grace = 10 * time.Millisecond
	root, result := open(t), make(chan error, 1)
	plan := func() {
		_, err := root.Plan(t.Context(), nil)
		result <- err
	}
	whileItRuns(t, func() { go plan() }, func() { check(t, root.Close()) })
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want an interrupt", err)
	}
	plan()
	wantError(t, <-result, "has ended")
}

func TestAKilledRunLeavesNoChildAndNoFile(t *testing.T) {
	if os.Getenv("TO_BE_KILLED") != "" {
		planText(t, open(t))
	}
	self, err := os.Executable()
	check(t, err)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGQUIT} {
		run := exec.Command(self, "-test.run="+t.Name())
		t.Run(signal.String(), func(t *testing.T) {
			tree(t, stubborn)
			t.Setenv("TO_BE_KILLED", "1")
			whileItRuns(t, func() { check(t, run.Start()) }, func() { check(t, run.Process.Signal(signal)) })
			_ = run.Wait()
			for left, _ := os.ReadDir(os.TempDir()); len(left) > 0; left, _ = os.ReadDir(os.TempDir()) {
				time.Sleep(pollInterval)
			}
		})
	}
}

func TestTheNextRunSweepsUpAfterThoseThatHaveEnded(t *testing.T) {
	tree(t, fakeCLI)
	running := open(t)
	abandoned, beingMade := filepath.Join(os.TempDir(), tempPrefix+"1"), filepath.Join(os.TempDir(), tempPrefix+"2")
	check(t, errors.Join(os.MkdirAll(filepath.Join(abandoned, lockedMark), 0o700), os.Mkdir(beingMade, 0o700)))
	open(t)
	if exists(abandoned) || !exists(running.private.path) {
		t.Errorf("left: the abandoned one %v, the running one %v", exists(abandoned), exists(running.private.path))
	}
	check(t, os.Remove(beingMade))
}

func TestAPlansCopiesHoldNoStateAndEndWithIt(t *testing.T) {
	tree(t, fakeCLI+`-- plan.sh --
find . -type f | sort
-- root/terraform.tfstate --
-- root/terraform.tfstate.backup --
-- root/terraform.tfstate.d/blue/terraform.tfstate --
-- root/secret.tfvars --
`)
	root := open(t)
	if got := planText(t, root); got != "./main.tf\n./secret.tfvars\n" {
		t.Errorf("the copies are %q", got)
	}
	if left, _ := filepath.Glob(root.private.join("plan*")); len(left) > 0 {
		t.Errorf("%s outlived the plan", left)
	}
}

func TestACopyStopsWhenItsContextEnds(t *testing.T) {
	dir := tree(t, fakeCLI)
	ctx, stop := context.WithCancel(t.Context())
	stop()
	s := newStandIn(filepath.Join(dir, "stand-in"))
	root, err := s.own(filepath.Join(dir, "root"))
	check(t, err)
	for _, err := range []error{s.ownTree(ctx, root), copyTree(ctx, root, filepath.Join(dir, "copy"), copyFile)} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}
