// Package report prints a result. A format is a function in a file of its own, and a row in Formats.
package report

import "github.com/tfignore/tfignore/internal/outcome"

// Format is one value of --format.
type Format struct {
	Name string
	// Print returns what goes to stdout. It carries all of the command's results.
	Print func(outcome.Result, Style) string
	// PrintsFixEdits is set if the format needs the edits of each fix, which take time to work out.
	PrintsFixEdits bool
}

// Style is what a format may need besides the result.
type Style struct {
	Palette
	// Version is the program's.
	Version string
	// Command is the one that ran, and Args are the words after it. Those for a plan may hold secrets.
	Command string
	Args    []string
}

// Formats lists every format, with the default first.
var Formats = []Format{
	{Name: "text", Print: Text},
	{Name: "json", Print: resultJSON, PrintsFixEdits: true},
	{Name: "markdown", Print: markdown},
	{Name: "github", Print: gitHub},
	{Name: "sarif", Print: sarif, PrintsFixEdits: true},
	{Name: "concise", Print: concise},
}
