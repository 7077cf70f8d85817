// Package lists holds what package slices lacks. No function changes its argument, and none returns an order that
// depends on a map's. A result without items is nil.
package lists

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// Map returns f of each item.
func Map[In, Out any](items []In, f func(In) Out) []Out {
	results := slices.Grow([]Out(nil), len(items))
	for _, item := range items {
		results = append(results, f(item))
	}
	return results
}

// Filter returns the items that pass a test.
func Filter[Item any](items []Item, passes func(Item) bool) (passed []Item) {
	for _, item := range items {
		if passes(item) {
			passed = append(passed, item)
		}
	}
	return passed
}

// Find returns the first item that passes a test, or the zero value.
func Find[Item any](items []Item, passes func(Item) bool) (first Item, found bool) {
	if i := slices.IndexFunc(items, passes); i >= 0 {
		return items[i], true
	}
	return first, false
}

// CountBy returns how many items have each key.
func CountBy[Item any, Key comparable](items []Item, keyOf func(Item) Key) map[Key]int {
	counts := map[Key]int{}
	for _, item := range items {
		counts[keyOf(item)]++
	}
	return counts
}

// InOrder ranges over a map by ascending key.
func InOrder[Key cmp.Ordered, Value any](m map[Key]Value) iter.Seq2[Key, Value] {
	return func(yield func(Key, Value) bool) {
		for _, key := range slices.Sorted(maps.Keys(m)) {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}

// Sorted returns each item once, in ascending order.
func Sorted[Item cmp.Ordered](items []Item) []Item {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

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
