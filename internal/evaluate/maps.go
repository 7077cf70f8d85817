package evaluate

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// maxParts bounds the expressions that one map is taken apart into, and so ends cycles.
const maxParts = 200

// Map is what is known of a map's contents.
type Map struct {
	// Values holds the keys that are certainly written. A value may be unknown,
	// and may then turn out to be null.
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
	if expr == nil {
		return Map{Values: map[string]cty.Value{}}
	}
	isTop := s.repetition == nil && s.secrets == nil
	if earlier, ok := s.costlyMaps.Load(expr); ok && isTop {
		return earlier.(Map).clone()
	}
	p := s.readerOf(expr)
	found := p.mapOf(s, expr)
	// Providers drop a key whose value is null.
	maps.DeleteFunc(found.Values, func(_ string, v cty.Value) bool { return v.IsNull() })
	if isTop && p.values.hasShare { // each entry of a long list may ask again
		s.costlyMaps.Store(expr, found.clone())
	}
	return found
}

func (m Map) clone() Map { return Map{maps.Clone(m.Values), m.Complete} }

// mapReader takes one map apart, for its certain keys or for its possible ones. Its values and its keys have
// separate budgets, so that a value which takes too long does not cost the literal keys beside it.
type mapReader struct {
	values, keys *budget
	left         int
}

func (s Scope) readerOf(expr hcl.Expression) *mapReader {
	return &mapReader{s.budgetFor(expr), s.budgetFor(expr), maxParts}
}

func (p *mapReader) admits(s Scope, expr hcl.Expression) bool {
	if p.left--; p.left < 0 {
		p.keys.scope.cutOffs.Note(p.keys.at)
	}
	return p.left >= 0 && !p.keys.isSpent && !s.hides(expr)
}

func (p *mapReader) value(s Scope, expr hcl.Expression) cty.Value {
	if p.values.isSpent {
		if value, ok := source.Literal(expr); ok && p.keys.visit(value) {
			return value
		}
		return cty.DynamicVal
	}
	return s.valueWithin(p.values, expr)
}

// elements returns the contents of an expression that is known to be a map or null.
func (p *mapReader) elements(s Scope, expr hcl.Expression) (map[string]cty.Value, bool) {
	value := p.value(s, expr)
	if !value.IsNull() && !p.keys.canIterate(value) {
		return nil, false
	}
	return elementsOf(value)
}

func (p *mapReader) mapOf(s Scope, expr hcl.Expression) Map {
	found := Map{Values: map[string]cty.Value{}, Complete: true}
	if !p.admits(s, expr) {
		return Map{Values: found.Values}
	}
	if values, ok := p.elements(s, expr); ok {
		maps.Copy(found.Values, values)
		return found
	}
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		if !p.keys.spend(stepCost * len(expr.Items)) {
			return Map{Values: found.Values}
		}
		// Backwards, since the last of equal keys wins, and an unknown one may equal any.
		for _, item := range slices.Backward(expr.Items) {
			key, known := Text(p.value(s, item.KeyExpr))
			if _, isTaken := found.Values[key]; !known {
				found.Complete = false
			} else if !isTaken {
				found.Values[key] = replaceable(p.value(s, item.ValueExpr), !found.Complete)
			}
		}
		return found
	case *hclsyntax.ConditionalExpr:
		switch isTrue, known := truth(p.value(s, expr.Condition)); {
		case known && isTrue:
			return p.mapOf(s, expr.TrueResult).converted()
		case known:
			return p.mapOf(s, expr.FalseResult).converted()
		}
		return either(p.mapOf(s, expr.TrueResult).converted(), p.mapOf(s, expr.FalseResult).converted())
	}
	merged := p.merged(s, expr)
	for _, part := range merged {
		found.merge(p.mapOf(part.scope, part.expr))
	}
	return Map{found.Values, found.Complete && merged != nil}.converted()
}

// converted is for a map that may be converted to another type. That keeps the
// text of a simple value, but not the shape of any other.
func (m Map) converted() Map {
	for key, value := range m.Values {
		if !value.IsNull() && !value.Type().IsPrimitiveType() {
			m.Values[key] = cty.DynamicVal
		}
	}
	return m
}

// replaceable forgets a value if a later key may replace it. A null one stays
// out of the map, which is incomplete anyway.
func replaceable(value cty.Value, mayBeReplaced bool) cty.Value {
	if mayBeReplaced && !value.IsNull() {
		return cty.DynamicVal
	}
	return value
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
			m.Values[key] = replaceable(value, true)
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
func (p *mapReader) merged(s Scope, expr hcl.Expression) []written {
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return []written{{s, expr.Expression}}
	case *hclsyntax.TemplateWrapExpr:
		return []written{{s, expr.Wrapped}}
	case *hclsyntax.FunctionCallExpr:
		return s.argumentsOf(expr, "merge", "tomap")
	}
	found, inside := written{s, expr}.follow(p.keys, p.keys.keepsKeys)
	if found.expr != expr && len(inside) == 0 {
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

// Key is a map's key, or the start of one whose rest is unknown.
type Key struct {
	Text    string
	Partial bool
}

// Key evaluates an expression that is used as a key.
func (s Scope) Key(expr hcl.Expression) Key { return keyOf(s.Value(expr)) }

func keyOf(value cty.Value) Key {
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
	if expr == nil {
		return []Key{{Partial: true}}
	}
	return s.readerOf(expr).possibleKeys(s, expr)
}

func (p *mapReader) possibleKeys(s Scope, expr hcl.Expression) []Key {
	unknown := []Key{{Partial: true}}
	if !p.admits(s, expr) {
		return unknown
	}
	var keys []Key
	merged := p.merged(s, expr)
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		if !p.keys.spend(stepCost * len(expr.Items)) {
			return unknown
		}
		for _, item := range expr.Items {
			if !p.value(s, item.ValueExpr).IsNull() {
				keys = append(keys, keyOf(p.value(s, item.KeyExpr)))
			}
		}
		return keys
	case *hclsyntax.ConditionalExpr:
		merged = []written{{s, expr.TrueResult}, {s, expr.FalseResult}}
	case *hclsyntax.FunctionCallExpr:
		merged = s.argumentsOf(expr, "merge", "tomap", "try", "coalesce")
	}
	for _, part := range merged {
		keys = append(keys, p.possibleKeys(part.scope, part.expr)...)
	}
	values, known := p.elements(s, expr)
	if !known && merged == nil {
		return unknown
	}
	for _, key := range keys {
		if !key.Partial {
			delete(values, key.Text)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !values[key].IsNull() {
			keys = append(keys, Key{Text: key})
		}
	}
	return keys
}
