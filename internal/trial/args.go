package trial

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
)

// Only these plan arguments are let through, so one that a later CLI adds is refused until it has been judged.
var (
	withValue = []string{"var", "var-file", "parallelism", "lock-timeout", "state", "deprecation"}
	switches  = []string{"compact-warnings", "consolidate-warnings", "consolidate-errors", "no-color", "concise"}
	// A trial does these anyway, and CI systems often set them for every command.
	harmless = []string{"input=false", "lock=false", "refresh=true", "refresh"}
)

var objections = []struct {
	flags []string
	why   string
}{
	{[]string{"out", "generate-config-out", "state-out", "backup", "json-into"}, "would write a file"},
	{[]string{"refresh"}, "would hide what changed outside"},
	{[]string{"refresh-only", "destroy", "replace", "invoke"}, "would not show what an ordinary apply does"},
	{[]string{"target", "target-file", "exclude", "exclude-file"}, "would leave resources out of the evidence"},
	{[]string{"lock"}, "would lock the state"},
	{[]string{"input"}, "would prompt"},
	{[]string{"json", "detailed-exitcode", "show-sensitive"}, "would change the output that tfignore reads"},
}

var flagName = parallel.Regexp(`^--?([a-z][a-z-]*)(=|$)`)

// CheckArgs refuses plan arguments that would write, or make the evidence
// false. Open does the same for those in the environment and in a unit.
func CheckArgs(args []string) error { return checkArgs(args, "after --") }

// checkArgs names only the flag, since the rest of an argument may be a value.
func checkArgs(args []string, where string) error {
	for i := 0; i < len(args); i++ {
		match := flagName().FindStringSubmatch(args[i])
		if match == nil {
			return outcome.Refuse(fmt.Sprintf("plan argument %d %s is not a flag", i+1, where), "leave it out")
		}
		name, why := match[1], "is not known to be safe in a trial"
		switch {
		case slices.Contains(withValue, name) && match[2] == "":
			if i++; i < len(args) {
				continue
			}
			why = "has no value"
		case slices.Contains(withValue, name), slices.Contains(switches, name),
			slices.Contains(harmless, strings.TrimLeft(args[i], "-")):
			continue
		}
		for _, objection := range objections {
			if slices.Contains(objection.flags, name) {
				why = objection.why
			}
		}
		return outcome.Refuse(fmt.Sprintf("the plan argument -%s %s %s", name, where, why), "leave it out for this run")
	}
	return nil
}

// environmentArgs returns the arguments that the CLI would take from its
// environment, in its order. A trial passes them itself, so what runs is what was checked.
func environmentArgs(env variables) ([]string, error) {
	var all []string
	for _, name := range []string{"TF_CLI_ARGS_plan", "TF_CLI_ARGS"} {
		words, err := shellwords.Parse(env.get(name)) // The CLIs split them with the same library.
		if err != nil {
			return nil, outcome.Refuse(name+" cannot be split into arguments", "see whether a quote is left open")
		}
		if err := checkArgs(words, "in "+name); err != nil {
			return nil, err
		}
		all = append(all, words...)
	}
	return all, nil
}

// variableArgs picks -var and -var-file from arguments that have been checked.
func variableArgs(args []string) (picked []string) {
	for i := 0; i < len(args); i++ {
		match, first := flagName().FindStringSubmatch(args[i]), i
		if slices.Contains(withValue, match[1]) && match[2] == "" {
			i++
		}
		if match[1] == "var" || match[1] == "var-file" {
			picked = append(picked, args[first:i+1]...)
		}
	}
	return picked
}

// valuesOf returns the values of one flag in arguments that have been checked.
func valuesOf(flag string, args []string) (values []string) {
	for i := 0; i < len(args); i++ {
		name, value, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		if !hasValue && slices.Contains(withValue, name) {
			i++
			value = args[i]
		}
		if name == flag {
			values = append(values, value)
		}
	}
	return values
}

// SetsVariable reports whether checked plan arguments spell a variable's value.
func SetsVariable(args []string) bool { return valuesOf("var", args) != nil }
