package evaluate

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// Value evaluates an expression, which may be nil.
func (s Scope) Value(expr hcl.Expression) cty.Value {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.value(expr)
}

// Text returns a known value that converts to a string.
func Text(value cty.Value) (string, bool) {
	text, err := convert.Convert(value, cty.String)
	if err != nil || !text.IsKnown() || text.IsNull() {
		return "", false
	}
	return text.AsString(), true
}

func referenceOf(traversal hcl.Traversal) (reference, bool) {
	path := schema.PathOf(traversal)
	if len(path) < 2 || path[0].Name != "var" && path[0].Name != "local" {
		return reference{}, false
	}
	return reference{path[0].Name, path[1].Name}, true
}

func (s Scope) value(expr hcl.Expression) cty.Value {
	if expr == nil || !isCheap(expr) {
		return cty.DynamicVal
	}
	variables := map[string]cty.Value{}
	known := map[string]map[string]cty.Value{"var": {}, "local": {}}
	for _, traversal := range expr.Variables() {
		variables[traversal.RootName()] = cty.DynamicVal
		if ref, ok := referenceOf(traversal); ok {
			known[ref.kind][ref.name] = s.lookUp(ref)
		}
	}
	maps.Copy(variables, s.repetition)
	for kind, values := range known {
		if len(values) > 0 {
			variables[kind] = cty.ObjectVal(values)
		}
	}
	return evaluate(expr, &hcl.EvalContext{Variables: variables, Functions: functionsIn(expr)})
}

// constant evaluates a default or a line of a variables file.
func constant(expr hcl.Expression) cty.Value {
	if expr == nil || !isCheap(expr) {
		return cty.DynamicVal
	}
	return evaluate(expr, nil)
}

func evaluate(expr hcl.Expression, context *hcl.EvalContext) cty.Value {
	value, diags := expr.Value(context)
	if budget := maxValueSize; diags.HasErrors() || !fits(value, &budget) {
		return cty.DynamicVal
	}
	return value
}

// Locals that each use the one before twice would otherwise grow without bound.
const maxValueSize = 1 << 20

func fits(value cty.Value, budget *int) bool {
	*budget -= 8
	switch {
	case !value.IsKnown() || value.IsNull():
	case value.Type() == cty.String:
		*budget -= len(value.AsString())
	case value.Type() == cty.Number:
		return !isHuge(value)
	case value.CanIterateElements():
		return !value.ForEachElement(func(_, element cty.Value) bool { return !fits(element, budget) })
	}
	return *budget > 0
}

func isHuge(number cty.Value) bool {
	exponent := number.AsBigFloat().MantExp(nil)
	return exponent > 1024 || exponent < -1024
}

// isCheap rules out what could take long to evaluate: a very long expression,
// loops three deep, and a number with millions of digits.
func isCheap(expr hcl.Expression) bool {
	native, ok := expr.(hclsyntax.Expression)
	if !ok {
		return source.Size(expr) <= source.MaxExpressionBytes
	}
	if source.Size(expr) > 16*source.MaxExpressionBytes {
		return false
	}
	walker := &costWalker{}
	_ = hclsyntax.Walk(native, walker)
	return !walker.costly
}

type costWalker struct {
	loops  int
	costly bool
}

func (w *costWalker) Enter(node hclsyntax.Node) hcl.Diagnostics {
	switch node := node.(type) {
	case *hclsyntax.ForExpr:
		w.loops++
		w.costly = w.costly || w.loops > 2
	case *hclsyntax.LiteralValueExpr:
		w.costly = w.costly || node.Val.Type() == cty.Number && isHuge(node.Val)
	}
	return nil
}

func (w *costWalker) Exit(node hclsyntax.Node) hcl.Diagnostics {
	if _, ok := node.(*hclsyntax.ForExpr); ok {
		w.loops--
	}
	return nil
}
