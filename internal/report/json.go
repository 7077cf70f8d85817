package report

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
)

// JSON encodes a document that is made of plain structs, which cannot fail.
func JSON[Document any](document Document) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		panic(err)
	}
	return text.String()
}

// array makes an empty list [] and not null.
func array[T any](items []T) []T { return append([]T{}, items...) }

// document has the keys of every command. One that is nil is not among a command's results, and is left out.
type document struct {
	Findings  []outcome.Finding `json:"findings,omitzero"`
	Written   *bool             `json:"written,omitzero"`
	Changes   []outcome.Change  `json:"changes,omitzero"`
	Messages  []outcome.Message `json:"messages"`
	Skipped   []countedSkip     `json:"skipped"`
	Effects   []outcome.Effect  `json:"effects,omitzero"`
	Taken     []takenJSON       `json:"taken,omitzero"`
	Remaining []remainingJSON   `json:"remaining,omitzero"`
}

type takenJSON struct {
	outcome.Place
	Path      string   `json:"path"`
	Preset    string   `json:"preset,omitempty"`
	Instances []string `json:"instances"`
	Message   string   `json:"message"`
}

type remainingJSON struct {
	outcome.Remaining
	outcome.Remark
}

func resultJSON(r outcome.Result, _ Style) string {
	d := document{Messages: array(r.Messages), Skipped: array(countSkips(r.Skips)), Effects: r.Effects}
	switch r.Kind {
	case outcome.Findings:
		d.Findings = array(r.Findings)
		return JSON(d)
	case outcome.Entries:
		return entriesJSON(r.Entries, d)
	}
	written := r.State == outcome.Written
	d.Written, d.Changes = &written, array(r.Changes)
	switch r.Kind {
	case outcome.Audit:
		return JSON(struct {
			Entries []outcome.Audited `json:"entries"`
			document
		}{array(r.Audited), d})
	case outcome.Drift:
		d.Taken, d.Remaining = []takenJSON{}, []remainingJSON{}
		for _, t := range r.Taken {
			d.Taken = append(d.Taken, takenJSON{t.Place, t.Path, t.Preset, array(t.Instances), describeTaken(t)})
		}
		for _, left := range r.Remaining {
			d.Remaining = append(d.Remaining, remainingJSON{left, describeLeft(left)})
		}
	}
	return JSON(d)
}

// entriesJSON keeps patterns and fields apart from the entries of ignore_changes.
func entriesJSON(entries []outcome.Entry, rest document) string {
	only := func(settings bool) []outcome.Entry {
		return slices.DeleteFunc(array(entries), func(e outcome.Entry) bool { return (e.Setting != "") != settings })
	}
	return JSON(struct {
		Entries  []outcome.Entry `json:"entries"`
		Settings []outcome.Entry `json:"settings"`
		Summary  []countedEntry  `json:"summary"`
		document
	}{only(false), only(true), array(countEntries(entries)), rest})
}

type countedSkip struct {
	Reason  string `json:"reason"`
	Advice  string `json:"help,omitempty"`
	Count   int    `json:"count"`
	grouped bool
}

// countSkips groups the reasons that share their advice, the commonest first.
func countSkips(skips []outcome.Remark) []countedSkip {
	counts := map[outcome.Remark]int{}
	for _, skip := range skips {
		counts[skip]++
	}
	var counted []countedSkip
	for skip, count := range counts {
		counted = append(counted, countedSkip{skip.Text, skip.Advice, count, skip.Grouped})
	}
	slices.SortFunc(counted, func(a, b countedSkip) int {
		return cmp.Or(cmp.Compare(a.Advice, b.Advice), b.Count-a.Count, cmp.Compare(a.Reason, b.Reason))
	})
	return counted
}
