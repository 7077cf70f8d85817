package functions

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfignore/tfignore/internal/parallel"
)

// MaxDigits bounds a text that is read as a number, and a number's exponent. Each digit takes time to add or to print.
const MaxDigits = 1024

// IsHugeNumber reports whether a value is a number past that bound, or a string that may convert to one.
func IsHugeNumber(value cty.Value) bool {
	switch {
	case !value.IsKnown() || value.IsNull() || !value.Type().IsPrimitiveType():
		return false
	case len(textOf(value)) > MaxDigits:
		return true
	}
	number, err := convert.Convert(value, cty.Number)
	if err != nil {
		return false
	}
	exponent := number.AsBigFloat().MantExp(nil)
	return exponent < -MaxDigits || exponent > MaxDigits
}

var (
	hugeWidth  = parallel.Regexp(`%[^a-zA-Z%]*\d{4}`)
	numberVerb = parallel.Regexp(`%[^a-zA-Z%]*[bdoxXeEfgG]`)
)

// Growth estimates the size of a call's result where that can be far larger than its arguments, and is 0 elsewhere.
// It takes one argument or more, which are known.
func Growth(name string, args []cty.Value) int {
	const boundless = 1 << 30
	product := func(factor func(cty.Value) int) int {
		total := int64(1)
		for _, arg := range args {
			total = min(total*int64(factor(arg)), boundless)
		}
		return int(total)
	}
	switch name {
	case "format", "formatlist":
		format := textOf(args[0])
		if hugeWidth().MatchString(format) || numberVerb().MatchString(format) && holdsHugeNumber(args[1:]) {
			return boundless
		}
		if name == "format" && !strings.Contains(format, "[") { // without an index, each argument is used once
			return 0
		}
		fallthrough
	case "replace", "join":
		return product(func(arg cty.Value) int { return max(len(textOf(arg)), sizeOf(arg)) })
	case "setproduct":
		return product(func(arg cty.Value) int { return 16 * sizeOf(arg) })
	case "indent":
		if width, err := convert.Convert(args[0], cty.String); err != nil || len(textOf(width)) > 2 {
			return boundless
		}
		return 100 * strings.Count(textOf(args[len(args)-1]), "\n")
	}
	return 0
}

func partsOf(value cty.Value) []cty.Value {
	if value.IsNull() || !value.CanIterateElements() {
		return nil
	}
	return value.AsValueSlice()
}

func holdsHugeNumber(values []cty.Value) bool {
	return slices.ContainsFunc(values, func(v cty.Value) bool { return IsHugeNumber(v) || holdsHugeNumber(partsOf(v)) })
}

// sizeOf counts a long string as several small values.
func sizeOf(value cty.Value) int {
	size := 1 + len(textOf(value))/64
	for _, part := range partsOf(value) {
		size += sizeOf(part)
	}
	return size
}
