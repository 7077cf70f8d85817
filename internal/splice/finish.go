package splice

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// Result is an edited block.
type Result struct {
	// Text is what Block's ranges refer to.
	Text  []byte
	Block *hclsyntax.Block
}

// Source is the text that replaces the original block.
func (r Result) Source() []byte {
	return r.Block.Range().SliceBytes(r.Text)
}

// Finish realigns what was formatted before, and checks that only the edited
// arguments changed and that no comment was lost. Unless parent is "", no byte
// outside that nested block may have changed.
func (e *Editor) Finish(parent string) (Result, error) {
	if e.err == nil {
		e.realign(parent)
	}
	compared := parent // sameOutside holds the rest to every byte, except in a block of one line
	if e.original.isOneLine() {
		compared = ""
	}
	switch {
	case e.err != nil:
	case !slices.Equal(e.original.outline(compared, e.touched), e.outline(compared, e.touched)):
		e.err = errors.New("the edit would change another argument")
	case parent != "" && !sameOutside(e.original, e.document, parent):
		e.err = fmt.Errorf("terraform fmt lines up the comments next to the %s block, and the edit would move them; "+
			"put a blank line between them", parent)
	case !keepsComments(e.original.sourceOf(parent), e.sourceOf(parent)):
		e.err = errors.New("the edit would lose a comment")
	}
	return Result{e.text, e.block}, e.err
}

// isFormatted reports whether terraform fmt would keep the spacing of text.
func isFormatted(text []byte) bool {
	return bytes.Equal(hclwrite.Format(text), text)
}

// lastFormat holds a text and its formatted form. A run that adds one entry to many
// resources writes the same nested block again and again.
var lastFormat atomic.Pointer[[2][]byte]

// format returns bytes that must not be changed, and keeps those that it is given.
func format(text []byte) []byte {
	last := lastFormat.Load()
	if last == nil || !bytes.Equal(last[0], text) {
		last = &[2][]byte{text, hclwrite.Format(text)}
		lastFormat.Store(last)
	}
	return last[1]
}

// realign formats the edited text, but only as far as it was formatted before.
func (e *Editor) realign(parent string) {
	// A nested block's alignment depends on the lines around it only through
	// trailing comments, so the rest of a large block need not be lexed.
	if parent != "" && !e.original.mayAlignOutside(parent) {
		e.realignNested(parent)
		return
	}
	if !isFormatted(e.original.source()) {
		if parent != "" {
			e.realignNested(parent)
		}
		return
	}
	if formatted := hclwrite.Format(e.source()); !bytes.Equal(formatted, e.source()) {
		e.replace(e.block.Range().Start.Byte, e.block.Range().End.Byte, string(formatted))
	}
}

// mayAlignOutside reports whether an edit in parent could change how terraform fmt lays out the rest.
func (d document) mayAlignOutside(parent string) bool {
	block := d.blockOf(parent)
	if block == nil {
		return d.isOneLine()
	}
	opener, closer := block.OpenBraceRange.Start.Byte, block.CloseBraceRange.Start.Byte
	return mayHoldComment(d.text[opener:lineEnd(d.text, opener)]) ||
		mayHoldComment(d.text[closer:lineEnd(d.text, closer)])
}

// realignNested formats one nested block, inside a dummy block that gives it its depth.
func (e *Editor) realignNested(parent string) {
	block := e.blockOf(parent)
	if block == nil {
		return
	}
	const above, below = "x {\n", "\n}"
	wrap := func(d document) []byte {
		return slices.Concat([]byte(above+d.marginAt(d.blockOf(parent).TypeRange.Start.Byte)), d.sourceOf(parent),
			[]byte(below))
	}
	if e.original.blockOf(parent) == nil && e.styleIn(block).margin != "    " ||
		e.original.blockOf(parent) != nil && !isFormatted(wrap(e.original)) {
		return
	}
	formatted := bytes.TrimSpace(bytes.TrimSuffix(format(wrap(e.document))[len(above):], []byte(below)))
	if !bytes.Equal(formatted, e.sourceOf(parent)) {
		e.replace(block.Range().Start.Byte, block.Range().End.Byte, string(formatted))
	}
}

// sourceOf returns the source of the block that parent names, or nil.
func (d document) sourceOf(parent string) []byte {
	if block := d.blockOf(parent); block != nil {
		return block.Range().SliceBytes(d.text)
	}
	return nil
}

// isOneLine holds for a block whose closing brace shares a line, so that an edit spreads it.
func (d document) isOneLine() bool { return !startsLine(d.text, d.block.CloseBraceRange.Start.Byte) }

// outline lists a block's header, and the contents of the block that parent names apart from spacing and the
// touched names.
func (d document) outline(parent string, touched []string) []string {
	lines := append([]string{d.block.Type}, d.block.Labels...)
	var walk func(body *hclsyntax.Body, parent string)
	walk = func(body *hclsyntax.Body, parent string) {
		for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
			if path := parent + "." + name; !slices.Contains(touched, path) {
				value := body.Attributes[name].SrcRange.SliceBytes(d.text)
				lines = append(lines, path, string(bytes.Join(bytes.Fields(value), nil)))
			}
		}
		for _, block := range body.Blocks {
			if path := parent + "." + block.Type; !slices.Contains(touched, path) {
				lines = append(lines, block.Labels...)
				walk(block.Body, strings.TrimPrefix(path, "."))
			}
		}
	}
	if block := d.blockOf(parent); block != nil {
		walk(block.Body, parent)
	}
	return lines
}

// around returns the text before and after a nested block, without the white
// space next to it.
func (d document) around(parent string) (head, tail []byte) {
	whole, part := d.block.Range(), d.blockOf(parent).Range()
	return bytes.TrimSpace(d.text[whole.Start.Byte:part.Start.Byte]),
		bytes.TrimSpace(d.text[part.End.Byte:whole.End.Byte])
}

// sameOutside compares the text around a nested block, which either side may lack.
func sameOutside(before, after document, parent string) bool {
	if before.blockOf(parent) == nil {
		if before.isOneLine() {
			return keepsComments(before.source(), after.source()) // a one-line block had to be spread
		}
		before, after = after, before // adding the block is removing it, read backwards
	}
	if before.blockOf(parent) == nil {
		return bytes.Equal(before.source(), after.source())
	}
	head, tail := before.around(parent)
	if after.blockOf(parent) != nil {
		otherHead, otherTail := after.around(parent)
		return bytes.Equal(head, otherHead) && bytes.Equal(tail, otherTail)
	}
	rest, ok := bytes.CutPrefix(after.source(), head)
	return ok && bytes.Equal(bytes.TrimSpace(rest), tail)
}

// keepsComments reports whether after has each comment as often as before has.
func keepsComments(before, after []byte) bool {
	missing := map[string]int{}
	for _, words := range commentsIn(before) {
		missing[words]++
	}
	for _, words := range commentsIn(after) {
		if missing[words]--; missing[words] <= 0 {
			delete(missing, words)
		}
	}
	return len(missing) == 0
}
