package policy

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/source"
)

// Level is what a policy makes of one of check's rules.
type Level string

// The levels.
const (
	Off     Level = "off"
	Warning Level = "warning"
	Error   Level = "error"
)

// RuleLevel is one item of a policy's rules argument.
type RuleLevel struct {
	Rule  string
	Level Level
	At    hcl.Range
}

func (d *decoder) levels(top *hclsyntax.Body) []RuleLevel {
	const shape = `rules takes names and levels, as in rules = { hides-managed-keys = "off" }`
	attribute := top.Attributes["rules"]
	if attribute == nil {
		return nil
	}
	pairs, diags := hcl.ExprMap(attribute.Expr)
	if diags.HasErrors() {
		d.fail(attribute.Expr.Range(), shape)
	}
	var levels []RuleLevel
	seen := map[string]bool{}
	for _, pair := range pairs {
		name := hcl.ExprAsKeyword(pair.Key)
		if key, ok := pair.Key.(*hclsyntax.ObjectConsKeyExpr); ok && name == "" {
			name = d.string(key.Wrapped, shape, nil)
		}
		if seen[name] {
			d.fail(pair.Key.Range(), fmt.Sprintf("%s is set twice; keep one", source.Quote(name)))
		}
		seen[name] = true
		text, _ := source.String(pair.Value)
		if !slices.Contains([]Level{Off, Warning, Error}, Level(text)) {
			d.fail(pair.Value.Range(), fmt.Sprintf("a rule is %q, %q or %q, in double quotes", Off, Warning, Error))
		}
		levels = append(levels, RuleLevel{name, Level(text), pair.Key.Range()})
	}
	return levels
}
