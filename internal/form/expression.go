package form

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/functions"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/source"
)

// Scope says what the names in an expression stand for.
type Scope struct {
	*Builder
	// Name returns what the first word of a reference stands for. Where it is nil, a string in JSON is plain text,
	// as in a variable file.
	Name func(name string) *Form
	// Function adds functions to Terraform's. It may be nil, and returns nil for any other.
	Function func(name string, args []*Form) *Form
	// Dirs holds the directories at which the path of a file starts. The first that has the file wins.
	Dirs []string

	bound *binding
}

// splatItem is the name of the item of the innermost splat, which no reference can spell.
const splatItem = "*"

// binding is a variable of a loop, an iterator, or the item of a splat.
type binding struct {
	name  string
	form  *Form
	outer *binding
}

// With returns the scope in which a name stands for a form.
func (s Scope) With(name string, f *Form) Scope {
	s.bound = &binding{name: name, form: f, outer: s.bound}
	return s
}

// WithItem binds an iterator, such as each, to a key and a value.
func (s Scope) WithItem(iterator string, key, value *Form) Scope {
	return s.With(iterator, s.Object(map[string]*Form{"key": key, "value": value}))
}

// WithAnyItem binds an iterator to any element of a collection. An instance keeps its key, whatever that is.
func (s Scope) WithAnyItem(iterator string, collection *Form) Scope {
	return s.WithItem(iterator, s.Unknown("key"), s.anyElement(collection))
}

// Expr returns the form of an expression, which is null for nil.
func (s Scope) Expr(expr hcl.Expression) *Form {
	if expr = source.Parsed(expr); expr == nil {
		return nothing
	}
	if s.depth++; s.depth > maxDepth {
		s.Spend(maxWork)
	}
	defer func() { s.depth-- }()
	if !s.Spend(1) {
		return cutOff
	}
	if native, ok := expr.(hclsyntax.Expression); ok {
		return s.native(native).placed(expr.Range())
	}
	return s.json(expr).placed(expr.Range())
}

func (s Scope) native(expr hclsyntax.Expression) *Form {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		if !expr.Val.IsWhollyKnown() { // it stands for text that could not be read
			return s.Version(files.From(s.files.View.Cwd, expr.SrcRange.Filename))
		}
		return s.ofValue(expr.Val, nil)
	case *hclsyntax.ParenthesesExpr:
		return s.Expr(expr.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return s.Expr(expr.Wrapped)
	case *hclsyntax.AnonSymbolExpr:
		return s.root(splatItem)
	case *hclsyntax.ScopeTraversalExpr:
		return s.traverse(s.root(expr.Traversal.RootName()), expr.Traversal[1:])
	case *hclsyntax.RelativeTraversalExpr:
		return s.traverse(s.Expr(expr.Source), expr.Traversal)
	case *hclsyntax.IndexExpr:
		key := s.Expr(expr.Key)
		return s.index(s.Expr(expr.Collection), key).via(key)
	case *hclsyntax.TupleConsExpr:
		return s.unlessFailed(expr.Exprs, func(elements []*Form) *Form { return s.List(elements...) })
	case *hclsyntax.ObjectConsExpr:
		return s.object(expr.ExprMap())
	case *hclsyntax.ObjectConsKeyExpr:
		if word := hcl.ExprAsKeyword(expr); word != "" && !expr.ForceNonLiteral {
			return s.String(word)
		}
		return s.Expr(expr.Wrapped)
	case *hclsyntax.TemplateExpr:
		if expr.IsStringLiteral() { // its place includes the quotes
			return s.native(expr.Parts[0])
		}
		return s.unlessFailed(expr.Parts, s.join)
	case *hclsyntax.TemplateJoinExpr:
		parts := s.Expr(expr.Tuple)
		if parts.isClosed() {
			return s.join(parts.elements)
		}
		return s.Unknown("join", parts)
	case *hclsyntax.UnaryOpExpr:
		return s.operate(expr.Op, s.Expr(expr.Val))
	case *hclsyntax.BinaryOpExpr:
		return s.operate(expr.Op, s.Expr(expr.LHS), s.Expr(expr.RHS))
	case *hclsyntax.ConditionalExpr:
		return s.conditional(expr)
	case *hclsyntax.ForExpr:
		return s.loop(expr, s.Expr(expr.CollExpr))
	case *hclsyntax.SplatExpr:
		return s.splat(expr, s.Expr(expr.Source))
	case *hclsyntax.FunctionCallExpr:
		return s.call(expr)
	}
	return failed
}

