package lint

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// allowances holds a file's tfignore:allow comments.
type allowances struct {
	rules       map[int][]string // by line
	commentOnly map[int]bool     // the lines that hold nothing but a comment
	opensList   map[int]bool     // the lines whose code ends in [
	closesList  map[int]bool     // the lines whose code starts with ]
	lists       []lineSpan       // the ignore_changes lists
	notes       outcome.Messages
}

type lineSpan struct{ first, last int }

func readAllowances(file *config.File, ruleNames []string) *allowances {
	a := &allowances{}
	if source.IsJSON(file.Name) || !bytes.Contains(file.Source(), []byte(policy.AllowWord)) {
		return a
	}
	a.rules, a.commentOnly, a.opensList, a.closesList = map[int][]string{}, map[int]bool{}, map[int]bool{}, map[int]bool{}
	tokens, _ := hclsyntax.LexConfig(file.Source(), file.Name, hcl.InitialPos)
	a.lists = listSpans(tokens)
	codeLine := 0
	for _, token := range tokens {
		line := token.Range.Start.Line
		if token.Type != hclsyntax.TokenComment {
			if token.Type != hclsyntax.TokenNewline {
				if line != codeLine {
					a.closesList[line] = token.Type == hclsyntax.TokenCBrack
				}
				codeLine, a.opensList[line] = line, token.Type == hclsyntax.TokenOBrack
			}
			continue
		}
		for text := range strings.Lines(string(token.Bytes)) {
			a.commentOnly[line] = line != codeLine
			a.add(outcome.Place{File: file.Name, Line: line, Column: token.Range.Start.Column}, text, ruleNames)
			line++
		}
	}
	return a
}

func listSpans(tokens hclsyntax.Tokens) []lineSpan {
	var spans []lineSpan
	depth := 0
	for i, token := range tokens {
		switch {
		case token.Type == hclsyntax.TokenOBrack && depth > 0:
			depth++
		case token.Type == hclsyntax.TokenOBrack && i >= 2 && string(tokens[i-2].Bytes) == ignoreChanges:
			spans, depth = append(spans, lineSpan{first: token.Range.Start.Line}), 1
		case token.Type == hclsyntax.TokenCBrack && depth > 0:
			depth--
			spans[len(spans)-1].last = token.Range.Start.Line
		}
	}
	return spans
}

func (a *allowances) add(at outcome.Place, comment string, names []string) {
	for _, rest := range strings.Split(comment, policy.AllowWord)[1:] {
		words := strings.Fields(strings.ReplaceAll(strings.TrimSuffix(strings.TrimSpace(rest), "*/"), ", ", ","))
		for name := range strings.SplitSeq(strings.Join(words[:min(1, len(words))], ""), ",") {
			if name = strings.TrimSuffix(name, ":"); slices.Contains(names, name) {
				a.rules[at.Line] = append(a.rules[at.Line], name)
				continue
			}
			a.notes.Note(at, fmt.Sprintf("%s names no rule %q%s", policy.AllowWord, name, source.DidYouMean(source.Nearest(name, names))),
				"write # "+policy.AllowWord+" RULE reason; tfignore check --help lists the rules")
		}
	}
}

// allows looks on a line, above it, and above and after the list that holds it.
// Those two are where a one-line list's comment is once an edit spreads it out.
func (a *allowances) allows(rule string, line int) bool {
	if a.on(rule, line) || a.above(rule, line) {
		return true
	}
	return slices.ContainsFunc(a.lists, func(list lineSpan) bool {
		return list.first <= line && line <= list.last && (a.above(rule, list.first) || a.closesList[list.last] && a.on(rule, list.last))
	})
}

func (a *allowances) on(rule string, line int) bool { return slices.Contains(a.rules[line], rule) }

// above does not look beside the entry above, since that comment is that entry's.
func (a *allowances) above(rule string, line int) bool {
	for line--; a.commentOnly[line]; line-- {
		if a.on(rule, line) {
			return true
		}
	}
	return a.opensList[line] && a.on(rule, line)
}
