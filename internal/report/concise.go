package report

import (
	"fmt"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
)

// concise prints one line for each result, as a compiler does.
func concise(r outcome.Result, style Style) string {
	var text strings.Builder
	for _, a := range results(r) {
		fmt.Fprintf(&text, "%s: %s: %s: %s\n",
			style.paint(bold, a.position()), style.paint(levelColours[a.level], a.level), a.rule, plain(a.brief))
	}
	return text.String()
}
