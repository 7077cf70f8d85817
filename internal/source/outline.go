package source

import (
	"bytes"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Outline is Body, except that the value of an argument is parsed only when it is
// asked for. Take values through Argument or Parsed, since until then an expression
// has neither its own type nor children to walk.
func (b *Block) Outline() (hcl.Body, error) {
	if outlined := b.OutlinedSyntax(); outlined != nil {
		return outlined.Body, nil
	}
	return b.Body()
}

// OutlinedSyntax is to Syntax what Outline is to Body.
func (b *Block) OutlinedSyntax() *hclsyntax.Block {
	b.outlineOnce.Do(func() {
		if !IsJSON(b.Range.Filename) {
			b.outline = b.ownOutline()
		}
		if b.outline == nil {
			b.outline = b.Syntax()
		}
	})
	return b.outline
}

// Arguments returns the top-level arguments of a file, such as a variable file. As in an outline, each value is
// parsed only when Parsed is asked for it.
func Arguments(name string, src []byte) (hcl.Attributes, error) {
	var body hcl.Body
	var err error
	if top := outlineIfValid(name, src, hcl.InitialPos); top != nil && !IsJSON(name) && !hasOnlyCR(src) {
		body = top
	} else if body, err = Parse(name, src); err != nil {
		return nil, err
	}
	arguments, _ := body.JustAttributes() // A block is passed over.
	return arguments, nil
}

// Parsed returns the parser's own expression for a value in an outline, and any
// other expression as it is.
func Parsed(expr hcl.Expression) hcl.Expression {
	if value, ok := expr.(*deferred); ok {
		return value.parsed()
	}
	return expr
}

// LiteralArgument returns an argument that is a string literal, or "". A plain one in an outline needs no parser.
func LiteralArgument(body hcl.Body, name string) string {
	if native, ok := body.(*hclsyntax.Body); ok && native.Attributes[name] != nil {
		if value, ok := native.Attributes[name].Expr.(*deferred); ok {
			_, quoted, _ := bytes.Cut(value.text, []byte("="))
			text, opens := bytes.CutPrefix(bytes.TrimSpace(quoted), []byte(`"`))
			text, closes := bytes.CutSuffix(text, []byte(`"`))
			isSpecial := func(r rune) bool { return r >= utf8.RuneSelf || strings.ContainsRune(`"\$%`, r) }
			if opens && closes && !bytes.ContainsFunc(text, isSpecial) {
				return string(text)
			}
		}
	}
	text, _ := String(Argument(body, name))
	return text
}

// deferred is a value that the parser has yet to see.
type deferred struct {
	// Only the parser's package can declare an expression, so one is borrowed.
	*hclsyntax.LiteralValueExpr
	argument hclsyntax.Attribute
	text     []byte // of the whole argument
	once     sync.Once
	expr     hclsyntax.Expression
}

var unknown = &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal}

func (d *deferred) parsed() hclsyntax.Expression {
	d.once.Do(func() {
		at := d.argument.SrcRange
		if body, err := parse(at.Filename, d.text, at.Start); err == nil {
			d.expr = body.Attributes[d.argument.Name].Expr
		} else { // the grammar vouched for it wrongly, so nothing is concluded from it
			d.expr = &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: at}
		}
	})
	return d.expr
}

func (d *deferred) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	return d.parsed().Value(ctx)
}
func (d *deferred) Variables() []hcl.Traversal       { return d.parsed().Variables() }
func (d *deferred) Range() hcl.Range                 { return d.parsed().Range() }
func (d *deferred) StartRange() hcl.Range            { return d.parsed().StartRange() }
func (d *deferred) UnwrapExpression() hcl.Expression { return d.parsed() }

// outliner builds the parser's tree of blocks and argument names from text that is
// known to be valid.
type outliner struct {
	grammar
	file   string
	offset int     // of the text in its file
	pos    hcl.Pos // the last one that was asked for, with Byte counted in the text
	// unsure is set where the parser counts columns or reads a label by rules of its own.
	unsure bool
}

// OnlyBlock returns the outline of a text that is one valid block and nothing else, or nil.
func OnlyBlock(text []byte) *hclsyntax.Block {
	top := outlineIfValid("", text, hcl.InitialPos)
	if top == nil {
		top, _ = parse("", text, hcl.InitialPos)
	}
	return onlyBlock(top)
}

