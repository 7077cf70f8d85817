package schema

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/source"
)

// written is what a resource's source says about one of its parts. The zero
// value says nothing: the part may or may not be there.
type written struct {
	absent   bool
	misfit   bool           // a block where the schema has an argument, or the reverse
	bodies   []hcl.Body     // an object written as a block, then its overrides
	expr     hcl.Expression // any value written as an argument, which may be unparsed
	blocks   hcl.Blocks     // a collection written as blocks
	dynamics hcl.Blocks     // and the dynamic blocks that add to it
}

var absent = written{absent: true}

func writtenAs(expr hcl.Expression) written {
	if source.IsUnset(expr) {
		return absent
	}
	return written{expr: expr}
}

// field steps into an object. An override replaces a top-level field whole.
func (w written) field(name string, node *Node) written {
	if w.bodies == nil {
		return w.key(name)
	}
	for _, body := range slices.Backward(w.bodies) {
		if isMisfit(body, name, node) {
			return written{misfit: true}
		}
		if expr := source.Unparsed(body, name); expr != nil && !node.is(isBlock) {
			return writtenAs(expr)
		}
		if found := blocksIn(body, name, node); found.blocks != nil || found.dynamics != nil {
			if node.Kind == Object {
				return found.only()
			}
			return found
		}
	}
	if node.is(isGroup) {
		return written{bodies: []hcl.Body{}}
	}
	return absent
}

// isMisfit is false for JSON, which writes blocks and arguments alike.
func isMisfit(body hcl.Body, name string, node *Node) bool {
	native, ok := body.(*hclsyntax.Body)
	switch {
	case !ok:
		return false
	case node.is(isBlock):
		return native.Attributes[name] != nil
	}
	return node.element().Kind != Object && slices.ContainsFunc(native.Blocks, func(block *hclsyntax.Block) bool {
		return block.Type == name || block.Type == "dynamic" && slices.Equal(block.Labels, []string{name})
	})
}

func blocksIn(body hcl.Body, name string, node *Node) written {
	var found written
	if node.element().Kind != Object {
		return found
	}
	labels := 0
	if node.Kind == Map {
		labels = 1
	}
	found.blocks = source.Nested(body, name, labels)
	for _, block := range source.Nested(body, "dynamic", 1) {
		if block.Labels[0] == name {
			found.dynamics = append(found.dynamics, block)
		}
	}
	return found
}

// key steps into a map, or into an object written as an argument.
func (w written) key(name string) written {
	for _, block := range w.blocks {
		if len(block.Labels) == 1 && block.Labels[0] == name {
			return written{bodies: []hcl.Body{block.Body}}
		}
	}
	if w.expr != nil {
		if value, certain := source.Item(w.expr, name); certain {
			return writtenAs(value)
		}
	}
	return written{absent: w.hasOnlyBlocks()}
}

// hasOnlyBlocks reports whether a collection is certain to hold nothing but its blocks, which may be none.
func (w written) hasOnlyBlocks() bool { return w.absent || w.blocks != nil && w.dynamics == nil }

// keys returns the keys of a map that are written out, and whether those are all.
func (w written) keys() (known []string, complete bool) {
	if w.expr == nil {
		for _, block := range w.blocks {
			known = append(known, block.Labels...)
		}
		return known, w.hasOnlyBlocks()
	}
	pairs, diags := hcl.ExprMap(w.expr)
	for _, pair := range pairs {
		if key, ok := source.String(pair.Key); ok {
			known = append(known, key)
		}
	}
	return known, !diags.HasErrors() && len(known) == len(pairs)
}

// elements returns the leading elements of a list whose positions are certain,
// and whether those are all.
func (w written) elements() (known []written, complete bool) {
	if w.expr != nil {
		exprs, diags := hcl.ExprList(w.expr)
		return lists.Map(exprs, writtenAs), !diags.HasErrors()
	}
	for _, block := range w.blocks {
		if w.dynamics == nil || block.DefRange.Start.Byte < w.dynamics[0].DefRange.Start.Byte {
			known = append(known, written{bodies: []hcl.Body{block.Body}})
		}
	}
	return known, w.hasOnlyBlocks()
}

// only returns the element of a block that can occur once.
func (w written) only() written {
	if len(w.blocks) == 0 && len(w.dynamics) == 1 {
		for _, content := range source.Nested(w.dynamics[0].Body, "content", 0) {
			return written{bodies: []hcl.Body{content.Body}}
		}
	}
	return w.index(0)
}

func (w written) index(position int) written {
	if w.hasOnlyBlocks() { // The usual case needs no other element.
		if position >= len(w.blocks) {
			return absent
		}
		return written{bodies: []hcl.Body{w.blocks[position].Body}}
	}
	known, complete := w.elements()
	if position < len(known) {
		return known[position]
	}
	return written{absent: complete}
}

// step follows one exactly spelled step from node.
func (w written) step(node *Node, step Step) (written, *Node) {
	next, inner := w.stepBySchema(node, step)
	return next, inner.shapedBy(next)
}

func (w written) stepBySchema(node *Node, step Step) (written, *Node) {
	switch {
	case node.Kind == Object && node.Fields[step.Name] != nil:
		return w.field(step.Name, node.Fields[step.Name]), node.Fields[step.Name]
	case node.Single():
		return w.only(), node.Elem
	case node.Kind == List:
		return w.index(step.Index), node.Elem
	case node.Kind == Map:
		return w.key(step.Name), node.Elem
	}
	return written{}, &Node{Kind: Dynamic}
}

// Setting returns what a resource's bodies (its own, then its overrides') say
// at a path. The expression is nil unless the path ends at an argument or at a
// part of a literal. Unset is true only if the path is certainly not set.
func (n *Node) Setting(path Path, bodies ...hcl.Body) (expr hcl.Expression, unset bool) {
	at := written{bodies: bodies}
	for _, step := range path {
		at, n = at.step(n, step)
	}
	return source.Parsed(at.expr), at.absent
}
