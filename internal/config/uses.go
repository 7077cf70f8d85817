package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// maxFollowed ends the search in a module that calls itself.
const maxFollowed = 1000

// Definer finds the expression that a reference of two steps or more names, and where that expression stands.
// The expression is nil if it is not at hand.
type Definer interface {
	Definition(reference schema.Path) (Definer, hcl.Expression)
}

// Definition knows only locals, since a module does not know its callers.
func (m *Module) Definition(reference schema.Path) (Definer, hcl.Expression) {
	if reference[0].Name != "local" {
		return m, nil
	}
	locals, _ := m.Find("locals", "locals") // the file's fault is reported where it is read
	return m, Argument(locals, reference[1].Name)
}

// Use is a function that is called, or else a reference to a data source.
type Use struct {
	Function string
	Data     schema.Path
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
	if native, ok := expr.(hclsyntax.Expression); ok {
		_ = hclsyntax.VisitAll(native, func(n hclsyntax.Node) hcl.Diagnostics { // the visitor reports nothing
			if call, ok := n.(*hclsyntax.FunctionCallExpr); ok {
				s.found = append(s.found, Use{Function: call.Name})
			}
			return nil
		})
	}
	for _, traversal := range expr.Variables() {
		if path := schema.PathOf(traversal); len(path) > 2 && path[0].Name == "data" {
			s.found = append(s.found, Use{Data: path})
		} else if len(path) > 1 {
			next, definition := in.Definition(path)
			s.follow(next, definition, key)
		}
	}
}
