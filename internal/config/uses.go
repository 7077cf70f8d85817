package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// maxFollowed ends the search in a module that calls itself.
const maxFollowed = 1000

// Definer finds the expression that a reference of two steps or more names, and where that expression stands.
// At is where the reference stands. The expression is nil if it is not at hand.
type Definer interface {
	Definition(reference schema.Path, at hcl.Range) (Definer, hcl.Expression)
	// Inputs is as for a Module.
	Inputs(reference schema.Path) (inputs []hcl.Expression, isComplete bool)
}

// Definition knows locals, each.value and the arguments of resources, since a module does not know its callers.
// A file's fault is reported where it is read.
func (m *Module) Definition(reference schema.Path, at hcl.Range) (Definer, hcl.Expression) {
	switch root, name := reference[0].Name, reference[1].Name; {
	case root == "local":
		locals, _ := m.Find("locals", "locals")
		return m, Argument(locals, name)
	case root == "each" && name == "value":
		return m, Argument(m.around(at), "for_each")
	case strings.Contains(root, "_"):
		argument := AttributeOf(reference)
		if root == "terraform_data" && argument == "output" {
			argument = "input"
		}
		return m, Argument(m.partsOf("resource", root, name), argument)
	}
	return m, nil
}

// partsOf returns a block and its overrides.
func (m *Module) partsOf(blockType string, labels ...string) (parts []Declaration) {
	all, _ := m.Find(blockType, blockType)
	for _, d := range all {
		if slices.Equal(d.Labels, labels) {
			parts = append(parts, d)
		}
	}
	return parts
}

// around returns the parts of the block that holds a range. That is the last to start before it, since in JSON only a
// block's start is known.
func (m *Module) around(at hcl.Range) []Declaration {
	var last *source.Block
	for _, blockType := range []string{"resource", "data", "module"} {
		all, _ := m.Find(blockType, blockType)
		for _, d := range all {
			if start := d.Range.Start.Byte; d.Range.Filename == at.Filename && start <= at.Start.Byte &&
				(last == nil || start > last.Range.Start.Byte) {
				last = d.Block
			}
		}
	}
	if last == nil {
		return nil
	}
	return m.partsOf(last.Type, last.Labels...)
}

// Inputs returns the expressions from which a resource or a data source may compute what a reference reads.
func (m *Module) Inputs(reference schema.Path) (inputs []hcl.Expression, isComplete bool) {
	parts := m.partsOf("resource", reference[0].Name, reference[1].Name)
	if reference[0].Name == "data" {
		parts = m.partsOf("data", reference[1].Name, reference[2].Name)
	}
	skipped := []string{"depends_on", "provider", "provisioner", "connection", "ignore_changes"}
	if read := AttributeOf(reference); read == "id" || read == "arn" {
		skipped = append(skipped, "tags", "labels") // These rename nothing.
	}
	var collect func(hcl.Body)
	collect = func(body hcl.Body) {
		attributes, _ := body.JustAttributes() // It objects to the blocks, which follow.
		for _, name := range slices.Sorted(maps.Keys(attributes)) {
			if !slices.Contains(skipped, name) {
				inputs = append(inputs, source.Argument(body, name))
			}
		}
		if native, ok := body.(*hclsyntax.Body); ok {
			for _, block := range native.Blocks {
				if !slices.Contains(skipped, block.Type) {
					collect(block.Body)
				}
			}
		}
	}
	// Any other reference that names no block is to a variable, a path or an iterator.
	isComplete = parts != nil || !slices.Contains([]string{"data", "ephemeral", "module", "local", "each"},
		reference[0].Name)
	for _, part := range parts {
		body, err := part.Outline()
		// In JSON, a trigger is a plain string.
		if err != nil || source.IsJSON(part.File.Name) && part.Mentions("replace_triggered_by") {
			return nil, false
		}
		collect(body)
	}
	return inputs, isComplete
}

// AttributeOf names what a reference reads of a resource or a module call, past any instance key, or returns "".
func AttributeOf(reference schema.Path) string {
	for _, step := range reference[2:] {
		if step.Kind == schema.AttrStep {
			return step.Name
		}
	}
	return ""
}

// Use is a function that is called, a reference to a data source, or a resource that renews itself as time passes.
type Use struct {
	Function    string
	Data, Timer schema.Path
	// Unread names what PossibleUses could not look into.
	Unread string
}

// Uses follows an expression through its references, and returns what its value may come from. If key is not "", only
// that key of a map counts.
func Uses(in Definer, expr hcl.Expression, key string) []Use {
	search := useSearch{seen: map[followed]bool{}}
	search.follow(in, expr, key)
	return search.found
}

