package drift

import (
	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/planfile"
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
