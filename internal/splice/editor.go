// Package splice changes one top-level block by replacing byte ranges, so that
// whatever it does not touch stays as it was written.
package splice

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/source"
)

// Editor holds one top-level block through a series of edits. In its methods,
// parent is the type of a block directly inside that one, or "" for the block
// itself. The first failure is kept for Finish, and later edits do nothing.
type Editor struct {
	original document
	document
	eol     string
	touched []string // the arguments and blocks that may differ, as "parent.name"
	err     error
}

// document is a block and the text that its ranges refer to.
type document struct {
	text  []byte
	block *hclsyntax.Block
}

// NewEditor starts on a block of src, which may be an outline.
func NewEditor(src []byte, block *hclsyntax.Block) *Editor {
	start := document{src, block}
	return &Editor{original: start, document: start, eol: eolAt(src, block.OpenBraceRange.Start.Byte)}
}

func (d document) source() []byte {
	return d.block.Range().SliceBytes(d.text)
}

// blockOf returns the block that parent names, or nil.
func (d document) blockOf(parent string) *hclsyntax.Block {
	if parent == "" {
		return d.block
	}
	for _, block := range d.block.Body.Blocks {
		if block.Type == parent {
			return block
		}
	}
	return nil
}

func (d document) argument(parent, name string) *hclsyntax.Attribute {
	if block := d.blockOf(parent); block != nil {
		return block.Body.Attributes[name]
	}
	return nil
}

// replace splices text over a range of the block and outlines the result, which
// holds that block alone. Offsets taken before the call are therefore stale.
func (e *Editor) replace(from, to int, text string) {
	if e.err != nil {
		return
	}
	whole := e.block.Range()
	edited := slices.Concat([]byte(e.marginAt(whole.Start.Byte)),
		e.text[whole.Start.Byte:from], []byte(text), e.text[to:whole.End.Byte])
	if block := source.OnlyBlock(edited); block != nil {
		e.document = document{edited, block}
	} else {
		e.err = errors.New("the edited block would not parse")
	}
}

// items returns the ranges of a block's arguments and blocks, in order.
func items(block *hclsyntax.Block) []hcl.Range {
	var ranges []hcl.Range
	for _, attribute := range block.Body.Attributes {
		ranges = append(ranges, attribute.SrcRange)
	}
	for _, child := range block.Body.Blocks {
		ranges = append(ranges, child.Range())
	}
	slices.SortFunc(ranges, func(a, b hcl.Range) int { return cmp.Compare(a.Start.Byte, b.Start.Byte) })
	return ranges
}

// styleIn returns the style of the lines inside a block.
func (e *Editor) styleIn(block *hclsyntax.Block) style {
	unit := "  "
	if block != e.block {
		unit = e.styleIn(e.block).unit
	}
	outer := e.marginAt(block.TypeRange.Start.Byte)
	found := style{eol: e.eol, margin: outer + unit, unit: unit}
	if closer := block.CloseBraceRange.Start.Byte; startsLine(e.text, closer) {
		found.eol = eolAt(e.text, lineStart(e.text, closer)-1)
	}
	for _, item := range items(block) {
		if e.lineStart(item.Start.Byte) > block.OpenBraceRange.Start.Byte {
			found.margin = e.marginAt(item.Start.Byte)
			if deeper, ok := strings.CutPrefix(found.margin, outer); ok && deeper != "" {
				found.unit = deeper
			}
			break
		}
	}
	return found
}

// spread gives a one-line block, which can hold only one argument, lines of its
// own: x { a = 1 } → x {⏎  a = 1⏎}.
func (e *Editor) spread(parent string) {
	block := e.blockOf(parent)
	from, to := block.OpenBraceRange.End.Byte, block.CloseBraceRange.Start.Byte
	if startsLine(e.text, to) {
		return
	}
	inner, style := e.text[from:to], e.styleIn(block)
	text := string(bytes.TrimRight(inner, " \t"))
	if first, _, _ := bytes.Cut(inner, []byte("\n")); !isBlank(first) {
		text = style.eol + style.margin + strings.TrimLeft(text, " \t")
	}
	e.replace(from, to, text+style.eol+e.marginAt(block.TypeRange.Start.Byte))
}

// addArgument writes a new argument, and its parent if that is missing. The
// value is rendered by a function because a list's layout depends on its place.
func (e *Editor) addArgument(parent, name string, value func(style) string) {
	if e.blockOf(parent) == nil {
		e.spread("")
		outer := e.styleIn(e.block)
		inner := style{outer.eol, outer.margin + outer.unit, outer.unit}
		e.addLast(e.block, outer.margin+parent+" {"+outer.eol+
			inner.margin+name+" = "+value(inner)+outer.eol+
			outer.margin+"}"+outer.eol)
		return
	}
	e.spread(parent)
	block := e.blockOf(parent)
	style := e.styleIn(block)
	line := style.margin + name + " = " + value(style) + style.eol
	if len(block.Body.Blocks) == 0 {
		at := lineStart(e.text, block.CloseBraceRange.Start.Byte)
		e.replace(at, at, line)
		return
	}
	// Arguments go before blocks: a = 1⏎x {} → a = 1⏎new = 2⏎x {}.
	all, firstBlock := items(block), block.Body.Blocks[0].Range()
	if leading := slices.Index(all, firstBlock); leading > 0 {
		at := statementEnd(e.text, all[leading-1].End.Byte)
		e.replace(at, at, line)
		return
	}
	e.addLast(block, line)
}

