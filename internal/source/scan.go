package source

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"
)

const loneCR = "a line ends in CR alone, which Terraform does not read; save the file with LF or CRLF"

// scanner finds where top-level items begin and end, far faster than the
// parser. It knows only comments, templates and brackets.
type scanner struct {
	src              []byte
	at               int
	tokens           int
	tokensBeforeItem int
	operators        int
	templateCost     int64
	fault            string // why the scan stopped, unless the parser can say
}

// item is a top-level block or attribute.
type item struct {
	start, end int
	simple     bool // nothing follows its first bracket's partner
}

var wordByte = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= 0x80 || c == '_' || c == '-' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
	}
	return table
}()

func (s *scanner) next(text string) bool {
	return len(s.src)-s.at >= len(text) && string(s.src[s.at:s.at+len(text)]) == text
}

func (s *scanner) refuse(fault string) bool {
	s.fault = fault
	return false
}

// hasTokensLeft reports whether the file and the current item are within their limits.
func (s *scanner) hasTokensLeft() bool {
	switch {
	case s.tokens > maxTokens:
		return s.refuse(pastTokens)
	case s.tokens-s.tokensBeforeItem > maxBlockTokens:
		return s.refuse(pastBlockTokens)
	}
	return true
}

// afterSpaces compares eight bytes at a time, since formatted code is full of indentation and alignment.
func afterSpaces(src []byte, at int) int {
	const spaces = 0x2020202020202020
	for ; at+8 <= len(src); at += 8 {
		if others := binary.LittleEndian.Uint64(src[at:]) ^ spaces; others != 0 {
			return at + bits.TrailingZeros64(others)/8
		}
	}
	for at < len(src) && src[at] == ' ' {
		at++
	}
	return at
}

// skipBlank passes spaces and comments, and newlines too if asked.
func (s *scanner) skipBlank(newlines bool) {
	for s.at < len(s.src) {
		switch c := s.src[s.at]; {
		case c == ' ':
			s.at = afterSpaces(s.src, s.at)
			continue
		case c == '\t' || c == '\r' && s.next("\r\n"):
			s.at++
			continue
		case c == '\n' && newlines:
			s.at++
		case c == '#' || c == '/' && s.next("//"):
			if length := bytes.IndexByte(s.src[s.at:], '\n'); length >= 0 {
				s.at += length
			} else {
				s.at = len(s.src)
			}
		case c == '/' && s.next("/*"):
			length := bytes.Index(s.src[s.at+2:], []byte("*/"))
			if length < 0 {
				return
			}
			s.at += length + 4
		default:
			return
		}
		s.tokens++
	}
}

// item scans to the end of the line that closes the item at s.at.
func (s *scanner) item() (item, bool) {
	found := item{start: s.at}
	s.operators, s.tokensBeforeItem = 0, s.tokens
	closed := false
	for s.at < len(s.src) && s.src[s.at] != '\n' {
		opens := s.src[s.at] == '{'
		if !s.token(0) {
			return found, false
		}
		found.end, found.simple = s.at, opens && !closed
		closed = closed || opens
		s.skipBlank(false)
	}
	return found, s.hasTokensLeft()
}

// until scans tokens up to and including closer.
func (s *scanner) until(closer byte, depth int) bool {
	if depth > maxDepth {
		return s.refuse(pastDepth)
	}
	for s.skipBlank(true); s.at < len(s.src); s.skipBlank(true) {
		if s.src[s.at] == closer {
			s.at++
			s.tokens++
			return true
		}
		if !s.token(depth) {
			return false
		}
	}
	return false
}

func (s *scanner) token(depth int) bool {
	if s.tokens++; !s.hasTokensLeft() {
		return false
	}
	c := s.src[s.at]
	s.at++
	switch c {
	case '{':
		return s.until('}', depth+1)
	case '[':
		return s.until(']', depth+1)
	case '(':
		return s.until(')', depth+1)
	case '}', ']', ')':
		return false
	case '\r':
		s.at--
		return s.refuse(loneCR)
	case '"':
		return s.template(nil, depth)
	case '<':
		if marker := s.heredocMarker(); marker != nil {
			return s.template(marker, depth)
		}
	case '/':
		return !s.next("*") // skipBlank leaves only an unclosed comment
	case '!', '-', '?', '*':
		return s.operator()
	default:
		if wordByte[c] {
			return s.word(c)
		}
	}
	return true
}

