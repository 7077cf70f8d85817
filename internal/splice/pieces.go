package splice

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

type pieceKind int

const (
	space pieceKind = iota
	newline
	comment
	comma
	element
	bracket // not stored: it is the kind of any index beyond either end
)

type piece struct {
	kind pieceKind
	text string
}

// List is the text between a list's brackets, cut into pieces so that an edit
// leaves every other byte alone. A position counts elements, and an index (at,
// from, to) counts pieces. The sketches below write a line break as ⏎.
//
//	piece      a  ,  space  b
//	index      0  1  2      3
//	position   0            1
type List struct {
	pieces []piece
	style  style
}

// parseList cuts up a list literal, brackets included.
func parseList(text []byte, style style) *List {
	list := &List{style: style}
	tokens := lex(text)
	at, depth := 1, 0
	for i := 1; i < len(tokens)-1; i++ {
		if start := tokens[i].Range.Start.Byte; start > at {
			list.pieces = append(list.pieces, piece{space, string(text[at:start])})
		}
		first := tokens[i]
		switch first.Type {
		case hclsyntax.TokenNewline:
			list.pieces = append(list.pieces, piece{newline, string(first.Bytes)})
		case hclsyntax.TokenComma:
			list.pieces = append(list.pieces, piece{comma, ","})
		case hclsyntax.TokenComment:
			words := strings.TrimRight(string(first.Bytes), "\r\n")
			list.pieces = append(list.pieces, piece{comment, words})
			if len(words) < len(first.Bytes) {
				list.pieces = append(list.pieces, piece{newline, string(first.Bytes[len(words):])})
			}
		default: // An element ends at its last token of code before a comma that is not nested in it.
			for j := i; j < len(tokens)-1 && (depth > 0 || tokens[j].Type != hclsyntax.TokenComma); j++ {
				depth += depthChange(tokens[j])
				if tokens[j].Type != hclsyntax.TokenNewline && tokens[j].Type != hclsyntax.TokenComment {
					i = j
				}
			}
			list.pieces = append(list.pieces,
				piece{element, string(text[first.Range.Start.Byte:tokens[i].Range.End.Byte])})
		}
		at = tokens[i].Range.End.Byte
	}
	if at < len(text)-1 {
		list.pieces = append(list.pieces, piece{space, string(text[at : len(text)-1])})
	}
	return list
}

func (l *List) String() string {
	var text strings.Builder
	for _, p := range l.pieces {
		text.WriteString(p.text)
	}
	return "[" + text.String() + "]"
}

// Len is the number of elements.
func (l *List) Len() int {
	count := 0
	for _, p := range l.pieces {
		if p.kind == element {
			count++
		}
	}
	return count
}

func (l *List) insert(at int, pieces ...piece) {
	l.pieces = slices.Insert(l.pieces, at, pieces...)
}

func (l *List) kindAt(at int) pieceKind {
	if at < 0 || at >= len(l.pieces) {
		return bracket
	}
	return l.pieces[at].kind
}

func (l *List) has(kind pieceKind) bool {
	return slices.ContainsFunc(l.pieces, func(p piece) bool { return p.kind == kind })
}

// skip returns the first index from at, going by step, that is of none of the kinds.
func (l *List) skip(at, step int, kinds ...pieceKind) int {
	for slices.Contains(kinds, l.kindAt(at)) {
		at += step
	}
	return at
}

// indexOf returns the index of the element at position, or -1.
func (l *List) indexOf(position int) int {
	for i, p := range l.pieces {
		if p.kind == element {
			if position == 0 {
				return i
			}
			position--
		}
	}
	return -1
}

// commaAfter returns the index of the comma that follows the element at an index, or -1.
func (l *List) commaAfter(at int) int {
	if next := l.skip(at+1, +1, space, newline, comment); at >= 0 && l.kindAt(next) == comma {
		return next
	}
	return -1
}
