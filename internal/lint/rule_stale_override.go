package lint

import (
	"slices"

	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/schema"
)

var staleOverride = &Rule{
	Name: "stale-override", Severity: outcome.Error,
	Summary: "An installed module's override does what the policy does not ask for",
	Detail: "`tfignore_override.tf` adds an entry, or lifts one of the module's own, " +
		"and no block in `.tfignore.hcl` says so. " +
		"This checkout then plans differently from a fresh one. The finding has the command that writes the block.",
	Fix:           "unsafe: undoes that part of the override",
	checkResource: findStaleOverride, stage: tidying,
}

func findStaleOverride(s *subject) (problems []problem) {
	r := s.r
	if !r.Active().File.IsGenerated() || s.module.Installed.Unit != nil {
		return nil
	}
	report := func(path schema.Path, does string, undo *fix, keep outcome.Command) {
		keep.Write, keep.Resource, keep.Entry, keep.Modules = true, r.Address(), path.String(), s.module.Installed.Key
		keep.Paths = []string{s.module.Project.Display(s.module.Installed.Root)}
		p := onHeader(r.Active().Declaration, path.String(),
			"the override "+does+", and the policy does not, so a fresh checkout plans differently",
			"to keep it: "+keep.String())
		p.fix = undo
		problems = append(problems, p)
	}
	for position, each := range s.list.Entries() {
		isFiller := r.LiftsAny() && slices.Equal(each.Path, r.InertEntry())
		if each.Invalid == "" && !isFiller && !r.IsModulesOwn(each) && !s.isAskedFor(each.Path) {
			report(each.Path, "ignores "+each.Text,
				&fix{Fix: outcome.Fix{Description: "remove the entry"}, position: position},
				outcome.Command{Name: "add"})
		}
	}
	for _, own := range r.OwnEntries() {
		if r.IsLifted(own.Path) && !s.list.Has(own.Path) && !s.module.Policy().Lifts(r, own.Path) {
			restored := s.list.Clone()
			restored.Insert(own.Path, "")
			report(own.Path, "lifts the module's own "+own.Text,
				&fix{Fix: outcome.Fix{Description: "put the entry back"}, list: restored},
				outcome.Command{Name: "remove", Flags: []string{"--module-entries"}})
		}
	}
	return problems
}

func (s *subject) isAskedFor(entry schema.Path) bool {
	return slices.ContainsFunc(s.wants, func(want mend.Want) bool { return slices.Equal(want.Path, entry) }) ||
		len(s.module.Policy().RulesFor(s.r, entry)) > 0
}
