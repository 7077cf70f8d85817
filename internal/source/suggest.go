package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Nearest returns up to three names that typed may be a misspelling of, best first.
func Nearest(typed string, names []string) []string {
	distance := map[string]int{}
	var near []string
	for _, name := range names {
		d := levenshtein.Distance(strings.ToLower(typed), name, nil)
		if d <= min(1+len(typed)/5, 4) && d < len(typed) || d == 2 && sameLetters(typed, name) ||
			len(typed) > 3 && strings.HasPrefix(name, typed) {
			distance[name] = d
			near = append(near, name)
		}
	}
	slices.SortFunc(near, func(a, b string) int {
		return cmp.Or(cmp.Compare(distance[a], distance[b]), cmp.Compare(a, b))
	})
	near = slices.Compact(near)
	return near[:min(3, len(near))]
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}

// DidYouMean is a clause that offers the candidates, or "" if there are none.
func DidYouMean(candidates []string) string {
	if len(candidates) == 0 {
		return ""
	}
	return "; did you mean " + strings.Join(candidates, " or ") + "?"
}

// FirstFew joins the first names for a message, and counts the rest.
func FirstFew(names []string, shown int) string {
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
