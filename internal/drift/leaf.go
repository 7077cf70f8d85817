package drift

import (
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/schema"
)

// kind is who changed a leaf, as far as the plan shows.
type kind int

const (
	addedKey       kind = iota // an outsider added a key to a map
	changed                    // an outsider changed or removed what is there
	addedBlock                 // an outsider added a block that the source never writes
	savedKey                   // a key in state and not in the configuration: either side may have done it
	inexact                    // an outsider changed something that no entry can single out
	deletedDefault             // an outsider removed one of the provider's default tags
	edited                     // the configuration changed
	editedOnTop                // both did
	underUnknown               // an outsider changed what the configuration may change too
	toldOf                     // the difference lies in no argument
)

func (k kind) isEdit() bool { return k == edited || k == editedOnTop || k == underUnknown }

// leaf is one difference between the live object and the plan.
type leaf struct {
	kind     kind
	path     schema.Path
	instance *instance
	// whole says why no entry reaches inside the path.
	whole outcome.Whole
	// inner is the path inside a dynamic value, without what may be secret.
	inner schema.Path
	// inKeyedSet is set for a key that only a provider's setting reaches.
	inKeyedSet bool
	// isUnknown is set if the planned value is known only after apply.
	isUnknown, isUnknownMap bool
	deletesKey, replaces    bool
	// unlisted is set for an edit that other leaves describe better.
	unlisted          bool
	differsFromSource bool
	movesBy           mover
	// rivals holds the user's other resources that make the change.
	rivals []string
	told   told
}

func (l leaf) cause() outcome.Cause {
	switch {
	case l.kind == toldOf:
		return l.told.cause
	case l.rivals != nil, l.kind == savedKey:
		return outcome.Configuration
	case l.kind != edited:
		return outcome.Outside
	case l.movesBy.name != "":
		return outcome.Unstable
	case l.isUnknown:
		return outcome.Unclear
	}
	return outcome.Configuration
}

// mayBeTaken reports whether an entry for the leaf would leave the object as it is
// and hide no edit of this instance.
func (l leaf) mayBeTaken() bool {
	return !l.kind.isEdit() && l.kind != toldOf && (l.instance.Action == planfile.Updated || l.instance.replacedByDrift)
}
