package evaluate

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/source"
)

// isSecret reports whether a variable may be sensitive or ephemeral. Its value is
// then never known, since a value can become a key, and keys are printed.
func isSecret(parts []config.Declaration) bool {
	return slices.ContainsFunc(parts, func(part config.Declaration) bool {
		body, err := part.Outline()
		return err != nil || slices.ContainsFunc([]string{"sensitive", "ephemeral"}, func(name string) bool {
			expr := source.Argument(body, name)
			value, isLiteral := source.Literal(expr)
			return expr != nil && (!isLiteral || !value.RawEquals(cty.False))
		})
	})
}

// readable returns the blocks of a variable whose value may be known, or nil.
func (c *Code) readable(name string) []config.Declaration {
	if parts := c.variables()[name]; !isSecret(parts) {
		return parts
	}
	return nil
}

func (m *module) variable(name string) cty.Value {
	if m.input == nil {
		return cty.DynamicVal
	}
	top, parts := m.top(), m.readable(name)
	if parts == nil {
		return cty.DynamicVal
	}
	input := m.input(name)
	value, given := input.value, input.value != cty.NilVal || input.expr != nil
	switch {
	case input.expr == nil:
	case m.call == nil:
		value = top.constant(input.expr)
	default:
		value = input.scope.Value(input.expr)
	}
	if nullable := argument(parts, "nullable"); given && value.IsNull() && nullable != nil {
		var known bool
		if given, known = truth(top.constant(nullable)); !known {
			return cty.DynamicVal
		}
	}
	if !given {
		value = top.constant(argument(parts, "default"))
	}
	declared := argument(parts, "type")
	if declared == nil || !value.IsKnown() {
		return value
	}
	b := top.budgetFor(declared)
	// A long value needs more to convert than the few bytes of its type would allow.
	for _, expr := range []hcl.Expression{argument(parts, "default"), input.expr} {
		if expr != nil {
			b.left += unitsPerSourceByte * source.Size(expr)
		}
	}
	if input.value != cty.NilVal {
		b.left += maxShare // a value from a plan has no text here to go by
	}
	return b.toType(value, declared)
}

// toType converts a variable's value. An object type drops the keys that it lacks,
// and may add defaults.
func (b *budget) toType(value cty.Value, declared hcl.Expression) cty.Value {
	wanted, defaults, ok := b.constraint(declared)
	if ok && wanted == cty.DynamicPseudoType {
		return value
	}
	if !ok || !b.visit(value) || !b.admitsConversion(value, wanted, defaults) {
		return cty.DynamicVal
	}
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	converted, err := convert.Convert(value, wanted)
	switch {
	case err != nil || !b.visit(converted):
		return cty.DynamicVal
	case wanted.HasDynamicTypes() && !value.IsWhollyKnown():
		return loosen(converted) // what any stands for depends on the unknown parts
	}
	return withoutOpenSets(converted)
}

// shorthands are the types of Terraform 0.11, which were written in quotes.
var shorthands = map[string]cty.Type{
	"string": cty.String, "list": cty.List(cty.DynamicPseudoType), "map": cty.Map(cty.DynamicPseudoType),
}

func (b *budget) constraint(declared hcl.Expression) (_ cty.Type, _ *typeexpr.Defaults, ok bool) {
	text, isQuoted := source.String(declared)
	if !isQuoted {
		text = hcl.ExprAsKeyword(declared)
	}
	if wanted, ok := shorthands[text]; ok {
		return wanted, nil, true
	}
	native := b.native(declared)
	if isQuoted { // as every type is in JSON
		var diags hcl.Diagnostics
		if native, diags = hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos); diags.HasErrors() {
			return cty.NilType, nil, false
		}
	}
	if !b.admitsDefaults(native) {
		return cty.NilType, nil, false
	}
	wanted, defaults, diags := typeexpr.TypeConstraintWithDefaults(native)
	return wanted, defaults, !diags.HasErrors()
}

// admitsDefaults pays for reading a type, in which HCL evaluates and converts the
// default of each optional attribute.
func (b *budget) admitsDefaults(declared hclsyntax.Expression) bool {
	var optionals []*hclsyntax.FunctionCallExpr
	_ = hclsyntax.VisitAll(declared, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); b.spend(1) && ok && call.Name == "optional" &&
			len(call.Args) == 2 {
			optionals = append(optionals, call)
		}
		return nil
	})
	// The innermost come first, since reading a type evaluates those inside it.
	for _, call := range slices.Backward(optionals) {
		e := &evaluation{budget: b, lookUp: func(reference) cty.Value { return cty.DynamicVal }}
		value := e.run(call.Args[1])
		if e.mayFail || !b.spend(source.Size(call.Args[0])/bytesPerUnit) {
			return false
		}
		wanted, _, _ := typeexpr.TypeConstraintWithDefaults(call.Args[0])
		b.admitsConversion(value, wanted, nil)
	}
	return !b.isSpent
}

// admitsConversion pays for converting a value to a type, and for the defaults
// that it gains. Those can hold defaults of their own, and so multiply.
func (b *budget) admitsConversion(value cty.Value, wanted cty.Type, defaults *typeexpr.Defaults) bool {
	if defaults == nil {
		defaults = &typeexpr.Defaults{}
	}
	switch {
	case wanted == cty.Number:
		return b.admitsNumber(value)
	case wanted.IsPrimitiveType() || wanted == cty.DynamicPseudoType:
		return b.spend(1)
	case !b.visitType(wanted) || !b.canIterate(value):
		return !b.isSpent
	case wanted.IsCollectionType() && wanted.HasDynamicTypes():
		b.unify(value)
	case wanted.IsCollectionType():
		b.spend(int(min(int64(value.LengthInt())*int64(value.LengthInt())/pairsPerUnit, 1<<30)))
	}
	for name, fallback := range defaults.DefaultValues {
		_ = b.visit(fallback) && b.admitsConversion(fallback, wanted.AttributeType(name), defaults.Children[name])
	}
	position := 0
	return !value.ForEachElement(func(key, element cty.Value) bool {
		name, part := "", cty.DynamicPseudoType
		switch {
		case wanted.IsCollectionType():
			part = wanted.ElementType()
		case wanted.IsTupleType() && position < wanted.Length():
			name, part = strconv.Itoa(position), wanted.TupleElementType(position)
		case wanted.IsObjectType() && !isSequence(value.Type()) && wanted.HasAttribute(key.AsString()):
			name, part = key.AsString(), wanted.AttributeType(key.AsString())
		}
		position++
		return !b.admitsConversion(element, part, defaults.Children[name])
	}) && !b.isSpent
}

// keepsKeys is false for a variable that may not hold what it is given: an object
// type drops and adds keys, a number type respells values, and a default may take
// the place of null.
func (b *budget) keepsKeys(m *module, variable string) bool {
	parts := m.readable(variable)
	if fallback := argument(parts, "default"); fallback != nil && argument(parts, "nullable") != nil {
		if values, known := elementsOf(m.top().constant(fallback)); !known || len(values) > 0 {
			return false
		}
	}
	declared := argument(parts, "type")
	if declared == nil {
		return true
	}
	wanted, _, ok := b.constraint(declared)
	for ok && wanted.IsMapType() {
		wanted = wanted.ElementType()
	}
	return ok && (wanted == cty.String || wanted == cty.DynamicPseudoType)
}
