package evaluate

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// functionsIn gives every other function an unknown result, so that try does
// not mistake it for a failure.
func functionsIn(expr hcl.Expression) map[string]function.Function {
	functions := map[string]function.Function{"merge": stdlib.MergeFunc}
	if native, ok := expr.(hclsyntax.Expression); ok {
		_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
			if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
				functions[call.Name] = functionNamed(call.Name)
			}
			return nil
		})
	}
	return functions
}

func functionNamed(name string) function.Function {
	switch name {
	case "merge":
		return stdlib.MergeFunc
	case "try":
		return tryfunc.TryFunc
	case "concat":
		return stdlib.ConcatFunc
	case "lower":
		return stdlib.LowerFunc
	case "upper":
		return stdlib.UpperFunc
	case "zipmap":
		return stdlib.ZipmapFunc
	case "tostring":
		return stdlib.MakeToFunc(cty.String)
	case "tomap":
		return stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType))
	case "toset":
		return stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType))
	case "lookup":
		return orUnknown(stdlib.LookupFunc.Call)
	case "element":
		return orUnknown(stdlib.ElementFunc.Call)
	case "length":
		return orUnknown(stdlib.LengthFunc.Call)
	case "keys":
		return orUnknown(stdlib.KeysFunc.Call)
	}
	return orUnknown(func([]cty.Value) (cty.Value, error) { return cty.DynamicVal, nil })
}

// orUnknown is for a function of which Terraform's version takes more than cty's.
func orUnknown(call func([]cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if value, err := call(args); err == nil {
				return value, nil
			}
			return cty.DynamicVal, nil
		},
	})
}