// PossibleUses is Uses for a caller that must miss nothing. It takes a computed attribute to come from any argument of
// its block, and reports what it cannot read.
func PossibleUses(in Definer, expr hcl.Expression, key string) []Use {
	search := useSearch{seen: map[followed]bool{}, isWide: true}
	search.follow(in, expr, key)
	return search.found
}

type useSearch struct {
	seen   map[followed]bool
	found  []Use
	isWide bool
}

func (s *useSearch) giveUp(on string) {
	if s.isWide {
		s.found = append(s.found, Use{Unread: on})
	}
}

type followed struct {
	in  Definer
	at  hcl.Range
	key string
}

func (s *useSearch) follow(in Definer, expr hcl.Expression, key string) {
	if expr == nil || s.seen[followed{in, expr.Range(), key}] {
		return
	}
	if source.Size(expr) > source.MaxExpressionBytes || len(s.seen) > maxFollowed {
		s.giveUp("more code than can be searched")
		return
	}
	s.seen[followed{in, expr.Range(), key}] = true
	if key != "" {
		if item, certain := source.Item(expr, key); certain {
			s.follow(in, item, "")
			return
		}
		if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" {
			for _, argument := range slices.Backward(call.Args) {
				s.follow(in, argument, key)
			}
			return
		}
	}
	// A traversal stops at an instance key that is computed, so this holds what is read past one.
	attributes := map[hcl.Range]hcl.Traversal{}
	for _, native := range nativeParts(expr) {
		_ = hclsyntax.VisitAll(native, func(n hclsyntax.Node) hcl.Diagnostics { // the visitor reports nothing
			switch n := n.(type) {
			case *hclsyntax.FunctionCallExpr:
				s.found = append(s.found, Use{Function: n.Name})
				if n.Name == "templatefile" || n.Name == "templatestring" {
					s.giveUp("a template")
				}
			case *hclsyntax.RelativeTraversalExpr:
				if indexed, ok := n.Source.(*hclsyntax.IndexExpr); ok {
					attributes[indexed.Collection.Range()] = n.Traversal
				}
			case *hclsyntax.SplatExpr:
				if each, ok := n.Each.(*hclsyntax.RelativeTraversalExpr); ok {
					attributes[n.Source.Range()] = each.Traversal
				}
			}
			return nil
		})
	}
	for _, traversal := range expr.Variables() {
		at := traversal.SourceRange()
		switch path := schema.PathOf(slices.Concat(traversal, attributes[at])); {
		case len(path) < 2, path[0].Name == "each" && path[1].Name == "key":
		case len(path) > 2 && path[0].Name == "data":
			s.found = append(s.found, Use{Data: path})
			s.followInputs(in, path)
		case path[0].Name == "time_rotating":
			s.found = append(s.found, Use{Timer: path[:2]})
		default:
			switch next, definition := in.Definition(path, at); {
			case definition == nil && path[0].Name != "data":
				s.followInputs(in, path)
			case path[0].Name == "each": // The keys of for_each are not those of its values.
				s.follow(next, definition, "")
			default:
				s.follow(next, definition, key)
			}
		}
	}
}

func (s *useSearch) followInputs(in Definer, reference schema.Path) {
	if !s.isWide {
		return
	}
	inputs, isComplete := in.Inputs(reference)
	if !isComplete {
		s.giveUp(reference[:2].String())
	}
	for _, input := range inputs {
		s.follow(in, input, "")
	}
}

// nativeParts returns an expression itself or, if it is JSON, the templates in its strings.
func nativeParts(expr hcl.Expression) (parts []hclsyntax.Expression) {
	if native, ok := expr.(hclsyntax.Expression); ok {
		return append(parts, native)
	}
	items, _ := hcl.ExprList(expr)
	pairs, _ := hcl.ExprMap(expr)
	for _, pair := range pairs {
		items = append(items, pair.Key, pair.Value)
	}
	for _, item := range items {
		parts = append(parts, nativeParts(item)...)
	}
	if items != nil {
		return parts
	}
	// Without a context, a string is left as it is. Its template starts past the quote.
	if value, _ := expr.Value(nil); value.Type() == cty.String {
		start := expr.Range().Start
		start.Byte, start.Column = start.Byte+1, start.Column+1
		template, diags := hclsyntax.ParseTemplate([]byte(value.AsString()), expr.Range().Filename, start)
		if !diags.HasErrors() {
			parts = append(parts, template)
		}
	}
	return parts
}
