// Package schema turns a loosely typed field name into the one ignore_changes
// spelling that works, and says what an existing spelling really does.
//
// A [Catalog] finds a provider's schema, a [Provider] yields a [Node] for each
// resource type, and [Node.Resolve] turns a [Pattern] into [Path] values.
package schema

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/lists"
)

// Kind is the shape of a value.
type Kind uint8

// The schema cache stores these numbers.
const (
	Primitive Kind = iota
	Object
	List
	Set
	Map
	Dynamic // decided by the configuration, so the schema says nothing of its inside
)

// Node describes a resource or a part of one. Nodes are shared; do not change them.
type Node struct {
	Kind   Kind
	Fields map[string]*Node // of an Object
	Elem   *Node            // of a List, Set or Map

	maxItems int
	flags    flags
}

type flags uint8

// The schema cache stores these bits.
const (
	isBlock  flags = 1 << iota
	isGroup        // a block that exists even when it is not written
	isNested       // an attribute with a schema of its own, never written as a block
	isComputed
	isReadOnly
	isLiteral // never stored: the configuration decides the shape
)

func (n *Node) is(flag flags) bool { return n.flags&flag != 0 }

// Computed reports whether the provider fills in the value when it is not set.
func (n *Node) Computed() bool { return n.is(isComputed) }

// ReadOnly reports whether only the provider can set the value.
func (n *Node) ReadOnly() bool { return n.is(isReadOnly) }

// Single reports whether n is a list that holds at most one element.
func (n *Node) Single() bool { return n.Kind == List && n.maxItems == 1 }

func (n *Node) fieldNames() []string {
	return slices.Sorted(maps.Keys(n.Fields))
}

// element returns what one instance of n looks like.
func (n *Node) element() *Node { return cmp.Or(n.Elem, n) }

// Paths lists every path that can be ignored, in order. [0] stands for any
// position and ["KEY"] for any key.
func (n *Node) Paths() []Path {
	var paths []Path
	var walk func(node *Node, path Path)
	walk = func(node *Node, path Path) {
		switch node.Kind {
		case Object:
			for name, field := range lists.InOrder(node.Fields) {
				if !field.ReadOnly() {
					paths = append(paths, path.Attr(name))
					walk(field, path.Attr(name))
				}
			}
		case List:
			walk(node.Elem, path.Index(0))
		case Map:
			paths = append(paths, path.Key("KEY"))
			walk(node.Elem, path.Key("KEY"))
		}
	}
	walk(n, nil)
	return paths
}

// Misfits counts the arguments and blocks in a resource's body that this schema
// would reject. It tells the major versions of a provider apart.
func (n *Node) Misfits(body hcl.Body) int {
	native, ok := body.(*hclsyntax.Body)
	if !ok {
		return 0
	}
	count := 0
	for name := range native.Attributes {
		if field := n.Fields[name]; field == nil || field.is(isBlock|isReadOnly) {
			count++
		}
	}
	for _, block := range native.Blocks {
		name, inner := block.Type, block.Body
		if name == "dynamic" && len(block.Labels) == 1 && len(inner.Blocks) == 1 {
			name, inner = block.Labels[0], inner.Blocks[0].Body
		}
		if field := n.Fields[name]; field == nil || field.is(isNested) || field.element().Kind != Object {
			count++
		} else {
			count += field.element().Misfits(inner)
		}
	}
	return count
}
