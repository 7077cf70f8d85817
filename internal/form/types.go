package form

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfignore/tfignore/internal/functions"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/source"
)

var primitiveTypes = map[string]cty.Type{"string": cty.String, "number": cty.Number, "bool": cty.Bool}

// Convert returns a variable's value under its type. An object type drops the members that it lacks, and adds the
// defaults of optional ones.
func (s Scope) Convert(f *Form, declared hcl.Expression) *Form {
	if text, isQuoted := source.String(declared); isQuoted { // as every type is in JSON
		if len(text) > source.MaxExpressionBytes {
			return f
		}
		declared, _ = hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	}
	if declared == nil {
		return f
	}
	return s.convert(f, declared)
}

// FromText returns a variable's value that may have come as text, in a setting or an argument. Terraform parses that
// unless the type is simple or missing.
func (b *Builder) FromText(f *Form, declared hcl.Expression) *Form {
	if declared == nil {
		return f
	}
	quoted, _ := source.String(declared)
	start := strings.TrimSpace(f.Start())
	switch _, isSimple := primitiveTypes[cmp.Or(quoted, hcl.ExprAsKeyword(declared))]; {
	case isSimple:
	case f.kind == choice:
		return b.inEach(f, func(member *Form) *Form { return b.FromText(member, declared) })
	case f.kind == encoding || strings.HasPrefix(start, "{") || strings.HasPrefix(start, "["):
		return b.Unknown("parsed", f)
	}
	return f
}

func (s Scope) convert(f *Form, declared hcl.Expression) (found *Form) {
	call, isCall := declared.(*hclsyntax.FunctionCallExpr)
	keyword := hcl.ExprAsKeyword(declared)
	wanted, isPrimitive := primitiveTypes[keyword]
	switch {
	case !s.Spend(1):
		return cutOff
	case f.kind == choice:
		return s.inEach(f, func(member *Form) *Form { return s.convert(member, declared) })
	case isPrimitive:
		return s.toPrimitive(f, wanted)
	case keyword == "map" || keyword == "list": // these stand for map(any) and list(any)
		return s.unify(f)
	case !isCall || len(call.Args) == 0 || !f.isCollection() && f.kind != unknown:
		return f
	case call.Name == "tuple":
		found = s.toTuple(f, call.Args[0])
	case call.Name == "optional":
		return s.convert(f, call.Args[0])
	case call.Name == "object":
		found = s.toObject(f, call.Args[0])
	default:
		if found = s.unify(s.convertElements(f, call.Args[0])); call.Name == "set" {
			found = s.toSet(found)
		} else if found.kind == set {
			found = s.List(found.elements...)
		}
	}
	if f.kind == unknown {
		return s.withDefaults(found, f, call)
	}
	return found.via(f)
}

func (b *Builder) toPrimitive(f *Form, wanted cty.Type) *Form {
	if f.kind != primitive || f.value.Type() == wanted {
		return f
	}
	if wanted == cty.String {
		return b.String(f.label).madeFrom([]*Form{f})
	}
	if len(f.label) > functions.MaxDigits {
		return failed
	}
	if value, err := convert.Convert(f.value, wanted); err == nil {
		return b.primitive(value).madeFrom([]*Form{f})
	}
	return failed
}

func (f *Form) isString() bool {
	return f.kind == template || f.kind == primitive && f.value.Type() == cty.String
}

func (f *Form) isNumberOrBool() bool { return f.kind == primitive && !f.isString() }

// hasPart reports whether something holds of an element or a member of a collection whose parts are all known.
func (f *Form) hasPart(holds func(*Form) bool) bool {
	parts := slices.AppendSeq(slices.Clone(f.elements), maps.Values(f.members))
	return f.isClosed() && slices.ContainsFunc(parts, holds)
}

// unify gives the elements of a list, a set or a map one type, which suits those of some others too. Beside a string,
// a number or a bool becomes one.
func (b *Builder) unify(f *Form, others ...*Form) *Form {
	hasString := func(each *Form) bool { return each.hasPart((*Form).isString) }
	if !f.hasPart((*Form).isNumberOrBool) || !hasString(f) && !slices.ContainsFunc(others, hasString) {
		return f
	}
	return b.withEach(f, func(part *Form) *Form { return b.toPrimitive(part, cty.String) }).via(f)
}

// beside returns the value that a conditional or coalesce picks, in a type that suits one that it passes over. That
// one is worked out only if it could matter.
func (b *Builder) beside(f *Form, passedOver func() *Form) *Form {
	if !f.isNumberOrBool() && !f.hasPart((*Form).isNumberOrBool) {
		return f
	}
	switch other := passedOver(); {
	case !b.Spend(1 + len(f.members) + len(f.elements) + len(other.members) + len(other.elements)):
		return cutOff
	case other.isString():
		return b.toPrimitive(f, cty.String)
	case f.kind == primitive || !other.isClosed():
		return f
	case f.kind != other.kind || len(f.elements) != len(other.elements) || !slices.Equal(f.Keys(), other.Keys()):
		return b.unify(f, other)
	default: // Objects and tuples of one shape agree part by part.
		built := &Form{kind: f.kind, members: map[string]*Form{}}
		for name, member := range f.members {
			built.members[name] = b.beside(member, func() *Form { return other.members[name] })
		}
		for i, element := range f.elements {
			built.elements = append(built.elements, b.beside(element, func() *Form { return other.elements[i] }))
		}
		return b.seal(built).via(f)
	}
}

