package report

import (
	"fmt"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
)

// Entries prints one entry a line.
func (p Palette) Entries(entries []outcome.Entry) string {
	var text strings.Builder
	for _, entry := range entries {
		fmt.Fprintf(&text, "%s: %s\n", p.paint(bold, fmt.Sprintf("%s:%d", plain(entry.File), entry.Line)), plain(withResource(entry.Place, entry.Entry)))
	}
	return text.String()
}

// EntriesJSON prints the result of list.
func EntriesJSON(out *outcome.Outcome) string {
	return JSON(struct {
		Entries []outcome.Entry `json:"entries"`
	}{array(out.Entries)})
}
