package evaluate

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfignore/tfignore/internal/functions"
)

func truth(value cty.Value) (isTrue, known bool) {
	if !value.IsKnown() || value.IsNull() || !value.Type().IsPrimitiveType() {
		return false, false
	}
	converted, err := convert.Convert(value, cty.Bool)
	return err == nil && converted.True(), err == nil
}

func (e *evaluation) operate(op *hclsyntax.Operation, exprs ...hclsyntax.Expression) (_ cty.Value, fails bool) {
	if op == hclsyntax.OpLogicalAnd || op == hclsyntax.OpLogicalOr {
		return e.logical(op == hclsyntax.OpLogicalOr, exprs[0], exprs[1]), false
	}
	operands, fails := e.values(exprs...)
	if fails || slices.ContainsFunc(operands, func(v cty.Value) bool { return !v.IsKnown() }) {
		return cty.DynamicVal, fails
	}
	if op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual {
		if same, known := e.equal(operands[0], operands[1]); known {
			return cty.BoolVal(same == (op == hclsyntax.OpEqual)), false
		}
		return cty.DynamicVal, false
	}
	if !e.admitsNumber(operands[0]) || !e.admitsNumber(operands[len(operands)-1]) {
		return cty.DynamicVal, false
	}
	return e.apply(op.Impl, operands), false
}

// logical never fails for certain, since only recent versions skip the failing
// side of && and ||. Decisive is the value of one side that settles the result.
func (e *evaluation) logical(decisive bool, left, right hclsyntax.Expression) cty.Value {
	a, _ := e.value(left)
	b, _ := e.value(right)
	first, firstKnown := truth(a)
	second, secondKnown := truth(b)
	switch {
	case firstKnown && secondKnown && first == second:
		return cty.BoolVal(first)
	case firstKnown && first == decisive, secondKnown && second == decisive:
		e.mayFail = e.mayFail || !firstKnown || !secondKnown
		return cty.BoolVal(decisive)
	}
	return cty.DynamicVal
}

// equal leaves collections of one length open. They differ if their types do,
// and loosen does not keep a map apart from an object.
func (e *evaluation) equal(a, b cty.Value) (same, known bool) {
	switch {
	case a.IsNull() || b.IsNull():
		return a.IsNull() == b.IsNull(), true
	case a.CanIterateElements() && b.CanIterateElements():
		return false, a.LengthInt() != b.LengthInt()
	case a.CanIterateElements() || b.CanIterateElements():
		return false, true
	case !e.visit(a, b):
		return false, false
	}
	return a.Equals(b).True(), true
}

// apply pays for a call, and makes it.
func (e *evaluation) apply(f function.Function, args []cty.Value) cty.Value {
	if !e.admitsCall(args) {
		return cty.DynamicVal
	}
	return functions.Apply(f, args)
}

func (b *budget) admitsCall(args []cty.Value) bool {
	parts, ok := b.count(args)
	return ok && b.spend(callCost*(1+len(args))+stepCost*parts)
}

// conditional needs the branch that is not taken too, since the result is
// converted to a type that suits both.
func (e *evaluation) conditional(expr *hclsyntax.ConditionalExpr) (_ cty.Value, fails bool) {
	condition, fails := e.value(expr.Condition)
	isTrue, known := truth(condition)
	if !known {
		return cty.DynamicVal, fails
	}
	takenExpr, otherExpr := expr.TrueResult, expr.FalseResult
	if !isTrue {
		takenExpr, otherExpr = otherExpr, takenExpr
	}
	taken, fails := e.value(takenExpr)
	if fails || taken.Type() == cty.DynamicPseudoType && !taken.IsKnown() {
		return cty.DynamicVal, fails
	}
	mayFail := e.mayFail
	other, otherFails := e.value(otherExpr)
	_, otherIsReference := otherExpr.(*hclsyntax.ScopeTraversalExpr)
	switch {
	case isNull(otherExpr) || otherFails && otherIsReference: // neither has a type
		e.mayFail = mayFail
		return taken, false
	case !e.unify(taken, other):
		return cty.DynamicVal, false
	case taken.Type().HasDynamicTypes() && !isNull(takenExpr) || other.Type().HasDynamicTypes():
		e.mayFail = true
		return loosen(taken), false
	}
	if !isTrue {
		taken, other = other, taken
	}
	return convertBranches(cty.BoolVal(isTrue), taken, other), false
}

func convertBranches(condition, ifTrue, ifFalse cty.Value) cty.Value {
	expr := &hclsyntax.ConditionalExpr{Condition: literal(condition), TrueResult: literal(ifTrue),
		FalseResult: literal(ifFalse)}
	if value, diags := expr.Value(nil); !diags.HasErrors() {
		return withoutOpenSets(value)
	}
	return cty.DynamicVal
}

func isNull(expr hclsyntax.Expression) bool {
	written, ok := expr.(*hclsyntax.LiteralValueExpr)
	return ok && written.Val.IsNull()
}
