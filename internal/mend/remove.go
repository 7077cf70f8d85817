package mend

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Remove proposes to take what the rules name out of a module's resources and providers.
func (q Request) Remove(m *workspace.Module) edit.Draft {
	settings, _ := provider.Settings(q.Rules) // The command has checked them.
	draft := EditProviders(m, settings, outcome.Remove)
	draft.Join(q.each(m, q.remove))
	return draft
}

// recordFit tells a misspelt entry from one that is simply not there.
func recordFit(r *config.Resource, rules []policy.Rule) (out outcome.Outcome) {
	for _, rule := range rules {
		for _, pattern := range rule.Entries {
			var skipped *Skipped
			if problem := r.Lacks(pattern); problem != nil && errors.As(skipOrRefusal(problem), &skipped) {
				out.Merge(skipped.Outcome(r, rule))
			} else {
				out.Fit(rule.Label)
			}
		}
	}
	return out
}

func (q Request) remove(r *config.Resource) (*edit.Proposal, outcome.Outcome, error) {
	rules := policy.RulesOn(r, q.Rules)
	out := recordFit(r, rules)
	// The policy may hold an installed module's entry while the override is missing.
	if !r.Mentions("ignore_changes") && r.Module.Installed == nil {
		return nil, out, nil
	}
	if err := r.Load(); err != nil {
		return nil, out, err
	}
	p := edit.To(r)
	var removed []rewrite.Entry
	var meant []schema.Path
	for _, rule := range rules {
		for _, pattern := range rule.Entries {
			// The spelling alone decides where there is no schema, or the entry is a wrong one.
			resolution, _ := r.Resolve(pattern)
			meant = append(meant, resolution.Paths...)
			for i, entry := range slices.Backward(p.List.Entries()) {
				isResolved := slices.ContainsFunc(resolution.Paths, func(path schema.Path) bool {
					return slices.Equal(path, entry.Path)
				})
				if entry.Invalid != "" ||
					!isResolved && !pattern.Match(entry.Path) && !matchesGlob(pattern, entry.Path) {
					continue
				}
				out.Fit(rule.Label)
				if r.IsModulesOwn(entry) && !q.ModuleEntries {
					out.Note(r.Place(), entry.Text+" is the module's own entry, and stays", "--module-entries lifts it")
					continue
				}
				p.List.Remove(i)
				removed = append(removed, entry)
				if typed, _ := pattern.Literal(); !slices.Equal(typed, entry.Path) && r.List().Has(typed) &&
					!matchesGlob(pattern, entry.Path) {
					p.Note(r.Place(), fmt.Sprintf("%s goes too, as another spelling of %s", entry.Text, pattern),
						"to keep it, add it again")
				}
				noteComment(p, entry)
			}
		}
	}
	for _, entry := range slices.Backward(removed) {
		p.Record(outcome.Remove, entry.Text)
	}
	noteStillIgnored(p, meant)
	p.Unwanted = meant
	return p, out, nil
}

// matchesGlob reports whether a pattern's final key, in which * stands for any text,
// matches that of a path in the same map.
func matchesGlob(pattern schema.Pattern, path schema.Path) bool {
	typed, _ := pattern.Literal()
	glob, _ := typed.FinalKey()
	key, isKey := path.FinalKey()
	return isKey && strings.Contains(glob, "*") && pattern.Match(path[:len(path)-1].Key(glob)) &&
		policy.MatchKey(glob, key)
}

// commentsOf returns the comment beside an entry and the one on the line above it, or "" for either.
func commentsOf(r *config.Resource, entry rewrite.Entry) (beside, above string) {
	if r.Module.Installed != nil || entry.Range.Empty() {
		return "", ""
	}
	src := r.Active().File.Source()
	rest, _, _ := bytes.Cut(src[entry.Range.End.Byte:], []byte("\n"))
	earlier := src[:max(0, bytes.LastIndexByte(src[:entry.Range.Start.Byte], '\n'))]
	comment := func(text []byte) string {
		if text = bytes.TrimLeft(text, ", \t]"); bytes.HasPrefix(text, []byte("#")) ||
			bytes.HasPrefix(text, []byte("/")) {
			return string(text)
		}
		return ""
	}
	return comment(rest), comment(earlier[bytes.LastIndexByte(earlier, '\n')+1:])
}

// LeavesAllowance reports whether removing an entry would leave its tfignore:allow comment behind.
func LeavesAllowance(r *config.Resource, entry rewrite.Entry) bool {
	beside, above := commentsOf(r, entry)
	return strings.Contains(beside+above, policy.AllowWord)
}

func noteComment(p *edit.Proposal, removed rewrite.Entry) {
	at := outcome.At(removed.Range, p.Resource.Address())
	switch beside, above := commentsOf(p.Resource, removed); {
	case strings.Contains(above, policy.AllowWord):
		p.Note(at, fmt.Sprintf("the %s comment of %s stays, and may now silence the next entry", policy.AllowWord,
			removed.Text), "delete the comment")
	case beside != "":
		p.Note(at, "the comment beside "+removed.Text+" stays, at the end of the list",
			"delete it if it was only about that entry")
	case above != "" && slices.ContainsFunc(p.List.Entries(),
		func(e rewrite.Entry) bool { return e.Range.Start.Line == removed.Range.End.Line+1 }):
		p.Note(at, "the comment above "+removed.Text+" stays, and now stands above the next entry",
			"delete it if it was only about the one that went")
	}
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
			p.Note(r.Place(), fmt.Sprintf("%s is still ignored, by %s", meant[i], present.Text),
				"remove or narrow that entry")
		}
	}
}