func (s *scanner) operator() bool {
	s.operators++
	return s.operators <= maxOperators || s.refuse(pastOperators)
}

func (s *scanner) word(first byte) bool {
	src, start, end, number, allBits := s.src, s.at-1, s.at, isDigit(first), first
	for ; end < len(src) && wordByte[src[end]] && (!number || src[end] != '-'); end++ {
		allBits |= src[end]
	}
	s.at = end
	// The parser would take the brackets after a stray byte for part of the name,
	// and a mark before a block for the start of a file.
	switch word := s.src[start:s.at]; {
	case len(word) > maxWordBytes:
		s.at, s.fault = start, pastWordBytes
	case allBits < utf8.RuneSelf:
	case !utf8.Valid(word):
		s.at, s.fault = start, "this name is in another encoding, and it must be UTF-8; save the file again as UTF-8"
	case bytes.HasPrefix(word, []byte(byteOrderMark)):
		s.at, s.fault = start, "does not parse: a byte order mark may only start a file; delete this one"
	}
	return s.fault == ""
}

// heredocMarker consumes the rest of "<<-EOT\n" and returns EOT, if that is next.
func (s *scanner) heredocMarker() []byte {
	rest, ok := bytes.CutPrefix(s.src[s.at:], []byte("<"))
	if !ok {
		return nil
	}
	rest = bytes.TrimPrefix(rest, []byte("-"))
	length := 0
	for length < len(rest) && wordByte[rest[length]] {
		length++
	}
	body, ok := bytes.CutPrefix(bytes.TrimPrefix(rest[length:], []byte("\r")), []byte("\n"))
	if !ok || length == 0 {
		return nil
	}
	s.at = len(s.src) - len(body)
	return rest[:length]
}

// template scans the rest of a heredoc or, without a marker, of a quoted string.
func (s *scanner) template(marker []byte, depth int) bool {
	start := s.at
	pieces, closed := s.templatePieces(marker, depth)
	return s.fault == "" && s.charge(start, pieces) && closed
}

func (s *scanner) templatePieces(marker []byte, depth int) (pieces int, closed bool) {
	if marker != nil && s.endsHeredoc(marker) {
		return 0, true
	}
	for s.skipPlainText() {
		c := s.src[s.at]
		s.at++
		switch {
		case c == '$' || c == '%':
			if pieces++; !s.sequence(c, depth) {
				return pieces, false
			}
		case c == '\n':
			if pieces++; marker == nil || s.endsHeredoc(marker) {
				return pieces, marker != nil
			}
		case c == '\\' && marker == nil:
			s.at = min(s.at+1, len(s.src))
		case c == '"' && marker == nil:
			return pieces, true
		}
	}
	return pieces, false
}

var plainText = func() (table [256]bool) {
	for c := range utf8.RuneSelf {
		table[c] = !strings.ContainsRune("\"\\$%\r\n", rune(c))
	}
	return table
}()

// skipPlainText passes what has no meaning in any template, and reports whether
// more follows.
func (s *scanner) skipPlainText() bool {
	src, at := s.src, s.at
	for at < len(src) && plainText[src[at]] {
		at++
	}
	s.at = at
	return at < len(src)
}

// sequence scans what follows a $ or % in a template.
func (s *scanner) sequence(sign byte, depth int) bool {
	switch {
	case s.next("{"):
		s.at++
		return (sign == '$' || s.operator()) && s.until('}', depth+1)
	case sign == '$' && s.next("${"), sign == '%' && s.next("%{"):
		s.at += 2
	}
	return true
}

func (s *scanner) endsHeredoc(marker []byte) bool {
	line, _, isEnded := bytes.Cut(s.src[s.at:], []byte("\n"))
	if !bytes.Equal(bytes.TrimSpace(line), marker) || bytes.IndexByte(line[:len(line)-1], '\r') >= 0 {
		return false
	}
	if !isEnded {
		s.fault = "does not parse: a heredoc needs a newline after its closing marker; add one"
	}
	s.at += len(line)
	return true
}

// charge counts the parser's work on a template, which joins its pieces one by one.
func (s *scanner) charge(start, pieces int) bool {
	s.tokens += pieces + 2
	s.templateCost += int64(pieces) * (int64(s.at-start) + int64(pieces)*pieceCost)
	if s.templateCost > maxTemplateCost {
		s.at = start - 1
		return s.refuse(pastHeredocLines)
	}
	return true
}
