package lint

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
)

const allowWord = "tfignore:allow"

// allowances holds a file's tfignore:allow comments.
type allowances struct {
	rules       map[int][]string // by line
	commentOnly map[int]bool     // the lines that hold nothing but a comment
	opensList   map[int]bool     // the lines whose code ends in [
	notes       []outcome.Message
}

func readAllowances(file *workspace.File) *allowances {
	a := &allowances{}
	if source.IsJSON(file.Name) || !bytes.Contains(file.Source(), []byte(allowWord)) {
		return a
	}
	a.rules, a.commentOnly, a.opensList = map[int][]string{}, map[int]bool{}, map[int]bool{}
	tokens, _ := hclsyntax.LexConfig(file.Source(), file.Name, hcl.InitialPos)
	codeLine := 0
	for _, token := range tokens {
		line := token.Range.Start.Line
		if token.Type != hclsyntax.TokenComment {
			if token.Type != hclsyntax.TokenNewline {
				codeLine, a.opensList[line] = line, token.Type == hclsyntax.TokenOBrack
			}
			continue
		}
		for text := range strings.Lines(string(token.Bytes)) {
			a.commentOnly[line] = line != codeLine
			a.add(outcome.Place{File: file.Name, Line: line, Column: token.Range.Start.Column}, text)
			line++
		}
	}
	return a
}

func (a *allowances) add(at outcome.Place, comment string) {
	var names []string
	for _, rule := range Rules {
		names = append(names, rule.Name)
	}
	for _, rest := range strings.Split(comment, allowWord)[1:] {
		words := strings.Fields(strings.ReplaceAll(strings.TrimSuffix(strings.TrimSpace(rest), "*/"), ", ", ","))
		for name := range strings.SplitSeq(strings.Join(words[:min(1, len(words))], ""), ",") {
			if name = strings.TrimSuffix(name, ":"); slices.Contains(names, name) {
				a.rules[at.Line] = append(a.rules[at.Line], name)
				continue
			}
			a.notes = append(a.notes, outcome.Message{Place: at, Level: outcome.Note,
				Text:   fmt.Sprintf("%s names no rule %q%s", allowWord, name, source.DidYouMean(source.Nearest(name, names))),
				Advice: "write # " + allowWord + " RULE reason; tfignore check --help lists the rules"})
		}
	}
}

// allows looks on a line and in the comments right above it. A comment beside
// the entry above is that entry's.
func (a *allowances) allows(rule string, line int) bool {
	if slices.Contains(a.rules[line], rule) {
		return true
	}
	for line--; a.commentOnly[line] || a.opensList[line]; line-- {
		if slices.Contains(a.rules[line], rule) {
			return true
		}
		if !a.commentOnly[line] {
			break
		}
	}
	return false
}
