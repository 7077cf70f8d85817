package report

import (
	"cmp"
	"slices"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
)

const (
	shownOfAKind = 5
	howToUngroup = "--all-notes shows them"
)

// worthGrouping is false where the count would stand for a single line.
func worthGrouping(lines int) bool { return lines > shownOfAKind+1 }

// GroupRepeats returns the outcome with all but a few of each kind of note and skip marked, so that text output
// only counts them. Refusals and failures need a person, and each is shown.
func GroupRepeats(out outcome.Outcome) outcome.Outcome {
	out.Messages, out.Skips = slices.Clone(out.Messages), slices.Clone(out.Skips)
	for _, kind := range kindsOfNote(out.Messages) {
		if worthGrouping(len(kind)) {
			groupNotes(out.Messages, kind)
		}
	}
	groupSkips(out.Skips)
	return out
}

// kindsOfNote returns the positions of each kind's notes. A kind keeps its advice
// while its text names a place or a key, or the other way round, so a note goes with
// whichever of the two more notes share.
func kindsOfNote(messages []outcome.Message) map[outcome.Remark][]int {
	texts, advice := map[string]int{}, map[string]int{}
	for _, message := range messages {
		if message.Level == outcome.Note {
			texts[message.Text]++
			advice[message.Advice]++
		}
	}
	kinds := map[outcome.Remark][]int{}
	for i, message := range messages {
		kind := outcome.Remark{Text: message.Text}
		if message.Advice != "" && advice[message.Advice] >= texts[message.Text] {
			kind = outcome.Remark{Advice: message.Advice}
		}
		if message.Level == outcome.Note {
			kinds[kind] = append(kinds[kind], i)
		}
	}
	return kinds
}

// groupNotes shows notes that differ before any that repeats another.
func groupNotes(messages []outcome.Message, kind []int) {
	seen, repeat := map[outcome.Remark]int{}, map[int]int{}
	for _, i := range kind {
		repeat[i] = seen[messages[i].Remark]
		seen[messages[i].Remark]++
	}
	slices.SortStableFunc(kind, func(a, b int) int { return cmp.Compare(repeat[a], repeat[b]) })
	for _, i := range kind[shownOfAKind:] {
		messages[i].Grouped = true
	}
}

// countGrouped returns how many notes of each kind are not shown, by the position of
// the last one that is.
func countGrouped(messages []outcome.Message) map[int]int {
	counts := map[int]int{}
	for _, kind := range kindsOfNote(messages) {
		shown := lists.Filter(kind, func(i int) bool { return !messages[i].Grouped })
		if len(shown) > 0 {
			counts[shown[len(shown)-1]] = len(kind) - len(shown)
		}
	}
	return counts
}

// groupSkips keeps the commonest of the reasons that share their advice.
func groupSkips(skips []outcome.Remark) {
	counted, reasons, rank := countSkips(skips), map[string]int{}, map[outcome.Remark]int{}
	for _, skip := range counted {
		rank[outcome.Remark{Text: skip.Reason, Advice: skip.Advice}] = reasons[skip.Advice]
		reasons[skip.Advice]++
	}
	for i, skip := range skips {
		skips[i].Grouped = skip.Advice != "" && worthGrouping(reasons[skip.Advice]) && rank[skip] >= shownOfAKind
	}
}
