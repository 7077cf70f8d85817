package mend

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Remove takes what the rules name out of a module's resources and providers.
func (q Request) Remove(m *workspace.Module, out *outcome.Outcome) {
	q.editProviders(m, outcome.Remove, out)
	m.Each(q.selected(m, out), out, func(r *config.Resource, out *outcome.Outcome) (*edit.Proposal, error) {
		rules := RulesFor(r, q.Rules)
		recordFit(r, rules, out)
		if !r.Mentions("ignore_changes") {
			return nil, nil
		}
		if err := r.Load(); err != nil {
			return nil, err
		}
		return remove(r, rules, out), nil
	})
}

// recordFit tells a misspelt entry from one that is simply not there.
func recordFit(r *config.Resource, rules []policy.Rule, out *outcome.Outcome) {
	for _, rule := range rules {
		for _, pattern := range rule.Entries {
			var skipped *Skipped
			if problem := r.Lacks(pattern); problem != nil && errors.As(sortError(problem), &skipped) {
				skipped.Record(r, rule, out)
			} else {
				out.Fit(rule.Label)
			}
		}
	}
}

func remove(r *config.Resource, rules []policy.Rule, out *outcome.Outcome) *edit.Proposal {
	p := edit.To(r)
	var removed []rewrite.Entry
	var meant []schema.Path
	for _, rule := range rules {
		for _, pattern := range rule.Entries {
			// The spelling alone decides where there is no schema, or the entry is a wrong one.
			resolution, _ := r.Resolve(pattern)
			meant = append(meant, resolution.Paths...)
			for i, entry := range slices.Backward(p.List.Entries()) {
				isResolved := slices.ContainsFunc(resolution.Paths, func(path schema.Path) bool { return slices.Equal(path, entry.Path) })
				if entry.Invalid != "" || !isResolved && !pattern.Match(entry.Path) && !matchesGlob(pattern, entry.Path) {
					continue
				}
				out.Fit(rule.Label)
				if r.IsModulesOwn(entry) {
					out.Note(r.Place(), entry.Text+" is the module's own entry, and stays", "")
					continue
				}
				p.List.Remove(i)
				removed = append(removed, entry)
				if typed, _ := pattern.Literal(); !slices.Equal(typed, entry.Path) && r.List().Has(typed) && !matchesGlob(pattern, entry.Path) {
					p.Note(r.Place(), fmt.Sprintf("%s goes too, as another spelling of %s", entry.Text, pattern), "to keep it, add it again")
				}
				if LeavesAllowance(r, entry) {
					p.Note(outcome.At(entry.Range, r.Address()), fmt.Sprintf("the %s comment of %s stays, and may now silence the next entry", policy.AllowWord, entry.Text), "delete the comment")
				}
			}
		}
	}
	for _, entry := range slices.Backward(removed) {
		p.Record(outcome.Remove, entry.Text)
	}
	noteStillIgnored(p, meant)
	return p
}

// matchesGlob reports whether a pattern's final key, in which * stands for any text,
// matches that of a path in the same map.
func matchesGlob(pattern schema.Pattern, path schema.Path) bool {
	typed, _ := pattern.Literal()
	glob, _ := typed.FinalKey()
	key, isKey := path.FinalKey()
	return isKey && strings.Contains(glob, "*") && pattern.Match(path[:len(path)-1].Key(glob)) &&
		regexp.MustCompile("(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*")+"$").MatchString(key)
}

// LeavesAllowance reports whether removing an entry would leave its
// tfignore:allow comment above another.
func LeavesAllowance(r *config.Resource, entry rewrite.Entry) bool {
	if r.Module.Installed != nil || entry.Range.Empty() || !bytes.Contains(r.Active().File.Source(), []byte(policy.AllowWord)) {
		return false
	}
	lines := strings.SplitN(string(r.Active().File.Source()), "\n", entry.Range.Start.Line+1)
	own, above := lines[entry.Range.Start.Line-1], strings.TrimSpace(lines[max(0, entry.Range.Start.Line-2)])
	isComment := strings.HasPrefix(above, "#") || strings.HasPrefix(above, "/")
	return strings.Contains(own, policy.AllowWord) || isComment && strings.Contains(above, policy.AllowWord)
}

func noteStillIgnored(p *edit.Proposal, meant []schema.Path) {
	r := p.Resource
	for _, present := range p.List.Effects(r.Verdict) {
		if r.IsModulesOwn(present.Entry) {
			continue
		}
		i := slices.IndexFunc(meant, func(path schema.Path) bool {
			return present.Ignores.Covers(path) || slices.Equal(present.Ignores, path.Index(0))
		})
		if i >= 0 {
			p.Note(r.Place(), fmt.Sprintf("%s is still ignored, by %s", meant[i], present.Text), "remove or narrow that entry")
		}
	}
}
