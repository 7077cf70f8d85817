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
	Detail: "Edits to those keys are never applied. The same holds for a block around the map, " +
		"and AWS `default_tags` count as configured. " +
		"`tfignore narrow --plan` replaces the entry by the keys that others set.",
	Fix:        "none",
	checkEntry: findHidesManagedKeys,
}

func findHidesManagedKeys(e entry) *problem {
	if e.class != working || e.Node == nil || len(e.Path) == 0 {
		return nil
	}
	for _, path := range mapsIn(e.Node, e.Path) {
		what, flags := e.describeKeys(path), []string(nil)
		if what == "" {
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
		return e.problem(e.Text+" also hides your own edits to "+what, advice)
	}
	return nil
}

// mapsIn returns the path of a map, or those of the maps directly inside a block
// that occurs once.
func mapsIn(node *schema.Node, path schema.Path) (paths []schema.Path) {
	if node.Kind == schema.Map {
		return []schema.Path{path}
	}
	if node.Single() {
		node, path = node.Elem, path.Index(0)
	}
	for _, name := range slices.Sorted(maps.Keys(node.Fields)) {
		if field := node.Fields[name]; field.Kind == schema.Map && !field.ReadOnly() {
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
	case len(own.Values) > 0:
		return mend.KeyList(own.Keys())
	case expr != nil && !e.module.Bare().Map(expr).Complete:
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
