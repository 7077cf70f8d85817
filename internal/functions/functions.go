// Package functions calls Terraform's functions on known values, for the packages evaluate and form. Each of those has
// its own way with the few that only take collections apart and put them together, since unknown parts pass through.
package functions

import (
	"path"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// The functions of the table agree with Terraform's wherever they succeed. Growth must know of any whose result can be
// far larger than its arguments.
var table = map[string]function.Function{
	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "chomp": stdlib.ChompFunc, "chunklist": stdlib.ChunklistFunc,
	"coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc, "contains": stdlib.ContainsFunc,
	"csvdecode": stdlib.CSVDecodeFunc, "distinct": stdlib.DistinctFunc, "floor": stdlib.FloorFunc,
	"format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc, "indent": stdlib.IndentFunc,
	"join": stdlib.JoinFunc, "jsonencode": stdlib.JSONEncodeFunc, "length": stdlib.StrlenFunc,
	"lower": stdlib.LowerFunc, "max": stdlib.MaxFunc, "min": stdlib.MinFunc, "range": stdlib.RangeFunc,
	"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "replace": stdlib.ReplaceFunc,
	"reverse": stdlib.ReverseListFunc, "setintersection": stdlib.SetIntersectionFunc,
	"setproduct": stdlib.SetProductFunc, "setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc,
	"slice": stdlib.SliceFunc, "sort": stdlib.SortFunc, "split": stdlib.SplitFunc, "substr": stdlib.SubstrFunc,
	"title": stdlib.TitleFunc, "trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc,
	"trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc, "upper": stdlib.UpperFunc,
	"zipmap": stdlib.ZipmapFunc, "basename": ofPath(path.Base), "dirname": ofPath(path.Dir),
	"startswith": ofTexts(strings.HasPrefix), "endswith": ofTexts(strings.HasSuffix),
	"strcontains": ofTexts(strings.Contains),
}

func ofPath(part func(string) string) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}}, Type: function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.StringVal(part(args[0].AsString())), nil
		}})
}

func ofTexts(holds func(string, string) bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}, {Type: cty.String}}, Type: function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.BoolVal(holds(args[0].AsString(), args[1].AsString())), nil
		}})
}

// Has reports whether Call knows a function.
func Has(name string) bool {
	_, has := table[name]
	return has
}

// Call applies a function of the table to known arguments, which it may change.
func Call(name string, args []cty.Value) cty.Value {
	if name == "replace" && TakesPattern(name, args) {
		pattern := textOf(args[1])
		return Apply(stdlib.RegexReplaceFunc, []cty.Value{args[0], cty.StringVal(pattern[1 : len(pattern)-1]), args[2]})
	}
	return Apply(table[name], args)
}

// TakesPattern reports whether a call runs a regular expression.
func TakesPattern(name string, args []cty.Value) bool {
	if name == "replace" && len(args) == 3 {
		text := textOf(args[1])
		return len(text) > 1 && text[0] == '/' && text[len(text)-1] == '/'
	}
	return name == "regex" || name == "regexall"
}

// textOf returns "" for anything but a known string.
func textOf(value cty.Value) string {
	if value.Type() != cty.String || !value.IsKnown() || value.IsNull() {
		return ""
	}
	return value.AsString()
}

// Apply calls a function or an operator as HCL would, and may change its arguments. Terraform's may take more, so an
// error proves nothing, and the result is then unknown.
func Apply(f function.Function, args []cty.Value) cty.Value {
	parameters, further := f.Params(), f.VarParam()
	for i := range args {
		parameter := further
		if i < len(parameters) {
			parameter = &parameters[i]
		}
		if parameter == nil || parameter.Type == cty.Number && IsHugeNumber(args[i]) {
			return cty.DynamicVal
		}
		var err error
		if args[i], err = convert.Convert(args[i], parameter.Type); err != nil {
			return cty.DynamicVal
		}
	}
	if value, err := f.Call(args); err == nil && value.IsKnown() {
		return value
	}
	return cty.DynamicVal
}
