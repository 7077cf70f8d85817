package evaluate

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// maxFormSteps bounds the work on one resource. Past it, the rest is unknown.
const maxFormSteps = 50_000

// Form is a value with its layout, its comments and its way through locals taken out.
// What cannot be evaluated is kept as a digest, so two revisions can be compared.
// A nil Form is a value that is absent, null or empty.
type Form struct {
	// At is where the value stands in its resource, if it does.
	At       hcl.Range
	members  map[string]*Form
	elements []*Form
	// text is a primitive's, with a hole for each unknown part.
	text string
	// unknown stands for those parts, or for a collection's further members.
	unknown string
	digest  string
}

const hole = "\x00"

func (f *Form) sealed() *Form {
	if f.text == "" && f.unknown == "" && len(f.members)+len(f.elements) == 0 {
		return nil
	}
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%q%q", f.text, f.unknown) // a hash takes every write
	for _, name := range slices.Sorted(maps.Keys(f.members)) {
		_, _ = fmt.Fprintf(sum, "%q%q", name, f.members[name].sum())
	}
	for _, element := range f.elements {
		_, _ = fmt.Fprintf(sum, ",%q", element.sum())
	}
	f.digest = string(sum.Sum(nil))
	return f
}

func (f *Form) sum() string {
	if f == nil {
		return ""
	}
	return f.digest
}

func object(members map[string]*Form, unknown string) *Form {
	maps.DeleteFunc(members, func(_ string, member *Form) bool { return member == nil })
	return (&Form{members: members, unknown: unknown}).sealed()
}

// former builds the forms of one block.
type former struct{ left int }

// FormOf returns the form of a block together with its overrides, without the arguments and blocks of some names.
func (s Scope) FormOf(parts []config.Declaration, without ...string) *Form {
	f, members := &former{left: maxFormSteps}, map[string]*Form{}
	for _, part := range parts {
		if body, err := part.Body(); err == nil { // the file's fault is reported where it is read
			maps.Copy(members, f.body(s, body, without))
		}
	}
	if f.left < 0 {
		s.cutOffs.Note(parts[0].Range)
		return (&Form{text: hole, unknown: "cut off"}).sealed()
	}
	return object(members, "")
}

func (f *former) body(s Scope, body hcl.Body, without []string) map[string]*Form {
	members := map[string]*Form{}
	attributes, _ := body.JustAttributes()
	for name, attribute := range attributes {
		if !slices.Contains(without, name) {
			members[name] = f.expr(s, attribute.Expr).placed(attribute.Expr.Range())
		}
	}
	native, _ := body.(*hclsyntax.Body)
	for i := 0; native != nil && i < len(native.Blocks); i++ {
		name := native.Blocks[i].Type
		if name == "dynamic" && len(native.Blocks[i].Labels) == 1 {
			name = native.Blocks[i].Labels[0]
		}
		if _, done := members[name]; !done && !slices.Contains(without, name) {
			members[name] = f.blocks(s, body, name).placed(native.Blocks[i].TypeRange)
		}
	}
	return members
}

func (f *Form) placed(at hcl.Range) *Form {
	if f != nil {
		f.At = at
	}
	return f
}

func (f *former) blocks(s Scope, body hcl.Body, name string) *Form {
	list := &Form{}
	blocks := s.Blocks(body, name)
	// Blocks puts the dynamic ones last, and positions count here.
	slices.SortStableFunc(blocks, func(a, b Block) int {
		return a.Body.MissingItemRange().Start.Byte - b.Body.MissingItemRange().Start.Byte
	})
	for _, block := range blocks {
		if f.left--; f.left >= 0 {
			list.elements = append(list.elements, object(f.body(block.Scope, block.Body, nil), "").placed(block.Body.MissingItemRange()))
		}
	}
	for _, dynamic := range source.Nested(body, "dynamic", 1) {
		if forEach := source.Argument(dynamic.Body, "for_each"); dynamic.Labels[0] == name && forEach != nil && !s.Value(forEach).IsKnown() {
			list.unknown += f.expr(s, forEach).sum()
		}
	}
	return list.sealed()
}

