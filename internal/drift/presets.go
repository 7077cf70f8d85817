package drift

import (
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// presets holds the narrowest first.
type presets []*policy.Preset

// explanation names the presets that have a path.
type explanation struct {
	// all holds those with an entry for the path or for something that holds it.
	all []string
	// routine is the first routine one with the exact path, and machine the first
	// that marks it as written by machines.
	routine, machine string
}

// presetRule is a rule that covers some resource's type.
type presetRule struct {
	policy.Rule
	preset *policy.Preset
}

func (all presets) rulesFor(r *config.Resource) []presetRule {
	rules := []presetRule{}
	for _, preset := range all {
		for _, rule := range preset.Rules {
			if rule.Selects(r.Type, r.Name) {
				rules = append(rules, presetRule{rule, preset})
			}
		}
	}
	return rules
}

func (n *namer) explain(path schema.Path) (found explanation) {
	if n.rules == nil {
		n.rules = n.presets.rulesFor(n.r)
	}
	for _, rule := range n.rules {
		steps := matchedSteps(rule.Rule, path)
		if steps == 0 && !matchesGlob(rule.Rule, path) {
			continue
		}
		found.all = append(found.all, rule.preset.Name)
		if rule.OnProvider || steps < len(path) {
			continue
		}
		if found.routine == "" && rule.preset.Routine {
			found.routine = rule.preset.Name
		}
		if found.machine == "" && rule.MachineWritten {
			found.machine = rule.preset.Name
		}
	}
	return found
}

// matchesGlob reports whether a rule for provider blocks has a pattern for a key.
func matchesGlob(rule policy.Rule, path schema.Path) bool {
	key, isKey := path.FinalKey()
	return isKey && rule.OnProvider && slices.ContainsFunc(rule.Entries, func(entry schema.Pattern) bool {
		setting, err := presetSettings.Get(entry.String(), func() (provider.Setting, error) { return provider.SettingFor(entry) })
		return err == nil && slices.Equal(setting.Map, path[:len(path)-1]) && setting.Matches(key)
	})
}

// presetSettings saves compiling a preset's pattern for every key.
var presetSettings parallel.Memo[string, provider.Setting]

// matchedSteps returns the length of the longest start of a path that the rule has.
func matchedSteps(rule policy.Rule, path schema.Path) int {
	steps := len(path)
	for steps > 0 && !slices.ContainsFunc(rule.Entries, func(e schema.Pattern) bool { return e.Match(path[:steps]) }) {
		steps--
	}
	return steps
}
