package drift

import (
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// configuredKeys evaluates the map that an instance's source sets at a path.
func (m *Mapping) configuredKeys(r *config.Resource, of *instance, path schema.Path) evaluate.Map {
	return of.in.scope.Instance(r.Argument("for_each"), of.Key).MapAt(r, path)
}

// hasSecretKeys reports whether the keys that the configuration sets in a map,
// or used to set, may come from a sensitive value. Terraform then marks the
// whole map, but it does the same for a secret's data, whose keys are plain.
func (m *Mapping) hasSecretKeys(r *config.Resource, of *instance, path schema.Path) bool {
	if planfile.IsMarked(of.PlannedMarks, path) {
		return !m.configuredKeys(r, of, path).Complete
	}
	return planfile.IsMarked(of.LiveMarks, path)
}

// mayBeSecret judges one key. A plan marks nothing that comes from a provider
// block, so a default key is shown only if the source spells it out.
func (m *Mapping) mayBeSecret(r *config.Resource, of *instance, path schema.Path, key string) bool {
	defaults := provider.DefaultsOf(r)
	if saved, planned := defaultsInPlan(r, of, path); saved[key].Exists() || planned[key].Exists() {
		supplied := defaults.Configured(r, of.in.scope, path)
		if _, spelled := supplied.Values[key]; !spelled && !supplied.Complete {
			return true
		}
	}
	if set := provider.PlanHooksOf(r).KeyedSet; len(path) == 1 && path[0].Name == set.Field {
		return planfile.HasMark(of.LiveMarks.Get(set.Field)) || planfile.HasMark(of.PlannedMarks.Get(set.Field))
	}
	return m.hasSecretKeys(r, of, path)
}

// namer spells the paths of one loaded resource, and remembers what it looks up.
type namer struct {
	*Mapping
	r         *config.Resource
	instances []*instance
	setters   map[string]setters // by the map's path
	rules     []presetRule
}

// nameOf spells a path for a message, without a key that may be a secret.
func (n *namer) nameOf(c candidate) (name string, secret bool) {
	if first := c.leaves[0]; first.kind == toldOf {
		return first.told.path, false
	}
	for at, step := range c.path {
		if step.Kind == schema.KeyStep && n.isSecretKey(c, at) && n.explain(c.path).machine == "" {
			return c.path[:at].String() + "[(sensitive)]", true
		}
	}
	return c.path.String(), false
}

// isSecretKey judges one step of a path. A key that an outsider has just added is
// no secret, unless another instance configures it.
func (n *namer) isSecretKey(c candidate, at int) bool {
	parent, key := c.path[:at], c.path[at].Name
	if slices.ContainsFunc(c.leaves, func(l leaf) bool {
		return (l.kind != addedKey || at < len(c.path)-1) && n.mayBeSecret(n.r, l.instance, parent, key)
	}) {
		return true
	}
	setter := n.settersAt(parent).byKey[key]
	return setter != nil && n.mayBeSecret(n.r, setter, parent, key)
}

func (n *namer) settersAt(path schema.Path) setters {
	found, ok := n.setters[path.String()]
	if !ok && len(n.instances) > 1 {
		if n.setters == nil {
			n.setters = map[string]setters{}
		}
		found = findSetters(n.r, n.instances, path)
		n.setters[path.String()] = found
	}
	return found
}