func (f *former) expr(s Scope, expr hcl.Expression) *Form {
	if f.left -= 1 + source.Size(expr)/64; f.left < 0 {
		return nil
	}
	b := s.budgetFor(expr)
	native := b.native(expr)
	// A literal is taken apart all the same, so that each of its items keeps its place.
	if cons, ok := native.(*hclsyntax.ObjectConsExpr); ok {
		return f.object(s, cons)
	}
	if value := s.Value(expr); value.IsWhollyKnown() {
		return f.value(value)
	}
	switch native := native.(type) {
	case *hclsyntax.ParenthesesExpr:
		return f.expr(s, native.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return f.expr(s, native.Wrapped)
	case *hclsyntax.TemplateExpr:
		return f.template(s, native)
	case *hclsyntax.TupleConsExpr:
		list := &Form{}
		for _, element := range native.Exprs {
			list.elements = append(list.elements, f.expr(s, element))
		}
		return list.sealed()
	case *hclsyntax.FunctionCallExpr:
		if found, ok := f.call(s, native); ok {
			return found
		}
	case *hclsyntax.ScopeTraversalExpr:
		return f.reference(s, native, b)
	}
	return f.opaque(s, native)
}

func (f *former) value(value cty.Value) *Form {
	if f.left--; f.left < 0 || value.IsNull() {
		return nil
	}
	if text, ok := Text(value); ok {
		// The layout of a JSON document in a string is no part of its value.
		var compact bytes.Buffer
		if json.Compact(&compact, []byte(text)) == nil {
			text = compact.String()
		}
		return (&Form{text: `"` + strings.ReplaceAll(text, "\r\n", "\n")}).sealed()
	}
	found := &Form{members: map[string]*Form{}}
	for key, element := range value.Elements() {
		if kind := value.Type(); kind.IsObjectType() || kind.IsMapType() {
			found.members[key.AsString()] = f.value(element)
		} else {
			found.elements = append(found.elements, f.value(element))
		}
	}
	if found.elements == nil {
		return object(found.members, "")
	}
	return found.sealed()
}

func (f *former) object(s Scope, cons *hclsyntax.ObjectConsExpr) *Form {
	members, unknown := map[string]*Form{}, ""
	for _, item := range cons.Items {
		key, known := source.String(item.KeyExpr)
		if !known {
			key, known = Text(s.Value(item.KeyExpr))
		}
		if known {
			members[key] = f.expr(s, item.ValueExpr).placed(item.ValueExpr.Range())
		} else {
			unknown += f.opaque(s, item.KeyExpr).sum() + f.expr(s, item.ValueExpr).sum()
		}
	}
	return object(members, unknown)
}

func (f *former) template(s Scope, template *hclsyntax.TemplateExpr) *Form {
	found := &Form{text: `"`}
	for _, part := range template.Parts {
		if text, known := Text(s.Value(part)); known {
			found.text += strings.ReplaceAll(text, "\r\n", "\n")
		} else if inner := f.expr(s, part); inner != nil && inner.text != "" {
			found.text, found.unknown = found.text+strings.TrimPrefix(inner.text, `"`), found.unknown+inner.unknown
		} else {
			found.text, found.unknown = found.text+hole, found.unknown+inner.sum()
		}
	}
	return found.sealed()
}

// call sees through merge, and through the functions whose result changes whenever their argument does.
func (f *former) call(s Scope, call *hclsyntax.FunctionCallExpr) (*Form, bool) {
	switch {
	case call.ExpandFinal:
	case len(call.Args) == 1 && slices.Contains([]string{"jsonencode", "yamlencode", "base64encode", "base64gzip"}, call.Name):
		// The text of a document and a function that writes it cannot be compared, so the name counts as unknown.
		return (&Form{elements: []*Form{f.expr(s, call.Args[0])}, text: hole, unknown: call.Name}).sealed(), true
	case call.Name == "merge":
		members, unknown := map[string]*Form{}, ""
		for _, argument := range call.Args {
			switch part := f.expr(s, argument); {
			case part == nil:
			case part.text != "":
				unknown += part.sum()
			default:
				maps.Copy(members, part.members)
				unknown += part.unknown
			}
		}
		return object(members, unknown), true
	}
	return nil, false
}

// reference returns the form of what a local or a variable stands for.
func (f *former) reference(s Scope, named *hclsyntax.ScopeTraversalExpr, b *budget) *Form {
	found, steps := written{s, named}.follow(b, b.keepsKeys)
	if _, isName := found.expr.(*hclsyntax.ScopeTraversalExpr); isName {
		steps = append(schema.PathOf(found.expr.(*hclsyntax.ScopeTraversalExpr).Traversal), steps...)
		return (&Form{text: hole, unknown: steps.String()}).sealed()
	}
	f.left -= 100 // this ends a cycle long before the stack does
	target := f.expr(found.scope, found.expr).unplaced()
	if len(steps) == 0 {
		return target
	}
	return (&Form{text: hole, unknown: target.sum() + steps.String()}).sealed()
}

// unplaced forgets the places in a form that is written outside the resource.
func (f *Form) unplaced() *Form {
	if f != nil {
		f.At = hcl.Range{}
		for _, inner := range slices.Concat(slices.Collect(maps.Values(f.members)), f.elements) {
			inner.unplaced()
		}
	}
	return f
}

// opaque digests an expression by its syntax, and by the forms of the names in it.
func (f *former) opaque(s Scope, expr hclsyntax.Expression) *Form {
	var text strings.Builder
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.ParenthesesExpr, *hclsyntax.TemplateWrapExpr, *hclsyntax.TemplateExpr:
		case *hclsyntax.LiteralValueExpr:
			if node.Val.IsWhollyKnown() {
				text.WriteString(f.value(node.Val).sum())
			}
		case *hclsyntax.ScopeTraversalExpr:
			text.WriteString(f.expr(s, node).sum())
		case *hclsyntax.RelativeTraversalExpr:
			text.WriteString(schema.PathOf(node.Traversal).String())
		case *hclsyntax.ObjectConsKeyExpr:
			text.WriteString(hcl.ExprAsKeyword(node))
		case *hclsyntax.FunctionCallExpr:
			text.WriteString(node.Name)
		case *hclsyntax.BinaryOpExpr:
			fmt.Fprintf(&text, "%p", node.Op)
		default:
			fmt.Fprintf(&text, "%T", node)
		}
		return nil
	})
	return (&Form{text: hole, unknown: text.String()}).sealed()
}

// Address tells the instances of a module or a resource apart, as far as their keys are known.
func (s Scope) Address() (address string) {
	if s.caller != nil {
		address = s.caller.Address() + "/" + s.call.Name + "/"
	}
	if each := s.repetition["each"]; each != cty.NilVal {
		key, _ := Text(each.GetAttr("key"))
		address += strconv.Quote(key)
	}
	return address
}
