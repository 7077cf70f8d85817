package mend

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// EntryAt returns the resource on a line of a file, and the entry for the argument, map
// key or block there. The entry is spelled as a user would type it, for a schema to judge.
func EntryAt(name string, src []byte, line int) (address, entry string, err error) {
	refuse := func(text, advice string) error {
		return outcome.Refuse(fmt.Sprintf("%s:%d %s", name, line, text), advice)
	}
	const advice = "give the line of an argument, a map key or a nested block"
	if source.IsJSON(name) {
		return "", "", refuse("is JSON, and such files are not edited",
			"make the change in the program that generates the file")
	}
	blocks, err := source.Blocks(name, src)
	if err != nil {
		return "", "", err
	}
	i := slices.IndexFunc(blocks, func(b *source.Block) bool {
		return b.Range.Start.Line <= line && line <= b.Range.Start.Line+bytes.Count(b.Text, []byte("\n"))
	})
	if i < 0 || blocks[i].Type != "resource" || len(blocks[i].Labels) != 2 {
		return "", "", refuse("is not in a resource block", advice+" of a resource")
	}
	if _, err := blocks[i].Body(); err != nil {
		return "", "", err
	}
	body := blocks[i].Syntax().Body
	switch entry = entryIn(body, line); {
	case entry == "":
		return "", "", refuse("holds no argument, key or block", advice)
	case slices.Contains(config.MetaArguments, firstName(entry)):
		return "", "", refuse("belongs to "+firstName(entry)+", which is no argument of the provider", advice)
	}
	return config.Address{Type: blocks[i].Labels[0], Name: blocks[i].Labels[1]}.String(), entry, nil
}

func firstName(entry string) string { return entry[:strings.IndexAny(entry+".", ".[")] }

func holdsLine(r hcl.Range, line int) bool { return r.Start.Line <= line && line <= r.End.Line }

// entryIn returns "" for a line between the members of a body.
func entryIn(body *hclsyntax.Body, line int) string {
	for name, attribute := range body.Attributes {
		switch {
		case attribute.NameRange.Start.Line == line:
			return name
		case holdsLine(attribute.Range(), line):
			if steps, ok := stepsIn(attribute.Expr, line, false); ok {
				return name + steps
			}
			return ""
		}
	}
	for i, block := range body.Blocks {
		if !holdsLine(block.Range(), line) {
			continue
		}
		name, inner := block.Type, block.Body
		position := fmt.Sprintf("[%d]",
			len(slices.DeleteFunc(slices.Clone(body.Blocks[:i]),
				func(b *hclsyntax.Block) bool { return b.Type != name })))
		if name == "dynamic" && len(block.Labels) == 1 {
			name = block.Labels[0]
			if content := slices.IndexFunc(inner.Blocks,
				func(b *hclsyntax.Block) bool { return b.Type == "content" }); content >= 0 {
				inner = inner.Blocks[content].Body
			}
		}
		// The source does not tell the positions from a dynamic block on.
		if dynamic := source.Dynamic(body, name); dynamic != nil &&
			dynamic.DefRange.Start.Byte <= block.TypeRange.Start.Byte {
			position = "[*]"
		}
		switch below := entryIn(inner, line); {
		case block.TypeRange.Start.Line == line && (len(source.Nested(body, name, 0)) < 2 || position == "[*]"):
			return name
		case block.TypeRange.Start.Line == line:
			return name + position
		case below != "":
			return name + position + "." + below
		}
	}
	return ""
}

// stepsIn follows the keys that lead to a line inside a value. It returns false for a line
// between the items of a map, where the whole map is hardly what was meant. The spelling counts only where no schema
// can mend it, so it goes by the value's shape: one that nests is an object at every level, and a flat one is a map.
func stepsIn(expr hclsyntax.Expression, line int, isNested bool) (steps string, ok bool) {
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return stepsIn(expr.Expression, line, isNested)
	case *hclsyntax.FunctionCallExpr:
		if expr.Name != "merge" && expr.Name != "tomap" {
			break
		}
		for _, argument := range expr.Args {
			if steps, ok := stepsIn(argument, line, isNested); ok && steps != "" && holdsLine(argument.Range(), line) {
				if name := firstName(steps[1:]); expr.Name == "tomap" && steps[0] == '.' {
					steps = "[" + source.Quote(name) + "]" + steps[1+len(name):]
				}
				return steps, true
			}
		}
		return "", false
	case *hclsyntax.TupleConsExpr:
		for position, element := range expr.Exprs {
			if steps, ok := stepsIn(element, line, true); ok && holdsLine(element.Range(), line) {
				return fmt.Sprintf("[%d]%s", position, steps), true
			}
		}
		return "", false
	case *hclsyntax.ObjectConsExpr:
		isNested = isNested || slices.ContainsFunc(expr.Items, func(item hclsyntax.ObjectConsItem) bool {
			_, isObject := item.ValueExpr.(*hclsyntax.ObjectConsExpr)
			_, isTuple := item.ValueExpr.(*hclsyntax.TupleConsExpr)
			return isObject || isTuple
		})
		for _, item := range expr.Items {
			key, isKnown := source.String(item.KeyExpr)
			step := "[" + source.Quote(key) + "]"
			if isNested && hclsyntax.ValidIdentifier(key) {
				step = "." + key
			}
			switch {
			case !isKnown || !holdsLine(hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()), line):
			case item.KeyExpr.Range().Start.Line == line:
				return step, true
			default:
				steps, ok := stepsIn(item.ValueExpr, line, true)
				return step + steps, ok
			}
		}
		return "", expr.Range().Start.Line == line
	}
	return "", true
}
