package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// allowName is a rule, with or without the name of one block of the policy.
const allowName = `([^\s,:]*)(?::("[^"]*"|[^\s,:]+))?`

var (
	allowPattern     = parallel.Regexp(policy.AllowWord + `\s*(` + allowName + `(?:,\s?` + allowName + `)*):?`)
	allowNamePattern = parallel.Regexp(`(?:^|,\s?)` + allowName)
)

// allowance is one rule that a tfignore:allow comment names.
type allowance struct {
	at hcl.Range
	// label limits it to one block of the policy, unless it is "".
	rule, label string
	used        atomic.Bool
}

// allowances holds those of a file, by line.
type allowances struct {
	*comments
	byLine map[int][]*allowance
}

func (c *checker) commentsIn(file *config.File) *comments {
	return c.comments.Value(file, func() *comments { return readComments(file.Name, file.Source()) })
}

func (c *checker) allowancesIn(file *config.File) *allowances {
	return c.allowances.Value(file, func() *allowances { return readAllowances(file.Name, file.Source()) })
}

// readAllowances also serves for YAML and scripts, whose comments start as those of HCL do.
func readAllowances(file string, contents []byte) *allowances {
	if source.Index(contents, policy.AllowWord) < 0 {
		return &allowances{}
	}
	a := &allowances{readComments(file, contents), map[int][]*allowance{}}
	for line, text := range a.texts {
		at := hcl.Range{Filename: file, Start: hcl.Pos{Line: line, Column: a.columns[line]}}
		for _, comment := range allowPattern().FindAllStringSubmatch(text, -1) {
			for _, name := range allowNamePattern().FindAllStringSubmatch(comment[1], -1) {
				a.byLine[line] = append(a.byLine[line],
					&allowance{at: at, rule: name[1], label: strings.Trim(name[2], `"`)})
			}
		}
	}
	return a
}

// allows reports whether a comment about any of the lines silences a problem.
func (a *allowances) allows(p problem, lines ...int) (allowed bool) {
	for i := 0; len(a.byLine) > 0 && i < len(lines); i++ {
		for _, line := range slices.Concat(a.about(lines[i])...) {
			for _, each := range a.byLine[line] {
				if each.rule == p.rule.Name && (each.label == "" || each.label == p.label) {
					allowed = true
					each.used.Store(true)
				}
			}
		}
	}
	return allowed
}

// noteIdleAllowances points at the comments that are misspelt or silence nothing, once every rule has run.
// HasGaps is set if something in the module may have gone unchecked.
func (c *checker) noteIdleAllowances(hasGaps bool) (notes outcome.Messages) {
	// A rule that lacked a schema, or a resource that was not selected, may still need its comment.
	sawAll := !c.module.Selector.IsSet() && !hasGaps && c.Base == nil
	for _, file := range c.module.Files {
		if !c.module.IsTarget(file) || source.Index(file.Source(), policy.AllowWord) < 0 {
			continue
		}
		byLine := c.allowancesIn(file).byLine
		for _, line := range slices.Sorted(maps.Keys(byLine)) {
			for _, each := range byLine[line] {
				if text, advice := c.whyIdle(each, sawAll); text != "" {
					notes.Note(outcome.At(each.at, ""), text, advice)
				}
			}
		}
	}
	return notes
}

func (c *checker) whyIdle(a *allowance, sawAll bool) (text, advice string) {
	var labels []string
	for _, block := range c.module.Policy().Blocks {
		labels = append(labels, block.Label)
	}
	switch rule := ruleNamed(a.rule); {
	case a.used.Load():
	case rule == nil:
		return fmt.Sprintf("%s names no rule %q%s", policy.AllowWord, a.rule,
				source.DidYouMean(source.Nearest(a.rule, ruleNames()))),
			"write # " + policy.AllowWord + " RULE reason; tfignore check --help lists the rules"
	case a.label != "" && !slices.Contains(labels, a.label):
		return fmt.Sprintf("the policy has no block %q%s", a.label, source.DidYouMean(source.Nearest(a.label, labels))),
			"write # " + policy.AllowWord + " RULE:BLOCK reason, or leave out :BLOCK"
	case sawAll && c.isOn(a.rule) && !rule.needsBase && (rule.stage != requiring || len(c.Rules) > 0):
		return fmt.Sprintf("this comment allows %s, but there is no such finding here", a.rule),
			"delete it, or move it to the entry or above its resource"
	}
	return "", ""
}
