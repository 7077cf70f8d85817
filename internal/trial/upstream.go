package trial

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/parallel"
)

// upstream is what one plan does to the resources from which a provider may take its settings. A plan that does
// otherwise may read other values from the live objects.
type upstream struct {
	blocks  map[string]bool
	planned string
}

var providerSource = parallel.Regexp(`provider\["([^"]*)"\]`)

// upstreamIn takes a plan's JSON and its state. There, an instance also depends on all that its provider does, so
// those blocks are among the ones that all instances of the provider share.
func upstreamIn(plan, state []byte) upstream {
	hasReferences := map[string]bool{}
	for _, provider := range gjson.GetBytes(plan, "configuration.provider_config").Map() {
		if strings.Contains(provider.Get("expressions").Raw, `"references"`) {
			hasReferences[provider.Get("full_name").Str] = true
		}
	}
	shared := map[string][]gjson.Result{}
	for _, resource := range gjson.GetBytes(state, `resources.#(mode=="managed")#`).Array() {
		for _, instance := range resource.Get("instances").Array() {
			// OpenTofu has it in the instance if the provider block has for_each.
			provider := cmp.Or(instance.Get("provider").Str, resource.Get("provider").Str)
			if source := providerSource().FindStringSubmatch(provider); source == nil || !hasReferences[source[1]] {
				continue
			}
			own := instance.Get("dependencies").Array()
			if others, isKnown := shared[provider]; isKnown {
				own = slices.DeleteFunc(others, func(block gjson.Result) bool {
					return !slices.ContainsFunc(own, func(other gjson.Result) bool { return other.Str == block.Str })
				})
			}
			shared[provider] = own
		}
	}
	found := upstream{blocks: map[string]bool{}}
	for _, blocks := range shared {
		for _, block := range blocks {
			found.blocks[block.Str] = true
		}
	}
	found.planned = found.plannedIn(plan)
	return found
}

func (u upstream) differsIn(plan []byte) bool { return u.plannedIn(plan) != u.planned }

func (u upstream) plannedIn(plan []byte) string {
	if len(u.blocks) == 0 {
		return ""
	}
	var planned strings.Builder
	for _, change := range gjson.GetBytes(plan, "resource_changes").Array() {
		if u.blocks[instanceKeys().ReplaceAllString(change.Get("address").Str, "")] {
			planned.WriteString(change.Get("[address,change.actions,change.after,change.after_unknown]").Raw)
		}
	}
	return planned.String()
}
