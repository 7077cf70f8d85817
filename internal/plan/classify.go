package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// classifier walks the saved, live and planned values of one instance together.
type classifier struct {
	instance *Instance
	root     *schema.Node
	defaults provider.Defaults
	keyed    provider.KeyedSet
	leaves   []Leaf
}

// classify takes a nil root if there is no schema.
func classify(of *Instance, root *schema.Node, keyed provider.KeyedSet) []Leaf {
	c := classifier{instance: of, root: root, keyed: keyed}
	if r := of.typed(); r != nil {
		c.defaults = provider.DefaultsOf(r)
	}
	if of.LacksSchema = c.root == nil; of.LacksSchema {
		c.walkWithoutSchema()
	} else {
		c.walk(c.root, nil, of.State)
	}
	c.addForcingPaths()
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
	case c.isAddedBlock(node, path, v):
		c.add(Leaf{Kind: AddedBlock, Path: path})
	case node.Kind == schema.List:
		c.walkList(node, path, v)
	case node.Kind == schema.Set:
		if c.isKeyedSet(path) && !v.HasUnknown() {
			v = c.takeSurplusKeys(path, v)
		}
		c.whole(Leaf{Kind: Inexact, Path: path, Whole: outcome.WholeSet}, v)
	case node.Kind == schema.Dynamic:
		c.walkDynamic(path, nil, v)
	case planfile.IsJSONText(v.Live) && planfile.IsJSONText(v.Planned):
		c.whole(Leaf{Kind: Inexact, Path: path, Whole: outcome.WholeJSON}, v)
	case !planfile.IsPresent(v.Saved) && planfile.IsPresent(v.Planned) && c.instance.maySet(path):
		// A 0 or a false that the source has just gained is no provider's way to say "unset".
		c.add(Leaf{Kind: editKind(v), Path: path, isZeroForNull: planfile.Same(v.Live, v.Planned)})
	default:
		c.whole(Leaf{Kind: Changed, Path: path}, v)
	}
}

// isAddedBlock reports whether an outsider has added blocks where the source never
// writes one, so that an entry for all of them hides nothing of the user's.
func (c *classifier) isAddedBlock(node *schema.Node, path schema.Path, v planfile.Values) bool {
	return (node.Kind == schema.List || node.Kind == schema.Set) && node.Elem.Kind == schema.Object &&
		!c.isKeyedSet(path) &&
		len(v.Saved.Array())+len(v.Planned.Array()) == 0 && len(v.Live.Array()) > 0 && !c.instance.maySet(path) &&
		// An empty list says that there are to be none.
		(len(path) > 1 || c.instance.Resource.Argument(path[0].Name) == nil)
}

func (c *classifier) isKeyedSet(path schema.Path) bool {
	return len(path) == 1 && path[0].Name == c.keyed.Field
}

// editKind tells a plain edit from one to a value that has changed outside too.
func editKind(v planfile.Values) Kind {
	if planfile.Same(v.Saved, v.Live) {
		return Edited
	}
	return EditedOnTop
}

func (c *classifier) add(found Leaf) {
	found.Instance, found.Path = c.instance, copyPath(found.Path)
	found.Inner = copyPath(provider.WithoutSecrets(c.instance.Instance, found.Inner))
	c.leaves = append(c.leaves, found)
}

// whole adds a leaf as given if an outsider alone changed it, and else as an edit.
func (c *classifier) whole(outside Leaf, v planfile.Values) {
	switch {
	case v.HasUnknown() && outside.Kind != Inexact:
		outside.Kind, outside.IsUnknown = editKind(v), true
	case planfile.Same(v.Live, v.Planned):
		return
	case planfile.Same(v.Saved, v.Live):
		outside.Kind = Edited
	case !planfile.Same(v.Saved, v.Planned):
		outside.Kind = EditedOnTop
	}
	c.add(outside)
}

