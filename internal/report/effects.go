package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
)

// Effects prints what an edit does to the plans.
func (p Palette) Effects(effects []outcome.Effect) string {
	var hidden, revealed group
	for _, e := range effects {
		at, line := outcome.Place{Resource: e.Resource}, row{Remark: outcome.Remark{Text: cmp.Or(e.Path, "the whole resource")}}
		if e.Root != "." {
			at.Resource += " (" + e.Root + ")"
		}
		if e.Effect == outcome.Hidden {
			hidden.add(line, at)
			continue
		}
		switch {
		case e.Replaces:
			line.label = p.paint(red, "[forces replacement]") + " "
		case e.DeletesKey:
			line.label = p.paint(red, "[deletes the key]") + " "
		case e.Destroys:
			line.label = p.paint(red, "[deletes the resource]") + " "
		}
		revealed.add(line, at)
	}
	return p.group("New in the plan:", revealed) + p.group("Gone from the plan:", hidden)
}

// CountEffects is the part of the summary line that a trial plan gives. It is "" without one.
func CountEffects(effects []outcome.Effect) string {
	revealed := len(slices.DeleteFunc(slices.Clone(effects), func(e outcome.Effect) bool { return e.Effect != outcome.Revealed }))
	switch {
	case effects == nil:
		return ""
	case len(effects) == 0:
		return "; a trial shows no change to the plan"
	case revealed == 0:
		return "; a trial plan lost " + Count(len(effects), "difference") + " and gained none"
	}
	return fmt.Sprintf("; a trial plan lost %s and gained %d", Count(len(effects)-revealed, "difference"), revealed)
}
