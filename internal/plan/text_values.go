package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/plantext"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// maxFillers bounds the hidden elements that are spelled out for one instance, since a short comment can claim any
// number of them.
const maxFillers = 4096

// sides is a part of an instance as JSON. An empty string stands for null.
type sides struct{ live, planned, unknown string }

// rebuilder turns the text of one instance into the values that its JSON would have. What the text hides as unchanged
// is left out of both sides, or filled in alike where it holds a position. A change that it hides is never taken for
// unset: it goes into gaps.
type rebuilder struct {
	of      *Instance
	state   planfile.Values
	gaps    []gap
	forcing []schema.Path
	// doubts holds the possible positions of the elements that had to be put at their first, by the path they got.
	doubts  map[string][]int
	fillers int
}

// gap is a change that the text does not spell out.
type gap struct {
	path schema.Path
	why  string
}

const (
	hiddenAsSensitive = "is sensitive, so the text does not show which part of it differs"
	hiddenPositions   = "differs, and the text does not show at which positions"
	hiddenByCut       = "differs in lines that are missing or cannot be read"
	hiddenByMisfit    = "differs, and its elements in the text do not fit those in the source"
	hiddenShape       = "differs in a way that the schema at hand does not describe"
)

// rebuild takes the live values for the saved ones too, since a text shows none of those.
func (b *rebuilder) rebuild(root *schema.Node) {
	v := b.value(b.of.Text.Node, root, nil, b.of.Resource != nil)
	live := gjson.Parse(v.live)
	b.state = planfile.Values{Saved: live, Live: live, Planned: gjson.Parse(v.planned),
		Unknown: gjson.Parse(v.unknown)}
}

// replacePaths spells what forces a replacement as a plan's JSON does.
func (b *rebuilder) replacePaths() gjson.Result {
	return jsonList(lists.Map(b.forcing, func(path schema.Path) string {
		return jsonList(lists.Map(planfile.Steps(path), source.QuoteJSON)).Raw
	}))
}

// value takes a nil node inside what is only compared whole. InSource is set while the path is known to be the
// source's own.
func (b *rebuilder) value(n *plantext.Node, node *schema.Node, path schema.Path, inSource bool) (v sides) {
	if n.Forces && len(path) > 0 {
		b.forcing = append(b.forcing, path)
	}
	if node != nil && node.ReadOnly() {
		node = nil
	}
	hasParts := node != nil && slices.Contains([]schema.Kind{schema.Object, schema.List, schema.Map}, node.Kind)
	isChanged := n.Mark == plantext.Changed && !n.IsUnknown
	switch {
	case n.IsSensitive && inSource && node != nil && node.Computed() && !b.of.maySet(path):
		return sides{} // The text says "sensitive" in place of "known after apply".
	case hasParts && n.IsSensitive && n.Mark != plantext.Same && !n.IsUnknown && (isChanged || node.Kind == schema.Map):
		return b.hide(path, hiddenAsSensitive)
	case hasParts && !n.IsSensitive && !n.IsUnknown && !fits(n, node):
		if n.Mark == plantext.Same {
			return sides{}
		}
		return b.hide(path, hiddenShape)
	case n.IsCut && isChanged && hasParts && len(path) > 0 && !slices.ContainsFunc(n.Children, differs):
		return b.hide(path, hiddenByCut)
	case n.Form == plantext.JSONText:
		v = sides{live: `"[0]"`, planned: `"[1]"`}
	case n.Form == plantext.Opaque, n.IsSensitive:
		v = sides{live: `"(not shown)"`, planned: notShown}
	case n.Form == plantext.Plain && node != nil && node.Kind == schema.Primitive &&
		path[len(path)-1].Kind != schema.AttrStep:
		v = sides{live: asElement(n.Old), planned: asElement(n.New)}
	case n.Form == plantext.Plain:
		v = sides{live: n.Old, planned: n.New}
	case n.Form == plantext.List:
		v = b.elements(n, node, path, inSource)
	default:
		v = b.members(n, node, path, inSource)
	}
	switch {
	case n.Mark == plantext.Same && (n.Form == plantext.JSONText || n.Form == plantext.Opaque || n.IsSensitive):
		v.planned = v.live
	case n.Mark == plantext.Added:
		v.live = ""
	case n.Mark == plantext.Removed:
		v.planned, v.unknown = "", ""
	}
	if n.IsUnknown && n.Mark != plantext.Same {
		v.planned, v.unknown = "", "true"
	}
	return v
}

