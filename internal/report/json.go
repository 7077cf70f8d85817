package report

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
)

// JSON encodes a document that is made of plain structs, which cannot fail.
func JSON[Document any](document Document) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		panic(err)
	}
	return text.String()
}

// array makes an empty list [] and not null.
func array[T any](items []T) []T { return append([]T{}, items...) }

// FindingsJSON prints the result of check.
func FindingsJSON(out *outcome.Outcome) string {
	return JSON(struct {
		Findings []outcome.Finding `json:"findings"`
	}{array(out.Findings)})
}

type countedSkip struct {
	Reason  string `json:"reason"`
	Advice  string `json:"help,omitempty"`
	Count   int    `json:"count"`
	grouped bool
}

// countSkips groups the reasons that share their advice, the commonest first.
func countSkips(skips []outcome.Remark) []countedSkip {
	counts := map[outcome.Remark]int{}
	for _, skip := range skips {
		counts[skip]++
	}
	var counted []countedSkip
	for skip, count := range counts {
		counted = append(counted, countedSkip{skip.Text, skip.Advice, count, skip.Grouped})
	}
	slices.SortFunc(counted, func(a, b countedSkip) int {
		return cmp.Or(cmp.Compare(a.Advice, b.Advice), b.Count-a.Count, cmp.Compare(a.Reason, b.Reason))
	})
	return counted
}
