package drift

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// kind is who changed a leaf, as far as the plan shows.
type kind int

const (
	addedKey       kind = iota // an outsider added a key to a map
	changed                    // an outsider changed or removed what is there
	savedKey                   // a key in state and not in the configuration: either side may have done it
	inexact                    // an outsider changed something that no entry can single out
	deletedDefault             // an outsider removed one of the provider's default tags
	edited                     // the configuration changed
	editedOnTop                // both did
	underUnknown               // an outsider changed what the configuration may change too
)

func (k kind) isEdit() bool { return k >= edited }

// leaf is one difference between the live object and the plan.
type leaf struct {
	kind kind
	path schema.Path
	// why says what makes the leaf inexact.
	why string
	// inner is the path inside a dynamic value.
	inner    schema.Path
	instance *instance
}

// classifier walks the saved, live and planned values of one instance together.
type classifier struct {
	instance *instance
	root     *schema.Node
	bodies   []hcl.Body
	leaves   []leaf
}

func classify(of *instance, root *schema.Node, bodies []hcl.Body) []leaf {
	c := classifier{instance: of, root: root, bodies: bodies}
	if of.isChanged() {
		c.walk(root, nil, of.state)
	}
	return c.leaves
}

func (c *classifier) walk(node *schema.Node, path schema.Path, v values) {
	switch {
	case node.ReadOnly():
	case v.isUnknown():
		c.walkUnknown(node, path, v)
	case v.live.Raw == v.planned.Raw && !v.hasUnknown():
	case node.Kind == schema.Object && v.live.IsObject() && v.planned.IsObject():
		c.walkObject(node, path, v)
	case node.Kind == schema.Map:
		c.walkMap(node, path, v)
	case node.Kind == schema.List:
		c.walkList(node, path, v)
	case node.Kind == schema.Set:
		c.whole(leaf{kind: inexact, path: path, why: "it is a set, and no entry can reach inside one"}, v)
	case node.Kind == schema.Dynamic:
		c.walkDynamic(path, nil, v)
	case isJSONText(v.live) && isJSONText(v.planned):
		c.whole(leaf{kind: inexact, path: path, why: "it is JSON text, and no entry can reach inside a string"}, v)
	case !isPresent(v.saved) && isPresent(v.planned) && c.mayBeSet(path):
		// A 0 or a false that the source has just gained is no provider's way to say "unset".
		c.add(leaf{kind: editKind(!same(v.saved, v.live)), path: path})
	default:
		c.whole(leaf{kind: changed, path: path}, v)
	}
}

func (c *classifier) mayBeSet(path schema.Path) bool {
	_, unset := c.root.Setting(path, c.bodies...)
	return !unset
}

func editKind(drifted bool) kind {
	if drifted {
		return editedOnTop
	}
	return edited
}

func (c *classifier) add(found leaf) {
	found.instance = c.instance
	c.leaves = append(c.leaves, found)
}

// whole adds a leaf as given if an outsider alone changed it, and else as an edit.
func (c *classifier) whole(outside leaf, v values) {
	switch {
	case v.hasUnknown() && outside.kind != inexact:
		outside.kind = editKind(!same(v.saved, v.live))
	case same(v.live, v.planned):
		return
	case same(v.saved, v.live):
		outside.kind = edited
	case !same(v.saved, v.planned):
		outside.kind = editedOnTop
	}
	c.add(outside)
}

// walkUnknown takes a value that is known only after apply for an edit, unless
// it is the provider that fills it in.
func (c *classifier) walkUnknown(node *schema.Node, path schema.Path, v values) {
	if node.Computed() && !c.mayBeSet(path) {
		return
	}
	if node.Kind != schema.Map && !same(v.saved, v.live) {
		c.add(leaf{kind: underUnknown, path: path})
		return
	}
	c.add(leaf{kind: edited, path: path})
	if node.Kind == schema.Map {
		v.members(func(key string, member values) {
			if !sameMember(member.saved, member.live) {
				c.add(leaf{kind: underUnknown, path: path.Key(key)})
			}
		})
	}
}

func (c *classifier) walkObject(node *schema.Node, path schema.Path, v values) {
	v.members(func(name string, member values) {
		switch field := node.Fields[name]; {
		case field == nil, member.live.Raw == member.planned.Raw && !member.unknown.Exists():
		case name != provider.AllTags || node.Fields[ownTags] == nil:
			c.walk(field, path.Attr(name), member)
		case len(path) == 0:
			for _, key := range c.instance.deletedDefaultTags() {
				c.add(leaf{kind: deletedDefault, path: path.Attr(ownTags).Key(key)})
			}
		}
	})
}

