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
	bracket // beyond either end
)

type piece struct {
	kind pieceKind
	text string
}

// List is the text between a list's brackets, cut into pieces so that an edit
// leaves every other byte alone. Elements are addressed by position.
type List struct {
	pieces []piece
	style  style
}

// newList cuts up a list literal, brackets included.
func newList(text []byte, style style) *List {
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
		default:
			for j := i; j < len(tokens)-1 && (depth > 0 || tokens[j].Type != hclsyntax.TokenComma); j++ {
				depth += nesting(tokens[j])
				if tokens[j].Type != hclsyntax.TokenNewline && tokens[j].Type != hclsyntax.TokenComment {
					i = j
				}
			}
			list.pieces = append(list.pieces, piece{element, string(text[first.Range.Start.Byte:tokens[i].Range.End.Byte])})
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

// Set respells an element. Its comment stays beside it.
func (l *List) Set(position int, text string) {
	l.pieces[l.hoistComments(position)].text = text
}

// Append adds an element at the end, with a comment unless note is empty.
func (l *List) Append(text, note string) {
	if note != "" {
		l.Expand()
	}
	last := l.find(l.Len() - 1)
	switch end := l.skip(len(l.pieces)-1, -1, space); {
	case l.kind(end) == newline:
		l.addLine(end, last, text, note)
	case l.has(newline):
		l.addLine(end+1, last, text, note)
	case last >= 0:
		l.addInline(last, text)
	default:
		l.pieces = append(slices.DeleteFunc(l.pieces, func(p piece) bool { return p.kind == space }), piece{element, text})
	}
}

// InsertAfter adds an element right after another.
func (l *List) InsertAfter(position int, text, note string) {
	if note != "" {
		l.Expand()
	}
	at := l.find(position)
	end := l.skip(at+1, +1, space, comma, comment)
	switch {
	case l.kind(end) == newline && l.commaAfter(at) < end:
		l.addLine(end, at, text, note)
	case note != "":
		l.addLine(max(l.skip(end-1, -1, space), l.commaAfter(at))+1, at, text, note)
	default:
		l.addInline(at, text)
	}
}

// Annotate puts a comment beside an element, or above it if it has one already.
func (l *List) Annotate(position int, note string) {
	l.Expand()
	at := l.find(position)
	if end := l.skip(at+1, +1, space, comma); l.kind(end) == newline {
		l.insert(l.skip(end-1, -1, space)+1, piece{space, " "}, piece{comment, "# " + note})
	} else {
		l.commentAbove(at, "# "+note)
	}
}

// Remove takes an element out. Its comments stay, on lines of their own.
func (l *List) Remove(position int) {
	if l.has(comment) {
		l.Expand()
	}
	at := l.hoistComments(position)
	if own := l.commaAfter(at); own >= 0 {
		l.drop(own)
		l.drop(at)
	} else {
		l.drop(at)
		if previous := l.commaAfter(l.find(position - 1)); previous >= 0 {
			l.drop(previous)
		}
	}
}

// Expand turns a one-line list into one element a line.
func (l *List) Expand() {
	if l.has(newline) {
		return
	}
	if last := l.find(l.Len() - 1); last >= 0 && l.commaAfter(last) < 0 {
		l.insert(last+1, piece{comma, ","})
	}
	var lines []piece
	for i, p := range l.pieces {
		switch {
		case p.kind == space:
			continue
		case len(lines) == 0, lines[len(lines)-1].kind == comma && l.kind(l.skip(i, +1, space, comment)) == element:
			lines = append(lines, piece{newline, l.style.eol}, piece{space, l.style.margin + l.style.unit})
		case p.kind != comma:
			lines = append(lines, piece{space, " "})
		}
		lines = append(lines, p)
	}
	lines = append(lines, piece{newline, l.style.eol}, piece{space, l.style.margin})
	l.pieces = lines
}

// addLine starts a line at the piece at, which follows the element previous.
func (l *List) addLine(at, previous int, text, note string) {
	line := append(l.lineBreak(at), piece{element, text})
	if previous < 0 || l.commaAfter(previous) >= 0 {
		line = append(line, piece{comma, ","})
	}
	if note != "" {
		line = append(line, piece{space, " "}, piece{comment, "# " + note})
		// Whatever followed on the line must not end up in the comment.
		switch rest := l.skip(at, +1, space); l.kind(rest) {
		case element, comma:
			line = append(line, l.lineBreak(at)...)
			l.pieces = slices.Delete(l.pieces, at, rest)
		case bracket:
			line = append(line, piece{newline, l.style.eol}, piece{space, l.style.margin})
			l.pieces = l.pieces[:at]
		}
	}
	needsComma := previous >= 0 && l.commaAfter(previous) < 0
	l.insert(at, line...)
	if needsComma {
		l.insert(previous+1, piece{comma, ","})
	}
}

func (l *List) addInline(previous int, text string) {
	// A block comment right after an element is that element's.
	at := l.skip(l.skip(previous+1, +1, space, comment)-1, -1, space) + 1
	if l.has(newline) {
		at = previous + 1
	}
	l.insert(at, piece{comma, ","}, piece{space, " "}, piece{element, text})
}

// drop deletes a piece and closes the gap.
func (l *List) drop(at int) {
	kind := l.kind(at)
	before, after := l.skip(at-1, -1, space), l.skip(at+1, +1, space)
	startsLine := l.kind(before) == newline
	var fill []piece
	from, to := before+1, after
	switch next := l.kind(after); {
	case startsLine && next == newline:
		to++
	case kind == comma && !startsLine:
		to = at + 1
	case next == comment:
		fill = []piece{l.pieces[after]}
		if to++; startsLine {
			from = at
		} else {
			fill = append(l.lineBreak(at), fill...)
		}
		if rest := l.skip(to, +1, space); l.kind(rest) != newline {
			fill, to = append(fill, l.lineBreak(at)...), rest
		}
	case next == bracket && startsLine:
		fill = []piece{{space, l.style.margin}}
	case next == bracket:
		to = at + 1
	case next != newline:
		from = at
	}
	l.pieces = slices.Replace(l.pieces, from, to, fill...)
}

// hoistComments moves the comments inside an element above it, and returns the
// element's piece.
func (l *List) hoistComments(position int) int {
	text := l.pieces[l.find(position)].text
	for _, words := range Comments([]byte(text)) {
		l.Expand()
		l.commentAbove(l.find(position), words)
	}
	return l.find(position)
}

func (l *List) commentAbove(at int, words string) {
	line := append([]piece{{comment, words}}, l.lineBreak(at)...)
	if before := l.skip(at-1, -1, space); l.kind(before) != newline {
		l.pieces = slices.Replace(l.pieces, before+1, at, append(l.lineBreak(at), line...)...)
	} else {
		l.insert(at, line...)
	}
}

// lineBreak returns a newline and the indentation that the lines near at have.
func (l *List) lineBreak(at int) []piece {
	eol, indent, found := l.style.eol, l.style.margin+l.style.unit, bracket
	for i, p := range l.pieces {
		if i > at && found != bracket {
			break
		}
		if p.kind != newline {
			continue
		}
		eol = p.text
		first := l.skip(i+1, +1, space)
		if kind := l.kind(first); kind == element || kind == comment && found != element {
			indent, found = "", kind
			if first > i+1 {
				indent = l.pieces[i+1].text
			}
		}
	}
	return []piece{{newline, eol}, {space, indent}}
}

func (l *List) insert(at int, pieces ...piece) {
	l.pieces = slices.Insert(l.pieces, at, pieces...)
}

func (l *List) kind(at int) pieceKind {
	if at < 0 || at >= len(l.pieces) {
		return bracket
	}
	return l.pieces[at].kind
}

func (l *List) has(kind pieceKind) bool {
	return slices.ContainsFunc(l.pieces, func(p piece) bool { return p.kind == kind })
}

// skip walks from at in the direction of step, past pieces of the given kinds.
func (l *List) skip(at, step int, kinds ...pieceKind) int {
	for slices.Contains(kinds, l.kind(at)) {
		at += step
	}
	return at
}

// find returns the piece of the element at position, or -1.
func (l *List) find(position int) int {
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

// commaAfter returns the piece of the element's comma, or -1.
func (l *List) commaAfter(at int) int {
	if next := l.skip(at+1, +1, space, newline, comment); at >= 0 && l.kind(next) == comma {
		return next
	}
	return -1
}