// addLast puts lines at the end of a spread block, set off by a blank line.
func (e *Editor) addLast(block *hclsyntax.Block, lines string) {
	if e.err != nil {
		return
	}
	at := lineStart(e.text, block.CloseBraceRange.Start.Byte)
	if above := lineStart(e.text, at-1); above > block.OpenBraceRange.Start.Byte && !isBlank(e.text[above:at]) {
		lines = eolAt(e.text, above) + lines
	}
	e.replace(at, at, lines)
}

// SetArgument gives an argument a value that fits on one line.
func (e *Editor) SetArgument(parent, name, value string) {
	e.touched = append(e.touched, parent+"."+name)
	if attribute := e.argument(parent, name); attribute != nil {
		e.replace(attribute.Expr.Range().Start.Byte, attribute.Expr.Range().End.Byte, value)
	} else {
		e.addArgument(parent, name, func(style) string { return value })
	}
}

// EditList changes a list argument. One that is missing starts empty, and one
// that ends up with no element and no comment is taken out.
func (e *Editor) EditList(parent, name string, change func(*List)) {
	e.touched = append(e.touched, parent+"."+name)
	attribute := e.argument(parent, name)
	if attribute == nil {
		e.addArgument(parent, name, func(style style) string {
			list := &List{style: style}
			if change(list); list.Len() > 1 {
				list.expand()
			}
			return list.String()
		})
		return
	}
	if _, ok := source.Parsed(attribute.Expr).(*hclsyntax.TupleConsExpr); !ok {
		e.err = cmp.Or(e.err, fmt.Errorf("%s is built by an expression", name))
		return
	}
	at := attribute.Expr.Range()
	style := e.styleIn(e.blockOf(parent))
	style.margin = e.marginAt(attribute.SrcRange.Start.Byte)
	list := parseList(at.SliceBytes(e.text), style)
	wasOneLine := !list.has(newline)
	change(list)
	switch closer := e.blockOf(parent).CloseBraceRange.Start.Byte; {
	case list.Len() == 0 && !list.has(comment):
		e.removeArgument(parent, name)
	case wasOneLine && list.has(newline) && !startsLine(e.text, closer):
		// The list outgrew its one-line block. Spreading that moves the margin, so start again.
		if e.spread(parent); e.err == nil {
			e.EditList(parent, name, change)
		}
	default:
		e.replace(at.Start.Byte, at.End.Byte, list.String())
	}
}

// removeArgument takes its parent along if that holds nothing else.
func (e *Editor) removeArgument(parent, name string) {
	block := e.blockOf(parent)
	if parent != "" && len(items(block)) == 1 && len(commentsIn(block.Range().SliceBytes(e.text))) == 0 {
		e.removeLines(e.block, block.Range())
		return
	}
	e.spread(parent)
	e.removeLines(e.blockOf(parent), e.argument(parent, name).SrcRange)
}

// RemoveBlock takes out the nested block of a type at a position among its kind.
func (e *Editor) RemoveBlock(blockType string, position int) {
	e.touched = append(e.touched, "."+blockType)
	for _, block := range e.block.Body.Blocks {
		if block.Type == blockType {
			if position == 0 {
				e.removeLines(e.block, block.Range())
			}
			position--
		}
	}
}

// removeLines deletes an item's lines from a spread block, keeping their
// comments. In the sketches X is the item, and ⏎⏎ leaves a blank line.
func (e *Editor) removeLines(block *hclsyntax.Block, item hcl.Range) {
	if e.err != nil {
		return
	}
	from, to := e.lineStart(item.Start.Byte), statementEnd(e.text, item.End.Byte)
	margin, eol := e.marginAt(item.Start.Byte), eolAt(e.text, item.End.Byte)
	var kept strings.Builder
	for _, words := range commentsIn(e.text[from:to]) {
		kept.WriteString(margin + words + eol)
	}
	above, below := e.text[lineStart(e.text, from-1):from], e.text[to:lineEnd(e.text, to)]
	isFirst := from-len(above) <= block.OpenBraceRange.Start.Byte
	isLast := to+len(below) > block.CloseBraceRange.Start.Byte
	switch isBlock := e.text[item.End.Byte-1] == '}'; {
	case kept.Len() > 0: // X # c⏎ → # c⏎
	case isBlank(above) && (isLast || isBlank(below)): // a⏎⏎X⏎} → a⏎}, and a⏎⏎X⏎⏎b → a⏎⏎b
		from -= len(above)
	case isFirst && isBlank(below): // {⏎X⏎⏎b → {⏎b
		to += len(below)
	case isBlock && (bothAssign(above, below) && !isFirst && !isLast || mayHoldComment(above) && mayHoldComment(below)):
		// terraform fmt would line up the two lines if they met: a = 1⏎X⏎bb = 2 → a = 1⏎⏎bb = 2.
		kept.WriteString(eol)
	}
	e.replace(from, to, kept.String())
}

func bothAssign(above, below []byte) bool {
	return bytes.IndexByte(above, '=') >= 0 && bytes.IndexByte(below, '=') >= 0
}
