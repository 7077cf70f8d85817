package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// maxFollowed ends the search in a module that calls itself.
const maxFollowed = 1000

// Definer finds the expression that a reference of two steps or more names, and where that expression stands.
// At is where the reference stands. The expression is nil if it is not at hand.
type Definer interface {
	Definition(reference schema.Path, at hcl.Range) (Definer, hcl.Expression)
}

// Definition knows locals, each.value and the arguments of resources, since a module does not know its callers.
// A file's fault is reported where it is read.
func (m *Module) Definition(reference schema.Path, at hcl.Range) (Definer, hcl.Expression) {
	switch root, name := reference[0].Name, reference[1].Name; {
	case root == "local":
		locals, _ := m.Find("locals", "locals")
		return m, Argument(locals, name)
	case root == "each" && name == "value":
		resources, _ := m.Find("resource", "for_each")
		calls, _ := m.Find("module", "for_each")
		return m, Argument(slices.DeleteFunc(slices.Concat(resources, calls), func(d Declaration) bool {
			return d.Range.Filename != at.Filename || !d.Range.ContainsOffset(at.Start.Byte)
		}), "for_each")
	case strings.Contains(root, "_"):
		argument := AttributeOf(reference)
		if root == "terraform_data" && argument == "output" {
			argument = "input"
		}
		resources, _ := m.Find("resource", "resource")
		return m, Argument(slices.DeleteFunc(slices.Clone(resources), func(d Declaration) bool {
			return !slices.Equal(d.Labels, []string{root, name})
		}), argument)
	}
	return m, nil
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
}

// Uses follows an expression through its references, and returns what its value may come from. If key is not "", only
// that key of a map counts.
func Uses(in Definer, expr hcl.Expression, key string) []Use {
	search := useSearch{seen: map[followed]bool{}}
	search.follow(in, expr, key)
	return search.found
}

type useSearch struct {
	seen  map[followed]bool
	found []Use
}

type followed struct {
	in  Definer
	at  hcl.Range
	key string
}

func (s *useSearch) follow(in Definer, expr hcl.Expression, key string) {
	if expr == nil || source.Size(expr) > source.MaxExpressionBytes || s.seen[followed{in, expr.Range(), key}] ||
		len(s.seen) > maxFollowed {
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
	if native, ok := expr.(hclsyntax.Expression); ok {
		_ = hclsyntax.VisitAll(native, func(n hclsyntax.Node) hcl.Diagnostics { // the visitor reports nothing
			switch n := n.(type) {
			case *hclsyntax.FunctionCallExpr:
				s.found = append(s.found, Use{Function: n.Name})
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
		case len(path) < 2:
		case len(path) > 2 && path[0].Name == "data":
			s.found = append(s.found, Use{Data: path})
		case path[0].Name == "time_rotating":
			s.found = append(s.found, Use{Timer: path[:2]})
		case path[0].Name == "each": // The keys of for_each are not those of its values.
			next, definition := in.Definition(path, at)
			s.follow(next, definition, "")
		default:
			next, definition := in.Definition(path, at)
			s.follow(next, definition, key)
		}
	}
}
