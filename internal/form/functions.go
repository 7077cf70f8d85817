package form

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/functions"
	"github.com/tfignore/tfignore/internal/lists"
)

var encodings = []string{"base64encode", "base64gzip", "base64sha256", "base64sha512", "jsonencode", "md5", "sha1",
	"sha256", "sha512", "urlencode", "yamlencode"}

func (s Scope) call(expr *hclsyntax.FunctionCallExpr) *Form {
	if !expr.ExpandFinal && expr.Name == "try" {
		return s.try(expr.Args)
	}
	if !expr.ExpandFinal && expr.Name == "can" && len(expr.Args) == 1 {
		tried := s.Expr(expr.Args[0])
		if tried.fails() || !tried.isOpaque() {
			return s.bool(!tried.fails()).madeFrom([]*Form{tried})
		}
		return s.Unknown("can", tried)
	}
	return s.unlessFailed(expr.Args, func(args []*Form) *Form {
		if expr.ExpandFinal {
			last := args[len(args)-1]
			_, expanded, complete := s.Items(last)
			if !complete && expr.Name == "merge" && len(args) == 1 {
				return s.Collection("merge...", func() *Form { return s.anyElement(s.anyElement(last)) }, last)
			} else if !complete {
				return s.Unknown(expr.Name+"...", args...)
			}
			args = append(args[:len(args)-1], expanded...)
		}
		return s.callOn(strings.TrimPrefix(expr.Name, "core::"), args)
	})
}

func (s Scope) try(exprs []hclsyntax.Expression) *Form {
	for i, expr := range exprs {
		switch tried := s.Expr(expr); {
		case tried.fails():
		case tried.isOpaque() && i < len(exprs)-1:
			return s.either(tried, s.try(exprs[i+1:]))
		default:
			return tried
		}
	}
	return failed
}

func (s Scope) callOn(name string, args []*Form) *Form {
	if s.Function != nil {
		if found := s.Function(name, args); found != nil {
			return found
		}
	}
	if name == "merge" {
		return s.Merge(args...)
	}
	if len(args) == 0 {
		return s.Unknown(name)
	}
	if found := s.onFiles(name, args); found != nil {
		return found.via(args...)
	}
	if found := s.onParts(name, args); found != nil {
		return found.via(args...)
	}
	if found := s.onTexts(name, args); found != nil {
		return found.madeFrom(args)
	}
	switch {
	case functions.Has(name) && !slices.ContainsFunc(args, func(arg *Form) bool { return !arg.isKnown }):
		return s.callKnown(name, args)
	case len(args) == 1 && slices.Contains(encodings, name):
		return s.Encode(name, args[0])
	}
	return s.Unknown(name, args...)
}

// callKnown refuses a call whose result, or whose conversions, could be far larger than its arguments.
func (b *Builder) callKnown(name string, args []*Form) *Form {
	const maxElements, maxGrowth = 2000, 1 << 22
	isLong := func(arg *Form) bool { return len(arg.elements) > maxElements }
	values := lists.Map(args, b.Value)
	if b.IsSpent() || name != "jsonencode" && slices.ContainsFunc(args, isLong) ||
		functions.Growth(name, values) > maxGrowth {
		return b.Unknown(name, args...)
	}
	return b.resultOf(name, functions.Call(name, values), args)
}

func (b *Builder) resultOf(name string, value cty.Value, args []*Form) *Form {
	if !value.IsWhollyKnown() {
		return b.Unknown(name, args...)
	}
	return b.ofValue(value, args)
}

// Encode returns the result of a function that changes whenever its argument does.
func (b *Builder) Encode(name string, f *Form) *Form {
	return b.seal(&Form{kind: encoding, label: name, elements: []*Form{f}})
}

