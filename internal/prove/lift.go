package prove

import (
	"errors"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// lift divides a resource's entries by whether they hide some wanted paths.
type lift struct {
	r      *config.Resource
	wanted []schema.Path
	// lifted holds what those entries ignore, and kept the other entries.
	lifted, kept []schema.Path
}

func liftAt(r *config.Resource, wanted []schema.Path) *lift {
	l, goes := &lift{r: r, wanted: wanted}, map[int]bool{}
	frozen := provider.Frozen(r)
	for _, effect := range frozen {
		if anyHolds(wanted, effect.Ignores) || l.liesIn(effect.Ignores) {
			goes[effect.Range.Start.Byte] = true
		}
	}
	for _, effect := range frozen {
		if goes[effect.Range.Start.Byte] {
			l.lifted = append(l.lifted, effect.Ignores)
		}
	}
	for _, entry := range r.Active().Entries() {
		if !goes[entry.Range.Start.Byte] {
			l.kept = append(l.kept, entry.Path)
		}
	}
	return l
}

// isListedPath is true for a leaf that the plan lists as a difference in a value.
func isListedPath(l plan.Leaf) bool { return l.Kind != plan.Described && !l.Unlisted }

// holds reports whether a leaf is a wanted difference.
func (l *lift) holds(leaf plan.Leaf) bool {
	return isListedPath(leaf) && anyHolds(l.wanted, reachOf(leaf))
}

// blurs reports whether a leaf is a difference in something that holds a wanted path.
func (l *lift) blurs(leaf plan.Leaf) bool {
	return isListedPath(leaf) && l.liesIn(reachOf(leaf))
}

func (l *lift) liesIn(outer schema.Path) bool {
	return slices.ContainsFunc(l.wanted, func(path schema.Path) bool { return holds(outer, path) })
}

// rest returns entries for the unwanted leaves that the lifted ones hid. If one of those would hide a wanted path too,
// it is returned alone, as whole.
func (l *lift) rest(leaves []plan.Leaf) (entries []schema.Path, whole schema.Path) {
	for _, leaf := range leaves {
		if reach := reachOf(leaf); leaf.Kind == plan.Described || anyHolds(l.wanted, reach) ||
			!anyHolds(l.lifted, reach) {
			continue
		}
		entry := entryFor(leaf, false)
		// Only the source can say how a step into a dynamic value is spelled.
		if len(leaf.Inner) > 0 {
			if resolution, _ := l.r.Resolve(reachOf(leaf).Pattern()); len(resolution.Paths) == 1 {
				entry = resolution.Paths[0]
			}
		}
		switch {
		case !l.liesIn(entry):
			entries = append(entries, entry)
		case !leaf.Unlisted:
			return nil, entry
		}
	}
	return entries, nil
}

// reachOf is a leaf's path, with its steps inside a dynamic value.
func reachOf(l plan.Leaf) schema.Path { return slices.Concat(l.Path, l.Inner) }

// holds is Path.Covers, but takes .name and ["name"] for the same, as a plan's JSON does.
func holds(outer, inner schema.Path) bool {
	return len(outer) <= len(inner) && slices.EqualFunc(outer, inner[:len(outer)], func(a, b schema.Step) bool {
		return a.Name == b.Name && a.Index == b.Index && (a.Kind == schema.IndexStep) == (b.Kind == schema.IndexStep)
	})
}

func anyHolds(outers []schema.Path, inner schema.Path) bool {
	return slices.ContainsFunc(outers, func(outer schema.Path) bool { return holds(outer, inner) })
}

// entryFor returns the narrowest entry that hides a leaf and spells no secret.
func entryFor(l plan.Leaf, secret bool) schema.Path {
	r, path := l.Instance.Resource, l.Path
	if secret || l.InKeyedSet {
		path = withoutKeys(path)
	}
	// An entry for a position does nothing where only one side has an element.
	if last := len(path) - 1; last > 0 && path[last].Kind == schema.IndexStep {
		path = path[:last]
	}
	// An entry for a key may do harm where one for its map does none.
	if _, isKey := path.FinalKey(); isKey {
		if _, err := l.Instance.Block().Spell(r, path); errors.As(err, new(*outcome.Refusal)) {
			path = path[:len(path)-1]
		}
	}
	if verdict := r.Verdict(path); verdict.Works() {
		return verdict.Ignores
	}
	return path[:1]
}

func withoutKeys(path schema.Path) schema.Path {
	if at := slices.IndexFunc(path, func(step schema.Step) bool { return step.Kind == schema.KeyStep }); at >= 0 {
		return path[:at]
	}
	return path
}

// outermost leaves out the paths that another one covers, and keeps the order of the rest.
func outermost(paths []schema.Path) (kept []schema.Path) {
	all, taken := setOf(paths), pathSet{}
	for _, path := range paths {
		if !taken[path.String()] && (len(path) == 0 || !all.covers(path[:len(path)-1])) {
			kept, taken[path.String()] = append(kept, path), true
		}
	}
	return kept
}

// pathSet holds paths as they are spelled.
type pathSet map[string]bool

func setOf(paths []schema.Path) pathSet {
	set := pathSet{}
	for _, path := range paths {
		set[path.String()] = true
	}
	return set
}

func (s pathSet) covers(path schema.Path) bool {
	for steps := range len(path) + 1 {
		if s[path[:steps].String()] {
			return true
		}
	}
	return false
}
