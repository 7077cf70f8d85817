package evaluate

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// maxReferenceDepth also ends cycles.
const maxReferenceDepth = 100

// written is an expression with the scope that it stands in.
type written struct {
	scope Scope
	expr  hcl.Expression
}

// Origin follows an expression through locals, variables and each.value to where
// its value is written, or to the nearest expression that holds it.
func (s Scope) Origin(expr hcl.Expression) hcl.Range {
	found, _ := written{s, expr}.follow(s.budgetFor(expr), func(*module, string) bool { return true })
	return found.expr.Range()
}

// follow goes through references for as long as it can, and through the variables
// that may be crossed, but never a secret one. It also returns the steps that are
// left to take inside the expression at which it stopped.
func (w written) follow(b *budget, crosses func(m *module, variable string) bool) (written, schema.Path) {
	var steps schema.Path
	for range maxReferenceDepth {
		if len(steps) > 0 && steps[0].Kind != schema.IndexStep {
			if item := b.item(w.expr, steps[0].Name); item != nil {
				w.expr, steps = item, steps[1:]
				continue
			}
		}
		next, inside := w.definition(crosses)
		if next.expr == nil || !b.spend(stepCost+len(inside)) {
			return w, steps
		}
		w, steps = next, append(inside, steps...)
	}
	b.cutOff()
	return w, steps
}

// item returns the value at a key of an object literal, unless a computed key
// after it might take its place.
func (b *budget) item(object hcl.Expression, key string) hcl.Expression {
	pairs, _ := hcl.ExprMap(object)
	if !b.spend(len(pairs)) {
		return nil
	}
	for _, pair := range slices.Backward(pairs) {
		if name, isLiteral := source.String(pair.Key); !isLiteral {
			break
		} else if name == key {
			return pair.Value
		}
	}
	return nil
}

// definition returns what a reference names, and the steps after that name.
func (w written) definition(crosses func(m *module, variable string) bool) (written, schema.Path) {
	// In JSON, "local.x" is only a string.
	named, ok := w.expr.(*hclsyntax.ScopeTraversalExpr)
	if !ok || w.scope.hides(w.expr) || slices.ContainsFunc(named.Traversal, isOddStep) {
		return written{}, nil
	}
	path, top := schema.PathOf(named.Traversal), w.scope.top()
	switch {
	case len(path) < 2:
	case path[0].Name != "each" && w.scope.repetition[path[0].Name] != cty.NilVal: // an iterator of that name
	case path[0].Name == "local":
		return written{top, top.Local(path[1].Name)}, path[2:]
	case path[0].Name == "var" && top.input != nil && top.readable(path[1].Name) != nil &&
		crosses(top.module, path[1].Name):
		if given := top.input(path[1].Name); given.expr != nil || given.value != cty.NilVal {
			return given.written, path[2:]
		}
		return written{top, argument(top.variables()[path[1].Name], "default")}, path[2:]
	case path[0].Name == "each" && path[1].Name == "value" && w.scope.repetition["each"] != cty.NilVal:
		if key, known := Text(w.scope.repetition["each"].GetAttr("key")); known {
			return written{top, w.scope.forEach}, append(schema.Path{}.Key(key), path[2:]...)
		}
	}
	return written{}, nil
}

// isOddStep is true for an index that is neither a string nor a small whole number.
func isOddStep(step hcl.Traverser) bool {
	index, ok := step.(hcl.TraverseIndex)
	if !ok || index.Key.Type() == cty.String {
		return false
	}
	return index.Key.Type() != cty.Number || !index.Key.AsBigFloat().IsInt() || index.Key.AsBigFloat().MantExp(nil) > 31
}
