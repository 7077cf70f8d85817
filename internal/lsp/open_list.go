package lsp

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

var (
	listHead = parallel.Regexp(`^(?:[^#/"]*\{)?[ \t]*(ignore_changes[ \t]*=[ \t]*\[)`)
	// The parser's own lexer would take the rest of the file for a string that is still open.
	listToken = parallel.Regexp(`^(?:(?:#|//)[^\r\n]*|/\*(?s:.*?)(?:\*/|$)|"(?:\\.|[^"\\\r\n])*(")?|(?s:.))`)
)

// openList is an ignore_changes list while it is typed, so it need not parse.
type openList struct {
	// start and end enclose the argument, from its name on.
	start, end int
	// typedFrom and typedTo enclose the entry at the cursor, which may be empty.
	typedFrom, typedTo int
	others             []string
}

// listAt returns nil unless the cursor stands in a list, and outside of its comments.
func listAt(d *document, cursor int) *openList {
	for number := d.position(cursor).Line; number >= 0; number-- {
		line, start := d.line(number)
		if !bytes.Contains(line, []byte("ignore_changes")) {
			continue
		}
		if head := listHead().FindSubmatchIndex(line); head != nil && start+head[3] <= cursor {
			list := &openList{start: start + head[2], end: start + head[3], typedFrom: cursor, typedTo: cursor}
			if !list.read(d.text, cursor) {
				return nil
			}
			return list
		}
	}
	return nil
}

// read goes on to the list's bracket or, if that is missing, to what must lie outside of the list.
func (l *openList) read(text []byte, cursor int) (holdsCursor bool) {
	from, depth, lineEnd := -1, 0, l.end
	endEntry := func() {
		if from >= 0 && from <= cursor && cursor <= l.end {
			l.typedFrom, l.typedTo = from, l.end
		} else if from >= 0 {
			l.others = append(l.others, string(text[from:l.end]))
		}
		from, depth = -1, 0
	}
	for l.end < len(text) && text[l.end] != '}' {
		match := listToken().FindSubmatchIndex(text[l.end:])
		first, next := text[l.end], l.end+match[1]
		isInside := l.end < cursor && cursor <= next
		switch {
		case first == ']' && depth == 0:
			endEntry()
			l.end++
			return cursor < l.end
		case first == '=' || first == '{': // The line is another member of the lifecycle block.
			l.end = lineEnd
			return cursor <= l.end
		case first == '#' || first == '/':
			if endEntry(); isInside {
				return false
			}
		case first == ' ' && depth > 0 && next <= cursor && !bytes.ContainsAny(text[next:cursor], ",\n"):
			return false // An entry would land between the brackets of another.
		case strings.IndexByte(", \t\r\n", first) >= 0:
			if endEntry(); first == '\n' {
				lineEnd = l.end
			}
		default:
			if from < 0 {
				from = l.end
			}
			switch {
			case first == '[':
				depth++
			case first == ']':
				depth--
			case first == '"' && isInside && (match[2] < 0 || isAnothersQuote(text, cursor, next)):
				next = cursor
			}
		}
		l.end = next
	}
	endEntry()
	// In [tags[], the bracket after the cursor is the list's own.
	if l.typedTo > cursor && text[l.typedTo-1] == ']' {
		l.typedTo--
	}
	return cursor <= l.end
}

// isAnothersQuote reports whether a string that is still open at the cursor seems to end at a later entry or comment.
func isAnothersQuote(text []byte, cursor, end int) bool {
	return cursor < end && (text[cursor] == ',' || text[cursor] == ']') && !bytes.HasPrefix(text[end:], []byte("]"))
}

// emptied returns the document with no entry in the list, the blocks around that closed, and nothing after a later
// fault. It returns nil if the resource still does not parse.
func (l *openList) emptied(d *document) *document {
	for missing := range 3 {
		text := slices.Concat(d.text[:l.start], []byte("\nignore_changes = []\n"+strings.Repeat("}\n", missing)),
			d.text[l.end:])
		blocks, _ := source.Blocks(d.path, text)
		if slices.ContainsFunc(blocks, func(b *source.Block) bool { return b.Range.ContainsOffset(l.start) }) {
			return newDocument(d.uri, d.version, text[:blocks[len(blocks)-1].Range.End.Byte])
		}
	}
	return nil
}
