package splice

import "slices"

// Set respells an element. Its comment stays beside it.
func (l *List) Set(position int, text string) {
	l.pieces[l.hoistComments(position)].text = text
}

// Append adds an element at the end, with a comment unless note is empty.
func (l *List) Append(text, note string) {
	if note != "" {
		l.expand()
	}
	last := l.indexOf(l.Len() - 1)
	switch end := l.skip(len(l.pieces)-1, -1, space); {
	case l.kindAt(end) == newline: // [⏎a,⏎] → [⏎a,⏎new,⏎]
		l.addLine(end, last, text, note)
	case l.has(newline): // [⏎a] → [⏎a,⏎new]
		l.addLine(end+1, last, text, note)
	case last >= 0: // [a] → [a, new]
		l.addInline(last, text)
	default: // [ ] → [new]
		l.pieces = append(slices.DeleteFunc(l.pieces, func(p piece) bool { return p.kind == space }),
			piece{element, text})
	}
}

// InsertAfter adds an element right after another.
func (l *List) InsertAfter(position int, text, note string) {
	if note != "" {
		l.expand()
	}
	at := l.indexOf(position)
	end := l.skip(at+1, +1, space, comma, comment)
	switch {
	case l.kindAt(end) == newline && l.commaAfter(at) < end: // a, # c⏎ → a, # c⏎new,⏎
		l.addLine(end, at, text, note)
	case note != "": // a, b → a,⏎new, # note⏎b
		l.addLine(max(l.skip(end-1, -1, space), l.commaAfter(at))+1, at, text, note)
	default: // a, b → a, new, b
		l.addInline(at, text)
	}
}

// Annotate puts a comment beside an element, or above it if it has one already.
func (l *List) Annotate(position int, note string) {
	l.expand()
	at := l.indexOf(position)
	if end := l.skip(at+1, +1, space, comma); l.kindAt(end) == newline {
		l.insert(l.skip(end-1, -1, space)+1, piece{space, " "}, piece{comment, "# " + note})
	} else {
		l.commentAbove(at, "# "+note)
	}
}

// Remove takes an element out. Its comments stay, on lines of their own. The one beside
// it goes to the end of the list, since above the next element it would seem to be that one's.
func (l *List) Remove(position int) {
	if l.has(comment) {
		l.expand()
	}
	at := l.hoistComments(position)
	l.moveCommentToEnd(position)
	if own := l.commaAfter(at); own >= 0 { // [a, gone, b] → [a, b]
		l.dropPiece(own)
		l.dropPiece(at)
	} else { // [a, gone] → [a]
		l.dropPiece(at)
		if previous := l.commaAfter(l.indexOf(position - 1)); previous >= 0 {
			l.dropPiece(previous)
		}
	}
}

// moveCommentToEnd: a, # c⏎b,⏎] → a,⏎b,⏎# c⏎].
func (l *List) moveCommentToEnd(position int) {
	at := l.skip(l.indexOf(position)+1, +1, space, comma)
	if position == l.Len()-1 || l.kindAt(at) != comment || l.kindAt(l.skip(at+1, +1, space)) != newline {
		return
	}
	end := l.skip(len(l.pieces)-1, -1, space)
	line := append(l.lineBreak(end), l.pieces[at])
	if l.kindAt(end) != newline { // b] → b⏎# c⏎]
		end, line = end+1, append(line, piece{newline, l.style.eol}, piece{space, l.style.margin})
		l.pieces = l.pieces[:end]
	}
	l.insert(end, line...)
	l.pieces = slices.Delete(l.pieces, l.skip(at-1, -1, space)+1, l.skip(at+1, +1, space))
}

// expand turns a one-line list into one element a line: [a, b] → [⏎a,⏎b,⏎].
func (l *List) expand() {
	if l.has(newline) {
		return
	}
	if last := l.indexOf(l.Len() - 1); last >= 0 && l.commaAfter(last) < 0 {
		l.insert(last+1, piece{comma, ","})
	}
	var lines []piece
	for i, p := range l.pieces {
		switch {
		case p.kind == space:
			continue
		case len(lines) == 0, lines[len(lines)-1].kind == comma && l.kindAt(l.skip(i, +1, space, comment)) == element:
			lines = append(lines, piece{newline, l.style.eol}, piece{space, l.style.margin + l.style.unit})
		case p.kind != comma:
			lines = append(lines, piece{space, " "})
		}
		lines = append(lines, p)
	}
	lines = append(lines, piece{newline, l.style.eol}, piece{space, l.style.margin})
	l.pieces = lines
}

