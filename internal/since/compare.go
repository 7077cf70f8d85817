package since

import (
	"cmp"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// comparison holds one deployment against the earlier one.
type comparison struct {
	*root
	pairing
	form.Comparer
	frozen map[*config.Resource][]rewrite.Effect
	found  Result
}

func (d *deployment) isSpent() bool { return d.IsSpent() || d.earlier.IsSpent() }

// visit compares a module and those that it calls. IsUntouched is set if nothing that is given to it can differ.
func (c *comparison) visit(m *module, isUntouched bool) {
	isUntouched = isUntouched && c.keepsValues(m.node)
	var resources []*config.Resource
	if !isUntouched {
		resources = m.withEntries()
	}
	for _, r := range resources {
		if !c.revision.now.Selector.SelectsIn(m.node.Module.Installed.CallPaths(), r.Type, r.Name) {
			continue
		}
		for _, is := range m.block(address{r.Type, r.Name}, r).all() {
			if was := is.earlier(); was != nil && was.resource != nil && was.resource.Load() == nil && !m.isSpent() {
				c.compareInstances(was, is)
			}
		}
	}
	for _, child := range m.node.Children() {
		if !c.reachOf(child).hasAny(hasEntries|hasUnread) || m.isSpent() {
			continue
		}
		for _, call := range m.block(address{"module", child.Call.Name}, nil).all() {
			if (child.Err != nil || child.IsForeign()) && !isUntouched {
				c.compareCalls(call)
			}
			if !m.isSpent() && call.inside() != nil {
				c.visit(call.inside(), isUntouched)
			}
		}
	}
}

// compareCalls counts an edit to a call whose module is not at hand, or is so in one version only.
func (c *comparison) compareCalls(is *instance) {
	was, err, at := is.earlier(), is.child.Err, is.parts[0].Range.String()
	isWanted := func(name string) bool { return err != nil || name == "source" || name == "version" }
	if c.isCounted[at] || was == nil || was.child == nil || c.Same(was.arguments(isWanted), is.arguments(isWanted)) {
		return
	}
	if c.isCounted[at] = true; err != nil {
		c.found.skip(at, "an edited module call was not followed, since "+err.Error(), "run terraform init first")
	} else {
		c.found.skip(at, "a module has another version, and only the installed one was read",
			"tfignore audit shows the values that are not deployed")
	}
}

func (c *comparison) frozenIn(r *config.Resource) []rewrite.Effect {
	if _, isDone := c.frozen[r]; !isDone {
		c.frozen[r] = provider.Frozen(r)
	}
	return c.frozen[r]
}

func (c *comparison) isFrozen(r *config.Resource, path schema.Path) bool {
	return slices.ContainsFunc(c.frozenIn(r), func(e rewrite.Effect) bool { return e.Ignores.Covers(path) })
}

// at returns the configured value at a path. The map that holds a provider's default keys too is made up.
func (in *instance) at(path schema.Path) *form.Form {
	if len(path) == 0 {
		return in.once(" all", func() *form.Form { return in.arguments(all) })
	}
	top := in.argument(path[0].Name)
	if defaults := provider.DefaultsOf(in.resource); path[0].Name == defaults.Merged && top.IsNull() {
		top = in.once(" merged", func() *form.Form {
			return in.module.Merge(in.defaultKeys(defaults), in.argument(defaults.Own))
		})
	}
	return in.module.Follow(top, path[1:])
}

// mayDiffer spares most resources the reading of a schema, which tells what their entries cover.
func (c *comparison) mayDiffer(was, is *instance) bool {
	seen := map[string]bool{}
	for _, entry := range is.resource.Active().Entries() {
		top := entry.Path[:min(len(entry.Path), 1)]
		if !seen[top.String()] && !c.Same(was.at(top), is.at(top)) {
			return true
		}
		seen[top.String()] = true
	}
	return false
}

func (c *comparison) compareInstances(was, is *instance) {
	if !c.mayDiffer(was, is) {
		return
	}
	var edits []Edit
	reported := map[string]bool{}
	for _, effect := range c.frozenIn(is.resource) { // the narrowest first
		if move := c.findMove(effect.Entry, was, is); move != nil {
			c.found.Moves = append(c.found.Moves, *move)
			continue
		}
		for _, edit := range c.editsUnder(effect.Ignores, was, is) {
			if key := edit.Path.String(); !reported[key] {
				reported[key], edits = true, append(edits, c.describe(edit, effect, is))
			}
		}
	}
	if edits == nil {
		return
	}
	isReplaced, doubt := c.replacement(was, is)
	switch {
	case isReplaced || is.module.isSpent():
		return
	case is.isOptional():
		edits = slices.DeleteFunc(edits, func(edit Edit) bool { return edit.Doubt != "" })
		doubt = "the module's defaults give it no instance"
	case c.is.MayBeModule && c.needsNewInput(): // the callers have been compared with what they give it
		edits = slices.DeleteFunc(edits, func(edit Edit) bool { return edit.Doubt != "" })
	case doubt == "" && !c.Same(was.existence(), is.existence()):
		doubt = "the source does not tell whether the object exists already"
	}
	for _, edit := range edits {
		if edit.Doubt = cmp.Or(edit.Doubt, c.doubt, doubt); c.isAskedAbout(edit) {
			c.found.Edits = append(c.found.Edits, edit)
		}
	}
}

// isAskedAbout leaves an edit to another run if neither it, its resource nor its environment was asked about.
func (c *comparison) isAskedAbout(edit Edit) bool {
	return !c.changed[edit.Place.Path] || c.within.holds(edit.Place.Path) || c.within.holds(c.is.Path) ||
		c.within.holds(edit.Module.Path)
}

func isPosition(step schema.Step) bool { return step.Kind == schema.IndexStep }

func (c *comparison) editsUnder(path schema.Path, was, is *instance) []form.Edit {
	before, after := was.at(path), is.at(path)
	if c.Same(before, after) {
		return nil
	}
	// An entry does nothing in an element that only one side has.
	for at, step := range path {
		if isPosition(step) && (was.at(path[:at+1]).IsNull() || is.at(path[:at+1]).IsNull()) {
			return nil
		}
	}
	// To take a value out as it is handed over to others is the usual way to do that.
	if after.IsEmpty() && !c.isFrozen(was.resource, path) {
		return nil
	}
	edits := c.Edits(before, after)
	for i := range edits {
		edits[i].Path = slices.Concat(path, edits[i].Path)
	}
	return slices.DeleteFunc(edits, func(edit form.Edit) bool {
		if !edit.IsReorder {
			return false
		}
		node := is.resource.Judge(resolve(is.resource, edit.Path)).Node
		return node != nil && node.Kind == schema.Set
	})
}

// replacement reports whether the object is replaced, and so gets every configured value, or says why it may be.
func (c *comparison) replacement(was, is *instance) (isReplaced bool, doubt string) {
	r := is.resource
	for _, name := range lists.Sorted(append(was.names(), is.names()...)) {
		for _, inside := range provider.MayReplace(r.Type, name) {
			path := slices.Concat(schema.Path{}.Attr(name), inside)
			for _, edit := range c.Edits(was.at(path), is.at(path)) {
				switch {
				case c.isFrozen(r, resolve(r, slices.Concat(path, edit.Path))):
				case edit.IsCertain && provider.Replaces(r.Type, name):
					return true, ""
				case doubt == "":
					doubt = "the change to " + name + " may replace the object"
				}
			}
		}
	}
	if doubt == "" && !c.Same(was.triggers(is), is.triggers(is)) {
		doubt = "replace_triggered_by may replace the object"
	}
	if doubt == "" && config.ProviderReference(was.resource.Argument("provider")) != config.ProviderReference(
		r.Argument("provider")) {
		doubt = "its provider has changed, which may replace the object"
	}
	return false, doubt
}

// triggers returns the arguments of the resources that the newer instance's replace_triggered_by names.
func (in *instance) triggers(newer *instance) *form.Form {
	var arguments []*form.Form
	for _, named := range config.Triggers(newer.parts) {
		if b := in.module.block(address{named.Resource.Type, named.Resource.Name}, nil); b != nil {
			for _, trigger := range b.all() {
				arguments = append(arguments, trigger.at(nil))
			}
		}
	}
	return in.module.List(arguments...)
}

// findMove finds a position in an entry whose element has another name than before.
func (c *comparison) findMove(entry rewrite.Entry, was, is *instance) *Move {
	path := entry.Path
	for at, step := range path {
		if !isPosition(step) || at == 0 {
			continue
		}
		before, after := was.elementNames(path[:at]), is.elementNames(path[:at])
		if step.Index >= min(len(before), len(after)) {
			continue
		}
		old, current := before[step.Index], after[step.Index]
		// An element that only has a new name is still the one that the entry is for.
		isRenamed := !slices.Contains(after, old) && !slices.Contains(before, current)
		if old != "" && current != "" && old != current &&
			(!isRenamed || path[at-1].Name != "metadata" && c.Edits(was.at(path), is.at(path)) != nil) {
			return &Move{Resource: is.resource, Entry: path, Step: at, Was: before, Is: after, Doubt: c.doubt}
		}
	}
	return nil
}

// elementNames returns the name of each element of a list, with "" where that is unknown or secret.
func (in *instance) elementNames(path schema.Path) (names []string) {
	_, elements, complete := in.module.Items(in.at(path))
	for i := 0; complete && i < len(elements); i++ {
		name := in.module.Attr(elements[i], "name")
		text, _ := name.Text()
		if name.IsSecret() {
			text = ""
		}
		names = append(names, text)
	}
	return names
}
