package lint

import (
	"maps"
	"slices"

	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

var hidesManagedKeys = &Rule{
	Name: "hides-managed-keys", Severity: outcome.Warning,
	Summary: "A whole map is ignored although the configuration sets keys in it",
	Detail: "Edits to those keys are never applied. The same holds for a block around tags or labels, " +
		"and AWS `default_tags` count as configured. A map of data whose only key is the one that is meant, " +
		"such as a volume claim's `requests`, passes. So do `triggers`, `keepers` and an OCI instance's boot data. " +
		"`tfignore narrow --plan` replaces the entry by the keys that others set.",
	Fix:        "none",
	checkEntry: findHidesManagedKeys,
}

func findHidesManagedKeys(e entry) *problem {
	if e.class != working || e.Node == nil || len(e.Path) == 0 {
		return nil
	}
	for _, path := range e.mapsIn(e.Node, e.Path) {
		what, flags := e.describeKeys(path), []string(nil)
		if what == "" {
			continue
		}
		if _, isNull := e.resolver.Keys.LeavesUnset(e.r, path); isNull {
			continue
		}
		if len(path) > len(e.Path) {
			what, flags = what+" in "+path.String(), []string{"--from-parent"}
		}
		advice := "ignore only the keys that others set: " +
			outcome.Command{Name: "narrow", Flags: flags, Entry: path.Key("KEY").String()}.String()
		if flags == nil {
			advice += ", or tfignore narrow --plan FILE"
		}
		if _, _, has := provider.SettingForKey(e.r, path.Key("KEY")); has && provider.FillsIn(e.r, path) {
			advice = "take it out, and name the keys that others set to the provider: " +
				provider.OnProviderCommand(path.Key("KEY")).String()
		}
		return e.problem(e.Text+" also hides your own edits to "+what, advice)
	}
	return nil
}

// mapsIn returns the path of a map, or those of the maps directly inside a block
// that occurs once. A block is hardly ignored for a map among its other arguments, unless others add keys to that.
func (e entry) mapsIn(node *schema.Node, path schema.Path) (paths []schema.Path) {
	if node.Kind == schema.Map {
		return []schema.Path{path}
	}
	if node.Single() {
		node, path = node.Elem, path.Index(0)
	}
	for _, name := range slices.Sorted(maps.Keys(node.Fields)) {
		if field := node.Fields[name]; field.Kind == schema.Map && !field.ReadOnly() &&
			(len(node.Fields) == 1 || provider.HoldsMetadata(e.r, path.Attr(name))) {
			paths = append(paths, path.Attr(name))
		}
	}
	return paths
}

// describeKeys names the keys that the configuration sets in a map, or returns "".
// Default keys come last, since finding them may read the whole repository.
func (e entry) describeKeys(path schema.Path) string {
	keys := e.resolver.Keys
	expr, _ := e.r.Written(path)
	switch own := keys.Own(e.r, path); {
	case provider.IsSetOnce(e.r, path, own):
		return ""
	case len(own.Values) == 1 && own.Complete && len(path) == len(e.Path) && !provider.HoldsMetadata(e.r, path):
		return "" // an entry for that key would hide the same value
	case len(own.Values) > 0:
		return mend.KeyList(own.Keys())
	case expr != nil && !own.Complete:
		return "whatever the configuration sets"
	}
	block := provider.DefaultsOf(e.r).Block
	switch supplied := keys.Supplied(e.r, path); {
	case len(supplied.Values) > 0:
		return mend.KeyList(supplied.Keys()) + " from " + block
	case !supplied.Complete:
		return "whatever " + block + " sets"
	}
	return ""
}
