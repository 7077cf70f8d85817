package drift

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// kind is who changed a leaf, as far as the plan shows.
type kind int

const (
	addedKey    kind = iota // an outsider added a key to a map
	changed                 // an outsider changed or removed what is there
	savedKey                // a key in state and not in the configuration: either side may have done it
	inexact                 // an outsider changed something that no entry can single out
	edited                  // the configuration changed
	editedOnTop             // both did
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
	leaves   []leaf
}

func classify(of *instance, node *schema.Node) []leaf {
	c := classifier{instance: of}
	if of.actions != "no-op" {
		c.walk(node, nil, of.state)
	}
	return c.leaves
}

func (c *classifier) walk(node *schema.Node, path schema.Path, v values) {
	switch {
	case node.ReadOnly():
	case v.unknown.Type == gjson.True:
		// A value that is known only after apply may be an edit, unless the provider fills it in.
		if !node.Computed() || c.instance.actions == "update" && !same(v.saved, v.live) {
			c.add(leaf{kind: edited, path: path})
		}
	case v.live.Raw == v.planned.Raw && !strings.Contains(v.unknown.Raw, "true"):
	case node.Kind == schema.Object && (v.live.IsObject() && v.planned.IsObject()):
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
	default:
		c.whole(leaf{kind: changed, path: path}, v)
	}
}

func (c *classifier) add(found leaf) {
	found.instance = c.instance
	c.leaves = append(c.leaves, found)
}

// whole adds a leaf as given if an outsider alone changed it, and else as an edit.
func (c *classifier) whole(outside leaf, v values) {
	switch {
	case strings.Contains(v.unknown.Raw, "true") && outside.kind != inexact:
		outside.kind = edited
	case same(v.live, v.planned):
		return
	case same(v.saved, v.live):
		outside.kind = edited
	case !same(v.saved, v.planned):
		outside.kind = editedOnTop
	}
	c.add(outside)
}

// members splits values that are objects by key, in order.
func (v values) members(visit func(key string, member values)) {
	saved, live, planned, unknown := v.saved.Map(), v.live.Map(), v.planned.Map(), v.unknown.Map()
	keys := slices.Collect(maps.Keys(live))
	for _, other := range []map[string]gjson.Result{planned, unknown} {
		for key := range other {
			if _, ok := live[key]; !ok {
				keys = append(keys, key)
			}
		}
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		visit(key, values{saved[key], live[key], planned[key], unknown[key]})
	}
}

func (c *classifier) walkObject(node *schema.Node, path schema.Path, v values) {
	v.members(func(name string, member values) {
		if field := node.Fields[name]; field != nil && (name != provider.AllTags || node.Fields["tags"] == nil) &&
			(member.live.Raw != member.planned.Raw || member.unknown.Exists()) {
			c.walk(field, path.Attr(name), member)
		}
	})
}

func (c *classifier) walkMap(node *schema.Node, path schema.Path, v values) {
	v.members(func(key string, member values) {
		isSaved, isLive, isPlanned := member.saved.Type != gjson.Null, member.live.Type != gjson.Null, member.planned.Type != gjson.Null
		switch at := path.Key(key); {
		case member.unknown.Type == gjson.True, isPlanned && !isSaved && member.live.Raw != member.planned.Raw:
			c.add(leaf{kind: edited, path: at})
		case isLive && !isPlanned && isSaved:
			c.add(leaf{kind: savedKey, path: at})
		case isLive && !isPlanned && !c.isDefaultTag(path, key):
			c.add(leaf{kind: addedKey, path: at})
		case isLive && !isPlanned:
			c.add(leaf{kind: changed, path: at})
		case node.Elem.Kind == schema.Primitive && isPlanned && member.saved.String() != member.planned.String() && member.live.String() != member.planned.String():
			// In a map, "" and "false" are values like any other.
			if member.saved.String() == member.live.String() {
				c.add(leaf{kind: edited, path: at})
			} else {
				c.add(leaf{kind: editedOnTop, path: at})
			}
		default:
			c.walk(node.Elem, at, member)
		}
	})
}

