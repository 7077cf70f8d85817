package outcome

import (
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// ShellWord quotes text for a command that a message suggests.
func ShellWord(text string) string { return shellescape.Quote(text) }

// ShellPath is ShellWord for a path, which must not look like a flag.
func ShellPath(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return ShellWord(path)
}
