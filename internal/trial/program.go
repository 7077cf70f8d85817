// Package trial is the only part of tfignore that runs Terraform, OpenTofu or
// Terragrunt. It asks them for schemas, for a unit's configuration, and for
// plans of code that has not been written to the user's files.
//
// Children run in a session of their own, where a terminal's Ctrl-C does not
// reach them. Callers pass a context that a signal ends.
package trial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfignore/tfignore/internal/outcome"
)

// grace is how long an interrupted child has to stop its providers.
var grace = 5 * time.Second

// program is an executable, with the directory and environment to run it in.
type program struct {
	path, dir string
	env       variables
	// shown is the root or unit that it runs for, as the user named it.
	shown   string
	private *privateDir
}

func (p program) name() string { return strings.TrimSuffix(filepath.Base(p.path), behindWrapper) }

// said reports whether a program failed with these words.
func said(err error, words string) bool {
	var failure *outcome.ProgramError
	return errors.As(err, &failure) && strings.Contains(failure.Output, words)
}

// run returns the program's output. Nothing that it started is running afterwards.
func (p program) run(ctx context.Context, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, p.path, args...)
	command.Dir, command.Env = p.dir, p.env.with("PWD", p.dir)
	command.Stdout, command.Stderr = &stdout, &stderr
	command.WaitDelay = grace
	isolate(command)
	command.Cancel = func() error { return interruptGroup(command.Process.Pid) }
	err := command.Start()
	if err == nil {
		ended := p.private.watch(command.Process.Pid)
		err = command.Wait()
		killGroup(command.Process.Pid)
		ended()
	}
	var failed *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s was interrupted: %w", p.name(), ctx.Err())
	case errors.As(err, &failed):
		subcommand := args[max(0, slices.IndexFunc(args, func(arg string) bool { return arg[0] != '-' }))]
		return nil, &outcome.ProgramError{
			Text:   fmt.Sprintf("%s %s failed in %s (%v)", p.name(), subcommand, p.shown, failed),
			Output: strings.TrimSpace(stderr.String()),
		}
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, err
	}
	return stdout.Bytes(), nil
}

// variables is a process's environment, as a list of NAME=VALUE. Its methods return copies.
type variables []string

// inherited is our own environment, without the settings that would send a child's values to a file.
func inherited() variables { return variables(os.Environ()).unlogged() }

func (v variables) unlogged() variables {
	v = v.without("TF_LOG", "TF_TEMP_LOG_PATH=", "TF_ACC_LOG_PATH=", "TOFU_CPU_PROFILE=")
	if v.get("GITHUB_OUTPUT") != "" {
		// A wrapper copies the program's output there, and would print it if this were unset.
		v = v.with("GITHUB_OUTPUT", os.DevNull)
	}
	return v.with("CHECKPOINT_DISABLE", "1")
}

func (v variables) get(name string) string {
	for _, entry := range slices.Backward(v) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

func (v variables) with(name, value string) variables {
	return append(v.without(name+"="), name+"="+value)
}

// without drops the entries that start with any of the prefixes.
func (v variables) without(prefixes ...string) variables {
	return slices.DeleteFunc(slices.Clone(v), func(entry string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
}
