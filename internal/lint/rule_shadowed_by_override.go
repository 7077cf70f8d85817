package lint

import (
	"fmt"

	"github.com/tfignore/tfignore/internal/outcome"
)

var shadowedByOverride = &Rule{
	Name: "shadowed-by-override", Severity: outcome.Warning,
	Summary:       "Another file's list is in effect instead",
	Detail:        "An override's list replaces the base's unless it is empty, the last override in lexical order wins, and `all` wins wherever it stands.",
	Fix:           "none",
	checkResource: findShadowedByOverride,
}

func findShadowedByOverride(s *subject) (problems []problem) {
	active := s.r.Active()
	for _, part := range s.r.Parts {
		if entries := part.Entries(); s.linted && part != active && len(entries) > 0 {
			under, verb := "", "move"
			if reader := active.File.OnlyReader(); reader != "" {
				under, verb = " under "+reader, "copy"
			}
			problems = append(problems, problem{block: part.Declaration, at: entries[0].Range, entry: entries[0].Text, Remark: outcome.Remark{
				Text:   fmt.Sprintf("this list has no effect%s, because the one at %s:%d replaces it", under, active.File.Name, active.Entries()[0].Range.Start.Line),
				Advice: verb + " the entries that you still want into that list"}})
		}
	}
	return problems
}
