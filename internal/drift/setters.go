package drift

import (
	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/schema"
)

// setters says which of a block's instances configure the keys of one map.
type setters struct {
	byKey map[string]*instance
	// unknown is an instance whose keys are known only after apply, or nil.
	unknown *instance
}

// findSetters reads the planned values, so the map must not be ignored whole.
func findSetters(r *config.Resource, instances []*instance, path schema.Path) setters {
	found := setters{byKey: map[string]*instance{}}
	_, unset := r.Written(path)
	for _, each := range instances {
		if !unset && planfile.IsMarked(each.State.Unknown, path) {
			found.unknown = each
		}
		_, defaults := defaultsInPlan(r, each, path)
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

// of returns who configures a key, with no instance if nobody does.
func (s setters) of(key string) outcome.Other {
	switch {
	case s.byKey[key] != nil:
		return outcome.Other{Instances: []string{s.byKey[key].name}}
	case s.unknown != nil:
		return outcome.Other{Instances: []string{s.unknown.name}, Uncertain: true}
	}
	return outcome.Other{}
}
