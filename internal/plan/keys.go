package plan

import (
	"maps"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// ConfiguredKeys evaluates the map that the source sets at a path. The caller must not change the result.
func (i *Instance) ConfiguredKeys(path schema.Path) evaluate.Map {
	const minKept = 32
	if last := i.lastMap.Load(); last != nil && slices.Equal(last.path, path) {
		return last.Map
	}
	found := i.Scope().MapAt(i.Resource, path)
	if len(found.Values) >= minKept {
		i.lastMap.Store(&configuredMap{path, found})
	}
	return found
}

// configuredMap is a large map, which callers ask for once for each of its keys.
type configuredMap struct {
	path schema.Path
	evaluate.Map
}

// SuppliedKeys returns the default keys that the provider adds to the map at a path.
func (i *Instance) SuppliedKeys(path schema.Path) evaluate.Map {
	defaults := provider.DefaultsOf(i.Resource)
	return defaults.WithEnvironment(defaults.Configured(i.Resource, i.ModuleScope(), path), i.Resource, path,
		i.environ())
}

// environ returns the variables that the plan was made with. They are known only for a plan that this run made.
func (i *Instance) environ() []string {
	if i.Plan.Trial == nil {
		return nil
	}
	return os.Environ()
}

// HasSecretKeys reports whether the keys that the configuration sets in a map,
// or used to set, may come from a sensitive value. Terraform then marks the
// whole map, but it does the same for a secret's data, whose keys are plain.
func (i *Instance) HasSecretKeys(path schema.Path) bool {
	if planfile.IsMarked(i.PlannedMarks, path) {
		return !i.ConfiguredKeys(path).Complete
	}
	return planfile.IsMarked(i.LiveMarks, path)
}

// MayBeSecret judges one key. A plan marks nothing that comes from a provider
// block, so a default key is shown only if the source spells it out.
func (i *Instance) MayBeSecret(path schema.Path, key string) bool {
	if saved, planned := i.defaultKeys(path); saved[key].Exists() || planned[key].Exists() {
		supplied := i.SuppliedKeys(path)
		if _, spelled := supplied.Values[key]; !spelled && !supplied.Complete {
			return true
		}
	}
	if set := provider.PlanHooksOf(i.Resource).KeyedSet; len(path) == 1 && path[0].Name == set.Field {
		return planfile.HasMark(i.LiveMarks.Get(set.Field)) || planfile.HasMark(i.PlannedMarks.Get(set.Field))
	}
	return i.HasSecretKeys(path)
}

// maySet is false without the source.
func (i *Instance) maySet(path schema.Path) bool {
	return i.Resource != nil && !i.Resource.IsUnset(path)
}

// IsIgnored reports whether an entry in effect covers a path of a loaded resource.
func IsIgnored(r *config.Resource, path schema.Path) bool {
	return slices.ContainsFunc(r.List().Effects(r.Verdict),
		func(e rewrite.Effect) bool { return e.Ignores.Covers(path) })
}

// defaultKeys returns the keys that the provider added to a map at the last
// apply, and those that it plans to add. An entry for the merged map puts every
// live key among the planned ones, so under such an entry the source decides.
func (i *Instance) defaultKeys(path schema.Path) (saved, planned map[string]gjson.Result) {
	defaults := provider.DefaultsOf(i.typed())
	saved, planned = defaults.InPlan(i.Instance, path)
	for key := range planned {
		if saved[key].Exists() || !i.Exists() || i.Resource == nil ||
			!IsIgnored(i.Resource, schema.Path{}.Attr(defaults.Merged).Key(key)) {
			continue
		}
		if _, supplied := i.SuppliedKeys(path).Values[key]; !supplied {
			delete(planned, key)
		}
	}
	return saved, planned
}

// setters says which of a block's instances configure the keys of one map.
type setters struct {
	byKey map[string]*Instance
	// unknown is an instance whose keys are known only after apply, or nil.
	unknown *Instance
}

// findSetters reads the planned values, so the map must not be ignored whole.
func findSetters(r *config.Resource, instances []*Instance, path schema.Path) setters {
	found := setters{byKey: map[string]*Instance{}}
	unset := r.IsUnset(path)
	for _, each := range instances {
		if !unset && planfile.IsMarked(each.State.Unknown, path) {
			found.unknown = each
		}
		_, defaults := each.defaultKeys(path)
		for _, key := range slices.AppendSeq(each.State.PlannedKeys(path), maps.Keys(defaults)) {
			found.byKey[key] = each
		}
	}
	return found
}

// of returns who configures a key, with no instance if nobody does.
func (s setters) of(key string) outcome.Other {
	switch {
	case s.byKey[key] != nil:
		return outcome.Other{Instances: []string{s.byKey[key].Label}}
	case s.unknown != nil:
		return outcome.Other{Instances: []string{s.unknown.Label}, Uncertain: true}
	}
	return outcome.Other{}
}