// asElement undoes Terraform's way of printing an empty string in a map or a list.
func asElement(value string) string {
	if value == "null" {
		return `""`
	}
	return value
}

// notShown stands for a planned value that the text does not give.
const notShown = `"(not shown either)"`

func fits(n *plantext.Node, node *schema.Node) bool {
	if n.Form == plantext.Plain {
		return !slices.ContainsFunc([]string{n.Old, n.New}, func(v string) bool {
			return v != "null" && v != "{}" && v != "[]"
		})
	}
	if node.Kind == schema.List {
		return n.Form == plantext.List
	}
	return n.Form == plantext.Object || n.Form == plantext.Block
}

func (b *rebuilder) hide(path schema.Path, why string) sides {
	b.gaps = append(b.gaps, gap{path, why})
	return sides{}
}

// members rebuilds a block, an object or a map.
func (b *rebuilder) members(n *plantext.Node, node *schema.Node, path schema.Path, inSource bool) sides {
	var all joined
	for _, group := range lists.GroupBy(n.Children, func(child *plantext.Node) string { return child.Name }) {
		name, at, inner := group[0].Name, path, (*schema.Node)(nil)
		switch {
		case node == nil && len(path) > 0:
		case node == nil:
			at = path.Attr(name)
		case node.Kind == schema.Dynamic:
			inner = node
		case node.Kind == schema.Map:
			at, inner = path.Key(name), node.Elem
		case node.Kind == schema.Object:
			if at, inner = path.Attr(name), node.Fields[name]; inner == nil && slices.ContainsFunc(group, differs) {
				b.hide(at, hiddenShape)
			}
		}
		if group[0].Form == plantext.Block && !group[0].IsUnknown {
			all.add(source.QuoteJSON(name)+":", b.blocks(n, group, inner, at, inSource))
		} else {
			all.add(source.QuoteJSON(name)+":", b.value(group[0], inner, at, inSource))
		}
	}
	return all.within("{", "}")
}

func differs(n *plantext.Node) bool { return n.Mark != plantext.Same }

// blocks rebuilds those of one kind in a parent.
func (b *rebuilder) blocks(parent *plantext.Node, group []*plantext.Node, node *schema.Node, path schema.Path,
	inSource bool) sides {
	switch {
	case node == nil, node.Kind == schema.Set, node.ReadOnly():
		return b.inOrder(group, nil, path, false)
	case node.Kind == schema.Object:
		return b.value(group[0], node, path, inSource)
	case node.Kind == schema.Map:
		byLabel := &plantext.Node{}
		for _, each := range group {
			labelled := *each
			labelled.Name, labelled.Form = each.Label, plantext.Object
			byLabel.Children = append(byLabel.Children, &labelled)
		}
		return b.members(byLabel, node, path, inSource)
	case node.Kind != schema.List:
		return b.hide(path, hiddenShape)
	case node.Single():
		return b.inOrder(group, node.Elem, path, inSource)
	case b.lacksCounts(parent):
		return b.amongHidden(group, maxFillers, node, path, inSource)
	}
	return b.amongHidden(group, parent.Hidden, node, path, inSource)
}

