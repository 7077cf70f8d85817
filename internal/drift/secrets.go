package drift

import (
	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// configuredKeys evaluates the map that an instance's source sets at a path.
func (m *Mapping) configuredKeys(r *config.Resource, of *planfile.Instance, path schema.Path) evaluate.Map {
	return m.modules[of.Module].scope.Instance(r.Argument("for_each"), of.Key).MapAt(r, path)
}

// hasSecretKeys reports whether the keys that the configuration sets in a map,
// or used to set, may come from a sensitive value. Terraform then marks the
// whole map, but it does the same for a secret's data, whose keys are plain.
func (m *Mapping) hasSecretKeys(r *config.Resource, of *planfile.Instance, path schema.Path) bool {
	if planfile.IsMarked(of.PlannedMarks, path) {
		return !m.configuredKeys(r, of, path).Complete
	}
	return planfile.IsMarked(of.LiveMarks, path)
}

// mayBeSecret judges one key. A plan marks nothing that comes from a provider
// block, so a default key is shown only if the source spells it out.
func (m *Mapping) mayBeSecret(r *config.Resource, of *planfile.Instance, path schema.Path, key string) bool {
	defaults := provider.DefaultsOf(r)
	if saved, planned := defaults.InPlan(of, path); saved[key].Exists() || planned[key].Exists() {
		supplied := defaults.Configured(r, m.modules[of.Module].scope, path)
		if _, spelled := supplied.Values[key]; !spelled && !supplied.Complete {
			return true
		}
	}
	if set := provider.PlanHooksOf(r).KeyedSet; len(path) == 1 && path[0].Name == set.Field {
		return planfile.HasMark(of.LiveMarks.Get(set.Field)) || planfile.HasMark(of.PlannedMarks.Get(set.Field))
	}
	return m.hasSecretKeys(r, of, path)
}
