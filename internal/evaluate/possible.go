package evaluate

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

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
	return s.partsOf(expr).possibleKeys(s, expr)
}

func (p *parts) possibleKeys(s Scope, expr hcl.Expression) []Key {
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
