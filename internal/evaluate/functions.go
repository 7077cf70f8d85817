package evaluate

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfignore/tfignore/internal/functions"
)

// onParts holds the functions that take values with unknown parts. They agree with Terraform's wherever they succeed,
// apart from the cases in callOnParts.
var onParts = map[string]function.Function{
	"concat":   stdlib.ConcatFunc,
	"element":  stdlib.ElementFunc,
	"keys":     stdlib.KeysFunc,
	"length":   stdlib.LengthFunc,
	"lookup":   stdlib.LookupFunc,
	"merge":    stdlib.MergeFunc,
	"tomap":    stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"toset":    stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	"tostring": stdlib.MakeToFunc(cty.String),
	"zipmap":   stdlib.ZipmapFunc,
}

func (e *evaluation) call(expr *hclsyntax.FunctionCallExpr) (_ cty.Value, fails bool) {
	if expr.Name == "try" && !expr.ExpandFinal {
		return e.try(expr.Args)
	}
	// Another function's arguments are left alone: like can, it may absorb their failure.
	f, takesParts := onParts[expr.Name]
	if !takesParts && !functions.Has(expr.Name) {
		return cty.DynamicVal, false
	}
	args, fails := e.values(expr.Args...)
	if fails || len(args) == 0 {
		return cty.DynamicVal, fails
	}
	last := args[len(args)-1]
	if expr.ExpandFinal {
		if !isSequence(last.Type()) || !e.canIterate(last) {
			return cty.DynamicVal, false
		}
		args = append(args[:len(args)-1], last.AsValueSlice()...)
	}
	switch {
	case !takesParts:
		return e.callKnown(expr.Name, args), false
	case len(args) == 0:
		return e.apply(f, nil), false
	}
	return e.callOnParts(expr.Name, f, args), false
}

// callKnown leaves out regular expressions, whose work cannot be told in advance.
func (e *evaluation) callKnown(name string, args []cty.Value) cty.Value {
	isOpen := func(arg cty.Value) bool { return !arg.IsKnown() }
	if len(args) == 0 || slices.ContainsFunc(args, isOpen) || functions.TakesPattern(name, args) ||
		!e.admitsCall(args) || !cty.TupleVal(args).IsWhollyKnown() ||
		name == "contains" && args[len(args)-1].CanIterateElements() || // as in equal
		!e.unify(args...) || !e.spend(functions.Growth(name, args)/bytesPerUnit) {
		return cty.DynamicVal
	}
	if value := functions.Call(name, args); e.visit(value) {
		return value
	}
	return cty.DynamicVal
}

func (e *evaluation) callOnParts(name string, f function.Function, args []cty.Value) cty.Value {
	first, last := args[0], args[len(args)-1]
	switch name {
	case "tomap", "toset":
		if !e.unify(args...) {
			return cty.DynamicVal
		}
		if first.Type().HasDynamicTypes() {
			e.mayFail = true
			if name == "toset" || len(args) > 1 || first.Type() == cty.String {
				return cty.DynamicVal
			}
			return loosen(first)
		}
		return withoutOpenSets(e.apply(f, args))
	case "concat":
		// Lists are converted to one type. With a tuple among them, nothing is.
		if !slices.ContainsFunc(args, func(v cty.Value) bool { return v.Type().IsTupleType() }) && !e.unify(args...) {
			return cty.DynamicVal
		}
	case "element":
		// Only recent versions count from the end.
		if !e.admitsNumber(last) {
			return cty.DynamicVal
		}
		if index, _ := e.text(last); index == "" || index[0] == '-' {
			return cty.DynamicVal
		}
	case "lookup":
		// A map converts the default to the type of its elements, and an object does not.
		if first.Type().IsMapType() && (!e.unify(last) || !e.admitsConversion(last, first.Type().ElementType(), nil)) {
			return cty.DynamicVal
		}
		if len(args) == 3 && e.visit(args...) && mayBeLoosened(first) {
			args[2] = loosen(last)
			e.mayFail = e.mayFail || last.Type() != cty.String || !first.IsWhollyKnown()
		}
	}
	return e.apply(f, args)
}

// mayBeLoosened reports whether an object may stand for a map, as loosen's do.
func mayBeLoosened(value cty.Value) bool {
	return value.Type().IsObjectType() && value.RawEquals(loosen(value))
}

// try moves on only from an argument on which Terraform is certain to fail, and
// stops only at one on which it is certain not to.
func (e *evaluation) try(args []hclsyntax.Expression) (value cty.Value, fails bool) {
	mayFail := e.mayFail
	defer func() { e.mayFail = mayFail }()
	for _, arg := range args {
		e.mayFail = false
		if value, fails = e.value(arg); fails {
			continue
		}
		if e.mayFail || !e.visit(value) || !value.IsWhollyKnown() {
			break
		}
		return value, false
	}
	return cty.DynamicVal, fails
}