// isDefaultTag recognises a tag of the provider's whose value an outsider
// changed, which shows in tags as if it were new.
func (c *classifier) isDefaultTag(path schema.Path, key string) bool {
	return len(path) == 1 && path[0].Name == "tags" && c.instance.state.planned.Get(provider.AllTags).Get(gjson.Escape(key)).Exists()
}

// walkList compares elements by position for as long as the positions can be
// trusted: the lengths agree, or else the names do.
func (c *classifier) walkList(node *schema.Node, path schema.Path, v values) {
	saved, live, planned, unknown := v.saved.Array(), v.live.Array(), v.planned.Array(), v.unknown.Array()
	sameLength := len(saved) == len(live) && len(live) == len(planned)
	aligned := 0
	for ; aligned < min(len(saved), len(live), len(planned)); aligned++ {
		name := live[aligned].Get("name")
		named := node.Elem.Fields["name"] != nil && name.String() != ""
		isLone := len(live) == 1 && sameLength
		if !isLone && (named && (saved[aligned].Get("name").Raw != name.Raw || planned[aligned].Get("name").Raw != name.Raw) || !named && !sameLength) {
			break
		}
		element := values{saved: saved[aligned], live: live[aligned], planned: planned[aligned]}
		if aligned < len(unknown) {
			element.unknown = unknown[aligned]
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
	c.whole(leaf{kind: inexact, path: path, why: "an element was added, removed or moved, and an entry cannot name one that the configuration lacks"},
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
	case v.live.Raw == v.planned.Raw, v.unknown.Type == gjson.True:
	case len(inner) < maxValueDepth && v.live.IsObject() && v.planned.IsObject():
		v.members(func(key string, member values) { c.walkDynamic(path, inner.Key(key), member) })
	case len(inner) < maxValueDepth && v.live.IsArray() && len(v.live.Array()) == len(v.planned.Array()):
		saved, planned, unknown := v.saved.Array(), v.planned.Array(), v.unknown.Array()
		for i, live := range v.live.Array() {
			c.walkDynamic(path, inner.Index(i), values{at(saved, i), live, planned[i], at(unknown, i)})
		}
	default:
		c.whole(leaf{kind: inexact, path: path, inner: inner, why: "it has no fixed type, so the schema cannot spell a path inside it"}, v)
	}
}

func at(elements []gjson.Result, i int) gjson.Result {
	if i < len(elements) {
		return elements[i]
	}
	return gjson.Result{}
}

func isJSONText(v gjson.Result) bool {
	text := strings.TrimSpace(v.Str)
	return strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") || strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]")
}

// same compares by meaning. Providers write an unset value as null, as an empty
// collection or as its type's zero, and not always the same way.
func same(a, b gjson.Result) bool {
	return a.Raw == b.Raw || canonical(a, 0) == canonical(b, 0)
}

func canonical(v gjson.Result, depth int) string {
	var parts []string
	switch {
	case v.Type == gjson.Null, v.Type == gjson.False, v.Raw == `""`, v.Raw == "0":
		return ""
	case v.Type == gjson.String:
		return `"` + strings.ReplaceAll(v.Str, `"`, `""`) + `"`
	case v.Type != gjson.JSON || depth > maxValueDepth:
		return v.Raw
	case v.IsArray():
		for _, element := range v.Array() {
			parts = append(parts, canonical(element, depth+1)+",")
		}
	default:
		v.ForEach(func(key, member gjson.Result) bool {
			if text := canonical(member, depth+1); text != "" {
				parts = append(parts, key.Raw+":"+text+",")
			}
			return true
		})
		slices.Sort(parts)
	}
	if parts == nil {
		return ""
	}
	return v.Raw[:1] + strings.Join(parts, "") + "}"
}

// valueAt follows an exact path through a value.
func valueAt(v gjson.Result, path schema.Path) gjson.Result {
	for _, step := range path {
		if step.Kind == schema.IndexStep {
			v = at(v.Array(), step.Index)
		} else {
			v = v.Get(gjson.Escape(step.Name))
		}
	}
	return v
}
