package plan

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// Argument is a value that the source sets, at the narrowest path that an entry can have for it.
type Argument struct {
	Path schema.Path
	// MovesBy is what MayMoveBy names.
	MovesBy string
}

// Arguments lists what the source sets for an instance. A set or a dynamic block comes once for each value in it.
func (i *Instance) Arguments() (all []Argument) {
	root, err := SchemaOf(i.Resource)
	if err != nil {
		return nil
	}
	for _, body := range i.Resource.Bodies() {
		all = append(all, i.argumentsIn(root, body, nil)...)
	}
	return all
}

func (i *Instance) argumentsIn(node *schema.Node, body hcl.Body, path schema.Path) (all []Argument) {
	for name, field := range lists.InOrder(node.Fields) {
		if expr := source.Argument(body, name); expr == nil {
			all = append(all, i.argumentsInBlocks(field, body, path.Attr(name))...)
		} else if !source.IsUnset(expr) {
			all = append(all, i.argumentsOf(field, expr, path.Attr(name))...)
		}
	}
	return all
}

func (i *Instance) argumentsInBlocks(field *schema.Node, parent hcl.Body, path schema.Path) (all []Argument) {
	name, element := path[len(path)-1].Name, cmp.Or(field.Elem, field)
	blocks, isWhole := source.Nested(parent, name, 0), field.Kind == schema.Set
	for _, dynamic := range source.Nested(parent, "dynamic", 1) {
		if dynamic.Labels[0] == name {
			blocks, isWhole = append(blocks, source.Nested(dynamic.Body, "content", 0)...), true
			forEach := source.Argument(dynamic.Body, "for_each")
			all = append(all, Argument{path, i.mover(config.PossibleUses, forEach, "")})
		}
	}
	for position, block := range blocks {
		at := path
		if field.Kind == schema.List {
			at = path.Index(position)
		}
		all = append(all, i.argumentsIn(element, block.Body, at)...)
	}
	for k := 0; isWhole && k < len(all); k++ {
		all[k].Path = path
	}
	return all
}

// argumentsOf takes a map apart if all of its keys are known. A key that may be a secret is not.
func (i *Instance) argumentsOf(field *schema.Node, expr hcl.Expression, path schema.Path) (all []Argument) {
	whole := Argument{path, i.mover(config.PossibleUses, expr, "")}
	if field.Kind != schema.Map {
		return []Argument{whole}
	}
	configured := i.Scope().Map(expr)
	if !configured.Complete {
		return []Argument{whole}
	}
	for _, key := range configured.Keys() {
		found := Argument{Path: path.Key(key)}
		if whole.MovesBy != "" && !configured.Values[key].IsWhollyKnown() {
			found.MovesBy = i.mover(config.PossibleUses, expr, key)
		}
		all = append(all, found)
	}
	return all
}

var movingFunctions = []string{"timestamp", "plantimestamp", "uuid", "bcrypt"}

// MovesBy names the function, or else the data source or timer, that makes the value at a path move by itself.
func (i *Instance) MovesBy(path schema.Path) string { return i.moverAt(config.Uses, path) }

// MayMoveBy also names what might do so. It is "" only for a value that is known to be steady.
func (i *Instance) MayMoveBy(path schema.Path) string { return i.moverAt(config.PossibleUses, path) }

type useSearch func(config.Definer, hcl.Expression, string) []config.Use

func (i *Instance) moverAt(search useSearch, path schema.Path) string {
	expr, unset := i.Resource.Written(path)
	if i.LacksSchema {
		expr = i.Resource.Argument(path[0].Name)
	}
	key, isKey := path.FinalKey()
	if !isKey || expr != nil || unset {
		key = ""
	} else if value, ok := i.ConfiguredKeys(path.Parent()).Values[key]; !ok || !value.IsWhollyKnown() {
		expr, _ = i.Resource.Written(path.Parent())
	}
	return i.mover(search, expr, key)
}

// mover is MovesBy for an expression, or for one key of it.
func (i *Instance) mover(search useSearch, expr hcl.Expression, key string) (name string) {
	for _, use := range search(i.in.node, expr, key) {
		if slices.Contains(movingFunctions, use.Function) {
			name = use.Function + "()"
			break
		}
		switch {
		case name != "":
		case use.Data != nil && !provider.IsSteady(use.Data[1].Name):
			name = use.Data[:3].String()
		case use.Timer != nil:
			name = use.Timer.String()
		case use.Unread != "":
			name = use.Unread + ", which may change with no edit"
		}
	}
	if name == "" || i.Scope().Value(expr).IsWhollyKnown() {
		return ""
	}
	return name
}
