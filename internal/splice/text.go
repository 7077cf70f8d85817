package splice

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// style is how the text near an edit is laid out.
type style struct {
	eol    string
	margin string // the indentation of the line that holds the edit
	unit   string // one level more
}

// lex returns the tokens of text that is known to parse, without the end marker.
func lex(text []byte) hclsyntax.Tokens {
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos)
	return tokens[:len(tokens)-1]
}

// depthChange is 1 for a token that opens a bracket of any kind, and -1 for one that closes it.
func depthChange(token hclsyntax.Token) int {
	switch token.Type {
	case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen,
		hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
		return 1
	case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
		return -1
	}
	return 0
}

// mayHoldComment saves lexing. It is also true for a comment marker in a string.
func mayHoldComment(text []byte) bool {
	return bytes.IndexByte(text, '#') >= 0 || bytes.Contains(text, []byte("//")) || bytes.Contains(text, []byte("/*"))
}

// commentsIn returns the comments in text, without their line endings.
func commentsIn(text []byte) []string {
	if !mayHoldComment(text) {
		return nil
	}
	var comments []string
	for _, token := range lex(text) {
		if token.Type == hclsyntax.TokenComment {
			comments = append(comments, strings.TrimRight(string(token.Bytes), "\r\n"))
		}
	}
	return comments
}

func lineStart(text []byte, at int) int {
	return bytes.LastIndexByte(text[:at], '\n') + 1
}

// lineEnd returns the offset just past the line that holds at.
func lineEnd(text []byte, at int) int {
	if length := bytes.IndexByte(text[at:], '\n'); length >= 0 {
		return at + length + 1
	}
	return len(text)
}

// statementEnd is lineEnd for the end of an argument or block, which a comment
// of several lines may follow.
func statementEnd(text []byte, at int) int {
	for {
		inside, opened := bytes.CutPrefix(bytes.TrimLeft(text[at:], " \t"), []byte("/*"))
		if !opened {
			return lineEnd(text, at)
		}
		_, rest, _ := bytes.Cut(inside, []byte("*/"))
		at = len(text) - len(rest)
	}
}

func isBlank(text []byte) bool {
	return len(bytes.TrimSpace(text)) == 0
}

func startsLine(text []byte, at int) bool {
	return isBlank(text[lineStart(text, at):at])
}

// lineStart returns where the line of a token in the block starts. As for terraform
// fmt, a line break inside a /* */ does not count.
func (d document) lineStart(at int) int {
	start, whole := lineStart(d.text, at), d.block.Range()
	if start > whole.Start.Byte && bytes.Contains(d.text[start:at], []byte("*/")) {
		for _, token := range slices.Backward(lex(d.source())) {
			from, to := whole.Start.Byte+token.Range.Start.Byte, whole.Start.Byte+token.Range.End.Byte
			if token.Type == hclsyntax.TokenComment && from < start && start < to {
				start = lineStart(d.text, from)
			}
		}
	}
	return start
}

// marginAt returns the indentation of the line that holds a token of the block.
func (d document) marginAt(at int) string {
	start, blockStart := d.lineStart(at), d.block.TypeRange.Start.Byte
	if start < blockStart && !startsLine(d.text, blockStart) {
		return "" // a comment stands before the block, and may have begun lines earlier
	}
	line := d.text[start:at]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// eolAt returns the ending of the line that holds at or, for a last line
// without one, of the line before.
func eolAt(text []byte, at int) string {
	end := lineEnd(text, at)
	if end > 0 && text[end-1] != '\n' {
		end = lineStart(text, at)
	}
	if bytes.HasSuffix(text[:end], []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
