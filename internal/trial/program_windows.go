package trial

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// isolate keeps the console's Ctrl-C from the child.
func isolate(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// interruptGroup ends the child's providers too. Windows has no signal to ask with.
func interruptGroup(leader int) error {
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader)).Run()
}

// killGroup has nothing to do, since a tree of processes can be found only while its root runs.
func killGroup(int) {}

// tryLock never succeeds, so no directory is taken for abandoned.
func tryLock(*os.File) bool { return false }
