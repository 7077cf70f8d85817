package source

import (
	"bytes"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Block is a top-level block whose body is parsed on first use.
type Block struct {
	Type   string
	Labels []string
	// Range covers the block; in JSON, its name. Of Range.End only Byte is set.
	Range hcl.Range
	// Text is the block's source; in JSON, the whole file.
	Text []byte

	once   sync.Once
	syntax *hclsyntax.Block
	body   hcl.Body
	err    error

	isValid     atomic.Bool // set once the grammar has vouched for its file
	outlineOnce sync.Once
	outline     *hclsyntax.Block
}

// Mentions reports whether word may occur in the block, if only in a comment.
func (b *Block) Mentions(word string) bool {
	return Mentions(b.Range.Filename, b.Text, word)
}

// Mentions reports whether word may occur in text from the named file. In JSON it
// always may, since any letter can be written as an escape.
func Mentions(name string, text []byte, word string) bool {
	return IsJSON(name) || Index(text, word) >= 0
}

// Header returns the range of the block's type and labels.
func (b *Block) Header() hcl.Range {
	header := b.Range
	if !IsJSON(header.Filename) {
		text, _, _ := bytes.Cut(b.Text, []byte("{"))
		header.End.Byte = header.Start.Byte + len(bytes.TrimSpace(text))
	}
	return header
}

// Address joins the block's type and labels with dots.
func (b *Block) Address() string { return strings.Join(append([]string{b.Type}, b.Labels...), ".") }

// Body parses the block. Its ranges refer to the whole file.
func (b *Block) Body() (hcl.Body, error) {
	b.once.Do(func() {
		if b.body != nil {
			return
		}
		var top *hclsyntax.Body
		if top, b.err = parse(b.Range.Filename, b.Text, b.Range.Start); b.err == nil && len(top.Blocks) > 0 {
			b.syntax, b.body = top.Blocks[0], top.Blocks[0].Body
		}
	})
	return b.body, b.err
}

// Syntax returns the parsed block, or nil if it is JSON or does not parse.
func (b *Block) Syntax() *hclsyntax.Block {
	if _, err := b.Body(); err != nil {
		return nil
	}
	return b.syntax
}

// Blocks lists the top-level blocks of a Terraform file without parsing them.
// With an error, it returns those that precede the fault.
func Blocks(name string, src []byte) ([]*Block, error) {
	if IsJSON(name) {
		return jsonBlocks(name, src)
	}
	var blocks []*Block
	err := eachItem(name, src, func(found item, start hcl.Pos) error {
		block := &Block{
			Range: hcl.Range{Filename: name, Start: start, End: hcl.Pos{Byte: found.end}},
			Text:  src[found.start:found.end],
		}
		if header := plainHeader(block.Text); found.simple && len(header) > 0 {
			block.Type, block.Labels = header[0], header[1:]
		} else if parsed := block.Syntax(); parsed != nil {
			block.Type, block.Labels = parsed.Type, parsed.Labels
		} else {
			return block.err
		}
		blocks = append(blocks, block)
		return nil
	})
	return blocks, err
}

// Check returns the first syntax error in a file of native syntax. It parses only
// those blocks that it cannot vouch for by sight. If it is given the file's blocks, they
// are not checked again for their outlines.
func Check(name string, src []byte, blocks ...*Block) error {
	if !hasOnlyCR(src) && surelyParses(TrimBOM(src)) {
		for _, block := range blocks {
			block.isValid.Store(true)
		}
		return nil
	}
	arguments := 0
	err := eachItem(name, src, func(found item, start hcl.Pos) (err error) {
		text := src[found.start:found.end]
		if !found.simple || plainHeader(text) == nil {
			arguments++
		}
		if !surelyParses(text) {
			_, err = parse(name, text, start)
		}
		return err
	})
	if err == nil && arguments > 1 { // only the whole file shows whether one is repeated
		_, err = parse(name, src, hcl.InitialPos)
	}
	return err
}

// Parse parses a whole file, in JSON or native syntax as its name says.
func Parse(name string, src []byte) (hcl.Body, error) {
	if IsJSON(name) {
		return parseJSON(name, src)
	}
	if err := eachItem(name, src, func(item, hcl.Pos) error { return nil }); err != nil {
		return nil, err
	}
	body, err := parse(name, src, hcl.InitialPos)
	if err != nil {
		return nil, err
	}
	return body, nil
}

func eachItem(name string, src []byte, visit func(item, hcl.Pos) error) error {
	s := scanner{src: src, at: len(src) - len(TrimBOM(src))}
	pos := hcl.Pos{Line: 1, Column: 1, Byte: s.at}
	if hasOnlyCR(src) {
		return &Error{name, 1, 1, loneCR}
	}
	for s.skipBlank(true); s.at < len(src); s.skipBlank(true) {
		pos = advance(src, pos, s.at)
		found, ok := s.item()
		if !ok {
			return s.explain(name, pos)
		}
		if err := visit(found, pos); err != nil {
			return err
		}
	}
	if s.tokens > maxTokens {
		return s.explain(name, pos)
	}
	return nil
}

// hasOnlyCR finds the files that a first comment would hide from end to end.
func hasOnlyCR(src []byte) bool {
	return bytes.IndexByte(src, '\n') < 0 && bytes.IndexByte(src, '\r') >= 0
}

// explain says why the scan of the item at start stopped.
func (s *scanner) explain(name string, start hcl.Pos) error {
	stop := advance(s.src, start, s.at)
	if !s.hasTokensLeft() || s.fault != "" {
		return &Error{name, stop.Line, stop.Column, s.fault}
	}
	// The parser sees only what was scanned, since only that is within the limits.
	if _, err := parse(name, s.src[start.Byte:s.at], start); err != nil {
		return err
	}
	return &Error{name, stop.Line, stop.Column, "does not parse: a bracket, quote or comment is not closed"}
}

func advance(src []byte, from hcl.Pos, to int) hcl.Pos {
	passed := src[from.Byte:to]
	if newline := bytes.LastIndexByte(passed, '\n'); newline >= 0 {
		return hcl.Pos{Line: from.Line + bytes.Count(passed, []byte("\n")), Column: len(passed) - newline, Byte: to}
	}
	return hcl.Pos{Line: from.Line, Column: from.Column + len(passed), Byte: to}
}

// plainHeader returns a block's type and labels if they are simple ASCII words.
// Anything else is left to the parser.
func plainHeader(text []byte) []string {
	header, _, _ := bytes.Cut(text, []byte("{"))
	words := strings.Fields(string(header))
	for i, word := range words {
		if i > 0 && len(word) > 2 && word[0] == '"' && word[len(word)-1] == '"' {
			word = word[1 : len(word)-1]
		}
		if strings.ContainsFunc(word, func(r rune) bool { return r >= 0x80 || !wordByte[r] }) {
			return nil
		}
		words[i] = word
	}
	return words
}

func parse(name string, text []byte, start hcl.Pos) (*hclsyntax.Body, error) {
	defer takeTurn(text)()
	if bytes.Contains(text, []byte("<<")) {
		text = append(text[:len(text):len(text)], '\n') // a heredoc's last line needs its newline
	}
	file, diags := hclsyntax.ParseConfig(text, name, start)
	if err := firstError(name, diags); err != nil {
		return nil, err
	}
	return file.Body.(*hclsyntax.Body), nil
}
