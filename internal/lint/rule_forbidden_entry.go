package lint

import (
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
)

var forbiddenEntry = &Rule{
	Name: "forbidden-entry", Severity: outcome.Error,
	Summary: "The policy forbids an entry",
	Detail: "A `forbid` block in `.tfignore.hcl` selects the resource, and the entry is one that it lists, " +
		"or covers one. " +
		"If the block has `modules`, `--fix` lifts the entry from those installed modules.",
	Fix:           "unsafe: removes the entry",
	checkResource: findForbiddenEntry,
}

func findForbiddenEntry(s *subject) (problems []problem) {
	bans, isInstalled := s.module.Policy().CheckedBansOn(s.r), s.module.Installed != nil
	for position, each := range s.list.Entries() {
		if each.Invalid != "" {
			continue
		}
		for _, breach := range policy.Breaches(bans, s.r, each.Path) {
			p := entry{subject: s, Entry: each}.problem(breach.String(),
				"if the entry is right after all, "+breach.WayOut())
			if isInstalled {
				p.block, p.at = s.r.Parts[0].Declaration, s.r.Parts[0].Header()
			}
			p.label = breach.Ban.Label
			p.fix = &fix{Fix: outcome.Fix{Description: "remove the entry", Required: isInstalled}, position: position}
			problems = append(problems, *p)
		}
	}
	return problems
}
