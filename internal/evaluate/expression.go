package evaluate

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// evaluation walks one expression. HCL's own walk cannot be charged for its work,
// and does not tell what Terraform fails on from what only we do. So HCL is
// given one operation at a time, on values that are paid for.
//
// Each step returns a value, which holds unless Terraform fails there, and
// whether Terraform is certain to fail. Only looking into a known value for what
// it lacks is certain to. Any other error makes the value unknown.
type evaluation struct {
	*budget
	repetition map[string]cty.Value
	lookUp     func(reference) cty.Value

	names []binding // the variables of the loops that are under way, innermost last
	items map[*hclsyntax.AnonSymbolExpr]cty.Value
	// mayFail is set by any step at which Terraform might fail.
	mayFail bool
}

type binding struct {
	name  string
	value cty.Value
}

func (e *evaluation) run(expr hclsyntax.Expression) cty.Value {
	value, fails := e.value(expr)
	// What a reference names has been paid for, so callers can afford to walk it.
	if _, isReference := expr.(*hclsyntax.ScopeTraversalExpr); fails || e.isSpent || !isReference && !e.visit(value) {
		return cty.DynamicVal
	}
	return value
}

func (e *evaluation) value(expr hclsyntax.Expression) (value cty.Value, fails bool) {
	if !e.spend(stepCost) {
		return cty.DynamicVal, false
	}
	if value, fails = e.step(expr); fails || e.isSpent {
		value = cty.DynamicVal
	}
	e.mayFail = e.mayFail || !value.IsKnown()
	return value, fails && !e.isSpent
}

func (e *evaluation) step(expr hclsyntax.Expression) (value cty.Value, fails bool) {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return expr.Val, false
	case *hclsyntax.ParenthesesExpr:
		return e.value(expr.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return e.value(expr.Wrapped)
	case *hclsyntax.AnonSymbolExpr:
		return e.items[expr], false
	case *hclsyntax.ScopeTraversalExpr:
		return e.traverse(e.root(expr.Traversal))
	case *hclsyntax.RelativeTraversalExpr:
		if value, fails = e.value(expr.Source); fails {
			return value, true
		}
		return e.traverse(value, expr.Traversal)
	case *hclsyntax.IndexExpr:
		operands, fails := e.values(expr.Collection, expr.Key)
		if fails {
			return cty.DynamicVal, true
		}
		return e.index(operands[0], operands[1])
	case *hclsyntax.TupleConsExpr:
		elements, fails := e.values(expr.Exprs...)
		return cty.TupleVal(elements), fails
	case *hclsyntax.ObjectConsExpr:
		return e.object(expr)
	case *hclsyntax.ObjectConsKeyExpr:
		if word := hcl.ExprAsKeyword(expr); word != "" {
			return cty.StringVal(word), false
		}
		if _, isAmbiguous := expr.Wrapped.(*hclsyntax.ScopeTraversalExpr); !isAmbiguous {
			return e.value(expr.Wrapped)
		}
	case *hclsyntax.TemplateExpr:
		parts, fails := e.values(expr.Parts...)
		return e.join(parts), fails
	case *hclsyntax.TemplateJoinExpr:
		if value, fails = e.value(expr.Tuple); value.IsKnown() {
			return e.join(value.AsValueSlice()), false
		}
	case *hclsyntax.UnaryOpExpr:
		return e.operate(expr.Op, expr.Val)
	case *hclsyntax.BinaryOpExpr:
		return e.operate(expr.Op, expr.LHS, expr.RHS)
	case *hclsyntax.ConditionalExpr:
		return e.conditional(expr)
	case *hclsyntax.ForExpr:
		return e.loop(expr)
	case *hclsyntax.SplatExpr:
		return e.splat(expr)
	case *hclsyntax.FunctionCallExpr:
		return e.call(expr)
	}
	return cty.DynamicVal, fails
}

// values is for operands that are all evaluated. It returns none if one fails.
func (e *evaluation) values(exprs ...hclsyntax.Expression) (values []cty.Value, fails bool) {
	if !e.spend(len(exprs)) && len(exprs) > 2 {
		return nil, true // value takes this back, since the budget is spent
	}
	values = make([]cty.Value, len(exprs))
	for i, expr := range exprs {
		if values[i], fails = e.value(expr); fails {
			return nil, true
		}
	}
	return values, false
}

// root returns what a reference starts from, and the steps that are left.
func (e *evaluation) root(traversal hcl.Traversal) (cty.Value, hcl.Traversal) {
	name := traversal.RootName()
	for i := len(e.names) - 1; i >= 0; i-- {
		if e.names[i].name == name {
			return e.names[i].value, traversal[1:]
		}
	}
	if value, ok := e.repetition[name]; ok {
		return value, traversal[1:]
	}
	if ref, ok := referenceOf(traversal); ok {
		return e.lookUp(ref), traversal[2:]
	}
	return cty.DynamicVal, nil
}

func (e *evaluation) traverse(value cty.Value, steps hcl.Traversal) (_ cty.Value, fails bool) {
	for _, step := range steps {
		if fails || !value.IsKnown() || !e.spend(1) {
			return cty.DynamicVal, fails
		}
		switch step := step.(type) {
		case hcl.TraverseAttr:
			var diags hcl.Diagnostics
			value, diags = hcl.GetAttr(value, step.Name, nil)
			fails = diags.HasErrors()
		case hcl.TraverseIndex:
			value, fails = e.index(value, step.Key)
		default:
			return cty.DynamicVal, false
		}
	}
	return value, fails
}

func (e *evaluation) index(collection, key cty.Value) (value cty.Value, fails bool) {
	kind := collection.Type()
	if !collection.IsKnown() || !key.IsKnown() || !e.visit(key) ||
		(kind.IsListType() || kind.IsTupleType()) && !e.admitsNumber(key) {
		return cty.DynamicVal, false
	}
	value, diags := hcl.Index(collection, key, nil)
	return value, diags.HasErrors()
}

func (e *evaluation) object(expr *hclsyntax.ObjectConsExpr) (_ cty.Value, fails bool) {
	attributes := make(map[string]cty.Value, len(expr.Items))
	for _, item := range expr.Items {
		pair, fails := e.values(item.KeyExpr, item.ValueExpr)
		if fails {
			return cty.DynamicVal, true
		}
		name, known := e.text(pair[0])
		if !known {
			return cty.DynamicVal, false
		}
		attributes[name] = pair[1]
	}
	return cty.ObjectVal(attributes), false
}

// join makes a template's string. If a part is unknown, its start is still known.
func (e *evaluation) join(parts []cty.Value) cty.Value {
	if len(parts) == 1 && parts[0].Type() == cty.String && parts[0].IsKnown() && !parts[0].IsNull() {
		return parts[0]
	}
	template := &hclsyntax.TemplateExpr{}
	for _, part := range parts {
		text, known := e.text(part)
		if !known {
			template.Parts = append(template.Parts, literal(cty.DynamicVal))
			break
		}
		template.Parts = append(template.Parts, literal(cty.StringVal(text)))
	}
	value, _ := template.Value(nil)
	return value
}