// walkUnknown takes a value that is known only after apply for an edit, unless
// it is the provider that fills it in.
func (c *classifier) walkUnknown(node *schema.Node, path schema.Path, v planfile.Values) {
	if node.Computed() && !c.instance.maySet(path) {
		return
	}
	if node.Kind != schema.Map && !planfile.Same(v.Saved, v.Live) {
		c.add(Leaf{Kind: UnderUnknown, Path: path})
		return
	}
	c.add(Leaf{Kind: Edited, Path: path, IsUnknown: true, isUnknownMap: node.Kind == schema.Map})
	if node.Kind == schema.Map {
		v.Members(func(key string, member planfile.Values) {
			if !planfile.SameMember(member.Saved, member.Live) {
				c.add(Leaf{Kind: UnderUnknown, Path: path.Key(key)})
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
			c.walkDefaults(member)
		}
	})
}

// walkDefaults finds the changes to a provider's default keys that show only in the merged map.
func (c *classifier) walkDefaults(merged planfile.Values) {
	own := schema.Path{}.Attr(c.defaults.Own)
	if c.instance.Text != nil {
		c.walkDefaultsInText(own, merged)
		return
	}
	for _, key := range c.defaults.Deleted(c.instance.Instance) {
		c.add(Leaf{Kind: DeletedDefault, Path: own.Key(key)})
	}
	saved, planned := c.instance.defaultKeys(own)
	if !merged.IsUnknown() && !maps.EqualFunc(saved, planned, planfile.SameMember) &&
		!planfile.Same(merged.Live, merged.Planned) {
		c.add(Leaf{Kind: Edited, Path: schema.Path{}.Attr(c.defaults.Merged)})
	}
}

// walkDefaultsInText has no saved values, so it only finds that some key differs in the merged map alone.
func (c *classifier) walkDefaultsInText(own schema.Path, merged planfile.Values) {
	differs := false
	merged.Members(func(key string, member planfile.Values) {
		beside := c.instance.At(own.Key(key))
		differs = differs ||
			!planfile.SameMember(member.Live, member.Planned) && planfile.SameMember(beside.Live, beside.Planned)
	})
	if differs && !merged.IsUnknown() {
		c.add(Leaf{Kind: Edited, Path: schema.Path{}.Attr(c.defaults.Merged), isMerged: true})
	}
}

func (c *classifier) walkMap(node *schema.Node, path schema.Path, v planfile.Values) {
	savedDefaults, plannedDefaults := c.instance.defaultKeys(path)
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
			c.add(Leaf{Kind: memberKind(member), Path: at, DeletesKey: !planfile.IsPresent(member.Planned)})
		case isSurplus && planfile.IsPresent(member.Saved):
			c.add(Leaf{Kind: SavedKey, Path: at, DeletesKey: true})
		case isSurplus:
			c.add(Leaf{Kind: AddedKey, Path: at, DeletesKey: true})
		case node.Elem.Kind != schema.Primitive && planfile.IsPresent(member.Saved), planfile.IsJSONText(member.Live) &&
			planfile.IsJSONText(member.Planned):
			c.walk(node.Elem, at, member)
		case !planfile.SameMember(member.Live, member.Planned):
			c.add(Leaf{Kind: memberKind(member), Path: at})
		}
	})
}

func memberKind(v planfile.Values) Kind {
	switch {
	case planfile.SameMember(v.Saved, v.Live):
		return Edited
	case planfile.SameMember(v.Saved, v.Planned):
		return Changed
	}
	return EditedOnTop
}

// walkList compares elements by position for as long as the positions can be
// trusted: the names agree or, without names, the lengths do.
func (c *classifier) walkList(node *schema.Node, path schema.Path, v planfile.Values) {
	saved, live, planned, unknown := v.Saved.Array(), v.Live.Array(), v.Planned.Array(), v.Unknown.Array()
	if node.Single() && len(saved) == 0 && len(live) == 1 && len(planned) == 1 {
		saved = []gjson.Result{{}} // The provider has filled in the block since, and its one position is certain.
	}
	sameLength := len(saved) == len(live) && len(live) == len(planned)
	aligned := 0
	for ; aligned < min(len(saved), len(live), len(planned)); aligned++ {
		element := planfile.Values{Saved: saved[aligned], Live: live[aligned], Planned: planned[aligned],
			Unknown: planfile.ElementAt(unknown, aligned)}
		trusted := sameLength
		if name := element.Live.Get("name"); node.Elem.Fields["name"] != nil && name.String() != "" {
			// With no second position, a name is just one more argument of the element.
			trusted = element.Saved.Get("name").Raw == name.Raw && element.Planned.Get("name").Raw == name.Raw ||
				node.Single()
		}
		if !trusted {
			break
		}
		c.walk(node.Elem, path.Index(aligned), element)
	}
	rest := func(elements []gjson.Result) gjson.Result {
		return jsonList(lists.Map(elements[aligned:], func(element gjson.Result) string {
			return `{"element":true,"value":` + element.Raw + `}` // so that an empty one still counts
		}))
	}
	before := len(c.leaves)
	c.whole(Leaf{Kind: Inexact, Path: path, Whole: outcome.WholeList},
		planfile.Values{Saved: rest(saved), Live: rest(live), Planned: rest(planned)})
	if len(c.leaves) > before && c.leaves[before].Kind.IsEdit() && aligned > 0 && c.instance.Text == nil {
		// The edit spares the elements before it.
		edit := c.leaves[before]
		c.leaves = c.leaves[:before]
		for position := aligned; position < max(len(live), len(planned)); position++ {
			edit.Path = path.Index(position)
			c.add(edit)
		}
	}
}

