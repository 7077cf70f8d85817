// Package lists groups and thins out slices in the order of their items, so that output never depends on a map's.
package lists

// GroupBy gathers the items that have the same key, in the order in which the keys first occur.
func GroupBy[Item any, Key comparable](items []Item, keyOf func(Item) Key) (groups [][]Item) {
	positions := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		i, isKnown := positions[key]
		if !isKnown {
			i, positions[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// Distinct keeps the first of equal items.
func Distinct[Item comparable](items []Item) (distinct []Item) {
	seen := map[Item]bool{}
	for _, item := range items {
		if !seen[item] {
			distinct, seen[item] = append(distinct, item), true
		}
	}
	return distinct
}
