package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/schema"
)

// Kind is who changed a leaf, as far as the plan shows.
type Kind int

// The kinds.
const (
	AddedKey       Kind = iota // an outsider added a key to a map
	Changed                    // an outsider changed or removed what is there
	AddedBlock                 // an outsider added a block that the source never writes
	SavedKey                   // a key in state and not in the configuration: either side may have done it
	Inexact                    // an outsider changed something that no entry can single out
	DeletedDefault             // an outsider removed one of the provider's default tags
	Edited                     // the configuration changed
	EditedOnTop                // both did
	UnderUnknown               // an outsider changed what the configuration may change too
	Described                  // the difference lies in no argument, so it comes with a description
)

// IsEdit reports whether the configuration may have changed.
func (k Kind) IsEdit() bool { return k == Edited || k == EditedOnTop || k == UnderUnknown }

// Leaf is one difference between the live object and the plan.
type Leaf struct {
	Kind     Kind
	Path     schema.Path
	Instance *Instance
	// Whole says why no entry reaches inside the path.
	Whole outcome.Whole
	// Inner is the path inside a dynamic value, without what may be secret.
	Inner schema.Path
	// InKeyedSet is set for a key that only a provider's setting reaches.
	InKeyedSet bool
	// IsUnknown is set if the planned value is known only after apply.
	IsUnknown, isUnknownMap bool
	DeletesKey, Replaces    bool
	// Unlisted is set for an edit that other leaves describe better.
	Unlisted          bool
	DiffersFromSource bool
	// MovesBy names the function or data source whose value changes with no edit.
	MovesBy string
	// IsIdentity is set if the path names the object, and the plan replaces that with another.
	IsIdentity bool
	// Shown is empty if either value may be sensitive.
	Shown outcome.Values
	// Planned tells apart what two plans update a whole value to. It is 0 for any other leaf.
	Planned uint64
	// isMerged is set for the map that holds a provider's default keys too.
	isMerged bool
	// candidates holds the paths that it may have, where a plan's text hides a position.
	candidates []schema.Path
	// isZeroForNull is set for an edit from no value to false, 0 or "".
	isZeroForNull bool
	// isRespelt is set for an edit that differs from the live value only in case or white space.
	isRespelt bool
	// Told is set where a provider's ways explain the difference, and no entry is the cure. It may spell the key.
	Told *outcome.Remark
	// rivals holds the user's other resources that make the change.
	rivals      []string
	description description
}

func (l Leaf) cause() outcome.Cause {
	switch {
	case l.Kind == Described:
		return l.description.cause
	case l.Instance.Text != nil && l.rivals == nil && l.MovesBy == "":
		return outcome.Unclear
	case l.rivals != nil, l.Kind == SavedKey:
		return outcome.Configuration
	case l.Kind != Edited:
		return outcome.Outside
	case l.MovesBy != "":
		return outcome.Unstable
	case l.IsUnknown:
		return outcome.Unclear
	}
	return outcome.Configuration
}

// MayBeTaken reports whether an entry for the leaf would leave the object as it is
// and hide no edit of this instance.
func (l Leaf) MayBeTaken() bool {
	return !l.Kind.IsEdit() && l.Kind != Described && !l.IsIdentity &&

		(l.Instance.Action == planfile.Updated || l.Instance.replacedByDrift)
}

// Group is a path and the leaves that all instances have there.
type Group struct {
	Path   schema.Path
	Leaves []Leaf
}

func (i *Instance) listedLeaves() []Leaf {
	return lists.Filter(i.Leaves, func(l Leaf) bool { return !l.Unlisted })
}

// Alone returns the group of one leaf.
func (l Leaf) Alone() Group { return Group{l.Path, []Leaf{l}} }

// Has reports whether there is a leaf of a kind.
func (c Group) Has(k Kind) bool {
	return slices.ContainsFunc(c.Leaves, func(l Leaf) bool { return l.Kind == k })
}

// Instances returns those with a leaf of one of the kinds or, given none, of any.
func (c Group) Instances(kinds ...Kind) []*Instance {
	var instances []*Instance
	for _, each := range c.Leaves {
		if kinds == nil || slices.Contains(kinds, each.Kind) {
			instances = append(instances, each.Instance)
		}
	}
	return slices.Compact(instances)
}

