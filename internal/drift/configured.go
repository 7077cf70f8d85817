package drift

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// refuseConfigured returns a refusal if the plan shows a configured key that a
// setting must not match. The plan knows variables that the source does not.
func (m *Mapping) refuseConfigured(settings []provider.Setting) (notes outcome.Messages, refusal error) {
	for _, module := range m.modules {
		declarations, _ := module.Find("resource", "resource") // AddSettings reports what cannot be read
		// The setting reaches every resource, whatever is selected.
		for _, r := range module.Resources(declarations) {
			used, err := r.Provider()
			for _, setting := range settings {
				if err != nil || !setting.AppliesTo(used.Source) || !setting.HarmsConfigured() {
					continue
				}
				doubts, err := m.refuseSetters(r, module.blockAt(r.Type, r.Name), setting)
				if notes.Append(doubts); err != nil {
					return notes, err
				}
			}
		}
	}
	return notes, nil
}

func (m *Mapping) refuseSetters(r *config.Resource, b block,
	setting provider.Setting) (notes outcome.Messages, refusal error) {
	for _, each := range b.instances {
		switch sets, unknown := m.setsMatchingKey(r, each, setting); {
		case sets:
			return notes, outcome.Refuse(
				fmt.Sprintf("%s matches a key that %s configures, which would then show a diff on every plan", setting.Label, each.name),
				"choose a narrower pattern, or stop setting that key")
		case unknown:
			notes.Note(r.Place(), fmt.Sprintf("%s has a key that %s matches, and its entries hide whether the configuration sets it", each.name, setting.Label),
				"a configured key that the setting matches shows a diff on every plan, so read the next one")
		}
	}
	return notes, nil
}

// setsMatchingKey trusts a planned key unless an entry covers it, since an ignored
// key is planned too. Then the source decides, with the plan's variables.
func (m *Mapping) setsMatchingKey(r *config.Resource, of *instance, setting provider.Setting) (sets, unknown bool) {
	hasEntries := of.Exists() && r.Mentions("ignore_changes") && r.Load() == nil
	isEvidence := func(path schema.Path) bool { return !hasEntries || !isIgnored(r, path) }
	set := provider.PlanHooksOf(r).KeyedSet
	if slices.ContainsFunc(of.setKeys, setting.Matches) {
		sets, unknown = isEvidence(schema.Path{}.Attr(set.Field)), true
	}
	for _, path := range setting.MapsIn(of.State.Planned) {
		hidden := false
		for _, key := range plannedKeys(of, path) {
			if setting.Matches(key) {
				sets, hidden = sets || isEvidence(path.Key(key)), true
			}
		}
		if hasEntries || planfile.IsMarked(of.State.Unknown, path) && r.Load() == nil {
			configured := m.configuredKeys(r, of, path)
			sets = sets || slices.ContainsFunc(configured.Keys(), setting.Matches)
			unknown = unknown || hidden && !configured.Complete
		}
	}
	if r.Parse() == nil {
		supplied := provider.DefaultsOf(r).Configured(r, of.in.scope, setting.Map)
		sets = sets || slices.ContainsFunc(supplied.Keys(), setting.Matches)
	}
	return sets, unknown
}

// plannedKeys includes those whose value is known only after apply.
func plannedKeys(of *instance, path schema.Path) (keys []string) {
	of.State.At(path).Members(func(key string, member planfile.Values) {
		if planfile.IsPresent(member.Planned) || member.HasUnknown() {
			keys = append(keys, key)
		}
	})
	return keys
}
