package since

import (
	"slices"

	"github.com/tfignore/tfignore/internal/env"
)

// reach says what a module holds, together with those that it calls. It spares most environments a comparison.
type reach uint8

const (
	hasEntries reach = 1 << iota
	// hasUnread is for a call to a module that is not at hand, or is so in one version only.
	hasUnread
	// mayDiffer is for code that has changed, or may read a file that has.
	mayDiffer
	isSelected
)

func (r reach) hasAny(of reach) bool { return r&of != 0 }

func (r *root) reachOf(node *env.Node) reach {
	m := node.Module
	if node.Err != nil {
		return hasUnread
	}
	if found, isDone := r.reaches[m]; isDone {
		return found
	}
	var found reach
	for flag, holds := range map[reach]bool{hasEntries: m.Mentions("ignore_changes"), hasUnread: node.IsForeign(),
		mayDiffer: r.isTouched(m), isSelected: r.within.holds(m.Path) || r.readers[m.Path]} {
		if holds {
			found |= flag
		}
	}
	r.reaches[m] = found // a module may call itself
	for _, child := range node.Children() {
		found |= r.reachOf(child)
	}
	r.reaches[m] = found
	return found
}

// isTouched reports whether a module's code, or a file that it reads, may differ. Terragrunt lays a unit's code over
// its source, and a link that has changed may lie on any path.
func (r *root) isTouched(m *env.Module) bool {
	return r.edited[m.Path] || r.readers[m.Path] || r.runsElsewhere && r.edited[r.dir] ||
		r.commit.HasChangedLinks() || len(r.others) > 0 && r.fileUseOf(m, r.isEdited) != readsNoEdit
}

// keepsValues reports whether a module makes the same values of the same inputs as before. Most callers of an edited
// module do, and their calls to modules that are not at hand then need not be evaluated.
func (r *root) keepsValues(node *env.Node) bool {
	m := node.Module
	return !r.isTouched(m) && !slices.ContainsFunc(node.Children(), func(child *env.Node) bool {
		return r.reachOf(child).hasAny(mayDiffer) && m.Mentions("module."+child.Call.Name)
	})
}
