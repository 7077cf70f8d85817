package report

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/lists"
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
	Unread    []unreadPart      `json:"unread,omitzero"`
	Overview  *overview         `json:"overview,omitzero"`
	Effects   []outcome.Effect  `json:"effects,omitzero"`
	Saved     *outcome.Saved    `json:"saved,omitzero"`
	Taken     []takenJSON       `json:"taken,omitzero"`
	Remaining []remainingJSON   `json:"remaining,omitzero"`
}

type takenJSON struct {
	outcome.Place
	Path        string   `json:"path"`
	Preset      string   `json:"preset,omitempty"`
	Instances   []string `json:"instances"`
	Environment string   `json:"environment"`
	Message     string   `json:"message"`
}

type remainingJSON struct {
	outcome.Remaining
	Environment string `json:"environment"`
	outcome.Remark
}

func resultJSON(r outcome.Result, _ Style) string {
	d := document{Messages: array(r.Messages), Skipped: array(countSkips(r.Skips)), Unread: unreadParts(r.Unread),
		Effects: r.Effects}
	switch r.Kind {
	case outcome.Findings:
		d.Findings = array(r.Findings)
		return JSON(d)
	case outcome.Once:
		d.Effects, d.Saved = array(r.Effects), r.Saved
		return JSON(d)
	case outcome.Overview:
		counted := newOverview(r.Entries)
		d.Overview = &counted
		fallthrough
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
		}{auditedJSON(r.Audited), d})
	case outcome.Drift:
		d.Taken, d.Remaining = []takenJSON{}, []remainingJSON{}
		for _, t := range r.Taken {
			for name, instances := range byEnvironment(t.Instances, t.Environments) {
				d.Taken = append(d.Taken, takenJSON{t.Place, t.Path, t.Preset, instances, name, describeTaken(t)})
			}
		}
		for _, left := range r.Remaining {
			for name, instances := range byEnvironment(left.Instances, left.Environments) {
				item := remainingJSON{left, name, describeLeft(left)}
				item.Instances = instances
				d.Remaining = append(d.Remaining, item)
			}
		}
	}
	return JSON(d)
}

// byEnvironment divides the instances of a result, since an item of JSON is about one environment.
func byEnvironment(instances []string, in outcome.Environments) iter.Seq2[string, []string] {
	divided := map[string][]string{}
	for i, instance := range instances {
		divided[in[i].Name] = append(divided[in[i].Name], instance)
	}
	return lists.InOrder(divided)
}

func auditedJSON(entries []outcome.Audited) []outcome.Audited {
	entries = array(entries)
	for i, e := range entries {
		entries[i].Hidden = []outcome.HiddenPath{}
		for _, h := range e.Hidden {
			for h.Environment, h.Instances = range byEnvironment(h.Instances, h.Environments) {
				h.Once = h.OnceIn[h.Environment]
				entries[i].Hidden = append(entries[i].Hidden, h)
			}
		}
	}
	return entries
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
	var counted []countedSkip
	for skip, count := range lists.CountBy(skips, func(skip outcome.Remark) outcome.Remark { return skip }) {
		counted = append(counted, countedSkip{skip.Text, skip.Advice, count, skip.Grouped})
	}
	slices.SortFunc(counted, func(a, b countedSkip) int {
		return cmp.Or(cmp.Compare(a.Advice, b.Advice), b.Count-a.Count, cmp.Compare(a.Reason, b.Reason))
	})
	return counted
}
