package outcome

import (
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Command is a tfignore command that a message suggests. Its fields hold plain text, and String quotes them.
type Command struct {
	Name  string
	Flags []string
	Write bool
	// Resource is the value of -r.
	Resource string
	// Entry is the first argument, and each of Entries comes with -e.
	Entry   string
	Entries []string
	// Modules is the call path for --modules, or "*" for the flag alone.
	Modules     string
	Environment string
	// Plans holds the values of --plan.
	Plans []string
	Paths []string
	// PlanArgs come after "--".
	PlanArgs []string
}

// String spells the command for a POSIX shell.
func (c Command) String() string {
	words := []string{"tfignore", c.Name}
	addIf := func(isSet bool, more ...string) {
		for i := 0; isSet && i < len(more); i++ {
			words = append(words, ShellWord(more[i]))
		}
	}
	addIf(true, c.Flags...)
	addIf(c.Write, "-w")
	addIf(c.Resource != "", "-r", c.Resource)
	addIf(c.Entry != "", c.Entry)
	for _, entry := range c.Entries {
		addIf(true, "-e", entry)
	}
	addIf(c.Modules != "", strings.TrimSuffix("--modules="+c.Modules, "=*"))
	addIf(c.Environment != "", "--env", c.Environment)
	for _, plan := range c.Plans {
		words = append(words, "--plan", ShellPath(plan))
	}
	for _, path := range c.Paths {
		words = append(words, ShellPath(path))
	}
	addIf(len(c.PlanArgs) > 0, append([]string{"--"}, c.PlanArgs...)...)
	return strings.Join(words, " ")
}

// ShellWord quotes text for a command that a message suggests.
func ShellWord(text string) string { return shellescape.Quote(text) }

// ShellPath is ShellWord for a path, which must not look like a flag.
func ShellPath(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return ShellWord(path)
}
