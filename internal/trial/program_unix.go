//go:build unix

package trial

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the child a session of its own. It then has no terminal to
// prompt on, and one signal reaches it and everything that it started.
func isolate(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGINT) }
}

func killGroup(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // fails when the group is empty, as it should be
}

// writeExecutable keeps other goroutines from forking meanwhile. A child that
// inherited the open file would make it "busy" for whoever runs it.
func writeExecutable(path, text string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(text), 0o700)
}
