package drift

import (
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/schema"
)

// holdText takes back what weigh has let pass on the evidence of a plan's text. That cannot tell an edit from drift,
// so only a key that people never write, or a flag that names the change, is enough. A policy's rule is not.
func (p *proposer) holdText(d *decision) {
	isDeletion := !slices.ContainsFunc(d.Leaves, func(l plan.Leaf) bool { return !l.DeletesKey })
	isMachines := isDeletion && d.known.Machine != ""
	isAsked := isDeletion && p.DeletedKeys || d.known.FirstAmong(p.Presets) != ""
	switch {
	case d.Rivals() != nil, d.left.Reason == outcome.KeyOfSibling:
		return
	case isDeletion && (p.guard.maySet(p.block.Module.Module, p.r, d.Path, hearing{}) ||
		!isMachines && p.hasUnknownSibling(d.Path)):
		d.left.Reason, d.take = outcome.KeyOfUnseen, false
		return
	case isDeletion:
		d.left.Reason = outcome.KeyInState
	case d.Has(plan.Inexact):
		d.left.Reason = outcome.NoExactEntry
	default:
		d.left.Reason, d.taken.Grounds = outcome.MayBeEdit, outcome.AskedOfText
	}
	if d.take = d.take && (isMachines || isAsked); d.take && isCut(d) {
		d.left.Reason, d.take = outcome.EntryRefused, false
	}
	if d.Has(plan.Inexact) {
		d.taken.Grounds = outcome.AskedOfText
	}
}

func isCut(d *decision) bool {
	return slices.ContainsFunc(d.Leaves, func(l plan.Leaf) bool {
		return l.Instance.Text != nil && l.Instance.Text.IsCut
	})
}

// hasUnknownSibling reports whether the block has instances that a text passes over, whose keys the source does not
// tell either.
func (p *proposer) hasUnknownSibling(key schema.Path) bool {
	keys := p.guard.keysAt(p.block.Module.Module, p.r, key.Parent())
	isRepeated := p.r.Argument("count") != nil || p.r.Argument("for_each") != nil || keys.moduleInstances > 1 ||
		slices.ContainsFunc(p.block.Instances, (*plan.Instance).IsInRepeatedModule)
	return isRepeated && (keys.isUnknownAnywhere || len(keys.isUnknownIn) > 0)
}
