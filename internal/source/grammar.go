package source

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Past this many arguments in a body, the parser finds a repeated one sooner.
const maxComparedNames = 500

// grammar recognises everyday HCL without building anything, many times faster
// than the parser. It accepts nothing that the parser rejects. What it does not
// accept may still be valid, so that is left to the parser.
type grammar struct {
	scanner
	depth int
	// inBrackets is set where a newline does not end an expression.
	inBrackets bool
	names      []span // the arguments of the bodies that are open
}

type span struct{ start, end int32 }

// surelyParses reports whether text is known to be valid native syntax.
func surelyParses(text []byte) bool {
	g := grammar{scanner: scanner{src: text}, names: make([]span, 0, 16)}
	return g.body() && g.at == len(text)
}

// peek passes blanks and returns the next byte, or 0 at the end.
func (g *grammar) peek() byte {
	src, at := g.src, g.at
	if at < len(src) && src[at] == ' ' {
		at = afterSpaces(src, at)
	}
	if g.at = at; at < len(src) {
		if c := src[at]; c > ' ' && c != '#' && c != '/' || c == '\n' && !g.inBrackets {
			return c
		}
	}
	if g.skipBlank(g.inBrackets); g.at < len(g.src) {
		return g.src[g.at]
	}
	return 0
}

func (g *grammar) take(text string) bool {
	if g.peek() != text[0] || len(text) > 1 && !g.next(text) {
		return false
	}
	g.at += len(text)
	return true
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

var nameByte = func() (table [256]bool) {
	copy(table[:utf8.RuneSelf], wordByte[:])
	return table
}()

// name consumes an ASCII identifier and returns it, or nil.
func (g *grammar) name() []byte {
	if c := g.peek(); c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') {
		return nil
	}
	rest, length := g.src[g.at:], 1
	for length < len(rest) && nameByte[rest[length]] {
		length++
	}
	g.at += length
	return rest[:length]
}

func (g *grammar) keyword(word string) bool {
	start := g.at
	if string(g.name()) == word {
		return true
	}
	g.at = start
	return false
}

// body consumes arguments and blocks, up to whatever cannot start one.
func (g *grammar) body() bool {
	outer := len(g.names)
	for {
		g.skipBlank(true)
		name := g.name()
		at := span{int32(g.at - len(name)), int32(g.at)}
		switch {
		case name == nil:
			g.names = g.names[:outer]
			return true
		case g.take("="):
			own := g.names[outer:]
			if len(own) > maxComparedNames ||
				slices.ContainsFunc(own, func(s span) bool { return bytes.Equal(g.src[s.start:s.end], name) }) {
				return false
			}
			if g.names = append(g.names, at); !g.expression() {
				return false
			}
		case !g.block():
			return false
		}
		if g.peek() != '\n' && g.at < len(g.src) {
			return false
		}
	}
}

func (g *grammar) block() bool {
	for !g.take("{") {
		if g.name() == nil && !g.label() {
			return false
		}
	}
	if g.depth++; g.depth > maxDepth {
		return false
	}
	ok := true
	switch g.peek() {
	case '\n':
		ok = g.body()
	case '}':
	default:
		ok = g.name() != nil && g.take("=") && g.expression()
	}
	g.depth--
	return ok && g.take("}")
}

func (g *grammar) label() bool {
	start := g.at
	return g.take(`"`) && g.text(nil) && bytes.IndexByte(g.src[start:g.at], '{') < 0
}

// expression needs no precedence, which does not bear on what is valid.
func (g *grammar) expression() bool {
	if g.depth++; g.depth > maxDepth {
		return false
	}
	ok := g.operand()
	for ok && g.binaryOperator() {
		ok = g.operand()
	}
	if ok && g.next("?") { // looking for an operator has passed the blanks
		g.at++
		ok = g.expression() && g.take(":") && g.expression()
	}
	g.depth--
	return ok
}

func (g *grammar) binaryOperator() bool {
	switch g.peek() {
	case '<', '>':
		if g.at++; g.next("=") {
			g.at++
		}
		return true
	case '+', '-', '*', '/', '%':
		g.at++
		return true
	case '=', '!', '&', '|':
		return g.take("==") || g.take("!=") || g.take("&&") || g.take("||")
	}
	return false
}

func (g *grammar) operand() bool {
	c := g.peek()
	if c == '!' || c == '-' {
		g.at++
		c = g.peek()
	}
	if isDigit(c) {
		return g.number(true)
	}
	return g.term(c) && g.steps()
}

// number takes neither an exponent nor a further dot, which the lexer would
// read as more of the number.
func (g *grammar) number(fraction bool) bool {
	for g.at < len(g.src) && isDigit(g.src[g.at]) {
		g.at++
	}
	rest, dotted := bytes.CutPrefix(g.src[g.at:], []byte("."))
	switch {
	case len(rest) == 0:
		return !dotted
	case dotted && fraction && isDigit(rest[0]):
		g.at++
		return g.number(false)
	case rest[0]|0x20 == 'e':
		return dotted && len(rest) > 1 && rest[1] >= 'a'
	}
	return !dotted || !isDigit(rest[0]) && rest[0] != '.'
}