func (s Scope) json(expr hcl.Expression) *Form {
	if exprs, diags := hcl.ExprList(expr); !diags.HasErrors() {
		return s.List(lists.Map(exprs, s.Expr)...)
	}
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		if s.Name == nil {
			return s.object(pairs)
		}
		return s.jsonBlock(pairs)
	}
	value, _ := expr.Value(nil)
	text := s.ofValue(value, nil)
	if s.Name == nil || !strings.Contains(text.label, "${") && !strings.Contains(text.label, "%{") {
		return text
	}
	// Escapes shift the places within a string, so they belong to no file, and the string's own place serves.
	if parsed := parseTemplate(text.label, ""); parsed != nil && s.Spend(len(text.label)/8) {
		return s.Expr(parsed)
	}
	return s.Unknown("template", text)
}

func (s Scope) root(name string) *Form {
	for each := s.bound; each != nil; each = each.outer {
		if each.name == name {
			return each.form
		}
	}
	if s.Name == nil {
		return s.Unknown(name)
	}
	return s.Name(name)
}

func (s Scope) traverse(f *Form, steps hcl.Traversal) *Form {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			f = s.Attr(f, step.Name)
		case hcl.TraverseIndex:
			f = s.index(f, s.ofValue(step.Key, nil))
		}
	}
	return f
}

func hasFailure(forms []*Form) bool {
	return slices.ContainsFunc(forms, func(f *Form) bool { return f.kind == failure })
}

func (s Scope) unlessFailed(exprs []hclsyntax.Expression, build func([]*Form) *Form) *Form {
	forms := lists.Map(exprs, func(expr hclsyntax.Expression) *Form { return s.Expr(expr) })
	if hasFailure(forms) {
		return failed
	}
	return build(forms)
}

// object keeps the other members beside one that fails. That one may rest on a value which the source lacks.
func (s Scope) object(pairs []hcl.KeyValuePair) *Form {
	built := &Form{kind: object, members: make(map[string]*Form, len(pairs))}
	for _, pair := range pairs {
		key, value := s.Expr(pair.Key), s.Expr(pair.Value)
		built.isSecret, built.hasFailure = built.isSecret || key.hasSecret, built.hasFailure || key.kind == failure
		if key.kind == primitive {
			built.members[key.label] = value
			continue
		}
		built.rest = append(built.rest, s.Collection("item", func() *Form { return value }, key, value))
		for name, member := range built.members { // the later of two equal keys wins
			if s.Spend(1) && Matches(key.pattern(), name) {
				built.members[name] = s.either(value, member)
			}
		}
	}
	return s.seal(built)
}

// join makes a template's string.
func (b *Builder) join(parts []*Form) *Form {
	var joined []*Form
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			joined = append(joined, b.String(text.String()))
			text.Reset()
		}
	}
	for _, part := range parts {
		pieces := []*Form{part}
		if part.kind == template {
			pieces = part.elements
		}
		for _, piece := range pieces {
			switch {
			case !b.Spend(1 + len(piece.label)/bytesPerUnit):
				return cutOff
			case piece.kind == primitive:
				text.WriteString(piece.label)
			case piece.kind == null || piece.isCollection():
				return failed
			default:
				flush()
				joined = append(joined, piece)
			}
		}
	}
	if joined == nil {
		return b.String(text.String()).madeFrom(parts)
	}
	if flush(); len(joined) == 1 {
		return joined[0].via(parts...)
	}
	return b.seal(&Form{kind: template, elements: joined}).madeFrom(parts)
}

func (b *Builder) operate(op *hclsyntax.Operation, operands ...*Form) *Form {
	first, last := operands[0], operands[len(operands)-1]
	for _, operand := range operands {
		// One side settles these, whatever the other is.
		if isTrue, known := operand.Truth(); known &&
			(op == hclsyntax.OpLogicalOr && isTrue || op == hclsyntax.OpLogicalAnd && !isTrue) {
			return b.bool(isTrue).madeFrom(operands)
		}
	}
	isEquality := op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual
	switch label := fmt.Sprintf("%p", op); {
	case hasFailure(operands):
		return failed
	case isEquality && (first.kind == null || last.kind == null) && !first.isOpaque() && !last.isOpaque():
		return b.bool(first.kind == last.kind == (op == hclsyntax.OpEqual)).madeFrom(operands)
	case isEquality && (first.kind == null || last.kind == null):
		return b.Unknown(label, first.WithoutDefaults(), last.WithoutDefaults())
	case first.kind != primitive || last.kind != primitive: // collections are equal only if their types are
		return b.Unknown(label, operands...)
	default:
		return b.resultOf(label, functions.Apply(op.Impl, lists.Map(operands, b.Value)), operands)
	}
}

