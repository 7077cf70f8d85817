// Package trial is the only part of tfignore that runs Terraform, OpenTofu or
// Terragrunt. It asks them for schemas, for a unit's configuration, and for
// plans of code that has not been written to the user's files.
//
// Children run in a session of their own, where a terminal's Ctrl-C does not
// reach them. Callers pass a context from signal.NotifyContext.
package trial

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	lockFile   = ".terraform.lock.hcl"
	tempPrefix = "tfignore-trial-"
)

// grace is how long an interrupted child has to stop its providers.
var grace = 5 * time.Second

// program is an executable, with the directory and environment to run it in.
type program struct {
	path, dir string
	env       environment
}

func (p program) name() string { return filepath.Base(p.path) }

// exitError is a child's failure. Its output may hold values, so Error leaves that out.
type exitError struct {
	status         string
	stdout, stderr []byte
}

func (e *exitError) Error() string { return e.status }

// run returns the program's output. Nothing that it started is running afterwards.
func (p program) run(ctx context.Context, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, p.path, args...)
	command.Dir = p.dir
	command.Env = p.env.with("CHECKPOINT_DISABLE", "1")
	command.Stdout, command.Stderr = &stdout, &stderr
	command.WaitDelay = grace
	isolate(command)
	err := command.Run()
	if command.Process != nil {
		killGroup(command.Process)
	}
	var failed *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s was interrupted: %w", p.name(), ctx.Err())
	case errors.As(err, &failed):
		return nil, &exitError{failed.Error(), stdout.Bytes(), stderr.Bytes()}
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, err
	}
	return stdout.Bytes(), nil
}

// namedBinary is the CLI that the user asked for, or "".
func namedBinary(flag string) string { return cmp.Or(flag, os.Getenv("TFIGNORE_BINARY")) }

// findCLI prefers the CLI that wrote the lock file, since the other would look
// for the providers under its own registry's name. Without one it takes the usual one.
func findCLI(dir, named, usual string) (string, error) {
	lock, _ := os.ReadFile(filepath.Join(dir, lockFile))
	candidates := []string{"terraform", "tofu"}
	if bytes.Contains(lock, []byte("registry.opentofu.org")) ||
		usual == "tofu" && !bytes.Contains(lock, []byte("registry.terraform.io")) {
		slices.Reverse(candidates)
	}
	if named != "" {
		candidates = []string{named}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("cannot find %s; install it, or name it with --binary", strings.Join(candidates, " or "))
}

// environment is a list of NAME=VALUE. Its methods return copies.
type environment []string

func (e environment) get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

func (e environment) with(name, value string) environment {
	return append(e.without(name+"="), name+"="+value)
}

// without drops the entries that start with any of the prefixes.
func (e environment) without(prefixes ...string) environment {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
}

// unlogged drops the settings that make a CLI or a provider write a log, which would hold values.
func (e environment) unlogged() environment {
	return e.without("TF_LOG", "TF_TEMP_LOG_PATH=", "TF_ACC_LOG_PATH=", "TOFU_CPU_PROFILE=")
}
