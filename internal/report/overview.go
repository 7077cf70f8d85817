package report

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
)

// shownTallies keeps the overview on one screen.
const shownTallies = 4

// overview is what list --summary counts.
type overview struct {
	Writers     tallies `json:"writers"`
	Directories tallies `json:"directories"`
	Configured  tallies `json:"configured"`
	NoEffect    tallies `json:"no_effect"`
	Uncommented tallies `json:"uncommented"`
}

// tallies has the commonest name first.
type tallies []tally

type tally struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

func (t tallies) total() (sum int) {
	for _, each := range t {
		sum += each.Count
	}
	return sum
}

// tallyBy leaves out the entries that get no name.
func tallyBy(entries []outcome.Entry, name func(outcome.Entry) string) tallies {
	counts, counted := lists.CountBy(entries, name), tallies{}
	delete(counts, "")
	for name, count := range counts {
		counted = append(counted, tally{name, count})
	}
	slices.SortFunc(counted, func(a, b tally) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
	return counted
}

func newOverview(entries []outcome.Entry) overview {
	entryIf := func(holds func(outcome.Entry) bool) tallies {
		return tallyBy(entries, func(e outcome.Entry) string {
			if !holds(e) {
				return ""
			}
			return describeEntry(e)
		})
	}
	return overview{
		Writers:     tallyBy(entries, func(e outcome.Entry) string { return e.Preset }),
		Directories: tallyDirectories(entries),
		Configured:  entryIf(func(e outcome.Entry) bool { return e.Covers == outcome.CoversConfigured }),
		NoEffect:    tallyBy(entries, func(e outcome.Entry) string { return e.Rule }),
		Uncommented: entryIf(func(e outcome.Entry) bool { return e.Comment == "" }),
	}
}

// tallyDirectories goes as deep as it must for no directory to hold most of the entries, since that says nothing.
func tallyDirectories(entries []outcome.Entry) tallies {
	var opened []string
	for {
		counted := tallyBy(entries, func(e outcome.Entry) string {
			dir := path.Dir(filepath.ToSlash(e.File))
			for i := 1; i < len(dir); i++ {
				if dir[i] == '/' && !slices.Contains(opened, dir[:i]) {
					return dir[:i]
				}
			}
			return dir
		})
		if len(counted) == 0 || counted[0].Count*2 <= len(entries) || slices.Contains(opened, counted[0].Name) {
			return counted
		}
		opened = append(opened, counted[0].Name)
	}
}

type overviewPart struct {
	heading, noun string
	tallies
}

// overviewParts has what needs a decision first.
func overviewParts(entries []outcome.Entry) []overviewPart {
	o := newOverview(entries)
	share := func(t tallies) string { return fmt.Sprintf("%d of %d", t.total(), len(entries)) }
	return []overviewPart{
		{"Cover a value that you configure, so edits to it are not deployed: " + share(o.Configured),
			"other entry", o.Configured},
		{"Do nothing, by these rules of tfignore check: " + share(o.NoEffect), "other rule", o.NoEffect},
		{"Have no comment: " + share(o.Uncommented), "other entry", o.Uncommented},
		{"Have a known writer, by preset: " + share(o.Writers), "other preset", o.Writers},
		{"By directory:", "other directory", o.Directories},
	}
}

// eachRow spells the commonest names, and counts the others in one row.
func (part overviewPart) eachRow(spell func(string) string, add func(count int, name string)) {
	for i, each := range part.tallies {
		if rest := part.tallies[i:]; i == shownTallies && len(rest) > 1 {
			add(rest.total(), "("+Count(len(rest), part.noun)+")")
			return
		}
		add(each.Count, spell(each.Name))
	}
}

func (p Palette) overview(entries []outcome.Entry) string {
	if len(entries) == 0 {
		return ""
	}
	var text strings.Builder
	for _, part := range overviewParts(entries) {
		text.WriteString(p.paint(bold, part.heading) + "\n")
		part.eachRow(visible, func(count int, name string) { fmt.Fprintf(&text, "%6d  %s\n", count, name) })
	}
	return text.String()
}

func markdownOverview(entries []outcome.Entry) string {
	if len(entries) == 0 {
		return ""
	}
	const longest = 200 // Even the longest names leave room on the page.
	text := "\n| Entries | |\n|--:|---|\n"
	for _, part := range overviewParts(entries) {
		text += tableRow("", "**"+part.heading+"**")
		part.eachRow(func(name string) string { return codeSpan(fmt.Sprintf("%.*s", longest, name)) },
			func(count int, name string) { text += tableRow(fmt.Sprint(count), name) })
	}
	return text
}

// countUndecided is for the summary line of an overview.
func countUndecided(entries []outcome.Entry) string {
	n := lists.CountBy(entries, func(e outcome.Entry) outcome.Coverage { return e.Covers })[outcome.CoversUnknown]
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("; for %d, the source does not tell whether the value is configured", n)
}
