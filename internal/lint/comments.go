package lint

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/source"
)

// comments holds a file's comments by line, and where its lists are.
type comments struct {
	texts       map[int]string
	columns     map[int]int
	commentOnly map[int]bool // the lines that hold nothing but a comment
	opensList   map[int]bool // the lines whose code ends in [
	closesList  map[int]bool // the lines whose code starts with ]
	lists       []listSpan
}

// listSpan holds the lines of an ignore_changes argument, and the one on which its lifecycle block starts.
type listSpan struct{ lifecycle, first, last int }

func readComments(name string, text []byte) *comments {
	c := &comments{texts: map[int]string{}, columns: map[int]int{}, commentOnly: map[int]bool{},
		opensList: map[int]bool{}, closesList: map[int]bool{}}
	if source.IsJSON(name) {
		return c
	}
	tokens, _ := hclsyntax.LexConfig(text, name, hcl.InitialPos)
	c.lists = listSpans(tokens)
	codeLine := 0
	for _, token := range tokens {
		line := token.Range.Start.Line
		if token.Type != hclsyntax.TokenComment {
			if token.Type != hclsyntax.TokenNewline {
				if line != codeLine {
					c.closesList[line] = token.Type == hclsyntax.TokenCBrack
				}
				codeLine, c.opensList[line] = line, token.Type == hclsyntax.TokenOBrack
			}
			continue
		}
		for text := range strings.Lines(string(token.Bytes)) {
			c.commentOnly[line], c.columns[line] = line != codeLine, token.Range.Start.Column
			c.texts[line] = strings.TrimSpace(c.texts[line] + " " + strings.Trim(text, "#/* \t\r\n"))
			line++
		}
	}
	return c
}

func listSpans(tokens hclsyntax.Tokens) (spans []listSpan) {
	depth, lifecycle := 0, 0
	for i, token := range tokens {
		switch line := token.Range.Start.Line; {
		case token.Type == hclsyntax.TokenOBrack && depth > 0:
			depth++
		case token.Type == hclsyntax.TokenCBrack && depth > 0:
			depth--
			spans[len(spans)-1].last = line
		case string(token.Bytes) == "lifecycle":
			lifecycle = line
		case i >= 2 && string(tokens[i-2].Bytes) == ignoreChanges && tokens[i-1].Type == hclsyntax.TokenEqual:
			if spans = append(spans, listSpan{lifecycle, line, line}); token.Type == hclsyntax.TokenOBrack {
				depth = 1
			}
		}
	}
	return spans
}

// about returns the lines whose comments are about a line: itself, those above it, and
// those above and after the list that holds it. The last two are where a one-line list's
// comment is once an edit spreads it out. Each group is one comment, the nearest first.
func (c *comments) about(line int) [][]int {
	groups := [][]int{{line}, c.above(line)}
	for _, list := range c.lists {
		if list.first <= line && line <= list.last {
			if groups = append(groups, c.above(list.first)); c.closesList[list.last] {
				groups = append(groups, []int{list.last})
			}
		}
	}
	return groups
}

// above does not look beside the entry above, since that comment is that entry's.
func (c *comments) above(line int) (lines []int) {
	for line--; c.commentOnly[line]; line-- {
		lines = append(lines, line)
	}
	if c.opensList[line] {
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return lines
}

// explain returns the nearest comment about the entry on a line. One that only silences a rule does not count.
func (c *comments) explain(line int) string {
	groups := c.about(line)
	for _, list := range c.lists {
		if list.first <= line && line <= list.last {
			groups = append(groups, []int{list.first}, []int{list.lifecycle}, c.above(list.lifecycle))
		}
	}
	for _, lines := range groups {
		var words []string
		for _, at := range lines {
			words = append(words, strings.Fields(allowPattern().ReplaceAllString(c.texts[at], ""))...)
		}
		if words != nil {
			return strings.Join(words, " ")
		}
	}
	return ""
}
