package lint

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/schema"
)

var redundantEntry = &Rule{
	Name: "redundant-entry", Severity: outcome.Warning,
	Summary:       "Another entry already covers this one",
	Detail:        "It repeats an earlier entry, or lies inside a broader one.",
	Fix:           "safe",
	checkResource: findRedundantEntry, stage: tidying,
}

// findRedundantEntry finds entries that a sound one covers. One that ignores too
// much does not count, since its fix would uncover them.
func findRedundantEntry(s *subject) (problems []problem) {
	entries, first := s.list.Entries(), map[string]int{}
	if !s.linted || len(entries) < 2 {
		return nil
	}
	for position, each := range slices.Backward(entries) {
		if each.Invalid == "" {
			first[pathKey(each.Path)] = position
		}
	}
	for position, own := range entries {
		covering := len(entries)
		for steps := 0; own.Invalid == "" && steps <= len(own.Path); steps++ {
			at, found := first[pathKey(own.Path[:steps])]
			if found && at != position &&
				(steps == len(own.Path) || s.r.Judge(entries[at].Path).Fault == schema.Sound) {
				covering = min(covering, at)
			}
		}
		if covering == len(entries) {
			continue
		}
		e := entry{subject: s, Entry: own, position: position}
		p := e.problem(own.Text+" is listed twice", "")
		if other := entries[covering]; len(other.Path) < len(own.Path) {
			p.Text = fmt.Sprintf("%s is already covered by %s", own.Text, other.Text)
		}
		problems = append(problems, *e.withRemoval(p, safeFix))
	}
	return problems
}

// pathKey tells the keyword all from a field of that name.
func pathKey(path schema.Path) string { return strconv.Itoa(len(path)) + path.String() }
