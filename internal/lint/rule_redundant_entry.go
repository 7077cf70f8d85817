package lint

import (
	"fmt"

	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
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
			p := entry{subject: s, Entry: own, position: position}.problem(own.Text+" is listed twice", "")
			if !repeats {
				p.Text = fmt.Sprintf("%s is already covered by %s", own.Text, other.Text)
			}
			if mend.LeavesAllowance(s.r, own) {
				p.Advice = "remove it together with its " + policy.AllowWord + " comment, which would otherwise silence the next entry"
			} else {
				p.fix = &fix{Fix: outcome.Fix{Description: "remove the entry", Safe: true}, position: position}
			}
			problems = append(problems, *p)
			break
		}
	}
	return problems
}
