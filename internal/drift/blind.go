package drift

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/schema"
)

// walkBlind compares whole arguments, for lack of a schema.
func (c *classifier) walkBlind() {
	r := c.instance.r
	c.instance.State.Members(func(name string, v planfile.Values) {
		switch path := (schema.Path{}).Attr(name); {
		case !v.IsUnknown():
			c.whole(leaf{kind: changed, path: path}, v)
		case r != nil && r.Argument(name) != nil: // the provider fills in the others
			c.add(leaf{kind: editKind(!planfile.Same(v.Saved, v.Live)), path: path, isUnknown: true})
		}
	})
}

// addForcingPaths gives a leaf to each path that forces a replacement and has
// none, as when an import left null where the provider plans a zero.
func (c *classifier) addForcingPaths() {
	for _, forcing := range c.instance.ReplacePaths.Array() {
		steps := forcing.Array()
		if len(steps) > 0 && !slices.ContainsFunc(c.leaves, func(l leaf) bool { return overlaps(l.path, steps) }) {
			path := spell(c.root, steps)
			c.add(leaf{kind: edited, path: path, isUnknown: planfile.IsMarked(c.instance.State.Unknown, path)})
		}
	}
}

// spell follows a plan's path for as far as an entry can. The root may be nil.
func spell(root *schema.Node, steps []gjson.Result) schema.Path {
	path := schema.Path{}.Attr(steps[0].String())
	if root == nil {
		return path
	}
	node := root.Fields[path[0].Name]
	for _, step := range steps[1:] {
		switch {
		case node == nil:
			return path
		case node.Kind == schema.Object:
			path, node = path.Attr(step.String()), node.Fields[step.String()]
		case node.Kind == schema.List && step.Int() >= 0:
			path, node = path.Index(int(step.Int())), node.Elem
		default:
			return path
		}
	}
	return path
}