func (g *grammar) term(first byte) bool {
	switch first {
	case '"':
		g.at++
		return g.text(nil)
	case '<':
		g.at++
		marker := g.heredocMarker()
		return marker != nil && isASCIIName(marker) && g.text(marker) && g.next("\n")
	case '(':
		g.at++
		return g.enclosed(")", (*grammar).expression)
	case '[':
		g.at++
		return g.enclosed("]", (*grammar).tuple)
	case '{':
		g.at++
		return g.enclosed("}", (*grammar).object)
	}
	if g.name() == nil {
		return false
	}
	return !g.take("(") || g.enclosed(")", (*grammar).arguments)
}

func isASCIIName(text []byte) bool {
	g := grammar{scanner: scanner{src: text}}
	return len(g.name()) == len(text)
}

// steps consumes the attributes, indexes and splats after a term.
func (g *grammar) steps() bool {
	for ok, splatted := true, false; ok; {
		switch c := g.peek(); {
		case c == '[' && g.take("[*]"):
		case c == '[':
			g.at++
			ok = g.enclosed("]", (*grammar).expression)
		case c != '.' || g.next("..."):
			return true
		case g.take(".*"):
			ok, splatted = !splatted, true
		default:
			g.at++
			ok = g.name() != nil || isDigit(g.peek()) && g.number(false)
		}
	}
	return false
}

// enclosed consumes what follows an opening bracket.
func (g *grammar) enclosed(closer string, contents func(*grammar) bool) bool {
	outer := g.inBrackets
	g.inBrackets = true
	ok := contents(g) && g.take(closer)
	g.inBrackets = outer
	return ok
}

func (g *grammar) arguments() bool {
	if g.peek() == ')' {
		return true
	}
	for g.expression() {
		if g.take("...") || !g.take(",") || g.peek() == ')' {
			return true
		}
	}
	return false
}

func (g *grammar) tuple() bool {
	if g.keyword("for") {
		return g.loop() && g.condition()
	}
	for g.peek() != ']' {
		if !g.expression() {
			return false
		}
		if !g.take(",") {
			break
		}
	}
	return true
}

func (g *grammar) object() bool {
	if g.keyword("for") {
		if !g.loop() || !g.take("=>") || !g.expression() {
			return false
		}
		g.take("...")
		return g.condition()
	}
	g.inBrackets = false
	for g.skipBlank(true); g.peek() != '}'; g.skipBlank(true) {
		if !g.expression() || !g.take("=") && !g.take(":") || !g.expression() {
			return false
		}
		if !g.take(",") && g.peek() != '\n' {
			break
		}
	}
	return true
}

// loop consumes "k, v in collection : value".
func (g *grammar) loop() bool {
	return g.name() != nil && (!g.take(",") || g.name() != nil) &&
		g.keyword("in") && g.expression() && g.take(":") && g.expression()
}

func (g *grammar) condition() bool {
	return !g.keyword("if") || g.expression()
}

// text consumes the rest of a heredoc or, without a marker, of a quoted string.
func (g *grammar) text(marker []byte) bool {
	quoted := marker == nil
	if !quoted && g.endsHeredoc(marker) {
		return true
	}
	for ok := true; ok && g.skipPlainText(); {
		c := g.src[g.at]
		g.at++
		switch {
		case c == '"' && quoted:
			return true
		case c == '\\' && quoted:
			ok = g.escape()
		case c == '\r':
			ok = g.next("\n")
		case c == '\n':
			if quoted || g.endsHeredoc(marker) {
				return !quoted
			}
		case c == '$' || c == '%':
			ok = g.afterSign(c)
		case c >= utf8.RuneSelf:
			_, size := utf8.DecodeRune(g.src[g.at-1:])
			g.at, ok = g.at+size-1, size > 1
		}
	}
	return false
}

func (g *grammar) escape() bool {
	if g.next("u") && g.at+5 <= len(g.src) {
		code, err := strconv.ParseUint(string(g.src[g.at+1:g.at+5]), 16, 16)
		g.at += 5
		return err == nil && utf8.ValidRune(rune(code))
	}
	g.at++
	return g.at <= len(g.src) && strings.IndexByte(`nrt"\`, g.src[g.at-1]) >= 0
}

// afterSign takes an interpolation, an escaped one or a lone sign, but no directive.
func (g *grammar) afterSign(sign byte) bool {
	switch {
	case g.next("{"):
		g.at++
		return sign == '$' && g.enclosed("}", (*grammar).expression)
	case sign == '$' && g.next("${"), sign == '%' && g.next("%{"):
		g.at += 2
	}
	return true
}
