package policy

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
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
	return lists.Filter(p.Rules, func(rule Rule) bool {
		return IsOwnOrIn(m.Installed, rule.Modules) &&
			(!rule.Files.isLimited() || slices.ContainsFunc(m.Files, rule.Files.HoldFile))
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
func (p *Policy) BansOn(r *config.Resource) []Ban {
	return lists.Filter(p.Bans, func(ban Ban) bool {
		return ban.Selector.SelectsIn(r.Module.Installed.CallPaths(), r.Type, r.Name) &&
			ban.Files.HoldFile(r.Parts[0].File)
	})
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

// CoversModules reports whether any block is for installed modules.
func (p *Policy) CoversModules() bool {
	return slices.ContainsFunc(p.Blocks, func(block Block) bool { return block.Modules != nil })
}

// RulesFor returns the rules that ask for exactly this entry on a loaded resource, whatever their conditions.
func (p *Policy) RulesFor(r *config.Resource, entry schema.Path) []Rule {
	return slices.DeleteFunc(RulesOn(r, p.RulesIn(r.Module)), func(rule Rule) bool {
		return !slices.ContainsFunc(rule.Entries, func(pattern schema.Pattern) bool {
			return Spells(pattern, r, entry)
		})
	})
}

// Spells reports whether a pattern stands for an entry on a loaded resource.
func Spells(pattern schema.Pattern, r *config.Resource, entry schema.Path) bool {
	resolution, err := r.Resolve(pattern)
	if err != nil {
		return pattern.Match(entry)
	}
	return slices.ContainsFunc(resolution.Paths, func(path schema.Path) bool { return slices.Equal(path, entry) })
}

// Lifts reports whether the policy forbids or narrows an installed module's own entry on a loaded resource.
func (p *Policy) Lifts(r *config.Resource, own schema.Path) bool {
	isInside := func(pattern schema.Pattern) bool {
		resolution, _ := r.Resolve(pattern)
		return slices.ContainsFunc(resolution.Paths, own.Covers)
	}
	narrows := func(rule Rule) bool { return rule.Narrow && slices.ContainsFunc(rule.Entries, isInside) }
	return Breaches(p.CheckedBansOn(r), r, own) != nil || slices.ContainsFunc(RulesOn(r, p.RulesIn(r.Module)), narrows)
}

// EntriesFor returns the entries of a block that does nothing but list some for one resource of an installed
// module, and nil for any other block.
func (p *Policy) EntriesFor(block Block, r *config.Resource) []schema.Pattern {
	installed := r.Module.Installed
	isAddress := func(call string) bool {
		return slices.Equal(block.Selector.Resources, []string{r.Local().In(call).String()})
	}
	if !slices.ContainsFunc(installed.SharedBy, isAddress) || !IsOwnOrIn(installed, block.Modules) ||
		!block.Selector.SelectsIn(installed.SharedBy, r.Type, r.Name) || !block.Files.Hold(installed.Root) {
		return nil
	}
	if ban, found := lists.Find(p.Bans, func(ban Ban) bool { return ban.At == block.At }); found {
		return ban.Entries
	}
	rule, _ := lists.Find(p.Rules, func(rule Rule) bool {
		return rule.At == block.At && rule.Preset == "" && rule.When == Always && !rule.OnProvider
	})
	return rule.Entries
}
