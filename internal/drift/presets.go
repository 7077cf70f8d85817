package drift

import (
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/schema"
)

// presets holds the narrowest first: where several have a field, that is the likeliest writer.
type presets []*policy.Preset

func loadPresets() (presets, error) {
	all, err := policy.Presets()
	slices.SortStableFunc(all, func(a, b *policy.Preset) int { return entryCount(a) - entryCount(b) })
	return all, err
}

func entryCount(preset *policy.Preset) int {
	count := 0
	for _, rule := range preset.Rules {
		count += len(rule.Entries)
	}
	return count
}

// explanation names the presets that have a path.
type explanation struct {
	// all holds those with an entry for the path or for something that holds it.
	all []string
	// routine is the first routine one with the exact path, and machine the first
	// that marks it as written by machines.
	routine, machine string
}

func (all presets) explain(r *config.Resource, path schema.Path) (found explanation) {
	for _, preset := range all {
		for _, rule := range preset.Rules {
			steps := matchedSteps(rule, path)
			if steps == 0 || !rule.Selects(r.Type, r.Name) {
				continue
			}
			found.all = append(found.all, preset.Name)
			if rule.OnProvider || steps < len(path) {
				continue
			}
			if found.routine == "" && preset.Routine {
				found.routine = preset.Name
			}
			if found.machine == "" && rule.MachineWritten {
				found.machine = preset.Name
			}
		}
	}
	found.all = slices.Compact(found.all)
	return found
}

// matchedSteps returns the length of the longest start of a path that the rule has.
func matchedSteps(rule policy.Rule, path schema.Path) int {
	steps := len(path)
	for steps > 0 && !slices.ContainsFunc(rule.Entries, func(e schema.Pattern) bool { return e.Match(path[:steps]) }) {
		steps--
	}
	return steps
}
