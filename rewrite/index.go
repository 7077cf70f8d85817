package rewrite

import (
	"strconv"

	"github.com/tfignore/tfignore/schema"
)

// pathIndex finds the paths that cover another without visiting them all. It holds the first position of each.
type pathIndex map[string]int

// keyOf tells the keyword all from a field of that name.
func keyOf(path schema.Path) string { return strconv.Itoa(len(path)) + path.String() }

func (x pathIndex) add(path schema.Path, position int) {
	if _, found := x[keyOf(path)]; !found {
		x[keyOf(path)] = position
	}
}

// covering returns the first position of a path that covers this one, or -1.
func (x pathIndex) covering(path schema.Path) int {
	first := -1
	for steps := 0; len(x) > 0 && steps <= len(path); steps++ {
		if position, found := x[keyOf(path[:steps])]; found && (first < 0 || position < first) {
			first = position
		}
	}
	return first
}