// onParts holds the functions that only take values apart and put them together, so that unknown parts pass through.
// It returns nil for any other call.
func (s Scope) onParts(name string, args []*Form) *Form {
	switch first := args[0]; name {
	case "sensitive", "nonsensitive":
		return first.SecretIf(name == "sensitive")
	case "tostring", "tonumber", "tobool":
		return s.toPrimitive(first, primitiveTypes[strings.TrimPrefix(name, "to")])
	case "tomap":
		return s.unify(first)
	case "toset":
		return s.toSet(s.unify(first))
	case "flatten":
		return s.flatten(first)
	case "concat":
		return s.concat(args)
	case "coalesce":
		return s.coalesce(args)
	case "lookup":
		if len(args) == 2 {
			return s.index(first, args[1])
		} else if len(args) == 3 && first.kind != null {
			return s.lookUp(first, args[1], args[2])
		}
		return failed
	case "keys", "values", "length", "tolist", "one", "element":
		if first.kind == choice {
			return s.inEach(first, func(member *Form) *Form {
				return s.callOn(name, append([]*Form{member}, args[1:]...))
			})
		}
		return s.onItems(name, first, args[len(args)-1])
	}
	return nil
}

// onItems holds those that go by a collection's order or size. It returns nil where that tells nothing.
func (b *Builder) onItems(name string, f, last *Form) *Form {
	isListing := name == "tolist" || name == "values"
	switch {
	case isListing && (f.kind == null || f.kind == list):
		return b.unify(f)
	case isListing && !f.isClosed():
		return b.Collection(name, func() *Form { return b.anyElement(f) }, f)
	case (name == "keys" || name == "length") && f.kind == unknown && f.each != nil:
		return b.Unknown(name, f.WithoutDefaults()) // the defaults lie within its elements
	case f.kind == primitive && f.value.Type() != cty.String:
		return failed
	case !f.isClosed():
		return nil
	case name == "length":
		return b.Number(len(f.members) + len(f.elements))
	}
	keys, values, _ := b.Items(f)
	switch position, err := strconv.Atoi(last.label); {
	case name == "keys":
		return b.List(keys...)
	case isListing:
		return b.List(values...)
	case name == "one" && len(values) == 0:
		return nothing
	case name == "one" && len(values) == 1:
		return values[0]
	case name == "element" && len(values) == 0:
		return failed
	case name == "element" && last.kind == primitive && err == nil && position >= 0:
		return values[position%len(values)]
	}
	return nil
}

func (b *Builder) coalesce(args []*Form) *Form {
	for i, arg := range args {
		switch {
		case arg.kind == null || arg.isBlank():
		case arg.isOpaque() && i < len(args)-1:
			return b.either(arg, b.coalesce(args[i+1:]))
		default:
			for _, other := range args {
				arg = b.beside(arg, func() *Form { return other })
			}
			return arg
		}
	}
	return failed
}

// onTexts holds the functions that can make a template. It returns nil for any other call.
func (b *Builder) onTexts(name string, args []*Form) *Form {
	first, last := args[0], args[len(args)-1]
	if name == "join" && len(args) == 2 && last.isSequence() && last.rest == nil {
		var parts []*Form
		for _, element := range last.elements {
			parts = append(parts, first, element)
		}
		return b.join(parts[min(1, len(parts)):])
	}
	if name == "format" && first.kind == primitive && strings.Count(first.label, "%") == len(args)-1 &&
		strings.Count(first.label, "%s") == len(args)-1 {
		var parts []*Form
		for i, text := range strings.Split(first.label, "%s") {
			if parts = append(parts, b.String(text)); i < len(args)-1 {
				parts = append(parts, args[i+1])
			}
		}
		return b.join(parts)
	}
	return nil
}

// Start returns the known text with which a string begins.
func (f *Form) Start() string {
	if f.kind == template {
		f = f.elements[0]
	}
	text, _ := f.Text()
	return text
}

// Cut returns the known text before a separator in a string, and the rest. That is nil if there is no separator.
func (b *Builder) Cut(f *Form, separator string) (before string, after *Form) {
	before, rest, found := strings.Cut(f.Start(), separator)
	if !found {
		return before, nil
	}
	return before, b.join(append([]*Form{b.String(rest)}, f.elements[min(1, len(f.elements)):]...)).via(f)
}