// withEach returns a collection with a step applied to each known element, and with other unknown parts.
func (b *Builder) withEach(f *Form, step func(*Form) *Form, rest ...*Form) *Form {
	return b.seal(&Form{kind: f.kind, members: mapValues(f.members, step), elements: lists.Map(f.elements, step),
		rest: rest})
}

// defaulted is the label of an unknown value whose type has optional members. Its elements are the value as it is
// given, and the defaults.
const defaulted = "with defaults"

// withDefaults makes a converted value that is not known depend on the given one and on its type's defaults alone,
// since the rest of a type is no edit.
func (s Scope) withDefaults(converted, given *Form, declared hcl.Expression) *Form {
	whole, defaults := given, map[string]*Form{}
	if s.gatherDefaults(declared, "", defaults); len(defaults) > 0 {
		whole = s.Unknown(defaulted, given, s.Object(defaults))
	}
	found := converted.via(given, whole)
	found.digest, found.label, found.elements = whole.digest, whole.label, whole.elements
	return found
}

// gatherDefaults finds the default of each optional member of a type, by the names that lead to it.
func (s Scope) gatherDefaults(declared hcl.Expression, path string, found map[string]*Form) {
	if !s.Spend(1 + len(path)/bytesPerUnit) {
		return
	}
	switch declared := declared.(type) {
	case *hclsyntax.FunctionCallExpr:
		if declared.Name == "optional" {
			found[path] = nothing.placed(declared.Range())
		}
		for i, arg := range declared.Args {
			if i == 0 {
				s.gatherDefaults(arg, path, found)
			} else {
				found[path] = s.convert(s.Expr(arg), declared.Args[0])
			}
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range declared.Items {
			name, _ := source.String(item.KeyExpr)
			s.gatherDefaults(item.ValueExpr, path+"."+name, found)
		}
	case *hclsyntax.TupleConsExpr:
		for i, element := range declared.Exprs {
			s.gatherDefaults(element, path+"."+strconv.Itoa(i), found)
		}
	}
}

// WithoutDefaults returns an unknown value as it is given, for a use that depends only on its keys.
func (f *Form) WithoutDefaults() *Form {
	if f.kind != unknown || f.label != defaulted {
		return f
	}
	return f.elements[0].WithoutDefaults()
}

func (s Scope) convertElements(f *Form, declared hcl.Expression) *Form {
	convertOne := func(element *Form) *Form { return s.convert(element, declared) }
	convertPart := func(part *Form) *Form { return s.convertElements(part, declared) }
	switch {
	case f.kind == choice:
		return s.inEach(f, convertPart)
	case f.kind == unknown:
		found := *f
		found.each = func() *Form { return convertOne(s.anyElement(f)) }
		found.get = func(key *Form) *Form { return convertOne(s.index(f, key)) }
		return &found
	case f.isCollection():
		return s.withEach(f, convertOne, lists.Map(f.rest, convertPart)...)
	}
	return f
}

func (s Scope) toTuple(f *Form, declared hcl.Expression) *Form {
	types, _ := hcl.ExprList(declared)
	if f.kind != unknown && (f.kind != list || f.rest != nil || len(types) != len(f.elements)) {
		return f
	}
	elements := make([]*Form, len(types))
	for i, element := range types {
		elements[i] = s.convert(s.index(f, s.Number(i)), element)
	}
	if f.kind == unknown {
		return s.Lazy("tuple", func(position string) *Form { return s.Attr(s.List(elements...), position) }, f)
	}
	return s.List(elements...)
}

func (s Scope) toObject(f *Form, declared hcl.Expression) *Form {
	pairs, _ := hcl.ExprMap(declared)
	types := make(map[string]hcl.Expression, len(pairs))
	for _, pair := range pairs {
		name, _ := source.String(pair.Key)
		types[name] = pair.Value
	}
	member := func(name string) *Form {
		if types[name] == nil {
			return failed
		}
		call, _ := types[name].(*hclsyntax.FunctionCallExpr)
		if call == nil || call.Name != "optional" || len(call.Args) < 2 {
			if f.kind == unknown {
				return s.convert(s.Attr(f, name), types[name])
			}
			return s.convert(s.Lookup(f, name, nothing), types[name])
		}
		return s.convert(s.OrElse(s.Lookup(f, name, nothing), s.Expr(call.Args[1])), types[name])
	}
	if f.kind == unknown {
		return s.Lazy("object", member, f)
	}
	members := make(map[string]*Form, len(types))
	for name := range types {
		members[name] = member(name)
	}
	return s.Object(members)
}

// OrElse returns the fallback in the place of null.
func (b *Builder) OrElse(f, fallback *Form) *Form {
	switch f.kind {
	case null:
		return fallback
	case choice:
		return b.inEach(f, func(member *Form) *Form { return b.OrElse(member, fallback) })
	case unknown:
		return b.either(f, fallback)
	}
	return f
}