// ownOutline returns nil where only the parser can tell.
func (b *Block) ownOutline() *hclsyntax.Block {
	if !b.isValid.Load() && !surelyParses(b.Text) {
		return nil
	}
	return onlyBlock(outline(b.Range.Filename, b.Text, b.Range.Start))
}

func onlyBlock(top *hclsyntax.Body) *hclsyntax.Block {
	if top == nil || len(top.Blocks) != 1 || len(top.Attributes) != 0 {
		return nil
	}
	return top.Blocks[0]
}

func outlineIfValid(file string, text []byte, start hcl.Pos) *hclsyntax.Body {
	if !surelyParses(text) {
		return nil
	}
	return outline(file, text, start)
}

// outline takes text that the grammar has vouched for, and returns nil where only the parser can tell.
func outline(file string, text []byte, start hcl.Pos) *hclsyntax.Body {
	o := outliner{grammar: grammar{scanner: scanner{src: text}}, file: file, offset: start.Byte,
		pos: hcl.Pos{Line: start.Line, Column: start.Column}}
	if top := o.items(); !o.unsure {
		return top
	}
	return nil
}

// posAt must be asked for positions in order.
func (o *outliner) posAt(at int) hcl.Pos {
	from := o.pos.Byte
	o.pos = advance(o.src, o.pos, at)
	for _, c := range o.src[max(from, at-o.pos.Column+1):at] {
		o.unsure = o.unsure || c >= utf8.RuneSelf
	}
	return hcl.Pos{Line: o.pos.Line, Column: o.pos.Column, Byte: o.offset + at}
}

// passed returns the range of the last bytes that were consumed.
func (o *outliner) passed(length int) hcl.Range {
	return hcl.Range{Filename: o.file, Start: o.posAt(o.at - length), End: o.posAt(o.at)}
}

func (o *outliner) items() *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, Blocks: hclsyntax.Blocks{}}
	for o.skipBlank(true); !o.unsure; o.skipBlank(true) {
		name := string(o.name())
		if name == "" {
			break
		}
		if at := o.passed(len(name)); o.take("=") {
			body.Attributes[name] = o.argument(name, at)
		} else {
			body.Blocks = append(body.Blocks, o.nested(name, at))
		}
	}
	return body
}

func (o *outliner) argument(name string, at hcl.Range) *hclsyntax.Attribute {
	value := &deferred{LiteralValueExpr: unknown}
	value.argument = hclsyntax.Attribute{Name: name, Expr: value, NameRange: at, EqualsRange: o.passed(1), SrcRange: at}
	end := o.at
	for c := o.peek(); c != '\n' && c != '}' && o.at < len(o.src) && !o.unsure; c = o.peek() {
		o.unsure = !o.token(0)
		end = o.at
	}
	// The scanner takes the CR that ends a heredoc's last line for part of it.
	end = len(bytes.TrimSuffix(o.src[:end], []byte("\r")))
	value.text, value.argument.SrcRange.End = o.src[at.Start.Byte-o.offset:end], o.posAt(end)
	return &value.argument
}

func (o *outliner) nested(blockType string, at hcl.Range) *hclsyntax.Block {
	block := &hclsyntax.Block{Type: blockType, TypeRange: at}
	for !o.take("{") {
		start := o.at
		if o.name() == nil {
			o.label()
		}
		label := o.src[start:o.at]
		block.Labels = append(block.Labels, string(bytes.Trim(label, `"`)))
		block.LabelRanges = append(block.LabelRanges, o.passed(len(label)))
		o.unsure = o.unsure || bytes.IndexByte(label, '\\') >= 0
	}
	block.OpenBraceRange = o.passed(1)
	isOneLine := o.peek() != '\n'
	if block.Body = o.items(); o.unsure {
		return block
	}
	o.take("}")
	block.CloseBraceRange = o.passed(1)
	whole := hcl.RangeBetween(block.OpenBraceRange, block.CloseBraceRange)
	if isOneLine {
		for _, only := range block.Body.Attributes {
			whole, block.Body.Blocks = only.SrcRange, nil
		}
	}
	block.Body.SrcRange, block.Body.EndRange = whole, hcl.Range{Filename: o.file, Start: whole.End, End: whole.End}
	return block
}
