package provider

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Defaults describes the keys that a provider block adds to its resources' maps.
// The zero value is for a provider that adds none.
type Defaults struct {
	// Block is the provider's block that sets them.
	Block string
	// Own is the map that a resource configures, and Merged the one that holds both.
	Own, Merged string
	// alsoIn names a map that gets the keys without a merged one beside it.
	alsoIn string
	// prefix starts the name of an environment variable that adds a key.
	prefix string
	// reaches reports whether the map at a path gets the keys.
	reaches func(*config.Resource, schema.Path) bool
}

// IsMerged reports whether a field of an object is the map that holds both kinds of key.
func (d Defaults) IsMerged(object *schema.Node, name string) bool {
	return name == d.Merged && object.Fields[d.Own] != nil
}

func (d Defaults) reach(r *config.Resource, path schema.Path) bool {
	return d.reaches != nil && d.reaches(r, path)
}

// InPlan returns the keys that the provider added to the map at a path at the
// last apply, and those that it plans to add.
func (d Defaults) InPlan(of *planfile.Instance, path schema.Path) (saved, planned map[string]gjson.Result) {
	parent, name := path.Parent(), path[len(path)-1].Name
	hasMerged := func(object gjson.Result) bool { return planfile.At(object, parent).Get(d.Merged).Exists() }
	if d.Own != "" && (name == d.alsoIn || name == d.Own && (hasMerged(of.State.Live) || hasMerged(of.State.Planned))) {
		return d.in(of.State.Saved), d.in(of.State.Planned)
	}
	return nil, nil
}

func (d Defaults) in(object gjson.Result) map[string]gjson.Result {
	keys := object.Get(d.Merged).Map()
	for key := range object.Get(d.Own).Map() {
		delete(keys, key)
	}
	return keys
}

// Deleted returns the default keys that the plan puts back.
func (d Defaults) Deleted(of *planfile.Instance) []string {
	saved, live := d.in(of.State.Saved), of.State.Live.Get(d.Merged).Map()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.in(of.State.Planned))), func(key string) bool {
		return !planfile.IsPresent(saved[key]) || planfile.IsPresent(live[key])
	})
}

// Configured returns the keys that a parsed resource's provider block adds to the map at a path.
func (d Defaults) Configured(r *config.Resource, scope evaluate.Scope, path schema.Path) evaluate.Map {
	expr, scope, _, err := d.written(r, scope, path)
	if expr == nil {
		return evaluate.Map{Complete: err == nil}
	}
	return scope.Map(expr)
}

// Uses returns what those keys' values may come from.
func (d Defaults) Uses(r *config.Resource, scope evaluate.Scope, path schema.Path) []config.Use {
	expr, _, in, _ := d.written(r, scope, path)
	return config.Uses(in, expr, "")
}

func (d Defaults) written(
	r *config.Resource, scope evaluate.Scope, path schema.Path,
) (hcl.Expression, evaluate.Scope, *config.Module, error) {
	if !d.reach(r, path) {
		return nil, scope, nil, nil
	}
	block, scope, err := scope.ProviderOf(r)
	if block != nil {
		for _, defaults := range scope.BlocksOf(block.Parts, d.Block) {
			if expr := source.Argument(defaults.Body, d.Own); expr != nil {
				return expr, defaults.Scope, block.Parts[0].File.Module, nil
			}
		}
	}
	return nil, scope, nil, err
}

// WithEnvironment adds the keys that the variables of a process give. The provider block wins.
func (d Defaults) WithEnvironment(
	configured evaluate.Map, r *config.Resource, path schema.Path, environ []string,
) evaluate.Map {
	given := union()
	for _, variable := range environ {
		if pair, ok := strings.CutPrefix(variable, d.prefix); ok && d.reach(r, path) {
			key, value, _ := strings.Cut(pair, "=")
			given.Values[key] = cty.StringVal(value)
		}
	}
	return union(given, configured)
}

// Keys works out which keys a module's resources configure, a provider's default keys included.
type Keys struct {
	// scopes returns those that a question must be put to. One is enough where it settles the question.
	scopes func(isSettled func(evaluate.Scope) bool) []evaluate.Scope
	// bare knows only what holds in all of those.
	bare evaluate.Scope
	// module is nil for one instance.
	module *env.Module
}

// KeysIn goes by every environment of a module.
func KeysIn(m *env.Module) Keys { return Keys{m.ScopesUnless, m.Bare(), m} }

// KeysOf goes by one instance of a module.
func KeysOf(scope evaluate.Scope) Keys {
	return Keys{bare: scope,
		scopes: func(func(evaluate.Scope) bool) []evaluate.Scope { return []evaluate.Scope{scope} }}
}

// Own returns the keys that a loaded resource itself gives the map at a path. Variables count only in a root
// module, since a module for others to call may be given anything.
func (k Keys) Own(r *config.Resource, path schema.Path) evaluate.Map {
	var found []evaluate.Map
	scopes := k.scopes(func(bare evaluate.Scope) bool {
		if own := bare.MapAt(r, path); own.Complete || !k.module.IsRoot() {
			found = append(found, own)
		}
		return found != nil
	})
	if found == nil {
		for _, scope := range scopes {
			found = append(found, scope.MapAt(r, path))
		}
	}
	return union(found...)
}

func union(parts ...evaluate.Map) evaluate.Map {
	all := evaluate.Map{Values: map[string]cty.Value{}, Complete: true}
	for _, part := range parts {
		maps.Copy(all.Values, part.Values)
		all.Complete = all.Complete && part.Complete
	}
	return all
}

// At returns the keys of the map at a path of a loaded resource.
func (k Keys) At(r *config.Resource, path schema.Path) evaluate.Map {
	return union(k.Supplied(r, path), k.Own(r, path))
}

// Supplied returns the default keys of that map, under any of the module's callers.
func (k Keys) Supplied(r *config.Resource, path schema.Path) evaluate.Map {
	defaults := DefaultsOf(r)
	if !defaults.reach(r, path) {
		return union()
	}
	given := func(scope evaluate.Scope) evaluate.Map { return defaults.Configured(r, scope, path) }
	scopes := k.scopes(func(bare evaluate.Scope) bool { return k.module.IsRoot() && given(bare).Complete })
	return union(lists.Map(scopes, given)...)
}

// OwnMapOf returns the map that a resource configures, for a path at or in the
// one that merges it with the provider's defaults.
func OwnMapOf(r *config.Resource, path schema.Path) (own schema.Path, ok bool) {
	defaults := DefaultsOf(r)
	at := slices.Index(path, schema.Step{Name: defaults.Merged})
	if defaults.Merged == "" || at < 0 {
		return nil, false
	}
	own = path[:at].Attr(defaults.Own)
	node := r.Judge(own).Node
	return own, node != nil && node.Kind == schema.Map
}

// Frozen returns what the entries in effect on a loaded resource keep as it is, the narrowest
// first. An entry for the merged map is there twice, since it freezes the resource's own too.
func Frozen(r *config.Resource) []rewrite.Effect {
	effects := r.Active().List().Effects(r.Verdict)
	for _, effect := range effects {
		if own, isMerged := OwnMapOf(r, effect.Ignores); isMerged {
			effect.Ignores = slices.Concat(own, effect.Ignores[len(own):])
			effects = append(effects, effect)
		}
	}
	slices.SortStableFunc(effects, func(a, b rewrite.Effect) int { return len(b.Ignores) - len(a.Ignores) })
	return effects
}
