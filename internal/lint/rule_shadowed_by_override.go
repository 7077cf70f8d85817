package lint

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/rewrite"
)

var shadowedByOverride = &Rule{
	Name: "shadowed-by-override", Severity: outcome.Warning,
	Summary: "Another file's list is in effect instead",
	Detail: "An override's list replaces the base's unless it is empty, " +
		"the last override in lexical order wins, and `all` wins wherever it stands.",
	Fix:           "none",
	checkResource: findShadowedByOverride,
}

func findShadowedByOverride(s *subject) (problems []problem) {
	active := s.r.Active()
	if active.File.IsGenerated() {
		return findGainedEntries(s)
	}
	for _, part := range s.r.Parts {
		if entries := part.Entries(); s.linted && part != active && len(entries) > 0 {
			under, verb := "", "move"
			if reader := active.File.OnlyReader(); reader != "" {
				under, verb = " under "+reader, "copy"
			}
			problems = append(problems,
				problem{block: part.Declaration, at: entries[0].Range, entry: entries[0].Text, Remark: outcome.Remark{
					Text: fmt.Sprintf("this list has no effect%s, because the one at %s:%d replaces it", under,
						active.File.Name, active.Entries()[0].Range.Start.Line),
					Advice: verb + " the entries that you still want into that list"}})
		}
	}
	return problems
}

// findGainedEntries finds the entries that a module has gained since tfignore wrote its override.
func findGainedEntries(s *subject) (problems []problem) {
	for _, own := range s.r.OwnEntries() {
		isKept := slices.ContainsFunc(s.list.Entries(), func(e rewrite.Entry) bool { return e.Path.Covers(own.Path) })
		if own.Invalid != "" || own.IsAll() || isKept || s.r.IsLifted(own.Path) {
			continue
		}
		installed := s.module.Installed
		problems = append(problems, onHeader(s.r.Parts[0].Declaration, own.Text,
			fmt.Sprintf("the list in %s is in effect, and lacks the module's own entry %s", s.r.Active().File.Name,
				own.Text),
			"to add it: "+outcome.Command{Name: "add", Write: true, Resource: s.r.Address(), Entry: own.Path.String(),
				Modules: "*", Paths: []string{s.module.Project.Display(installed.Root)}}.String()))
	}
	return problems
}
