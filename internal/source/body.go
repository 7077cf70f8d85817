package source

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// MaxExpressionBytes bounds what is evaluated or parsed again from a string,
// since both recurse.
const MaxExpressionBytes = 16 << 10

// Argument returns the expression of the named argument, or nil.
func Argument(body hcl.Body, name string) hcl.Expression { return Parsed(Unparsed(body, name)) }

// Unparsed is Argument for a caller that may not need the value, and otherwise goes through Parsed.
func Unparsed(body hcl.Body, name string) hcl.Expression {
	if native, ok := body.(*hclsyntax.Body); ok {
		if attribute := native.Attributes[name]; attribute != nil {
			return attribute.Expr
		}
		return nil
	}
	content, _, _ := body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
	if attribute := content.Attributes[name]; attribute != nil {
		return attribute.Expr
	}
	return nil
}

// Nested returns the blocks of a type that have the given number of labels.
func Nested(body hcl.Body, blockType string, labels int) hcl.Blocks {
	if native, ok := body.(*hclsyntax.Body); ok {
		var found hcl.Blocks
		for _, block := range native.Blocks {
			if block.Type == blockType && len(block.Labels) == labels {
				found = append(found, block.AsHCLBlock())
			}
		}
		return found
	}
	header := hcl.BlockHeaderSchema{Type: blockType, LabelNames: make([]string, labels)}
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{header}})
	return content.Blocks
}

// Dynamic returns the first dynamic block that generates blocks of a type, or nil.
func Dynamic(body hcl.Body, blockType string) *hcl.Block {
	for _, block := range Nested(body, "dynamic", 1) {
		if block.Labels[0] == blockType {
			return block
		}
	}
	return nil
}

// Literal returns the value of a plain string, number, bool or null.
func Literal(expr hcl.Expression) (cty.Value, bool) {
	switch expr := Parsed(expr).(type) {
	case nil:
		return cty.NilVal, false
	case *hclsyntax.LiteralValueExpr:
		return expr.Val, true
	case *hclsyntax.ObjectConsKeyExpr:
		if word := hcl.ExprAsKeyword(expr); word != "" {
			return cty.StringVal(word), true
		}
		return Literal(expr.Wrapped)
	case *hclsyntax.TemplateExpr:
		for _, part := range expr.Parts {
			if literal, ok := part.(*hclsyntax.LiteralValueExpr); !ok || literal.Val.Type() != cty.String {
				return cty.NilVal, false
			}
		}
	case hclsyntax.Expression:
		return cty.NilVal, false
	}
	if Size(expr) > MaxExpressionBytes {
		return cty.NilVal, false
	}
	// With a context, JSON strings are templates, so references in them fail.
	value, diags := expr.Value(&hcl.EvalContext{})
	return value, !diags.HasErrors() && (value.IsNull() || value.Type().IsPrimitiveType())
}

// Size is the length of an expression's source.
func Size(expr hcl.Expression) int {
	return expr.Range().End.Byte - expr.Range().Start.Byte
}

// String returns the text of a string literal.
func String(expr hcl.Expression) (string, bool) {
	value, ok := Literal(expr)
	if !ok || value.IsNull() || value.Type() != cty.String {
		return "", false
	}
	return value.AsString(), true
}

// IsUnset reports whether an argument is missing or a literal null.
func IsUnset(expr hcl.Expression) bool {
	if unparsed, ok := expr.(*deferred); ok && Index(unparsed.text, "null") < 0 {
		return false
	}
	if _, isText := expr.(*hclsyntax.TemplateExpr); isText {
		return false
	}
	value, ok := Literal(expr)
	return expr == nil || ok && value.IsNull()
}
