package drift

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

const ownTags = "tags"

// defaultTags returns the tags that the provider added to the map at a path at
// the last apply, and those that it plans to add.
func (i *instance) defaultTags(path schema.Path) (saved, planned map[string]gjson.Result) {
	parent, name := path[:len(path)-1], path[len(path)-1].Name
	hasAllTags := func(object gjson.Result) bool { return valueAt(object, parent).Get(provider.AllTags).Exists() }
	if name == "volume_tags" || name == ownTags && (hasAllTags(i.state.live) || hasAllTags(i.state.planned)) {
		return defaultsIn(i.state.saved), defaultsIn(i.state.planned)
	}
	return nil, nil
}

func defaultsIn(object gjson.Result) map[string]gjson.Result {
	tags := object.Get(provider.AllTags).Map()
	for key := range object.Get(ownTags).Map() {
		delete(tags, key)
	}
	return tags
}

// deletedDefaultTags returns the default tags that the plan puts back.
func (i *instance) deletedDefaultTags() []string {
	saved, live := defaultsIn(i.state.saved), i.state.live.Get(provider.AllTags).Map()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(defaultsIn(i.state.planned))), func(key string) bool {
		return !isPresent(saved[key]) || isPresent(live[key])
	})
}

// suppliedKeys returns the keys that a resource's provider block adds to a map.
func (in *moduleInstance) suppliedKeys(r *workspace.Resource, path schema.Path) evaluate.Map {
	prefix, _, _ := strings.Cut(r.Type, "_")
	block, scope, err := in.providerBlock(cmp.Or(r.ProviderReference(), prefix))
	if block == nil {
		return evaluate.Map{Complete: err == nil}
	}
	return provider.SuppliedKeys(block, scope, path)
}

// providerBlock follows a provider reference up through the module calls, and
// returns its configuration, or nil if none is written.
func (in *moduleInstance) providerBlock(reference string) (*workspace.ProviderBlock, evaluate.Scope, error) {
	address, _ := in.module.ProviderSource(reference) // Providers fails likewise
	for ; in != nil; in = in.parent {
		blocks, err := in.module.Providers()
		if err != nil {
			return nil, in.scope, err
		}
		for _, block := range blocks {
			// A default provider is inherited by its address, whatever each module calls it.
			isDefault := !strings.Contains(reference+block.Name, ".") && block.Source == address
			if (block.Name == reference || isDefault) && !block.IsEmpty() {
				return block, in.scope, nil
			}
		}
		if passed := in.passed(reference); passed != "" {
			reference = passed
			address, _ = in.parent.module.ProviderSource(reference)
		}
	}
	return nil, evaluate.Scope{}, nil
}

// passed returns the caller's provider that the call's providers argument gives
// for a reference, or "".
func (in *moduleInstance) passed(reference string) string {
	if in.call == nil {
		return ""
	}
	if expr := workspace.Argument(in.call.Parts, "providers"); expr != nil {
		pairs, _ := hcl.ExprMap(expr)
		for _, pair := range pairs {
			if traversal, diags := hcl.AbsTraversalForExpr(pair.Key); !diags.HasErrors() && schema.PathOf(traversal).String() == reference {
				return workspace.ProviderReference(pair.Value)
			}
		}
	}
	return ""
}
