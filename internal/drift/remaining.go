package drift

import (
	"cmp"
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
)

// reason says why a leaf is left, if no entry is weighed for it.
func (l leaf) reason() outcome.Reason {
	switch {
	case l.kind == toldOf:
		return l.told.reason
	case l.kind == underUnknown:
		return outcome.UnderUnknown
	case l.kind == editedOnTop && l.whole != outcome.NotWhole:
		// Providers fill in and respell the insides of sets and JSON text.
		return outcome.MayBeEditedToo
	case l.kind == editedOnTop:
		return outcome.EditedOnTop
	case l.kind == savedKey:
		return outcome.Edited
	case l.kind != edited && l.instance.blind:
		return outcome.NoSchema
	case l.kind != edited:
		return outcome.InReplacement
	case l.movesBy.name != "":
		return outcome.MovesByItself
	case l.isUnknown:
		return outcome.KnownAfterApply
	}
	return outcome.Edited
}

// remaining describes a candidate as left. An outside change in any instance decides its cause.
func (c candidate) remaining(at outcome.Place, name string) outcome.Remaining {
	first := c.leaves[0]
	left := outcome.Remaining{Place: at, Path: name, Cause: first.cause(), Instances: names(c.instances()),
		Reason: first.reason(), Other: outcome.Other{Name: first.movesBy.name}, Detail: first.told.remark}
	for _, l := range c.leaves {
		if l.cause() == outcome.Outside {
			left.Cause = outcome.Outside
		}
		left.Whole, left.Replaces = cmp.Or(left.Whole, l.whole), left.Replaces || l.replaces
	}
	return left
}

// rivals returns the user's resources that make the change, if they do so in every instance.
func (c candidate) rivals() (all []string) {
	for _, l := range c.leaves {
		if l.rivals == nil {
			return nil
		}
		all = append(all, l.rivals...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// groupAlike groups the leaves of which the same can be said.
func groupAlike(leaves []leaf) []candidate {
	type likeness struct {
		path   string
		reason outcome.Reason
		told   told
	}
	return groupBy(leaves, func(l leaf) likeness { return likeness{l.path.String(), l.reason(), l.told} })
}

// remainingWithoutSource lists the deleted instances, whose blocks may be gone,
// and the differences in modules that are not at hand.
func (m *Mapping) remainingWithoutSource() (all []outcome.Remaining) {
	for _, plan := range m.plans {
		for _, each := range slices.Concat(plan.unreached, plan.deleted) {
			if !m.selects(each) {
				continue
			}
			for _, c := range groupAlike(each.leaves) {
				name, _ := (&namer{Mapping: m}).nameOf(c)
				all = append(all, c.remaining(outcome.Place{Resource: each.name}, name))
			}
		}
	}
	return all
}
