package drift

import (
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// setters says which of a block's instances configure the keys of one map.
type setters struct {
	byKey map[string]*instance
	// unknown is an instance whose keys are known only after apply, or nil.
	unknown *instance
}

// findSetters reads the planned values, so the map must not be ignored whole.
func findSetters(r *workspace.Resource, instances []*instance, path schema.Path) setters {
	found := setters{byKey: map[string]*instance{}}
	_, unset := r.Setting(path)
	for _, each := range instances {
		if !unset && isMarked(each.state.unknown, path) {
			found.unknown = each
		}
		_, defaults := each.defaultTags(path)
		for key, value := range valueAt(each.state.planned, path).Map() {
			if isPresent(value) {
				found.byKey[key] = each
			}
		}
		for key := range defaults {
			found.byKey[key] = each
		}
		for key, mark := range valueAt(each.state.unknown, path).Map() {
			if hasMark(mark) {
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
		return s.byKey[key].address + " configures that key"
	case s.unknown != nil:
		return s.unknown.address + " may configure that key"
	}
	return ""
}
