package lint

import (
	"fmt"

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
	entries := s.list.Entries()
	for position, own := range entries {
		for at, other := range entries {
			repeats := len(other.Path) == len(own.Path)
			if !s.linted || own.Invalid != "" || other.Invalid != "" || !other.Path.Covers(own.Path) || repeats && at >= position ||
				!repeats && s.r.Judge(other.Path).Fault != schema.Sound {
				continue
			}
			e := entry{subject: s, Entry: own, position: position}
			p := e.problem(own.Text+" is listed twice", "")
			if !repeats {
				p.Text = fmt.Sprintf("%s is already covered by %s", own.Text, other.Text)
			}
			problems = append(problems, *e.withRemoval(p, safeFix))
			break
		}
	}
	return problems
}
