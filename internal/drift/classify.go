package drift

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/planfile"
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

func (k kind) isEdit() bool { return k == edited || k == editedOnTop || k == underUnknown }

// leaf is one difference between the live object and the plan.
type leaf struct {
	kind kind
	path schema.Path
	// why says what makes the leaf inexact.
	why string
	// inner is the path inside a dynamic value.
	inner schema.Path
	// inKeyedSet is set for a key that only a provider's setting reaches.
	inKeyedSet bool
	instance   *planfile.Instance
}

// classifier walks the saved, live and planned values of one instance together.
type classifier struct {
	instance *planfile.Instance
	root     *schema.Node
	bodies   []hcl.Body
	defaults provider.Defaults
	keyed    provider.KeyedSet
	leaves   []leaf
}

func classify(of *planfile.Instance, root *schema.Node, r *config.Resource) []leaf {
	c := classifier{instance: of, root: root, bodies: r.Bodies, defaults: provider.DefaultsOf(r), keyed: provider.PlanHooksOf(r).KeyedSet}
	if of.IsChanged() {
		c.walk(root, nil, of.State)
	}
	return c.leaves
}

func (c *classifier) walk(node *schema.Node, path schema.Path, v planfile.Values) {
	switch {
	case node.ReadOnly():
	case v.IsUnknown():
		c.walkUnknown(node, path, v)
	case v.Live.Raw == v.Planned.Raw && !v.HasUnknown():
	case node.Kind == schema.Object && v.Live.IsObject() && v.Planned.IsObject():
		c.walkObject(node, path, v)
	case node.Kind == schema.Map:
		c.walkMap(node, path, v)
	case node.Kind == schema.List:
		c.walkList(node, path, v)
	case node.Kind == schema.Set:
		if len(path) == 1 && path[0].Name == c.keyed.Field && !v.HasUnknown() {
			v = c.takeSurplusKeys(path, v)
		}
		c.whole(leaf{kind: inexact, path: path, why: "it is a set, and no entry can reach inside one"}, v)
	case node.Kind == schema.Dynamic:
		c.walkDynamic(path, nil, v)
	case planfile.IsJSONText(v.Live) && planfile.IsJSONText(v.Planned):
		c.whole(leaf{kind: inexact, path: path, why: "it is JSON text, and no entry can reach inside a string"}, v)
	case !planfile.IsPresent(v.Saved) && planfile.IsPresent(v.Planned) && c.mayBeSet(path):
		// A 0 or a false that the source has just gained is no provider's way to say "unset".
		c.add(leaf{kind: editKind(!planfile.Same(v.Saved, v.Live)), path: path})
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
func (c *classifier) whole(outside leaf, v planfile.Values) {
	switch {
	case v.HasUnknown() && outside.kind != inexact:
		outside.kind = editKind(!planfile.Same(v.Saved, v.Live))
	case planfile.Same(v.Live, v.Planned):
		return
	case planfile.Same(v.Saved, v.Live):
		outside.kind = edited
	case !planfile.Same(v.Saved, v.Planned):
		outside.kind = editedOnTop
	}
	c.add(outside)
}

// walkUnknown takes a value that is known only after apply for an edit, unless
// it is the provider that fills it in.
func (c *classifier) walkUnknown(node *schema.Node, path schema.Path, v planfile.Values) {
	if node.Computed() && !c.mayBeSet(path) {
		return
	}
	if node.Kind != schema.Map && !planfile.Same(v.Saved, v.Live) {
		c.add(leaf{kind: underUnknown, path: path})
		return
	}
	c.add(leaf{kind: edited, path: path})
	if node.Kind == schema.Map {
		v.Members(func(key string, member planfile.Values) {
			if !planfile.SameMember(member.Saved, member.Live) {
				c.add(leaf{kind: underUnknown, path: path.Key(key)})
			}
		})
	}
}

func (c *classifier) walkObject(node *schema.Node, path schema.Path, v planfile.Values) {
	v.Members(func(name string, member planfile.Values) {
		switch field := node.Fields[name]; {
		case field == nil, member.Live.Raw == member.Planned.Raw && !member.Unknown.Exists():
		case !c.defaults.IsMerged(node, name):
			c.walk(field, path.Attr(name), member)
		case len(path) == 0:
			for _, key := range c.defaults.Deleted(c.instance) {
				c.add(leaf{kind: deletedDefault, path: path.Attr(c.defaults.Own).Key(key)})
			}
		}
	})
}

func (c *classifier) walkMap(node *schema.Node, path schema.Path, v planfile.Values) {
	savedDefaults, plannedDefaults := c.defaults.InPlan(c.instance, path)
	v.Members(func(key string, member planfile.Values) {
		isSurplus := planfile.IsPresent(member.Live) && !planfile.IsPresent(member.Planned)
		switch at := path.Key(key); {
		case member.IsUnknown():
			c.walkUnknown(node.Elem, at, member)
		case isSurplus && (planfile.IsPresent(savedDefaults[key]) || planfile.IsPresent(plannedDefaults[key])):
			// A default tag shows among the resource's own as soon as either side changes it.
			if !planfile.IsPresent(member.Saved) {
				member.Saved = savedDefaults[key]
			}
			member.Planned = plannedDefaults[key]
			c.add(leaf{kind: memberKind(member), path: at})
		case isSurplus && planfile.IsPresent(member.Saved):
			c.add(leaf{kind: savedKey, path: at})
		case isSurplus:
			c.add(leaf{kind: addedKey, path: at})
		case node.Elem.Kind != schema.Primitive && planfile.IsPresent(member.Saved), planfile.IsJSONText(member.Live) && planfile.IsJSONText(member.Planned):
			c.walk(node.Elem, at, member)
		case !planfile.SameMember(member.Live, member.Planned):
			c.add(leaf{kind: memberKind(member), path: at})
		}
	})
}

func memberKind(v planfile.Values) kind {
	if planfile.SameMember(v.Saved, v.Planned) && !planfile.SameMember(v.Saved, v.Live) {
		return changed
	}
	return editKind(!planfile.SameMember(v.Saved, v.Live))
}

// walkList compares elements by position for as long as the positions can be
// trusted: the names agree or, without names, the lengths do.
func (c *classifier) walkList(node *schema.Node, path schema.Path, v planfile.Values) {
	saved, live, planned, unknown := v.Saved.Array(), v.Live.Array(), v.Planned.Array(), v.Unknown.Array()
	sameLength := len(saved) == len(live) && len(live) == len(planned)
	aligned := 0
	for ; aligned < min(len(saved), len(live), len(planned)); aligned++ {
		element := planfile.Values{Saved: saved[aligned], Live: live[aligned], Planned: planned[aligned], Unknown: planfile.ElementAt(unknown, aligned)}
		trusted := sameLength
		if name := element.Live.Get("name"); node.Elem.Fields["name"] != nil && name.String() != "" {
			// With no second position, a name is just one more argument of the element.
			trusted = element.Saved.Get("name").Raw == name.Raw && element.Planned.Get("name").Raw == name.Raw || node.Single()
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
		planfile.Values{Saved: rest(saved), Live: rest(live), Planned: rest(planned)})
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
func (c *classifier) walkDynamic(path, inner schema.Path, v planfile.Values) {
	switch {
	case v.IsUnknown():
		c.add(leaf{kind: edited, path: path, inner: inner})
	case v.Live.Raw == v.Planned.Raw && !v.HasUnknown():
	case len(inner) < planfile.MaxDepth && v.Live.IsObject() && v.Planned.IsObject():
		v.Members(func(key string, member planfile.Values) { c.walkDynamic(path, inner.Key(key), member) })
	case len(inner) < planfile.MaxDepth && v.Live.IsArray() && len(v.Live.Array()) == len(v.Planned.Array()):
		saved, planned, unknown := v.Saved.Array(), v.Planned.Array(), v.Unknown.Array()
		for i, live := range v.Live.Array() {
			c.walkDynamic(path, inner.Index(i), planfile.Values{Saved: planfile.ElementAt(saved, i), Live: live, Planned: planned[i], Unknown: planfile.ElementAt(unknown, i)})
		}
	default:
		c.whole(leaf{kind: inexact, path: path, inner: inner, why: "it has no fixed type, so the schema cannot spell a path inside it"}, v)
	}
}

// takeSurplusKeys adds a leaf for each key of a keyed set that is live and not
// planned, and returns the set without those.
func (c *classifier) takeSurplusKeys(path schema.Path, v planfile.Values) planfile.Values {
	state := c.instance.State
	saved, planned := c.keyed.Keys(state.Saved), c.keyed.Keys(state.Planned)
	surplus := slices.DeleteFunc(c.keyed.Keys(state.Live), func(key string) bool { return slices.Contains(planned, key) })
	for _, key := range surplus {
		found := leaf{kind: addedKey, path: path.Key(key), inKeyedSet: true}
		if slices.Contains(saved, key) {
			found.kind = savedKey
		}
		c.add(found)
	}
	without := func(set gjson.Result) gjson.Result {
		var kept []string
		for _, element := range set.Array() {
			if !slices.Contains(surplus, element.Get(c.keyed.Key).String()) {
				kept = append(kept, element.Raw)
			}
		}
		return gjson.Parse("[" + strings.Join(kept, ",") + "]")
	}
	return planfile.Values{Saved: without(v.Saved), Live: without(v.Live), Planned: v.Planned}
}
