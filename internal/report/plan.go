package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
)

// row is what a section says of one place.
type row struct {
	at outcome.Place
	// label is painted already.
	label string
	outcome.Remark
}

// withoutPlace is equal for the rows that say the same.
func (r row) withoutPlace() row { return row{label: r.label, Remark: r.Remark} }

// group prints the rows under a heading, with one line for all resources of which the same is said.
func (p Palette) group(heading string, rows []row) string {
	if rows == nil {
		return ""
	}
	var text strings.Builder
	if heading != "" {
		text.WriteString(p.paint(bold, heading) + "\n")
	}
	for _, same := range lists.GroupBy(rows, row.withoutPlace) {
		r, subject := same[0], few(lists.Map(same, func(r row) string { return r.at.Resource }))
		if len(same) == 1 && r.at.Line > 0 {
			subject = fmt.Sprintf("%s:%d: %s", r.at.File, r.at.Line, subject)
		}
		fmt.Fprintf(&text, "  %s%s\n", r.label, plain(subject+": "+r.Text))
		for line := range strings.Lines(r.Advice) {
			fmt.Fprintf(&text, "    %s\n", plain(strings.TrimSuffix(line, "\n")))
		}
	}
	return text.String()
}

// triage prints what was taken and what remains.
func (p Palette) triage(triage outcome.Triage, state outcome.EditState) string {
	taken := lists.Map(triage.Taken, func(t outcome.Taken) row {
		return row{t.Place, "", outcome.Remark{Text: describeTaken(t)}}
	})
	left := lists.Map(triage.Remaining, func(r outcome.Remaining) row {
		return row{r.Place, p.label(r), describeLeft(r)}
	})
	heading := "Would be ignored:"
	if state == outcome.Written {
		heading = "Now ignored:"
	}
	return p.group(heading, taken) + p.group("Left in the plan:", left)
}

func (p Palette) label(r outcome.Remaining) string {
	if r.Replaces {
		return p.paint(red, "["+string(r.Cause)+", forces replacement]") + " "
	}
	return p.paint(yellow, "["+string(r.Cause)+"]") + " "
}

// Question describes a difference before the prompt, with its values. It is taken unless left is set.
func (p Palette) Question(taken outcome.Taken, left *outcome.Remaining) string {
	label, what := "", describeTaken(taken)
	if left != nil {
		label, what = p.label(*left), describeLeft(*left).Text
	}
	text := fmt.Sprintf("%s: %s%s\n", p.paint(bold, position(taken.Place)), label,
		plain(withResource(taken.Place, what)))
	const maxShown = 5
	for i, v := range taken.Values[:min(len(taken.Values), maxShown)] {
		line := "live " + v.Live + ", configured " + v.Configured
		if v.Live == "" {
			line = "the values may be sensitive, and are not shown"
		}
		if len(taken.Values) > 1 {
			line = taken.Instances[i] + ": " + line
		}
		text += "  " + plain(line) + "\n"
	}
	if left != nil && left.NullIn != nil {
		text += "  " + plain(nullAdvice(left.NullIn)) + "\n"
	}
	return text
}

// effects prints what an edit does to the plans.
func (p Palette) effects(effects []outcome.Effect) string {
	return p.group("New in the plan:", p.effectsOfKind(effects, outcome.Revealed)) +
		p.group("Gone from the plan:", p.effectsOfKind(effects, outcome.Hidden))
}

func (p Palette) effectsOfKind(effects []outcome.Effect, kind outcome.EffectKind) (rows []row) {
	for _, e := range effects {
		at, path := describeEffect(e)
		line := row{at, "", outcome.Remark{Text: path}}
		if e.IsHarmful() {
			line.label = p.paint(red, harmOf(e)) + " "
		}
		if e.Effect == kind {
			rows = append(rows, line)
		}
	}
	return rows
}

// saved prints every change in the plan of once, each on a line of its own, since the user is about to apply them.
func (p Palette) saved(r outcome.Result) (text string) {
	for _, e := range r.Effects {
		text += p.group("", p.effectsOfKind([]outcome.Effect{e}, outcome.Revealed))
	}
	if text != "" {
		text = p.paint(bold, "In the plan:") + "\n" + text
	}
	if r.Saved != nil {
		text += p.paint(bold, "To apply it:") + "\n  " + plain(r.Saved.Command) + "\n"
	}
	return text
}

func describeEffect(e outcome.Effect) (at outcome.Place, path string) {
	if at.Resource = e.Resource; e.Environment != "." {
		at.Resource += " (" + e.Environment + ")"
	}
	return at, cmp.Or(e.Path, strings.ReplaceAll(e.Action, "-", " "), "the whole resource")
}

func harmOf(e outcome.Effect) string {
	switch {
	case e.Replaces:
		return forcesReplacement
	case e.DeletesKey:
		return "[deletes the key]"
	case e.Destroys:
		return "[deletes the resource]"
	case e.Action == outcome.Invoke:
		return "[runs an action]"
	}
	return ""
}
