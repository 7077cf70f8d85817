package evaluate

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfignore/tfignore/internal/source"
)

// Value evaluates an expression, which may be nil.
func (s Scope) Value(expr hcl.Expression) cty.Value {
	if expr == nil {
		return cty.DynamicVal
	}
	return s.valueWithin(s.budgetFor(expr), expr)
}

func (s Scope) valueWithin(b *budget, expr hcl.Expression) cty.Value {
	if s.hides(expr) {
		return cty.DynamicVal
	}
	return (&evaluation{budget: b, repetition: s.repetition, lookUp: s.lookUp}).run(b.native(expr))
}

// Text returns a known value that converts to a string.
func Text(value cty.Value) (string, bool) {
	text, err := convert.Convert(value, cty.String)
	if err != nil || !text.IsKnown() || text.IsNull() {
		return "", false
	}
	return text.AsString(), true
}

// constant evaluates a default or a line of a variables file, which may be nil.
func (s Scope) constant(expr hcl.Expression) cty.Value {
	if expr == nil {
		return cty.DynamicVal
	}
	b := s.budgetFor(expr)
	if _, isNative := expr.(hclsyntax.Expression); isNative {
		return (&evaluation{budget: b, lookUp: func(reference) cty.Value { return cty.DynamicVal }}).run(b.native(expr))
	}
	// Here a JSON string is plain text, not a template.
	if value, diags := expr.Value(nil); !diags.HasErrors() && b.visit(value) {
		return value
	}
	return cty.DynamicVal
}

func literal(value cty.Value) *hclsyntax.LiteralValueExpr {
	return &hclsyntax.LiteralValueExpr{Val: value}
}

// native returns an expression in the native syntax, or an unknown one if it is
// too long to recurse into.
func (b *budget) native(expr hcl.Expression) hclsyntax.Expression {
	native, isNative := expr.(hclsyntax.Expression)
	switch size := source.Size(expr); {
	case size > 16*source.MaxExpressionBytes || !isNative && size > source.MaxExpressionBytes:
		b.cutOff()
	case isNative:
		return native
	case b.spend(stepCost * size):
		return fromJSON(expr)
	}
	return literal(cty.DynamicVal)
}

func fromJSON(expr hcl.Expression) hclsyntax.Expression {
	if elements, diags := hcl.ExprList(expr); !diags.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{}
		for _, element := range elements {
			tuple.Exprs = append(tuple.Exprs, fromJSON(element))
		}
		return tuple
	}
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{}
		for _, pair := range pairs {
			object.Items = append(object.Items,
				hclsyntax.ObjectConsItem{KeyExpr: fromJSON(pair.Key), ValueExpr: fromJSON(pair.Value)})
		}
		return object
	}
	value, _ := expr.Value(nil)
	if value.Type() != cty.String {
		return literal(value)
	}
	template, diags := hclsyntax.ParseTemplate([]byte(value.AsString()), "", hcl.InitialPos)
	if diags.HasErrors() {
		return literal(cty.DynamicVal)
	}
	return template
}

// loosen keeps what survives a conversion to a type that is not known. A number
// may become a string, and a tuple may become a set and lose its order.
func loosen(value cty.Value) cty.Value {
	switch kind := value.Type(); {
	case value.IsNull():
		return cty.NullVal(cty.DynamicPseudoType)
	case kind == cty.String:
		return value
	case value.IsKnown() && (kind.IsObjectType() || kind.IsMapType()):
		attributes := value.AsValueMap()
		for name, attribute := range attributes {
			attributes[name] = loosen(attribute)
		}
		return cty.ObjectVal(attributes)
	}
	return cty.DynamicVal
}

// withoutOpenSets makes a set unknown if an element is, since its length and
// order then are.
func withoutOpenSets(value cty.Value) cty.Value {
	if value.IsWhollyKnown() {
		return value
	}
	value, _ = cty.Transform(value, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if part.Type().IsSetType() && !part.IsWhollyKnown() {
			return cty.UnknownVal(part.Type()), nil
		}
		return part, nil
	})
	return value
}
