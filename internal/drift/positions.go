package drift

import (
	"fmt"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/schema"
)

// shiftedEntries returns the entries with a position whose element the plan renames.
// Terraform keeps the ignored value by position, so it lands on another element.
func shiftedEntries(of *instance) (shifted []schema.Path) {
	if of.blind || of.Action != planfile.Updated {
		return nil
	}
	for _, effect := range of.r.List().Effects(of.r.Verdict) {
		for at, step := range effect.Ignores {
			if step.Kind != schema.IndexStep {
				continue
			}
			name, list := of.State.At(effect.Ignores[:at+1].Attr("name")), of.r.Judge(effect.Ignores[:at]).Node
			if list != nil && !list.Single() && name.Live.Str != "" && name.Planned.Str != "" && name.Live.Str != name.Planned.Str {
				shifted = append(shifted, effect.Ignores)
				break
			}
		}
	}
	return shifted
}

func (b block) warnOfShifts(r *config.Resource) (notes outcome.Messages) {
	var leaves []leaf
	for _, each := range b.instances {
		for _, path := range each.shifted {
			leaves = append(leaves, leaf{path: path, instance: each})
		}
	}
	for _, c := range groupByPath(leaves) {
		notes.Note(r.Place(), fmt.Sprintf("warning: %s is ignored by position, and in %s the plan gives that position another name, "+
			"so the apply would put one element's value on another", c.path, addresses(c.instances())),
			"before you apply, put the elements back in their order, or take the entry out for this apply and then write it with the new position")
	}
	return notes
}
