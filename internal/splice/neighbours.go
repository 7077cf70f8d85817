package splice

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// Neighbours knows how terraform fmt lines up the comments at the ends of a file's
// lines. It reads the file at most once, and is safe for concurrent use.
type Neighbours struct {
	src   []byte
	lines func() []line // nil if the file is not formatted
}

// line is a line as terraform fmt sees it, so a heredoc or a /* */ does not end it.
type line struct {
	start, end int
	// column is where the comment at its end starts, or 0 if it has none.
	column int
	// The widest code in the run of commented lines up to this one, and from it on.
	widestAbove, widestBelow int
}

// NewNeighbours starts on a file that is known to parse.
func NewNeighbours(src []byte) *Neighbours {
	return &Neighbours{src, sync.OnceValue(func() []line {
		if !isFormatted(src) {
			return nil
		}
		return linesOf(src)
	})}
}

func linesOf(src []byte) []line {
	var lines []line
	start, codeEnd := 0, 0
	for _, token := range lex(src) {
		from, to := token.Range.Start.Byte, token.Range.End.Byte
		isComment := token.Type == hclsyntax.TokenComment && (src[to-1] == '\n' || to == len(src))
		if !isComment && token.Type != hclsyntax.TokenNewline {
			codeEnd = to
			continue
		}
		next := line{start: start, end: to}
		if isComment && codeEnd > start {
			width := hclwrite.Tokens{{Bytes: src[start:codeEnd]}}.Columns()
			next.column, next.widestAbove, next.widestBelow = width+from-codeEnd, width, width
		}
		lines, start = append(lines, next), to
	}
	lines = append(lines, line{start: start, end: len(src)})
	for i := 1; i < len(lines); i++ {
		if lines[i].column > 0 {
			lines[i].widestAbove = max(lines[i].widestAbove, lines[i-1].widestAbove)
		}
		if j := len(lines) - 1 - i; lines[j].column > 0 {
			lines[j].widestBelow = max(lines[j].widestBelow, lines[j+1].widestBelow)
		}
	}
	return lines
}

// standIn is one line that takes the place of a run of commented lines.
func standIn(widest, column int) string {
	if column == 0 {
		return ""
	}
	return strings.Repeat("x", widest) + strings.Repeat(" ", max(column-widest, 1)) + "#\n"
}

// MisalignedBy reports whether replacing a top-level block of a formatted file by
// text would leave the file unformatted. That takes a comment after the block's
// last brace, which terraform fmt lines up with those on nearby lines.
func (n *Neighbours) MisalignedBy(from, to int, text string) bool {
	src := n.src
	end := lineEnd(src, to)
	if !mayHoldComment(src[to:end]) {
		return false
	}
	start := lineStart(src, to)
	above, below := src[lineStart(src, max(0, start-1)):start], src[end:lineEnd(src, end)]
	if !mayHoldComment(above) && !mayHoldComment(below) && !mayHoldComment([]byte(text)) || n.lines() == nil {
		return false
	}
	lines := n.lines()
	lineAt := func(at int) int {
		i, _ := slices.BinarySearchFunc(lines, at+1, func(l line, end int) int { return cmp.Compare(l.end, end) })
		return i
	}
	first, last := lineAt(from), lineAt(to-1)
	edited := string(src[lines[first].start:from]) + text + string(src[to:lines[last].end])
	if first > 0 {
		edited = standIn(lines[first-1].widestAbove, lines[first-1].column) + edited
	}
	if last+1 < len(lines) {
		edited += standIn(lines[last+1].widestBelow, lines[last+1].column)
	}
	return !isFormatted([]byte(edited))
}
