package schema

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/source"
)

// These functions always return a string.
var textFunctions = []string{"jsonencode", "yamlencode", "base64encode", "file", "templatefile", "format", "join",
	"tostring"}

// shapedBy returns the node for a value of no fixed type, as far as the expression
// that is written there decides it. Any other node stays as it is.
func (n *Node) shapedBy(at written) *Node {
	if n.Kind != Dynamic || at.expr == nil {
		return n
	}
	inside, shape := &Node{Kind: Dynamic}, &Node{Kind: Dynamic, flags: n.flags | isLiteral}
	switch expr := source.Parsed(at.expr).(type) {
	case *hclsyntax.TemplateExpr:
		shape.Kind = Primitive
	case *hclsyntax.TupleConsExpr:
		shape.Kind, shape.Elem = List, inside
	case *hclsyntax.ObjectConsExpr:
		if keys, complete := at.keys(); complete {
			shape.Kind, shape.Fields = Object, map[string]*Node{}
			for _, key := range keys {
				shape.Fields[key] = inside
			}
		}
	case *hclsyntax.FunctionCallExpr:
		if kind, converts := map[string]Kind{"tomap": Map, "tolist": List, "toset": Set}[expr.Name]; converts {
			shape.Kind, shape.Elem = kind, inside
		} else if slices.Contains(textFunctions, expr.Name) {
			shape.Kind = Primitive
		}
	}
	return shape
}

// checkLiteralStep is checkStep inside a value of no fixed type, where validate
// accepts any step.
func (n *Node) checkLiteralStep(parent Path, step Step, final bool) (*Node, Fault, string) {
	if final && step.Kind == KeyStep && n.Kind != Map {
		return nil, TooBroad, fmt.Sprintf("%s is not written as a map, so Terraform drops the key", parent)
	}
	next, fault, reason := n.checkStep(parent, step, final)
	if fault == UnknownName {
		reason = parent.Attr(step.Name).String() + isNotWritten
	}
	if fault == Invalid || fault == UnknownName {
		fault = NoEffect
	}
	return next, fault, reason
}

// CheckWritten is [Node.Check] for a resource that has no schema. It finds only
// the steps that are wrong for the written value whatever its type is, and
// returns the right spelling if that is plain too.
func CheckWritten(path Path, bodies ...hcl.Body) (verdict Verdict, meant Path) {
	at := written{bodies: bodies}
	for i, step := range path {
		parent, dropsKey := path[:i], i == len(path)-1 && step.Kind == KeyStep
		_, isObject := source.Parsed(at.expr).(*hclsyntax.ObjectConsExpr)
		isText := (&Node{Kind: Dynamic}).shapedBy(at).Kind == Primitive
		switch {
		case dropsKey && (isText || at.blocks != nil):
			return Verdict{Fault: TooBroad, Ignores: parent, Reason: parent.String() + isNoMap}, nil
		case isText:
			return Verdict{Fault: NoEffect, Reason: parent.String() + isSingleValue}, nil
		case isObject && step.Kind == IndexStep:
			if key := strconv.Itoa(step.Index); at.key(key).expr != nil {
				meant = slices.Concat(parent.Key(key), path[i+1:])
			}
			return Verdict{Fault: NoEffect,
				Reason: fmt.Sprintf(`%s has keys and no positions, and only ["key"] matches a key`, parent)}, meant
		}
		at = at.stepWithoutSchema(step)
	}
	return Verdict{Ignores: path}, nil
}

func (w written) stepWithoutSchema(step Step) written {
	switch {
	case step.Kind == IndexStep:
		return w.index(step.Index)
	case w.bodies == nil && w.expr != nil:
		return w.key(step.Name)
	}
	for _, body := range slices.Backward(w.bodies) {
		if expr := source.Argument(body, step.Name); expr != nil {
			return writtenAs(expr)
		}
		if found := blocksIn(body, step.Name, &Node{Kind: Object}); found.blocks != nil {
			return found
		}
	}
	return written{}
}
