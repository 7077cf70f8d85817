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
	return entryAt(name, src, spot{line, wholeLine})
}

// EntriesUnder is EntryAt for a cursor, which can tell the keys on one line apart. It returns the entry for the byte
// at an offset, and then that for its line.
func EntriesUnder(name string, src []byte, line, offset int) (address string, entries []string) {
	for _, at := range []spot{{line, offset}, {line, wholeLine}} {
		if resource, entry, err := entryAt(name, src, at); err == nil && !slices.Contains(entries, entry) {
			address, entries = resource, append(entries, entry)
		}
	}
	return address, entries
}

// spot is a line, or one byte of it.
type spot struct{ line, offset int }

const wholeLine = -1

func (s spot) isIn(r hcl.Range) bool {
	return r.Start.Line <= s.line && s.line <= r.End.Line && (s.offset == wholeLine || r.ContainsOffset(s.offset))
}

func entryAt(name string, src []byte, at spot) (address, entry string, err error) {
	line := at.line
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
	switch entry = entryIn(body, at); {
	case entry == "":
		return "", "", refuse("holds no argument, key or block", advice)
	case slices.Contains(config.MetaArguments, firstName(entry)):
		return "", "", refuse("belongs to "+firstName(entry)+", which is no argument of the provider", advice)
	}
	return config.Address{Type: blocks[i].Labels[0], Name: blocks[i].Labels[1]}.String(), entry, nil
}

func firstName(entry string) string { return entry[:strings.IndexAny(entry+".", ".[")] }

// entryIn returns "" for a line between the members of a body.
func entryIn(body *hclsyntax.Body, at spot) string {
	for name, attribute := range body.Attributes {
		switch {
		case at.isIn(attribute.NameRange):
			return name
		case at.isIn(attribute.Range()):
			if steps, ok := stepsIn(attribute.Expr, at, false); ok {
				return name + steps
			}
			return ""
		}
	}
	for i, block := range body.Blocks {
		if !at.isIn(block.Range()) {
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
		switch below := entryIn(inner, at); {
		case at.isIn(block.TypeRange) && (len(source.Nested(body, name, 0)) < 2 || position == "[*]"):
			return name
		case at.isIn(block.TypeRange):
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
func stepsIn(expr hclsyntax.Expression, at spot, isNested bool) (steps string, ok bool) {
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return stepsIn(expr.Expression, at, isNested)
	case *hclsyntax.FunctionCallExpr:
		if expr.Name != "merge" && expr.Name != "tomap" {
			break
		}
		for _, argument := range expr.Args {
			if steps, ok := stepsIn(argument, at, isNested); ok && steps != "" && at.isIn(argument.Range()) {
				if name := firstName(steps[1:]); expr.Name == "tomap" && steps[0] == '.' {
					steps = "[" + source.Quote(name) + "]" + steps[1+len(name):]
				}
				return steps, true
			}
		}
		return "", false
	case *hclsyntax.TupleConsExpr:
		for position, element := range expr.Exprs {
			if steps, ok := stepsIn(element, at, true); ok && at.isIn(element.Range()) {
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
			case !isKnown || !at.isIn(hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range())):
			case at.isIn(item.KeyExpr.Range()):
				return step, true
			default:
				steps, ok := stepsIn(item.ValueExpr, at, true)
				return step + steps, ok
			}
		}
		return "", expr.Range().Start.Line == at.line
	}
	return "", true
}
