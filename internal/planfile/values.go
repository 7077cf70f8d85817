package planfile

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/schema"
)

// MaxDepth bounds the walks that scan their input again at each level.
const MaxDepth = 64

// Values holds one part of an instance as it was saved, is now, and is planned.
// Unknown mirrors Planned, with true where that is known only after apply.
type Values struct {
	Saved, Live, Planned, Unknown gjson.Result
}

// IsUnknown reports whether all of the planned value is known only after apply.
func (v Values) IsUnknown() bool { return v.Unknown.Type == gjson.True }

// HasUnknown reports whether any of it is.
func (v Values) HasUnknown() bool { return HasMark(v.Unknown) }

// Members splits values that are objects by key, in order.
func (v Values) Members(visit func(key string, member Values)) {
	saved, live, planned, unknown := v.Saved.Map(), v.Live.Map(), v.Planned.Map(), v.Unknown.Map()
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
		visit(key, Values{saved[key], live[key], planned[key], unknown[key]})
	}
}

// PlannedKeys returns the keys of the map at a path, including those whose value is known only after apply.
func (v Values) PlannedKeys(path schema.Path) (keys []string) {
	Values{Planned: v.Planned, Unknown: v.Unknown}.At(path).Members(func(key string, member Values) {
		if IsPresent(member.Planned) || member.HasUnknown() {
			keys = append(keys, key)
		}
	})
	return keys
}

// At follows a path through all four values.
func (v Values) At(path schema.Path) Values {
	return Values{At(v.Saved, path), At(v.Live, path), At(v.Planned, path), At(v.Unknown, path)}
}

// splitMap holds the members of the map at a path.
type splitMap struct {
	path    schema.Path
	members map[string]Values
}

// At is State.At for a caller that asks for each key of a map in turn. It splits a large map once, where State.At
// would scan it for every key. Only one goroutine may call it at a time.
func (i *Instance) At(path schema.Path) Values {
	const minSplit = 4 << 10
	key, isKey := path.FinalKey()
	if !isKey || len(i.State.Live.Raw)+len(i.State.Planned.Raw) < minSplit {
		return i.State.At(path)
	}
	if parent := path.Parent(); i.lastMap == nil || !slices.Equal(i.lastMap.path, parent) {
		i.lastMap = &splitMap{parent, map[string]Values{}}
		i.State.At(parent).Members(func(key string, member Values) { i.lastMap.members[key] = member })
	}
	return i.lastMap.members[key]
}

// IsPresent is false for null, and for what is missing.
func IsPresent(v gjson.Result) bool { return v.Type != gjson.Null }

// ElementAt returns a missing value past the end.
func ElementAt(elements []gjson.Result, i int) gjson.Result {
	if i < len(elements) {
		return elements[i]
	}
	return gjson.Result{}
}

// At follows an exact path through a value.
func At(v gjson.Result, path schema.Path) gjson.Result {
	for _, step := range path {
		switch {
		case step.Kind != schema.IndexStep:
			v = v.Get(gjson.Escape(step.Name))
		case v.IsArray():
			v = v.Get(strconv.Itoa(step.Index))
		default: // Any other value stands for a list of itself.
			v = ElementAt(v.Array(), step.Index)
		}
	}
	return v
}

// Steps spells each step of a path as a plan does, with no sign of its kind.
func Steps(path schema.Path) []string {
	return lists.Map(path, func(step schema.Step) string {
		if step.Kind == schema.IndexStep {
			return strconv.Itoa(step.Index)
		}
		return step.Name
	})
}

// MarkedAt follows a path through a tree of unknown or sensitive marks, and
// returns how many steps lead to a true.
func MarkedAt(marks gjson.Result, path schema.Path) (steps int, marked bool) {
	for ; marks.Type == gjson.JSON && steps < len(path); steps++ {
		marks = At(marks, path[steps:steps+1])
	}
	return steps, marks.Type == gjson.True
}

// IsMarked reports whether a path, or a parent of it, is marked whole.
func IsMarked(marks gjson.Result, path schema.Path) bool {
	_, marked := MarkedAt(marks, path)
	return marked
}

// HasMark reports whether anything in a tree of marks is true.
func HasMark(marks gjson.Result) bool { return strings.Contains(marks.Raw, "true") }

// IsJSONText reports whether a string looks like a JSON document.
func IsJSONText(v gjson.Result) bool {
	text := strings.TrimSpace(v.Str)
	return strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") ||
		strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]")
}

// Text returns a primitive as Terraform would convert it to a string.
func Text(v gjson.Result) string {
	if v.Type == gjson.String {
		return v.Str
	}
	return v.Raw
}

// SameMember compares the members of maps, where "" is a value like any other.
func SameMember(a, b gjson.Result) bool {
	return IsPresent(a) == IsPresent(b) && (!IsPresent(a) || Text(a) == Text(b))
}

// Same compares by meaning. Providers write an unset value as null, as an empty
// collection or as its type's zero, and not always the same way.
func Same(a, b gjson.Result) bool {
	return a.Raw == b.Raw || canonical(a, 0) == canonical(b, 0)
}

func canonical(v gjson.Result, depth int) string {
	var parts []string
	switch {
	case v.Type == gjson.Null, v.Type == gjson.False, v.Raw == `""`, v.Raw == "0":
		return ""
	case v.Type == gjson.String:
		return `"` + strings.ReplaceAll(v.Str, `"`, `""`) + `"`
	case v.Type != gjson.JSON || depth > MaxDepth:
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
	case depth > MaxDepth:
		return cty.DynamicVal
	case v.IsObject():
		attributes := map[string]cty.Value{}
		for key, member := range v.Map() {
			attributes[key] = toValue(member, depth+1)
		}
		return cty.ObjectVal(attributes)
	case v.IsArray():
		return cty.TupleVal(lists.Map(v.Array(), func(e gjson.Result) cty.Value { return toValue(e, depth+1) }))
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
