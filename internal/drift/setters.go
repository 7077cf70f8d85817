package drift

import (
	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// setters says which of a block's instances configure the keys of one map.
type setters struct {
	byKey map[string]*planfile.Instance
	// unknown is an instance whose keys are known only after apply, or nil.
	unknown *planfile.Instance
}

// findSetters reads the planned values, so the map must not be ignored whole.
func findSetters(r *config.Resource, instances []*planfile.Instance, path schema.Path) setters {
	found := setters{byKey: map[string]*planfile.Instance{}}
	_, unset := r.Written(path)
	for _, each := range instances {
		if !unset && planfile.IsMarked(each.State.Unknown, path) {
			found.unknown = each
		}
		_, defaults := provider.DefaultsOf(r).InPlan(each, path)
		for key, value := range planfile.At(each.State.Planned, path).Map() {
			if planfile.IsPresent(value) {
				found.byKey[key] = each
			}
		}
		for key := range defaults {
			found.byKey[key] = each
		}
		for key, mark := range planfile.At(each.State.Unknown, path).Map() {
			if planfile.HasMark(mark) {
				found.byKey[key] = each
			}
		}
	}
	return found
}

// describe says who configures a key, or returns "" if nobody does.
func (s setters) describe(key string) string {
	switch {
	case s.byKey[key] != nil:
		return s.byKey[key].Address + " configures that key"
	case s.unknown != nil:
		return s.unknown.Address + " may configure that key"
	}
	return ""
}
