package evaluate

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// canIterate pays for starting a pass over a collection.
func (b *budget) canIterate(collection cty.Value) bool {
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() {
		return false
	}
	if collection.Type().IsSetType() {
		return b.visit(collection)
	}
	return b.spend(stepCost * collection.LengthInt())
}

func (e *evaluation) loop(expr *hclsyntax.ForExpr) (_ cty.Value, fails bool) {
	collection, fails := e.value(expr.CollExpr)
	if !e.canIterate(collection) {
		return cty.DynamicVal, fails
	}
	// HCL tries the condition even when there are no elements.
	e.mayFail = e.mayFail || expr.CondExpr != nil && collection.LengthInt() == 0
	outer := len(e.names)
	defer func() { e.names = e.names[:outer] }()
	var elements []cty.Value
	groups := map[string][]cty.Value{}
	for key, element := range collection.Elements() {
		e.names = append(e.names[:outer], binding{expr.KeyVar, key}, binding{expr.ValVar, element})
		if expr.CondExpr != nil {
			condition, fails := e.value(expr.CondExpr)
			if isTrue, known := truth(condition); !known {
				return cty.DynamicVal, fails
			} else if !isTrue {
				continue
			}
		}
		value, fails := e.value(expr.ValExpr)
		if fails || e.isSpent {
			return cty.DynamicVal, fails
		}
		if expr.KeyExpr == nil {
			elements = append(elements, value)
			continue
		}
		key, fails = e.value(expr.KeyExpr)
		name, known := e.text(key)
		if !known || groups[name] != nil && !expr.Group {
			return cty.DynamicVal, fails
		}
		groups[name] = append(groups[name], value)
	}
	if expr.KeyExpr == nil {
		return cty.TupleVal(elements), false
	}
	attributes := make(map[string]cty.Value, len(groups))
	for name, group := range groups {
		if attributes[name] = group[0]; expr.Group {
			attributes[name] = cty.TupleVal(group)
		}
	}
	return cty.ObjectVal(attributes), false
}

func isSequence(kind cty.Type) bool {
	return kind.IsTupleType() || kind.IsListType() || kind.IsSetType()
}

func (e *evaluation) splat(expr *hclsyntax.SplatExpr) (_ cty.Value, fails bool) {
	from, fails := e.value(expr.Source)
	switch {
	case !from.IsKnown():
		return cty.DynamicVal, fails
	case isSequence(from.Type()):
	case from.IsNull():
		e.mayFail = e.mayFail || from.Type() == cty.DynamicPseudoType // a null list is an error
		return cty.EmptyTupleVal, false
	default:
		from = cty.TupleVal([]cty.Value{from})
	}
	if !e.canIterate(from) {
		return cty.DynamicVal, false
	}
	if e.items == nil {
		e.items = map[*hclsyntax.AnonSymbolExpr]cty.Value{}
	}
	elements := from.AsValueSlice()
	for i, element := range elements {
		e.items[expr.Item] = element
		if elements[i], fails = e.value(expr.Each); fails || e.isSpent {
			return cty.DynamicVal, fails
		}
	}
	switch tuple := cty.TupleVal(elements); {
	case from.Type().IsTupleType():
		return tuple, false
	case len(elements) == 0 || !e.visit(tuple) || tuple.Type().HasDynamicTypes() || !cty.CanListVal(elements):
		return cty.DynamicVal, false // the type of the list is not known
	}
	return cty.ListVal(elements), false
}