// GroupByPath keeps the order of the leaves.
func GroupByPath(leaves []Leaf) []Group {
	return groupBy(leaves, func(l Leaf) string { return l.Path.String() })
}

func groupBy[Key comparable](leaves []Leaf, keyOf func(Leaf) Key) []Group {
	return lists.Map(lists.GroupBy(leaves, keyOf), func(same []Leaf) Group { return Group{same[0].Path, same} })
}

// reason says why a leaf is left, if no entry is weighed for it.
func (l Leaf) reason() outcome.Reason {
	switch {
	case l.Kind == Described:
		return l.description.reason
	case l.IsIdentity:
		return outcome.Renamed
	case l.Kind == UnderUnknown:
		return outcome.UnderUnknown
	case l.Kind == EditedOnTop && l.Whole != outcome.NotWhole:
		// Providers fill in and respell the insides of sets and JSON text.
		return outcome.MayBeEditedToo
	case l.Kind == EditedOnTop:
		return outcome.EditedOnTop
	case l.Instance.Text != nil && l.MayBeTaken() && !l.Instance.LacksSchema:
		return l.reasonInText()
	case l.Kind == SavedKey:
		return outcome.Edited
	case l.Kind != Edited && l.Instance.LacksSchema:
		return outcome.NoSchema
	case l.Kind != Edited:
		return outcome.InReplacement
	case l.MovesBy != "":
		return outcome.MovesByItself
	case l.IsUnknown:
		return outcome.KnownAfterApply
	case l.isRespelt:
		return outcome.Respelt
	}
	return outcome.Edited
}

// Remaining describes a candidate as left. An outside change in any instance decides its cause.
func (c Group) Remaining(at outcome.Place, name string) outcome.Remaining {
	first := c.Leaves[0]
	left := outcome.Remaining{Place: at, Path: name, Cause: first.cause(), Instances: Labels(c.Instances()),
		Environments: lists.Map(c.Instances(), (*Instance).Environment), Reason: first.reason(),
		Other: outcome.Other{Name: first.MovesBy}, Detail: first.description.remark,
		Candidates: lists.Map(first.candidates, schema.Path.String)}
	left.IsNotShown = left.Reason == outcome.NotShown
	for _, l := range c.Leaves {
		left.IsFromText = left.IsFromText || l.Instance.Text != nil && l.cause() == outcome.Unclear
		if l.cause() == outcome.Outside {
			left.Cause = outcome.Outside
		}
		left.Whole, left.Replaces = cmp.Or(left.Whole, l.Whole), left.Replaces || l.Replaces
	}
	return left
}

// Rivals returns the user's resources that make the change, if they do so in every instance.
func (c Group) Rivals() (all []string) {
	for _, l := range c.Leaves {
		if l.rivals == nil {
			return nil
		}
		all = append(all, l.rivals...)
	}
	return lists.Sorted(all)
}

// GroupAlike groups the leaves of which the same can be said.
func GroupAlike(leaves []Leaf) []Group {
	type likeness struct {
		path   string
		reason outcome.Reason
		told   description
		may    string
	}
	return groupBy(leaves, func(l Leaf) likeness {
		return likeness{l.Path.String(), l.reason(), l.description, fmt.Sprint(l.candidates)}
	})
}

// RemainingWithoutSource lists the deleted instances, whose blocks may be gone,
// and the differences in modules that are not at hand.
func (s *Set) RemainingWithoutSource() (all []outcome.Remaining) {
	for _, p := range s.Plans {
		for _, each := range slices.Concat(p.unreached, p.Deleted) {
			if !s.Selects(each) {
				continue
			}
			if each.Text != nil {
				all = append(all, remainingInText(each)...)
				continue
			}
			for _, c := range GroupAlike(each.Leaves) {
				name, _ := new(Namer).NameOf(c)
				all = append(all, c.Remaining(outcome.Place{Resource: each.Label}, name))
			}
		}
	}
	return all
}
