package drift

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/schema"
)

// maxDepth bounds the walks that scan their input again at each level.
const maxDepth = 64

// values holds one part of an instance as it was saved, is now, and is planned.
// Unknown mirrors planned, with true where that is known only after apply.
type values struct {
	saved, live, planned, unknown gjson.Result
}

func (v values) isUnknown() bool { return v.unknown.Type == gjson.True }

func (v values) hasUnknown() bool { return hasMark(v.unknown) }

// members splits values that are objects by key, in order.
func (v values) members(visit func(key string, member values)) {
	saved, live, planned, unknown := v.saved.Map(), v.live.Map(), v.planned.Map(), v.unknown.Map()
	keys := slices.Collect(maps.Keys(live))
	for _, other := range []map[string]gjson.Result{saved, planned, unknown} {
		for key := range other {
			if _, ok := live[key]; !ok {
				keys = append(keys, key)
			}
		}
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		visit(key, values{saved[key], live[key], planned[key], unknown[key]})
	}
}

func isPresent(v gjson.Result) bool { return v.Type != gjson.Null }

func elementAt(elements []gjson.Result, i int) gjson.Result {
	if i < len(elements) {
		return elements[i]
	}
	return gjson.Result{}
}

// valueAt follows an exact path through a value.
func valueAt(v gjson.Result, path schema.Path) gjson.Result {
	for _, step := range path {
		if step.Kind == schema.IndexStep {
			v = elementAt(v.Array(), step.Index)
		} else {
			v = v.Get(gjson.Escape(step.Name))
		}
	}
	return v
}

// markedAt follows a path through a tree of unknown or sensitive marks, and
// returns how many steps lead to a true.
func markedAt(marks gjson.Result, path schema.Path) (steps int, marked bool) {
	for ; marks.Type == gjson.JSON && steps < len(path); steps++ {
		marks = valueAt(marks, path[steps:steps+1])
	}
	return steps, marks.Type == gjson.True
}

func isMarked(marks gjson.Result, path schema.Path) bool {
	_, marked := markedAt(marks, path)
	return marked
}

func hasMark(marks gjson.Result) bool { return strings.Contains(marks.Raw, "true") }

func isJSONText(v gjson.Result) bool {
	text := strings.TrimSpace(v.Str)
	return strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") || strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]")
}

// textOf returns a primitive as Terraform would convert it to a string.
func textOf(v gjson.Result) string {
	if v.Type == gjson.String {
		return v.Str
	}
	return v.Raw
}

// sameMember compares the members of maps, where "" is a value like any other.
func sameMember(a, b gjson.Result) bool {
	return isPresent(a) == isPresent(b) && (!isPresent(a) || textOf(a) == textOf(b))
}

// same compares by meaning. Providers write an unset value as null, as an empty
// collection or as its type's zero, and not always the same way.
func same(a, b gjson.Result) bool {
	return a.Raw == b.Raw || canonical(a, 0) == canonical(b, 0)
}

func canonical(v gjson.Result, depth int) string {
	var parts []string
	switch {
	case v.Type == gjson.Null, v.Type == gjson.False, v.Raw == `""`, v.Raw == "0":
		return ""
	case v.Type == gjson.String:
		return `"` + strings.ReplaceAll(v.Str, `"`, `""`) + `"`
	case v.Type != gjson.JSON || depth > maxDepth:
		return v.Raw
	case v.IsArray():
		for _, element := range v.Array() {
			parts = append(parts, canonical(element, depth+1)+",")
		}
	default:
		v.ForEach(func(key, member gjson.Result) bool {
			if text := canonical(member, depth+1); text != "" {
				parts = append(parts, key.Raw+":"+text+",")
			}
			return true
		})
		slices.Sort(parts)
	}
	if parts == nil {
		return ""
	}
	return v.Raw[:1] + strings.Join(parts, "") + "}"
}

func toValue(v gjson.Result, depth int) cty.Value {
	switch {
	case depth > maxDepth:
		return cty.DynamicVal
	case v.IsObject():
		attributes := map[string]cty.Value{}
		for key, member := range v.Map() {
			attributes[key] = toValue(member, depth+1)
		}
		return cty.ObjectVal(attributes)
	case v.IsArray():
		var elements []cty.Value
		for _, element := range v.Array() {
			elements = append(elements, toValue(element, depth+1))
		}
		return cty.TupleVal(elements)
	case v.IsBool():
		return cty.BoolVal(v.Bool())
	case v.Type == gjson.Null:
		return cty.NullVal(cty.DynamicPseudoType)
	case v.Type == gjson.Number:
		return toNumber(v.Raw)
	}
	return cty.StringVal(v.String())
}

// toNumber keeps every digit. Terraform writes no exponents, and a large one
// would take minutes to spell out.
func toNumber(text string) cty.Value {
	const maxDigits = 1024
	if len(text) <= maxDigits && !strings.ContainsAny(text, "eE") {
		if number, err := cty.ParseNumberVal(text); err == nil {
			return number
		}
	}
	return cty.UnknownVal(cty.Number)
}
