package evaluate

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/schema"
)

// maxParts bounds the expressions that one map is taken apart into, and so ends cycles.
const maxParts = 200

// Map is what is known of a map's contents.
type Map struct {
	// Values holds the keys that are certainly set. A value may be unknown.
	Values map[string]cty.Value
	// Complete is set if there are no other keys.
	Complete bool
}

// Keys returns the known keys in order.
func (m Map) Keys() []string { return slices.Sorted(maps.Keys(m.Values)) }

// MapAt evaluates the map that a loaded resource configures at a path.
func (s Scope) MapAt(r *config.Resource, path schema.Path) Map {
	expr, unset := r.Written(path)
	if unset {
		return Map{Complete: true}
	}
	return s.Map(expr)
}

// Map evaluates a map, and keeps the known part of one that has unknown parts.
func (s Scope) Map(expr hcl.Expression) Map {
	budget := maxParts
	found := s.mapOf(expr, &budget)
	// Providers drop a key whose value is null.
	maps.DeleteFunc(found.Values, func(_ string, v cty.Value) bool { return v.IsNull() })
	return found
}

func (s Scope) mapOf(expr hcl.Expression, budget *int) Map {
	found := Map{Values: map[string]cty.Value{}, Complete: true}
	if *budget--; *budget < 0 || expr == nil || !isCheap(expr) {
		return Map{Values: found.Values}
	}
	if values, ok := elementsOf(s.Value(expr)); ok {
		maps.Copy(found.Values, values)
		return found
	}
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			var part Map
			if key, known := Text(s.Value(item.KeyExpr)); known {
				part = Map{map[string]cty.Value{key: s.Value(item.ValueExpr)}, true}
			}
			found.merge(part)
		}
		return found
	case *hclsyntax.ConditionalExpr:
		switch condition, _ := Text(s.Value(expr.Condition)); condition {
		case "true":
			return s.mapOf(expr.TrueResult, budget)
		case "false":
			return s.mapOf(expr.FalseResult, budget)
		}
		return either(s.mapOf(expr.TrueResult, budget), s.mapOf(expr.FalseResult, budget))
	}
	parts := s.merged(expr)
	for _, part := range parts {
		found.merge(part.scope.mapOf(part.expr, budget))
	}
	return Map{found.Values, found.Complete && parts != nil}
}

func elementsOf(value cty.Value) (map[string]cty.Value, bool) {
	switch {
	case !value.IsKnown():
	case value.IsNull():
		return nil, true
	case value.Type().IsObjectType() || value.Type().IsMapType():
		return value.AsValueMap(), true
	}
	return nil, false
}

// merge lays a later part over the map. Its unknown keys may replace any value.
func (m *Map) merge(later Map) {
	if !later.Complete {
		m.Complete = false
		for key, value := range m.Values {
			if !value.IsNull() {
				m.Values[key] = cty.DynamicVal
			}
		}
	}
	maps.Copy(m.Values, later.Values)
}

// either keeps what holds whichever of two maps is chosen.
func either(a, b Map) Map {
	both := map[string]cty.Value{}
	for key, value := range a.Values {
		if other, ok := b.Values[key]; ok && value.IsNull() == other.IsNull() {
			if both[key] = value; !value.IsNull() && !value.RawEquals(other) {
				both[key] = cty.DynamicVal
			}
		}
	}
	return Map{both, a.Complete && b.Complete && len(both) == len(a.Values) && len(both) == len(b.Values)}
}

// merged returns the expressions whose keys together are those of expr, or nil.
func (s Scope) merged(expr hcl.Expression) []written {
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return []written{{s, expr.Expression}}
	case *hclsyntax.TemplateWrapExpr:
		return []written{{s, expr.Wrapped}}
	case *hclsyntax.FunctionCallExpr:
		return s.argumentsOf(expr, "merge", "tomap")
	}
	if found, inside := (written{s, expr}).follow((*module).keepsKeys); found.expr != expr && len(inside) == 0 {
		return []written{found}
	}
	return nil
}

func (s Scope) argumentsOf(call *hclsyntax.FunctionCallExpr, functions ...string) []written {
	var arguments []written
	if slices.Contains(functions, call.Name) && !call.ExpandFinal {
		for _, argument := range call.Args {
			arguments = append(arguments, written{s, argument})
		}
	}
	return arguments
}

// keepsKeys is false for a variable that may not hold the keys that it is given:
// an object type drops and adds some, and a default may take the place of null.
func (m *module) keepsKeys(variable string) bool {
	parts := m.variables()[variable]
	if config.Argument(parts, "nullable") != nil {
		if values, _ := elementsOf(constant(config.Argument(parts, "default"))); len(values) > 0 {
			return false
		}
	}
	declared := config.Argument(parts, "type")
	if declared == nil || !isCheap(declared) {
		return declared == nil
	}
	wanted, diags := typeexpr.TypeConstraint(declared)
	for !diags.HasErrors() && wanted.IsMapType() {
		wanted = wanted.ElementType()
	}
	return !diags.HasErrors() && !wanted.IsObjectType()
}

// Key is a map's key, or the start of one whose rest is unknown.
type Key struct {
	Text    string
	Partial bool
}

// Key evaluates an expression that is used as a key.
func (s Scope) Key(expr hcl.Expression) Key {
	value := s.Value(expr)
	if text, known := Text(value); known {
		return Key{Text: text}
	}
	if !value.IsKnown() && value.Type() == cty.String {
		return Key{value.Range().StringPrefix(), true}
	}
	return Key{Partial: true}
}

// PossibleKeys returns the keys that a map has on any branch of its conditions.
// An empty partial key stands for those that the source does not tell.
func (s Scope) PossibleKeys(expr hcl.Expression) []Key {
	budget := maxParts
	return s.possibleKeys(expr, &budget)
}

func (s Scope) possibleKeys(expr hcl.Expression, budget *int) []Key {
	unknown := []Key{{Partial: true}}
	if *budget--; *budget < 0 || expr == nil || !isCheap(expr) {
		return unknown
	}
	var keys []Key
	parts := s.merged(expr)
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			if !s.Value(item.ValueExpr).IsNull() {
				keys = append(keys, s.Key(item.KeyExpr))
			}
		}
		return keys
	case *hclsyntax.ConditionalExpr:
		parts = []written{{s, expr.TrueResult}, {s, expr.FalseResult}}
	case *hclsyntax.FunctionCallExpr:
		parts = s.argumentsOf(expr, "merge", "tomap", "try", "coalesce")
	}
	for _, part := range parts {
		keys = append(keys, part.scope.possibleKeys(part.expr, budget)...)
	}
	values, known := elementsOf(s.Value(expr))
	if !known && parts == nil {
		return unknown
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !values[key].IsNull() && !slices.Contains(keys, Key{Text: key}) {
			keys = append(keys, Key{Text: key})
		}
	}
	return keys
}
