package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// decoder reads typed arguments and keeps the first mistake.
type decoder struct {
	src []byte
	err error
}

func (d *decoder) fail(at hcl.Range, text string) {
	if d.err == nil {
		d.err = source.ErrorAt(at, text)
	}
}

// allow rejects any argument or block that is not listed.
func (d *decoder) allow(body *hclsyntax.Body, arguments, blocks []string) {
	unknown := func(at hcl.Range, kind, name string, known []string) {
		hint := source.DidYouMean(source.Nearest(name, known))
		switch {
		case slices.Contains(blocks, name):
			hint = fmt.Sprintf(`; write a block, as in %s "name" { … }`, name)
		case slices.Contains(arguments, name):
			hint = fmt.Sprintf("; write an argument, as in %s = …", name)
		case hint == "":
			hint = "; expected " + strings.Join(slices.Concat(arguments, blocks), ", ")
		}
		d.fail(at, fmt.Sprintf("unknown %s %s%s", kind, name, hint))
	}
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if !slices.Contains(arguments, name) {
			unknown(body.Attributes[name].NameRange, "argument", name, arguments)
		}
	}
	for _, block := range body.Blocks {
		if !slices.Contains(blocks, block.Type) {
			unknown(block.TypeRange, "block", block.Type, blocks)
		}
	}
}

func (d *decoder) text(body *hclsyntax.Body, name string, check func(string) error) string {
	if attribute := body.Attributes[name]; attribute != nil {
		return d.string(attribute.Expr, name+" takes text in double quotes", check)
	}
	return ""
}

func (d *decoder) string(expr hcl.Expression, expected string, check func(string) error) string {
	text, ok := source.String(expr)
	if !ok {
		d.fail(expr.Range(), expected)
	} else if check != nil {
		if err := check(text); err != nil {
			d.fail(expr.Range(), err.Error())
		}
	}
	return text
}

func (d *decoder) flag(body *hclsyntax.Body, name string) bool {
	attribute := body.Attributes[name]
	if attribute == nil {
		return false
	}
	value, ok := source.Literal(attribute.Expr)
	if !ok || value.Type() != cty.Bool {
		d.fail(attribute.Expr.Range(), name+" takes true or false, without quotes")
		return false
	}
	return value.True()
}

func (d *decoder) list(body *hclsyntax.Body, name string) []hcl.Expression {
	attribute := body.Attributes[name]
	if attribute == nil {
		return nil
	}
	elements, diags := hcl.ExprList(attribute.Expr)
	switch {
	case diags.HasErrors():
		d.fail(attribute.Expr.Range(), fmt.Sprintf("%s takes a list, as in %s = [ … ]", name, name))
	case len(elements) == 0 && slices.Contains([]string{"types", "resources", "entries"}, name):
		d.fail(attribute.Expr.Range(), name+" is empty; fill it or leave it out")
	}
	return elements
}

func (d *decoder) texts(body *hclsyntax.Body, name string, check func(string) error) []string {
	var texts []string
	for _, element := range d.list(body, name) {
		texts = append(texts, d.string(element, "each item of "+name+" is text in double quotes", check))
	}
	return texts
}

func (d *decoder) entries(body *hclsyntax.Body, onProvider bool) []schema.Pattern {
	var patterns []schema.Pattern
	for _, element := range d.list(body, "entries") {
		text, quoted := source.String(element)
		if !quoted {
			text = string(element.Range().SliceBytes(d.src))
		}
		pattern, err := schema.ParsePattern(text)
		if err == nil {
			err = CheckEntry(pattern, onProvider)
		}
		if errors.Is(err, ErrGlob) {
			err = fmt.Errorf("%w; name each key or, for AWS tags and a Kubernetes object's own metadata, set on_provider = true", err)
		}
		if err != nil {
			d.fail(element.Range(), err.Error())
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}
