package policy

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// IsOwnOrIn reports whether a module is the user's own, or an installed one that some globs select.
func IsOwnOrIn(installed *config.Installation, globs []string) bool {
	return installed == nil ||
		slices.ContainsFunc(installed.SharedBy, func(call string) bool { return MatchCall(globs, call) })
}

// HoldFile reports whether a block applies in a file. An installed module goes by the directory of the root
// module that installed it.
func (f Files) HoldFile(file *config.File) bool {
	if installed := file.Module.Installed; installed != nil {
		return f.Hold(installed.Root)
	}
	return f.Hold(file.Path)
}

// RulesIn returns the rules that cover a module, in one file of it or more.
func (p *Policy) RulesIn(m *config.Module) []Rule {
	return slices.DeleteFunc(slices.Clone(p.Rules), func(rule Rule) bool {
		return !IsOwnOrIn(m.Installed, rule.Modules) ||
			rule.Files.isLimited() && !slices.ContainsFunc(m.Files, rule.Files.HoldFile)
	})
}

// RulesOn returns those of some rules that ask for entries on a resource, by its address and its file.
func RulesOn(r *config.Resource, rules []Rule) (found []Rule) {
	for i := range rules {
		if rule := &rules[i]; !rule.OnProvider && rule.SelectsAs(r, r.Type) && rule.Files.HoldFile(r.Parts[0].File) {
			found = append(found, *rule)
		}
	}
	return found
}

// SelectsAs reports whether a resource would pass the rule's selectors if it had a type.
func (r Rule) SelectsAs(resource *config.Resource, resourceType string) bool {
	calls := resource.Module.Installed.CallPaths()
	return !slices.ContainsFunc(r.Selectors, func(s Selector) bool {
		return !s.SelectsIn(calls, resourceType, resource.Name)
	})
}

// BansOn returns the forbid blocks that select a resource.
func (p *Policy) BansOn(r *config.Resource) (bans []Ban) {
	for _, ban := range p.Bans {
		if ban.Selector.SelectsIn(r.Module.Installed.CallPaths(), r.Type, r.Name) &&
			ban.Files.HoldFile(r.Parts[0].File) {
			bans = append(bans, ban)
		}
	}
	return bans
}

// CheckedBansOn leaves out of BansOn those that do not ask about an installed module's own entries.
func (p *Policy) CheckedBansOn(r *config.Resource) []Ban {
	return slices.DeleteFunc(p.BansOn(r), func(ban Ban) bool { return !IsOwnOrIn(r.Module.Installed, ban.Modules) })
}

// NoteUnused points at the blocks that are not among those which selected something. It leaves out those for
// installed modules, since what they select depends on what init has done.
func (p *Policy) NoteUnused(used []hcl.Range) (notes outcome.Messages) {
	for _, block := range p.Blocks {
		if !slices.Contains(used, block.At) && block.Modules == nil {
			notes.Note(outcome.At(block.At, ""),
				"the block "+source.Quote(block.Label)+" selects nothing in the repository",
				"check its types, resources and paths, or delete it")
		}
	}
	return notes
}
