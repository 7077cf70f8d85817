package drift

import (
	"slices"

	"github.com/tfignore/tfignore/schema"
)

// candidate is a path and the leaves that all instances have there.
type candidate struct {
	path   schema.Path
	leaves []leaf
}

func (c candidate) has(k kind) bool {
	return slices.ContainsFunc(c.leaves, func(l leaf) bool { return l.kind == k })
}

// instances returns those with a leaf of one of the kinds or, given none, of any.
func (c candidate) instances(kinds ...kind) []*instance {
	var instances []*instance
	for _, each := range c.leaves {
		if kinds == nil || slices.Contains(kinds, each.kind) {
			instances = append(instances, each.instance)
		}
	}
	return slices.Compact(instances)
}

func groupByPath(leaves []leaf) []candidate {
	return groupBy(leaves, func(l leaf) string { return l.path.String() })
}

func groupBy[Key comparable](leaves []leaf, keyOf func(leaf) Key) []candidate {
	var groups []candidate
	positions := map[Key]int{}
	for _, each := range leaves {
		key := keyOf(each)
		if _, ok := positions[key]; !ok {
			positions[key], groups = len(groups), append(groups, candidate{path: each.path})
		}
		groups[positions[key]].leaves = append(groups[positions[key]].leaves, each)
	}
	return groups
}

// editIndex finds an edit that overlaps a path without visiting them all.
type editIndex struct {
	at, below map[string]candidate
}

func indexEdits(edits []candidate) editIndex {
	index := editIndex{map[string]candidate{}, map[string]candidate{}}
	for _, edit := range slices.Backward(edits) {
		index.at[edit.path.String()] = edit
		for steps := range edit.path {
			index.below[edit.path[:steps].String()] = edit
		}
	}
	return index
}

// overlapping returns an edit that an entry for the path would hide, in whole or in part.
func (x editIndex) overlapping(path schema.Path) (candidate, bool) {
	for steps := range len(path) + 1 {
		if edit, ok := x.at[path[:steps].String()]; ok {
			return edit, true
		}
	}
	edit, ok := x.below[path.String()]
	return edit, ok
}