// walkDynamic finds the changed fields, although only the whole value can be ignored.
func (c *classifier) walkDynamic(path, inner schema.Path, v planfile.Values) {
	switch {
	case v.IsUnknown():
		c.add(Leaf{Kind: Edited, Path: path, Inner: inner, IsUnknown: true})
	case v.Live.Raw == v.Planned.Raw && !v.HasUnknown():
	case len(inner) < planfile.MaxDepth && v.Live.IsObject() && v.Planned.IsObject():
		v.Members(func(key string, member planfile.Values) { c.walkDynamic(path, inner.Key(key), member) })
	case len(inner) < planfile.MaxDepth && v.Live.IsArray() && len(v.Live.Array()) == len(v.Planned.Array()):
		saved, planned, unknown := v.Saved.Array(), v.Planned.Array(), v.Unknown.Array()
		for i, live := range v.Live.Array() {
			c.walkDynamic(path, inner.Index(i),
				planfile.Values{Saved: planfile.ElementAt(saved, i), Live: live, Planned: planned[i],
					Unknown: planfile.ElementAt(unknown, i)})
		}
	default:
		c.whole(Leaf{Kind: Inexact, Path: path, Inner: inner, Whole: outcome.WholeDynamic}, v)
	}
}

// takeSurplusKeys adds a leaf for each key of a keyed set that is live and not
// planned, and returns the set without those.
func (c *classifier) takeSurplusKeys(path schema.Path, v planfile.Values) planfile.Values {
	state := c.instance.State
	saved, planned := c.keyed.Keys(state.Saved), c.keyed.Keys(state.Planned)
	surplus := slices.DeleteFunc(c.keyed.Keys(state.Live), func(key string) bool {
		return slices.Contains(planned, key)
	})
	for _, key := range surplus {
		found := Leaf{Kind: AddedKey, Path: path.Key(key), InKeyedSet: true, DeletesKey: true}
		if slices.Contains(saved, key) {
			found.Kind = SavedKey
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
		return jsonList(kept)
	}
	return planfile.Values{Saved: without(v.Saved), Live: without(v.Live), Planned: v.Planned}
}

func jsonList(elements []string) gjson.Result {
	return gjson.Parse("[" + strings.Join(elements, ",") + "]")
}

// SchemaOf returns the schema that a plan of the resource is read with.
func SchemaOf(r *config.Resource) (*schema.Node, error) {
	if err := r.Load(); err != nil {
		return nil, err
	}
	fitting, err := r.Fitting()
	if err != nil {
		return nil, err
	}
	return fitting[0].Node, nil
}

// walkWithoutSchema compares whole arguments, for lack of a schema.
func (c *classifier) walkWithoutSchema() {
	r := c.instance.Resource
	c.instance.State.Members(func(name string, v planfile.Values) {
		switch path := (schema.Path{}).Attr(name); {
		case !v.IsUnknown():
			c.whole(Leaf{Kind: Changed, Path: path}, v)
		case r != nil && r.Argument(name) != nil: // the provider fills in the others
			c.add(Leaf{Kind: editKind(v), Path: path, IsUnknown: true})
		}
	})
}

// addForcingPaths gives a leaf to each path that forces a replacement and has
// none, as when an import left null where the provider plans a zero.
func (c *classifier) addForcingPaths() {
	for _, forcing := range c.instance.ReplacePaths.Array() {
		steps := forcing.Array()
		if len(steps) > 0 && !slices.ContainsFunc(c.leaves, func(l Leaf) bool { return overlaps(l.Path, steps) }) {
			path := spell(c.root, steps)
			c.add(Leaf{Kind: Edited, Path: path, IsUnknown: planfile.IsMarked(c.instance.State.Unknown, path)})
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
