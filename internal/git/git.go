// Package git runs git, and reads the files of a commit as one more file system.
package git

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Command returns a git command that runs in a directory, starts no monitor of the file system, and leaves the index
// as it is.
func Command(dir string, args ...string) *exec.Cmd {
	command := exec.Command("git", append([]string{"-C", dir, "-c", "core.fsmonitor=false",
		"-c", "diff.autoRefreshIndex=false"}, args...)...)
	// A git hook sets the first three relative to the top of its own repository. An editor may set how patterns
	// are read, as Magit does.
	command.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_INDEX_FILE" || name == "GIT_WORK_TREE" ||
			strings.HasPrefix(name, "GIT_") && strings.HasSuffix(name, "_PATHSPECS")
	}), "GIT_OPTIONAL_LOCKS=0")
	return command
}

// Run returns a command's output. Its error is the first line that git printed.
func Run(dir string, args ...string) (string, error) {
	output, err := Command(dir, args...).Output()
	if failed := (*exec.ExitError)(nil); errors.As(err, &failed) && len(failed.Stderr) > 0 {
		firstLine, _, _ := strings.Cut(string(failed.Stderr), "\n")
		err = errors.New(firstLine)
	}
	return string(output), err
}
