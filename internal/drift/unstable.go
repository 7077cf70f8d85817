package drift

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

var movingFunctions = []string{"timestamp", "plantimestamp", "uuid", "bcrypt"}

// mover is a function or a data source whose value changes with no edit.
type mover struct {
	name       string
	isFunction bool
}

// movesBy finds what makes the configured value at a path move by itself.
func (m *Mapping) movesBy(of *instance, path schema.Path) mover {
	expr, unset := of.r.Written(path)
	if of.blind {
		expr = of.r.Argument(path[0].Name)
	}
	t := tracer{seen: map[traced]bool{}}
	if key, isKey := path.FinalKey(); isKey && expr == nil && !unset {
		if value, ok := m.configuredKeys(of.r, of, path[:len(path)-1]).Values[key]; ok && value.IsWhollyKnown() {
			return mover{}
		}
		expr, _ = of.r.Written(path[:len(path)-1])
		t.key = key
	}
	if expr == nil || of.in.scope.Instance(of.r.Argument("for_each"), of.Key).Value(expr).IsWhollyKnown() {
		return mover{}
	}
	return t.trace(of.in.node, expr)
}

// splitUnknownMaps names the keys to blame in a map that is unknown whole, as one
// timestamp() in it makes it. Keys that were edited beside them are named too.
func (m *Mapping) splitUnknownMaps(of *instance) {
	for i, whole := range of.leaves {
		if !whole.isUnknownMap || !whole.movesBy.isFunction {
			continue
		}
		configured := m.configuredKeys(of.r, of, whole.path)
		for _, key := range configured.Keys() {
			found := leaf{kind: edited, path: whole.path.Key(key), instance: of, replaces: whole.replaces}
			text, known := evaluate.Text(configured.Values[key])
			if found.movesBy = m.movesBy(of, found.path); found.movesBy.isFunction {
				of.leaves[i].unlisted = true
			} else if !known || text == planfile.Text(planfile.At(of.State.Live, found.path)) {
				continue
			}
			of.leaves = append(of.leaves, found)
		}
	}
}

// tracer follows an expression through locals, module arguments and outputs.
type tracer struct {
	// key, if set, is the one key of a map that matters.
	key  string
	seen map[traced]bool
}

type traced struct {
	node *env.Node
	at   hcl.Range
	key  string
}

// maxTraced ends the search in a module that calls itself.
const maxTraced = 1000

func (t tracer) trace(node *env.Node, expr hcl.Expression) (found mover) {
	if expr == nil || t.seen[traced{node, expr.Range(), t.key}] || len(t.seen) > maxTraced {
		return found
	}
	t.seen[traced{node, expr.Range(), t.key}] = true
	if t.key != "" {
		if item, certain := source.Item(expr, t.key); certain {
			return tracer{seen: t.seen}.trace(node, item)
		}
	}
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && t.key != "" && call.Name == "merge" {
		for _, argument := range slices.Backward(call.Args) {
			if found = t.trace(node, argument); found.name != "" {
				break
			}
		}
		return found
	}
	if found = movingCall(expr); found.name != "" {
		return found
	}
	for _, traversal := range expr.Variables() {
		if next := t.follow(node, schema.PathOf(traversal)); next.isFunction || found.name == "" {
			found = next
		}
	}
	return found
}

func movingCall(expr hcl.Expression) (found mover) {
	if native, ok := expr.(hclsyntax.Expression); ok {
		_ = hclsyntax.VisitAll(native, func(n hclsyntax.Node) hcl.Diagnostics { // the visitor reports nothing
			if call, ok := n.(*hclsyntax.FunctionCallExpr); ok && slices.Contains(movingFunctions, call.Name) {
				found = mover{call.Name + "()", true}
			}
			return nil
		})
	}
	return found
}

func (t tracer) follow(node *env.Node, path schema.Path) mover {
	switch {
	case len(path) < 2:
	case path[0].Name == "data" && len(path) > 2 && !provider.IsSteady(path[1].Name):
		return mover{name: path[:3].String()}
	case path[0].Name == "local":
		locals, _ := node.Module.Find("locals", "locals")
		return t.trace(node, config.Argument(locals, path[1].Name))
	case path[0].Name == "var" && node.Call != nil:
		return t.trace(node.Parent, config.Argument(node.Call.Parts, path[1].Name))
	case path[0].Name == "module" && len(path) > 2:
		return t.trace(t.output(node, path[1].Name, path[2].Name))
	}
	return mover{}
}

func (t tracer) output(node *env.Node, call, name string) (*env.Node, hcl.Expression) {
	calls, _ := node.Module.Calls()
	i := slices.IndexFunc(calls, func(c *config.ModuleCall) bool { return c.Name == call })
	if i < 0 {
		return nil, nil
	}
	child := node.Child(calls[i])
	if child.Err != nil {
		return nil, nil
	}
	outputs, _ := child.Module.Find("output", "output")
	outputs = slices.DeleteFunc(slices.Clone(outputs), func(d config.Declaration) bool { return !slices.Equal(d.Labels, []string{name}) })
	return child, config.Argument(outputs, "value")
}
