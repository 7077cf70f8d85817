package trial

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tfignore/tfignore/internal/files"
)

// The relay is this program, which Terragrunt starts in the CLI's place. It hands over the one call that is meant for
// a trial, and passes on the rest: those for the version, for a dependency's outputs, and from hooks.
const (
	relayName    = "tfignore-relay"
	settingsName = "relay.json"
	callName     = "call.json"
	// callMark tells that call from any that a hook makes.
	callMark = "-tfignore-trial"

	pollInterval = 10 * time.Millisecond
)

type relaySettings struct {
	// Named is the CLI that the user or the unit asks for, or "".
	Named, UnitDir string
	// Caches gives the user's own directory for each unit's private one.
	Caches map[string]string
}

// call is how Terragrunt started the CLI.
type call struct {
	Dir       string
	Args, Env []string
}

// install returns the path to run the relay by.
func (s relaySettings) install(private *privateDir) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	path := private.join(relayName)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if err := os.Symlink(self, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	text, _ := json.Marshal(s) // Strings always encode.
	return path, os.WriteFile(private.join(settingsName), text, 0o600)
}

// chooseCLI takes a relative path to start at the unit, and prefers OpenTofu as Terragrunt does.
func (s relaySettings) chooseCLI(dir string) (string, error) {
	if strings.ContainsRune(s.Named, filepath.Separator) {
		s.Named = files.From(s.UnitDir, s.Named)
	}
	return chooseCLI(s.Named, "tofu", dir)
}

// relay returns the exit code.
func relay(private string, args []string) int {
	dir, err := resolve(".")
	if err == nil && slices.Contains(args, callMark) {
		args = slices.DeleteFunc(args[1:], func(arg string) bool { return arg == callMark })
		err = handOver(filepath.Join(private, callName), call{dir, args, os.Environ()})
	} else if err == nil {
		err = passOn(private, dir, args)
	}
	if failed := (*exec.ExitError)(nil); errors.As(err, &failed) {
		return failed.ExitCode()
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "tfignore:", err)
		return 1
	}
	return 0
}

// handOver lasts until the file is removed. Meanwhile all stays as Terragrunt and its hooks have set it up for the
// call, such as the file that holds null inputs.
func handOver(file string, c call) error {
	text, _ := json.Marshal(c) // Strings always encode.
	if err := cmp.Or(os.WriteFile(file+".part", text, 0o600), os.Rename(file+".part", file)); err != nil {
		return err
	}
	for exists(file) {
		time.Sleep(5 * pollInterval)
	}
	return nil
}

func passOn(private, dir string, args []string) error {
	var settings relaySettings
	text, err := os.ReadFile(filepath.Join(private, settingsName))
	if err := cmp.Or(err, json.Unmarshal(text, &settings)); err != nil {
		return err
	}
	// A version manager chooses by the directory, so the CLI starts in one of the user's.
	start, runsThere := settings.UnitDir, !files.Within(dir, private)
	if runsThere {
		start = dir
	}
	for copied, cache := range settings.Caches {
		if own, inside := rebase(dir, copied, cache); inside && exists(own) {
			// A local state, and any relative path to one, is found only from the user's cache.
			start, runsThere = own, len(args) > 0 && args[0] == "output"
		}
	}
	if !runsThere {
		args = append([]string{"-chdir=" + dir}, args...)
	}
	path, err := settings.chooseCLI(start)
	if err != nil {
		return err
	}
	command := exec.Command(path, args...)
	command.Dir, command.Stdout, command.Stderr = start, os.Stdout, os.Stderr
	return command.Run()
}
