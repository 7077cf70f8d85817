package trial

import (
	"os"
	"os/exec"
	"strconv"
)

// isolate makes cancellation end the child's providers too. Windows has no signal to ask with.
func isolate(command *exec.Cmd) {
	command.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(command.Process.Pid)).Run()
	}
}

// killGroup has nothing to do, since a tree of processes can be found only while its root runs.
func killGroup(*os.Process) {}

func writeExecutable(path, text string) error { return os.WriteFile(path, []byte(text), 0o700) }
