package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/source"
)

// Fault is what is wrong with an entry as written.
type Fault uint8

// The faults, from the mildest. Where several steps of an entry are at fault, the gravest is reported.
const (
	Sound       Fault = iota // it works, or the schema cannot tell
	TooBroad                 // it passes validate and ignores its whole parent
	NoElements               // it names a position in a list with none written, or ends past the last one
	NoParent                 // its parent is not written, so it does nothing
	NoEffect                 // it passes validate and does nothing
	Invalid                  // validate rejects its shape
	UnknownName              // validate rejects a name in it
)

// These reasons follow a path.
const (
	isASet        = " is a set, and no entry can reach inside a set"
	isSingleValue = " is a single value, with nothing inside it"
	isNoMap       = " is not a map, so Terraform drops the key"
	isNotWritten  = " is not written in the resource"
)

// Verdict is what Terraform does with an entry.
type Verdict struct {
	Fault  Fault
	Reason string
	// Ignores is the path that is really ignored, if the entry is Sound or TooBroad.
	Ignores Path
	// Node describes Ignores. It is nil where the schema cannot tell.
	Node *Node
	// ReadOnly is set if only the provider sets the field.
	ReadOnly bool
	// MayChange is set if the fault rests on a limit or on an argument's type, which
	// another major version of the provider may not share.
	MayChange bool
}

// Works reports whether the entry ignores anything.
func (v Verdict) Works() bool { return v.Fault == Sound || v.Fault == TooBroad }

// Check reads a path as Terraform does, without forgiving anything. The bodies
// are as for Resolve.
func (n *Node) Check(path Path, bodies ...hcl.Body) Verdict {
	var verdict Verdict
	node, at := n, written{bodies: bodies}
	for i, step := range path {
		if node.Kind == Dynamic || at.misfit {
			node = nil
			break
		}
		check := node.checkStep
		if node.is(isLiteral) {
			check = node.checkLiteralStep
		}
		next, fault, reason := check(path[:i], step, i == len(path)-1)
		if node.Kind == Map && step.Kind == KeyStep && strings.Contains(step.Name, "*") {
			if keys, _ := at.keys(); !slices.Contains(keys, step.Name) {
				fault, reason = NoEffect, "lifecycle has no globs, so a key with * matches only itself"
			}
		}
		mayChange := node.mayChangeFor(step, at)
		at, _ = at.step(node, step)
		if fault > verdict.Fault {
			verdict.Fault, verdict.Reason, verdict.MayChange = fault, reason, mayChange
		}
		if next == nil {
			path = path[:i]
			break
		}
		node, verdict.ReadOnly = next.shapedBy(at), verdict.ReadOnly || next.ReadOnly()
	}
	if !verdict.Works() {
		return verdict
	}
	verdict.Ignores, verdict.Node = path, node
	if !verdict.ReadOnly {
		if fault, parent := n.missingParent(path, bodies); fault != Sound {
			return Verdict{Fault: fault, Reason: parent.String() + isNotWritten}
		}
	}
	return verdict
}

// mayChangeFor reports whether a step that is wrong here may be right in another
// major version. Maps stay maps, and what is written as a block is no map.
func (n *Node) mayChangeFor(step Step, at written) bool {
	isWrittenAsBlock := at.bodies != nil || at.blocks != nil || at.dynamics != nil
	return n.Kind != Map && !n.is(isLiteral) && (step.Kind == IndexStep || !isWrittenAsBlock)
}

// checkStep returns where a step leads, or nil if Terraform stops there.
func (n *Node) checkStep(parent Path, step Step, final bool) (*Node, Fault, string) {
	switch n.Kind {
	case Object:
		return n.checkObjectStep(parent, step, final)
	case List:
		return n.checkListStep(parent, step, final)
	case Set:
		return nil, Invalid, parent.String() + isASet
	case Map:
		if step.Kind != KeyStep {
			return n.Elem, NoEffect, fmt.Sprintf(`%s is a map, and only ["key"] matches a key`, parent)
		}
		return n.Elem, Sound, ""
	}
	return nil, Invalid, parent.String() + isSingleValue
}

func (n *Node) checkObjectStep(parent Path, step Step, final bool) (*Node, Fault, string) {
	switch field := n.Fields[step.Name]; {
	case step.Kind == IndexStep || step.Kind == oddStep:
		return nil, Invalid, fmt.Sprintf("%s is not a list, so it takes no position", parent)
	case step.Kind == KeyStep && n.is(isBlock):
		return nil, Invalid, fmt.Sprintf("%s is a block, and its arguments follow a dot", parent)
	case step.Kind == KeyStep && final:
		return nil, TooBroad, parent.String() + isNoMap
	case field == nil:
		return nil, UnknownName,
			fmt.Sprintf("the schema has no %s%s", parent.Attr(step.Name), source.DidYouMean(n.fieldsNear(parent, step)))
	case step.Kind == KeyStep:
		return field, NoEffect, fmt.Sprintf("%s is an object, and only a dot matches its attributes", parent)
	default:
		return field, Sound, ""
	}
}

func (n *Node) checkListStep(parent Path, step Step, final bool) (*Node, Fault, string) {
	_, notNumber := strconv.Atoi(step.Name)
	switch {
	case step.Kind == IndexStep && n.maxItems > 0 && step.Index >= n.maxItems:
		return n.Elem, NoEffect, fmt.Sprintf("%s holds at most %d, and positions count from 0", parent, n.maxItems)
	case step.Kind == IndexStep:
		return n.Elem, Sound, ""
	case step.Kind == AttrStep, notNumber != nil && !n.is(isBlock):
		return nil, Invalid, fmt.Sprintf("%s is a list, so a position such as [0] must follow it", parent)
	case step.Kind == KeyStep && final:
		return nil, TooBroad, parent.String() + isNoMap
	}
	return n.Elem, NoEffect, fmt.Sprintf("%s is a list, and only a whole number matches a position", parent)
}

// missingParent forgives a field of a position past the written elements, which people add on purpose for blocks that
// may come later. An entry that ends at such a position is meant to keep an outsider's element, and cannot.
func (n *Node) missingParent(path Path, bodies []hcl.Body) (Fault, Path) {
	at := place{node: n, written: written{bodies: bodies}}
	for i := range path {
		parent := at
		if at = at.stepTo(path[:i+1]); at.unwritten == nil {
			continue
		}
		switch {
		case parent.node.Kind != List || parent.node.Single():
			return NoParent, at.unwritten
		case parent.written.absent:
			return NoElements, parent.path
		case len(at.path) == len(path):
			return NoElements, path
		}
		break
	}
	return Sound, nil
}
