package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// LifecycleArgument returns the lifecycle's expression in effect among a block and its overrides, or nil.
func LifecycleArgument(parts []Declaration, name string) hcl.Expression {
	for _, part := range slices.Backward(parts) {
		if body, err := part.Outline(); err == nil {
			for _, lifecycle := range source.Nested(body, "lifecycle", 0) {
				if expr := source.Argument(lifecycle.Body, name); expr != nil {
					return expr
				}
			}
		}
	}
	return nil
}

// Trigger is a resource that replace_triggered_by names.
type Trigger struct {
	Resource Address
	// Key names one of its instances, and is nil if there is none.
	Key hcl.Expression
}

// Triggers reads the replace_triggered_by of a block and its overrides.
func Triggers(parts []Declaration) (all []Trigger) {
	list := LifecycleArgument(parts, "replace_triggered_by")
	if list == nil {
		return nil
	}
	items, _ := hcl.ExprList(list) // Terraform reports what is malformed.
	for _, item := range items {
		if _, isNative := item.(hclsyntax.Expression); !isNative {
			if text, _ := item.Value(nil); text.Type() == cty.String && !text.IsNull() {
				item, _ = hclsyntax.ParseExpression([]byte(text.AsString()), "", hcl.InitialPos)
			}
		}
		if relative, ok := item.(*hclsyntax.RelativeTraversalExpr); ok {
			item = relative.Source
		}
		var key hcl.Expression
		if indexed, ok := item.(*hclsyntax.IndexExpr); ok {
			item, key = indexed.Collection, indexed.Key
		}
		traversal, _ := hcl.AbsTraversalForExpr(item)
		if len(traversal) > 2 {
			key = nil // It is a key of an attribute.
			if index, ok := traversal[2].(hcl.TraverseIndex); ok {
				key = &hclsyntax.LiteralValueExpr{Val: index.Key}
			}
		} else if len(traversal) == 0 && len(item.Variables()) > 0 {
			traversal, key = item.Variables()[0], nil
		}
		if path := schema.PathOf(traversal); len(path) >= 2 {
			all = append(all, Trigger{Address{Type: path[0].Name, Name: path[1].Name}, key})
		}
	}
	return all
}