func (s Scope) conditional(expr *hclsyntax.ConditionalExpr) *Form {
	condition := s.Expr(expr.Condition)
	isTrue, known := condition.Truth()
	picked, other := expr.TrueResult, expr.FalseResult
	switch {
	case condition.kind == failure:
		return failed
	case !known:
		return s.choice(condition, map[string]*Form{"true": s.Expr(picked), "false": s.Expr(other)})
	case !isTrue:
		picked, other = other, picked
	}
	return s.beside(s.Expr(picked), func() *Form { return s.Expr(other) }).via(condition)
}

// round is one pass through a loop's body.
type round struct{ condition, key, value *Form }

func (s Scope) round(expr *hclsyntax.ForExpr, key, value *Form) (r round, isKept bool) {
	if s = s.With(expr.ValVar, value); expr.KeyVar != "" {
		s = s.With(expr.KeyVar, key)
	}
	r.condition, r.key = nothing, nothing
	if expr.CondExpr != nil {
		r.condition = s.Expr(expr.CondExpr)
		if isTrue, known := r.condition.Truth(); known && !isTrue {
			return r, false
		} else if known {
			r.condition = nothing
		}
	}
	if r.value = s.Expr(expr.ValExpr); expr.KeyExpr != nil {
		r.key = s.Expr(expr.KeyExpr)
	}
	return r, true
}

func (s Scope) loop(expr *hclsyntax.ForExpr, collection *Form) *Form {
	switch collection.kind {
	case choice:
		return s.inEach(collection, func(member *Form) *Form { return s.loop(expr, member) })
	case failure, null:
		return failed
	}
	built, groups := &Form{kind: list, isSecret: collection.isSecret}, map[string][]*Form{}
	add := func(r round, from ...*Form) {
		switch {
		case from != nil || r.condition != nothing || expr.KeyExpr != nil && r.key.kind != primitive:
			from = append(from, r.condition, r.key, r.value)
			built.rest = append(built.rest, s.Collection("for", func() *Form { return r.value }, from...))
		case expr.KeyExpr != nil:
			groups[r.key.label] = append(groups[r.key.label], r.value)
		case built.rest != nil:
			built.rest = append(built.rest, s.List(r.value))
		default:
			built.elements = append(built.elements, r.value)
		}
		built.isSecret = built.isSecret || r.key.hasSecret
		built.hasFailure = built.hasFailure || hasFailure([]*Form{r.condition, r.key, r.value})
	}
	keys, values, complete := s.Items(collection)
	for i, key := range keys {
		if r, isKept := s.round(expr, key, values[i]); isKept {
			add(r)
		}
	}
	if others := []*Form{collection}; !complete {
		if collection.isCollection() {
			others = collection.rest
		}
		for _, other := range others {
			if r, isKept := s.round(expr, s.Unknown("key"), s.anyElement(other)); isKept {
				add(r, other.WithoutDefaults())
			}
		}
	}
	if expr.KeyExpr != nil {
		built.kind, built.members = object, mapValues(groups, func(group []*Form) *Form {
			if expr.Group { // a key that is not known may add to any group
				return s.seal(&Form{kind: list, elements: group, rest: built.rest})
			}
			return group[0]
		})
	}
	return s.seal(built).via(collection)
}

func (s Scope) splat(expr *hclsyntax.SplatExpr, from *Form) *Form {
	of := func(item *Form) *Form { return s.With(splatItem, item).Expr(expr.Each) }
	switch {
	case from.kind == choice:
		return s.inEach(from, func(member *Form) *Form { return s.splat(expr, member) })
	case from.kind == failure:
		return failed
	case from.kind == null:
		return s.List()
	case from.kind == unknown || from.isSequence() && from.rest != nil:
		element := of(s.anyElement(from))
		return s.Collection("splat", func() *Form { return element }, from.WithoutDefaults(), element)
	case !from.isSequence():
		from = s.List(from)
	}
	_, elements, _ := s.Items(from)
	if elements = lists.Map(elements, of); hasFailure(elements) {
		return failed
	}
	return s.List(elements...)
}
