//go:build unix

package trial

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the child a session of its own. It then has no terminal to
// prompt on, and one signal reaches it and everything that it started.
func isolate(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func interruptGroup(leader int) error { return syscall.Kill(-leader, syscall.SIGINT) }

func killGroup(leader int) {
	_ = syscall.Kill(-leader, syscall.SIGKILL) // It fails when the group is empty, as it should be.
}

// tryLock takes a lock that lasts until the file is closed or the process ends.
func tryLock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}