func (c *classifier) walkMap(node *schema.Node, path schema.Path, v values) {
	savedDefaults, plannedDefaults := c.instance.defaultTags(path)
	v.members(func(key string, member values) {
		isSurplus := isPresent(member.live) && !isPresent(member.planned)
		switch at := path.Key(key); {
		case member.isUnknown():
			c.walkUnknown(node.Elem, at, member)
		case isSurplus && (isPresent(savedDefaults[key]) || isPresent(plannedDefaults[key])):
			// A default tag shows among the resource's own as soon as either side changes it.
			if !isPresent(member.saved) {
				member.saved = savedDefaults[key]
			}
			member.planned = plannedDefaults[key]
			c.add(leaf{kind: memberKind(member), path: at})
		case isSurplus && isPresent(member.saved):
			c.add(leaf{kind: savedKey, path: at})
		case isSurplus:
			c.add(leaf{kind: addedKey, path: at})
		case node.Elem.Kind != schema.Primitive && isPresent(member.saved), isJSONText(member.live) && isJSONText(member.planned):
			c.walk(node.Elem, at, member)
		case !sameMember(member.live, member.planned):
			c.add(leaf{kind: memberKind(member), path: at})
		}
	})
}

func memberKind(v values) kind {
	if sameMember(v.saved, v.planned) && !sameMember(v.saved, v.live) {
		return changed
	}
	return editKind(!sameMember(v.saved, v.live))
}

// walkList compares elements by position for as long as the positions can be
// trusted: the names agree or, without names, the lengths do.
func (c *classifier) walkList(node *schema.Node, path schema.Path, v values) {
	saved, live, planned, unknown := v.saved.Array(), v.live.Array(), v.planned.Array(), v.unknown.Array()
	sameLength := len(saved) == len(live) && len(live) == len(planned)
	aligned := 0
	for ; aligned < min(len(saved), len(live), len(planned)); aligned++ {
		element := values{saved[aligned], live[aligned], planned[aligned], elementAt(unknown, aligned)}
		trusted := sameLength
		if name := element.live.Get("name"); node.Elem.Fields["name"] != nil && name.String() != "" {
			// With no second position, a name is just one more argument of the element.
			trusted = element.saved.Get("name").Raw == name.Raw && element.planned.Get("name").Raw == name.Raw || node.Single()
		}
		if !trusted {
			break
		}
		c.walk(node.Elem, path.Index(aligned), element)
	}
	rest := func(elements []gjson.Result) gjson.Result {
		var text []string
		for _, element := range elements[aligned:] {
			text = append(text, `{"element":true,"value":`+element.Raw+`}`) // so that an empty one still counts
		}
		return gjson.Parse("[" + strings.Join(text, ",") + "]")
	}
	before := len(c.leaves)
	c.whole(leaf{kind: inexact, path: path, why: "an element was added, removed, replaced or moved, and an entry cannot name one that the configuration lacks"},
		values{saved: rest(saved), live: rest(live), planned: rest(planned)})
	if len(c.leaves) > before && c.leaves[before].kind.isEdit() && aligned > 0 {
		// The edit spares the elements before it.
		edit := c.leaves[before]
		c.leaves = c.leaves[:before]
		for position := aligned; position < max(len(live), len(planned)); position++ {
			edit.path = path.Index(position)
			c.add(edit)
		}
	}
}

// walkDynamic finds the changed fields, although only the whole value can be ignored.
func (c *classifier) walkDynamic(path, inner schema.Path, v values) {
	switch {
	case v.isUnknown():
		c.add(leaf{kind: edited, path: path, inner: inner})
	case v.live.Raw == v.planned.Raw && !v.hasUnknown():
	case len(inner) < maxDepth && v.live.IsObject() && v.planned.IsObject():
		v.members(func(key string, member values) { c.walkDynamic(path, inner.Key(key), member) })
	case len(inner) < maxDepth && v.live.IsArray() && len(v.live.Array()) == len(v.planned.Array()):
		saved, planned, unknown := v.saved.Array(), v.planned.Array(), v.unknown.Array()
		for i, live := range v.live.Array() {
			c.walkDynamic(path, inner.Index(i), values{elementAt(saved, i), live, planned[i], elementAt(unknown, i)})
		}
	default:
		c.whole(leaf{kind: inexact, path: path, inner: inner, why: "it has no fixed type, so the schema cannot spell a path inside it"}, v)
	}
}