// addLine puts an element on a new line that starts at the index at. It has a
// trailing comma unless the element at the index previous had none.
func (l *List) addLine(at, previous int, text, note string) {
	line := append(l.lineBreak(at), piece{element, text})
	if previous < 0 || l.commaAfter(previous) >= 0 {
		line = append(line, piece{comma, ","})
	}
	if note != "" {
		line = append(line, piece{space, " "}, piece{comment, "# " + note})
		// Whatever followed on the line must not end up in the comment.
		switch rest := l.skip(at, +1, space); l.kindAt(rest) {
		case element, comma: // new, # note b → new, # note⏎b
			line = append(line, l.lineBreak(at)...)
			l.pieces = slices.Delete(l.pieces, at, rest)
		case bracket: // new # note] → new # note⏎]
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

// addInline puts an element on the line of the one at the index previous.
func (l *List) addInline(previous int, text string) {
	// In a one-line list, a comment stays with its element: [a /* c */] → [a /* c */, new].
	at := l.skip(l.skip(previous+1, +1, space, comment)-1, -1, space) + 1
	if l.has(newline) {
		at = previous + 1
	}
	l.insert(at, piece{comma, ","}, piece{space, " "}, piece{element, text})
}

// dropPiece deletes an element or a comma, X in the sketches, and closes the gap. It
// replaces the pieces in [from, to), which start as X and the spaces on both sides.
func (l *List) dropPiece(at int) {
	kind := l.kindAt(at)
	before, after := l.skip(at-1, -1, space), l.skip(at+1, +1, space)
	startsLine := l.kindAt(before) == newline
	var fill []piece
	from, to := before+1, after
	switch next := l.kindAt(after); {
	case startsLine && next == newline: // a,⏎  X⏎  b → a,⏎  b
		to++
	case kind == comma && !startsLine: // a X b → a b
		to = at + 1
	case next == comment: // The comment gets a line of its own, or it would seem to be a neighbour's.
		fill = []piece{l.pieces[after]}
		if to++; startsLine { // ⏎  X # c → ⏎  # c
			from = at
		} else { // a, X # c → a,⏎  # c
			fill = append(l.lineBreak(at), fill...)
		}
		if rest := l.skip(to, +1, space); l.kindAt(rest) != newline { // /* c */ b → /* c */⏎  b
			fill, to = append(fill, l.lineBreak(at)...), rest
		}
	case next == bracket && startsLine: // ⏎  X] → ⏎]
		fill = []piece{{space, l.style.margin}}
	case next == bracket: // [ a, X ] → [ a, ]
		to = at + 1
	case next != newline: // a, X b → a, b
		from = at
	}
	l.pieces = slices.Replace(l.pieces, from, to, fill...)
}

// hoistComments moves the comments inside an element above it, and returns the
// element's index.
func (l *List) hoistComments(position int) int {
	text := l.pieces[l.indexOf(position)].text
	for _, words := range commentsIn([]byte(text)) {
		l.expand()
		l.commentAbove(l.indexOf(position), words)
	}
	return l.indexOf(position)
}

// commentAbove puts a comment on its own line before the index at: a, b → a,⏎# c⏎b.
func (l *List) commentAbove(at int, words string) {
	line := append([]piece{{comment, words}}, l.lineBreak(at)...)
	if before := l.skip(at-1, -1, space); l.kindAt(before) != newline {
		l.pieces = slices.Replace(l.pieces, before+1, at, append(l.lineBreak(at), line...)...)
	} else {
		l.insert(at, line...)
	}
}

// lineBreak returns a newline and the indentation of the last element's line up
// to at. Failing that it copies a comment's line, or else the first such line below.
func (l *List) lineBreak(at int) []piece {
	eol, indent, copied := l.style.eol, l.style.margin+l.style.unit, bracket // nothing is copied yet
	for i, p := range l.pieces {
		if i > at && copied != bracket {
			break
		}
		if p.kind != newline {
			continue
		}
		eol = p.text
		first := l.skip(i+1, +1, space)
		if kind := l.kindAt(first); kind == element || kind == comment && copied != element {
			indent, copied = "", kind
			if first > i+1 {
				indent = l.pieces[i+1].text
			}
		}
	}
	return []piece{{newline, eol}, {space, indent}}
}
