package evaluate

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// written is an expression with the scope that it stands in.
type written struct {
	scope Scope
	expr  hcl.Expression
}

// Origin follows an expression through locals, variables and each.value to where
// its value is written, or to the nearest expression that holds it.
func (s Scope) Origin(expr hcl.Expression) hcl.Range {
	found, _ := written{s, expr}.follow(func(*module, string) bool { return true })
	return found.expr.Range()
}

// follow goes through references for as long as it can, and through the variables
// that may be crossed. It also returns the steps that are left to take inside the
// expression at which it stopped.
func (w written) follow(crosses func(m *module, variable string) bool) (written, schema.Path) {
	var steps schema.Path
	for range maxReferenceDepth {
		if len(steps) > 0 && steps[0].Kind != schema.IndexStep {
			if item, _ := source.Item(w.expr, steps[0].Name); item != nil {
				w.expr, steps = item, steps[1:]
				continue
			}
		}
		next, inside := w.definition(crosses)
		if next.expr == nil {
			break
		}
		w, steps = next, append(inside, steps...)
	}
	return w, steps
}

// definition returns what a reference names, and the steps after that name.
func (w written) definition(crosses func(m *module, variable string) bool) (written, schema.Path) {
	if !isCheap(w.expr) {
		return written{}, nil
	}
	traversal, _ := hcl.AbsTraversalForExpr(w.expr)
	path, top := schema.PathOf(traversal), Scope{module: w.scope.module}
	switch {
	case len(path) < 2:
	case path[0].Name == "local":
		return written{top, top.locals()[path[1].Name]}, path[2:]
	case path[0].Name == "var" && top.given != nil && crosses(top.module, path[1].Name):
		if given := top.given(path[1].Name); given.expr != nil {
			return given, path[2:]
		}
		return written{top, config.Argument(top.variables()[path[1].Name], "default")}, path[2:]
	case path[0].Name == "each" && path[1].Name == "value" && w.scope.repetition["each"] != cty.NilVal:
		if key, known := Text(w.scope.repetition["each"].GetAttr("key")); known {
			return written{top, w.scope.forEach}, append(schema.Path{}.Key(key), path[2:]...)
		}
	}
	return written{}, nil
}
