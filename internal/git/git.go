// Package git runs git, and reads the files of a commit as one more file system.
package git

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// checkout is the directory in which git runs, until a context ends.
type checkout struct {
	ctx context.Context
	top string
}

// command starts no monitor of the file system, and leaves the index as it is.
func (c checkout) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(c.ctx, "git", append([]string{"-C", c.top, "-c", "core.fsmonitor=false",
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

// run returns a command's output. Its error is the first line that git printed.
func (c checkout) run(args ...string) (string, error) { return c.feed(nil, args...) }

// feed is run with an input.
func (c checkout) feed(input io.Reader, args ...string) (string, error) {
	command := c.command(args...)
	command.Stdin = input
	output, err := command.Output()
	if failed := (*exec.ExitError)(nil); errors.As(err, &failed) && len(failed.Stderr) > 0 {
		firstLine, _, _ := strings.Cut(string(failed.Stderr), "\n")
		err = errors.New(firstLine)
	}
	return string(output), err
}
