// Package cli is the command line: it reads flags, runs a command and prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// Version is a constant because pre-commit builds from a clone without tags.
const Version = "0.3.0"

const (
	exitDone        = 0
	exitNeedsPerson = 1
	exitFailed      = 2
)

// invocation is one run of the program.
type invocation struct {
	options
	// ctx ends at an interrupt or at releaseSignals. After that call, an interrupt ends the program at once.
	ctx            context.Context
	releaseSignals func()
	command        *command
	// words are all that follow the command, and args are those that are no flags.
	words, args []string
	// stopProgress clears the progress line, if there is one.
	stopProgress func()
	// buffer is the text that check has read from stdin, and printsBuffer is set if stdout gets it back, fixed.
	buffer       []byte
	printsBuffer bool
	// stdoutErr is the first failure to print results.
	stdoutErr error
}

// usageError is a mistake on the command line.
type usageError struct{ error }

func usage(parts ...string) error {
	return usageError{errors.New(strings.Join(parts, ""))}
}

// Main runs the program and returns its exit code.
func Main() int {
	// A closed pipe must not kill the run between a write and its message.
	signal.Ignore(syscall.SIGPIPE)
	tuneCollector()
	run := &invocation{options: options{format: formatText, color: "auto"}, stopProgress: func() {}}
	run.ctx, run.releaseSignals = catchSignals()
	code, err := run.dispatch(os.Args[1:])
	run.stopProgress()
	if err != nil {
		code = run.fail(err)
	}
	if run.stdoutErr != nil {
		if code = exitFailed; !errors.Is(run.stdoutErr, syscall.EPIPE) {
			run.fail(fmt.Errorf("cannot print the results: %w", source.Cause(run.stdoutErr)))
		}
	}
	return code
}

func (run *invocation) dispatch(args []string) (int, error) {
	if len(args) == 0 {
		run.tell(overview())
		return exitFailed, nil
	}
	name, rest := args[0], args[1:]
	switch name {
	case "--version", "version":
		run.print("tfignore " + Version + "\n")
		return exitDone, nil
	case "-h", "--help", "help":
		if len(rest) == 0 {
			run.print(overview())
			return exitDone, nil
		}
		name, rest = rest[0], []string{"--help"}
	}
	chosen, found := lists.Find(commands(), func(c *command) bool { return c.name == name })
	switch {
	case !found && strings.HasPrefix(name, "-"):
		return 0, usage("the command comes first, then its flags")
	case !found:
		return 0, usage("there is no command ", name, source.DidYouMean(source.Nearest(name, commandNames())))
	}
	run.command, run.words = chosen, rest
	flags := run.command.flagSet(&run.options)
	if err := flags.Parse(rest); err != nil {
		return 0, flagError(err, flags)
	}
	if run.help {
		run.print(run.command.helpText())
		return exitDone, nil
	}
	run.args = flags.Args()
	if dash := flags.ArgsLenAtDash(); dash >= 0 && run.takesPlanArgs() {
		run.args, run.planArgs = run.args[:dash], run.args[dash:]
	}
	if err := run.validate(); err != nil {
		return 0, usageError{err}
	}
	if run.environments != nil && !run.takesPlanArgs() {
		return 0, usage("--env needs --verify")
	}
	if run.force && !run.takesPlanArgs() {
		return 0, usage("--force needs --verify")
	}
	if run.command.show != nil {
		return exitDone, run.command.show(run)
	}
	result, err := run.command.run(run)
	if err != nil {
		return 0, err
	}
	return run.finish(result)
}

func flagError(err error, flags *pflag.FlagSet) error {
	var unknown *pflag.NotExistError
	if !errors.As(err, &unknown) || unknown.GetSpecifiedShortnames() != "" {
		return usageError{err}
	}
	name := "--" + unknown.GetSpecifiedName()
	return usage(flags.Name(), " has no flag ", name, source.DidYouMean(source.Nearest(name, flagNames(flags))))
}

// fail prints an error that ends the run.
func (run *invocation) fail(err error) int {
	var out outcome.Result
	out.Report(outcome.Place{}, err)
	if errors.As(err, new(usageError)) {
		out.Messages[0].Advice = "see tfignore --help"
		if run.command != nil {
			out.Messages[0].Advice = "see tfignore " + run.command.name + " --help"
		}
	}
	run.tell(run.palette(os.Stderr).Messages(out.Messages))
	return exitCode(out)
}

// print writes results to stdout.
func (run *invocation) print(text string) {
	run.releaseSignals() // Nothing is left to clean up, and a pager may block the output.
	if run.stdoutErr == nil && text != "" {
		_, run.stdoutErr = io.WriteString(os.Stdout, text)
	}
}

// tell writes to stderr, where a failure has nowhere to be reported.
func (run *invocation) tell(text string) {
	_, _ = io.WriteString(os.Stderr, text)
}
