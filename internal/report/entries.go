package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
)

func describeEntry(entry outcome.Entry) string {
	if entry.Setting != "" {
		return entry.Setting + ": " + entry.Entry
	}
	return entry.Entry
}

// explainEntry adds what is known of why the entry is there.
func explainEntry(entry outcome.Entry) string {
	text := describeEntry(entry)
	if entry.Preset != "" {
		text += "  (preset " + entry.Preset + ")"
	}
	if entry.Comment != "" {
		text += "  # " + entry.Comment
	}
	return text
}

// entries prints one entry a line.
func (p Palette) entries(entries []outcome.Entry) string {
	var text strings.Builder
	for _, entry := range entries {
		line := withResource(entry.Place, explainEntry(entry))
		fmt.Fprintf(&text, "%s: %s\n", p.paint(bold, fmt.Sprintf("%s:%d", plain(entry.File), entry.Line)), plain(line))
	}
	return text.String()
}

type countedEntry struct {
	Entry   string `json:"entry"`
	Setting string `json:"setting,omitempty"`
	Count   int    `json:"count"`
}

// countEntries puts the commonest first.
func countEntries(entries []outcome.Entry) (counted []countedEntry) {
	for entry, count := range lists.CountBy(entries, func(e outcome.Entry) countedEntry {
		return countedEntry{Entry: e.Entry, Setting: e.Setting}
	}) {
		entry.Count = count
		counted = append(counted, entry)
	}
	slices.SortFunc(counted, func(a, b countedEntry) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Setting, b.Setting), cmp.Compare(a.Entry, b.Entry))
	})
	return counted
}

// commonEntries prints how often the commonest entries occur, if any occurs twice.
func (p Palette) commonEntries(entries []outcome.Entry) string {
	const shown = 10
	var text strings.Builder
	for i, entry := range countEntries(entries) {
		if i == shown || entry.Count < 2 {
			break
		}
		name := describeEntry(outcome.Entry{Entry: entry.Entry, Setting: entry.Setting})
		fmt.Fprintf(&text, "%6d  %s\n", entry.Count, plain(name))
	}
	if text.Len() == 0 {
		return ""
	}
	return p.paint(bold, "Most common:") + "\n" + text.String()
}
