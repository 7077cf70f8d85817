package drift

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// keys sorts the keys of a map that is ignored whole, over all instances of a block.
type keys struct {
	outside   []string // live, and set by neither the configuration nor the provider
	swallowed []string // configured, and not so in the live object
	uncertain []string // configured, with a value that cannot be worked out
}

func (k keys) announce(at outcome.Place, entry string, out *outcome.Messages) {
	if len(k.outside) == 0 {
		out.Note(at, entry+" is not needed, since no outsider has set a key there, and is removed", "")
	} else {
		out.Note(at, fmt.Sprintf("narrowed %s to the keys that the configuration does not set: %s", entry,
			mend.KeyList(k.outside)),
			"a key whose line you deleted looks the same; take its entry out to have it deleted")
	}
	if len(k.swallowed) > 0 {
		out.Note(at, fmt.Sprintf("%s was hiding a difference in %s, which the next apply will change", entry,
			strings.Join(source.QuoteEach(k.swallowed), ", ")), "")
	}
	if len(k.uncertain) > 0 {
		out.Note(at,
			fmt.Sprintf("the next apply may also change %s, whose configured value is sensitive or known only "+
				"to Terraform", mend.KeyList(k.uncertain)), "")
	}
}

// keysAt returns the keys of an entry's map, or a refusal that says why it stays.
func (n narrowing) keysAt(entry mapEntry) (keys, error) {
	refuse := func(why, advice string) (keys, error) {
		return keys{}, outcome.Refuse(entry.stays()+why, advice)
	}
	const byName = "name the keys to keep to tfignore narrow, each with -e"
	path, fallback := entry.Ignores, n.fallback(entry)
	if entry.Node.Computed() && n.r.IsUnset(path) {
		return refuse("the provider fills that map in, so its keys cannot be told from an outsider's", fallback)
	}
	var found keys
	defaults := provider.DefaultsOf(n.r)
	setBy := map[string]*plan.Instance{}
	for _, each := range n.Instances {
		configured, supplied := each.ConfiguredKeys(path), each.SuppliedKeys(path)
		switch {
		case each.HasSecretKeys(path):
			return refuse(fmt.Sprintf("its keys in %s may come from a sensitive value", each.Label), byName)
		case !configured.Complete:
			return refuse(fmt.Sprintf("the keys that %s configures depend on more than literals, locals, "+
				"variables that are not sensitive, and merge", each.Label), fallback)
		case !supplied.Complete:
			return refuse("the keys of the provider's "+defaults.Block+" cannot be worked out", fallback)
		}
		for _, key := range slices.Concat(configured.Keys(), supplied.Keys()) {
			setBy[key] = each
		}
		if each.Exists() {
			found.add(each, defaults, path, configured.Values, supplied.Values)
		}
	}
	found.tidy()
	for _, key := range found.outside {
		_, err := n.Spell(n.r, path.Key(key))
		switch harm, isHarmful := outcome.RefusalIn(err); {
		case isHarmful:
			return refuse(harm.Text, harm.Advice)
		case setBy[key] != nil:
			return refuse(fmt.Sprintf("%s is an outsider's key in one instance and configured in %s", source.Quote(key),
				setBy[key].Label), "give that instance a resource block of its own, or "+byName)
		case strings.Contains(key, "*"):
			return refuse(fmt.Sprintf(
				"the outsider's key %s holds a *, and tfignore writes no entry that reads like a glob",
				source.Quote(key)), "rename the key, or keep the whole map ignored")
		}
	}
	return found, nil
}

func (k *keys) add(
	of *plan.Instance, defaults provider.Defaults, path schema.Path, configured, supplied map[string]cty.Value,
) {
	live := planfile.At(of.State.Live, path).Map()
	maps.DeleteFunc(live, func(_ string, value gjson.Result) bool { return !planfile.IsPresent(value) })
	for key, value := range configured {
		k.compare(key, live[key], value)
	}
	formerDefaults, _ := defaults.InPlan(of.Instance, path)
	for key, have := range live {
		_, isConfigured := configured[key]
		switch value, isSupplied := supplied[key]; {
		case isConfigured:
		case isSupplied:
			k.compare(key, have, value)
		case planfile.IsPresent(formerDefaults[key]):
			k.swallowed = append(k.swallowed, key)
		default:
			k.outside = append(k.outside, key)
		}
	}
}

func (k *keys) compare(key string, live gjson.Result, configured cty.Value) {
	switch text, known := evaluate.Text(configured); {
	case !planfile.IsPresent(live), known && planfile.Text(live) != text:
		k.swallowed = append(k.swallowed, key)
	case !known:
		k.uncertain = append(k.uncertain, key)
	}
}

// tidy leaves each key once, in order.
func (k *keys) tidy() {
	k.outside, k.swallowed = lists.Sorted(k.outside), lists.Sorted(k.swallowed)
	k.uncertain = slices.DeleteFunc(lists.Sorted(k.uncertain), func(key string) bool {
		_, certain := slices.BinarySearch(k.swallowed, key)
		return certain
	})
}

// fallback says how to narrow an entry without evaluating the configuration.
func (n narrowing) fallback(entry mapEntry) string {
	if n.r.Module.Installed != nil {
		return "name the keys to keep to tfignore narrow --modules, or change the module at its source"
	}
	injected := n.injectedUnder(entry.Node, entry.Ignores)
	switch {
	case injected == nil:
		return "to let a plan find the keys: " + EntryCommand("remove", n.r, n.Block, entry.Path) +
			", plan again, then " + n.fromPlanCommand()
	case slices.Equal(injected[0], entry.Ignores):
		return "keep it: the live list has an element that the configuration lacks, and no smaller entry keeps that"
	}
	return fmt.Sprintf("the live object has an element that the configuration lacks, "+
		"which only an entry for the whole list keeps: %s, plan again, then %s",
		NarrowCommand(n.r, n.Block, injected), n.fromPlanCommand())
}

// injectedUnder returns the lists at or below a path that have more live elements
// than the source writes.
func (n narrowing) injectedUnder(node *schema.Node, path schema.Path) (found []schema.Path) {
	if node.ReadOnly() {
		return nil
	}
	for name, field := range lists.InOrder(node.Fields) {
		found = append(found, n.injectedUnder(field, path.Attr(name))...)
	}
	// The provider may fill in a block that is not written at all.
	if node.Kind != schema.List || n.r.IsUnset(path) {
		return found
	}
	longest := 0
	for _, each := range n.Instances {
		longest = max(longest, len(planfile.At(each.State.Live, path).Array()))
	}
	for i := range longest {
		if node.Elem.Kind == schema.Object && n.r.IsUnset(path.Index(i)) {
			return []schema.Path{path}
		}
		found = append(found, n.injectedUnder(node.Elem, path.Index(i))...)
	}
	return found
}