// elements rebuilds a list or a set that is written with brackets.
func (b *rebuilder) elements(n *plantext.Node, node *schema.Node, path schema.Path, inSource bool) sides {
	shown := lists.Filter(n.Children, func(child *plantext.Node) bool { return !isSkipped(child) })
	if node == nil || node.Kind != schema.List && node.Kind != schema.Dynamic {
		return b.inOrder(shown, nil, path, false)
	}
	// A list of nested attributes counts its hidden elements last. Any other shows the neighbours of a change.
	last := len(n.Children) - 1
	countsLast := last > 0 && isSkipped(n.Children[last]) && differs(n.Children[last-1])
	if countsLast && node.Kind == schema.List && !slices.ContainsFunc(n.Children[:last], isSkipped) && !n.IsCut {
		return b.amongHidden(n.Children[:last], n.Children[last].Hidden, node, path, inSource)
	}
	live, planned, hidden, isShifted := 0, 0, 0, false
	for _, each := range n.Children {
		isShifted = isShifted || live != planned && each.Mark != plantext.Added && each.Mark != plantext.Removed
		if hidden += each.Hidden; each.Mark == plantext.Added {
			planned++
		} else if each.Mark == plantext.Removed {
			live++
		}
	}
	kept := len(shown) - live + hidden
	if inSource && node.Kind == schema.List && n.Mark == plantext.Changed && !n.IsUnknown &&
		b.hasOtherLength(node, path, kept) {
		return b.hide(path, hiddenByMisfit)
	}
	// Positions are compared where the lengths agree, and that takes the values which have moved.
	isLost := b.lacksCounts(n) || countsLast || isShifted && live == planned || b.fillers+hidden > maxFillers
	switch {
	case isLost && n.Mark == plantext.Same:
		return sides{}
	case isLost && (node.Kind == schema.Dynamic || n.Mark != plantext.Changed || n.IsUnknown):
		return sides{live: "[" + filler + "]", planned: notShown}
	case isLost:
		return b.hide(path, hiddenPositions)
	case node.Kind == schema.Dynamic:
		return b.inOrder(n.Children, node, path, false)
	}
	return b.inOrder(n.Children, node.Elem, path, inSource)
}

func (b *rebuilder) lacksCounts(n *plantext.Node) bool { return n.IsCut || !b.of.Text.HasCounts }

func isSkipped(n *plantext.Node) bool { return n.Form == plantext.Skipped }

// inOrder rebuilds elements whose positions follow from their order.
func (b *rebuilder) inOrder(elements []*plantext.Node, node *schema.Node, path schema.Path, inSource bool) sides {
	var all joined
	for _, each := range elements {
		if isSkipped(each) {
			b.fillers += each.Hidden
			for range each.Hidden {
				all.add("", sides{filler, filler, "false"})
			}
			continue
		}
		at := path
		if node != nil && node.Kind != schema.Dynamic {
			at = path.Index(len(all.planned))
		}
		v := b.value(each, node, at, inSource && b.doubts[at.String()] == nil)
		if v == (sides{}) {
			v = sides{live: filler, planned: filler}
		}
		if v.planned != "" || v.unknown != "" {
			v.planned, v.unknown = cmp.Or(v.planned, "null"), cmp.Or(v.unknown, "false")
		}
		all.add("", v)
	}
	return all.within("[", "]")
}

// filler is an unchanged element. It has a name, by which the two sides are seen to agree.
const filler = `{"name":"(not shown)"}`

type joined struct{ live, planned, unknown []string }

func (j *joined) add(key string, v sides) {
	add := func(all []string, text string) []string {
		if text == "" {
			return all
		}
		return append(all, key+text)
	}
	j.live, j.planned, j.unknown = add(j.live, v.live), add(j.planned, v.planned), add(j.unknown, v.unknown)
}

func (j *joined) within(left, right string) sides {
	v := sides{left + strings.Join(j.live, ",") + right, left + strings.Join(j.planned, ",") + right,
		left + strings.Join(j.unknown, ",") + right}
	if !slices.ContainsFunc(j.unknown, func(mark string) bool { return mark != "false" }) {
		v.unknown = ""
	}
	return v
}
