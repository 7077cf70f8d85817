package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
)

// row is one line of a group, for every resource of which the same is said.
type row struct {
	label string
	outcome.Remark
}

type group struct {
	rows   []row
	places map[row][]outcome.Place
}

func (g *group) add(r row, at outcome.Place) {
	if g.places == nil {
		g.places = map[row][]outcome.Place{}
	}
	if g.places[r] == nil {
		g.rows = append(g.rows, r)
	}
	g.places[r] = append(g.places[r], at)
}

func (p Palette) group(heading string, g group) string {
	if g.rows == nil {
		return ""
	}
	var text strings.Builder
	text.WriteString(p.paint(bold, heading) + "\n")
	for _, r := range g.rows {
		var names []string
		for _, at := range g.places[r] {
			names = append(names, at.Resource)
		}
		subject := few(names)
		if at := g.places[r][0]; len(names) == 1 && at.Line > 0 {
			subject = fmt.Sprintf("%s:%d: %s", at.File, at.Line, subject)
		}
		fmt.Fprintf(&text, "  %s%s\n", r.label, plain(subject+": "+r.Text))
		if r.Advice != "" {
			fmt.Fprintf(&text, "    %s\n", plain(r.Advice))
		}
	}
	return text.String()
}

// Triage prints what was taken and what remains.
func (p Palette) Triage(triage outcome.Triage) string {
	var taken, left group
	for _, t := range triage.Taken {
		taken.add(row{Remark: outcome.Remark{Text: describeTaken(t)}}, t.Place)
	}
	for _, r := range triage.Remaining {
		left.add(row{p.label(r), describeLeft(r)}, r.Place)
	}
	return p.group("Taken:", taken) + p.group("Left in the plan:", left)
}

func (p Palette) label(r outcome.Remaining) string {
	if r.Replaces {
		return p.paint(red, "["+string(r.Cause)+", forces replacement]") + " "
	}
	return p.paint(yellow, "["+string(r.Cause)+"]") + " "
}

// Question describes a difference before the prompt. It is taken unless left is set.
func (p Palette) Question(taken outcome.Taken, left *outcome.Remaining) string {
	if left == nil {
		return fmt.Sprintf("%s: %s\n", p.paint(bold, position(taken.Place)), plain(withResource(taken.Place, describeTaken(taken))))
	}
	return fmt.Sprintf("%s: %s%s\n", p.paint(bold, position(left.Place)), p.label(*left), plain(withResource(left.Place, describeLeft(*left).Text)))
}

// CountRemaining ends the summary line.
func CountRemaining(remaining []outcome.Remaining) string {
	if len(remaining) == 0 {
		return ""
	}
	byCause, replacing := map[outcome.Cause]int{}, 0
	for _, r := range remaining {
		if byCause[r.Cause]++; r.Replaces {
			replacing++
		}
	}
	var parts []string
	for _, cause := range outcome.Causes {
		if byCause[cause] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", byCause[cause], cause))
		}
	}
	text := fmt.Sprintf("; %s left (%s)", Count(len(remaining), "difference"), strings.Join(parts, ", "))
	if replacing > 0 {
		text += fmt.Sprintf(", %d forcing a replacement", replacing)
	}
	return text
}

// TriageNotes words the outside changes as notes, which is how scripts know them
// from the messages in JSON.
func TriageNotes(triage outcome.Triage) (notes outcome.Messages) {
	for _, t := range triage.Taken {
		notes.Note(t.Place, describeTaken(t), "")
	}
	aboutKeys := []outcome.Reason{outcome.KeyInState, outcome.SecretKey, outcome.OnlyOnProvider}
	for _, r := range triage.Remaining {
		switch remark := describeLeft(r); {
		case r.Reason == outcome.ToldByProvider:
			notes.Note(r.Place, remark.Text, remark.Advice)
		case r.Reason == outcome.EntryRefused, r.Reason == outcome.InReplacement, r.Reason == outcome.NoSchema:
		case r.Cause == outcome.Outside, slices.Contains(aboutKeys, r.Reason):
			notes.Note(r.Place, "not ignored: "+remark.Text, remark.Advice)
		}
	}
	return notes
}

// DriftAsRefusals words the outside changes that remain, for the formats that
// annotate only what fails a run.
func DriftAsRefusals(triage outcome.Triage) (refusals outcome.Messages) {
	for _, r := range triage.Remaining {
		if r.Cause == outcome.Outside && r.Reason != outcome.EntryRefused {
			refusals = append(refusals, outcome.Message{Place: r.Place, Level: outcome.Refused, Remark: describeLeft(r)})
		}
	}
	return refusals
}
