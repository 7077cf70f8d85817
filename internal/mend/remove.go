package mend

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Remove takes what the rules name out of a module's resources and providers.
func (q Request) Remove(m *workspace.Module, out *outcome.Outcome) {
	q.editProviders(m, out, true)
	m.Each(q.selected(m, out), out, func(r *workspace.Resource, out *outcome.Outcome) error {
		rules := RulesFor(r, q.Rules)
		recordFit(r, rules, out)
		if !r.Mentions("ignore_changes") {
			return nil
		}
		if err := r.Load(); err != nil {
			return err
		}
		return remove(r, rules, out)
	})
}

// recordFit tells a misspelt entry from one that is simply not there.
func recordFit(r *workspace.Resource, rules []policy.Rule, out *outcome.Outcome) {
	for _, rule := range rules {
		for _, pattern := range rule.Entries {
			var skipped *Skipped
			if problem := r.Lacks(pattern); problem != nil && errors.As(explain(problem), &skipped) {
				skipped.Record(r, rule, out)
			} else {
				out.Fit(rule.Label)
			}
		}
	}
}

func remove(r *workspace.Resource, rules []policy.Rule, out *outcome.Outcome) error {
	list := r.List()
	var removed []rewrite.Entry
	var meant []schema.Path
	notes := &outcome.Outcome{} // true only if the edit is made
	for _, rule := range rules {
		for _, pattern := range rule.Entries {
			// The spelling alone decides where there is no schema, or the entry is a wrong one.
			resolution, _ := r.Resolve(pattern)
			meant = append(meant, resolution.Paths...)
			for i, entry := range slices.Backward(list.Entries()) {
				isResolved := slices.ContainsFunc(resolution.Paths, func(p schema.Path) bool { return slices.Equal(p, entry.Path) })
				if entry.Invalid != "" || !isResolved && !pattern.Match(entry.Path) {
					continue
				}
				out.Fit(rule.Label)
				if slices.ContainsFunc(r.OwnEntries(), func(own rewrite.Entry) bool { return slices.Equal(own.Path, entry.Path) }) {
					out.Note(r.Place(), entry.Text+" is the module's own entry, and stays", "")
					continue
				}
				list.Remove(i)
				removed = append(removed, entry)
				if typed, _ := pattern.Literal(); !slices.Equal(typed, entry.Path) && r.List().Has(typed) {
					notes.Note(r.Place(), fmt.Sprintf("%s goes too, as another spelling of %s", entry.Text, pattern), "to keep it, add it again")
				}
				if LeavesAllowance(r, entry) {
					notes.Note(outcome.At(entry.Range, r.Address()), fmt.Sprintf("the %s comment of %s stays, and may now silence the next entry", policy.AllowWord, entry.Text), "delete the comment")
				}
			}
		}
	}
	if removed != nil {
		if err := r.Save(list); err != nil {
			return err
		}
	}
	for _, entry := range slices.Backward(removed) {
		out.Changes = append(out.Changes, outcome.Change{Place: r.EditPlace(), Action: "remove", Entry: entry.Text})
	}
	out.Merge(notes)
	noteStillIgnored(r, list, meant, out)
	return nil
}

// LeavesAllowance reports whether removing an entry would leave its
// tfignore:allow comment above another.
func LeavesAllowance(r *workspace.Resource, entry rewrite.Entry) bool {
	if r.Module.Call != "" || entry.Range.Empty() || !bytes.Contains(r.Active().File.Source(), []byte(policy.AllowWord)) {
		return false
	}
	lines := strings.SplitN(string(r.Active().File.Source()), "\n", entry.Range.Start.Line+1)
	own, above := lines[entry.Range.Start.Line-1], strings.TrimSpace(lines[max(0, entry.Range.Start.Line-2)])
	isComment := strings.HasPrefix(above, "#") || strings.HasPrefix(above, "/")
	return strings.Contains(own, policy.AllowWord) || isComment && strings.Contains(above, policy.AllowWord)
}

func noteStillIgnored(r *workspace.Resource, list *rewrite.List, meant []schema.Path, out *outcome.Outcome) {
	for _, present := range effects(r, list) {
		if slices.ContainsFunc(r.OwnEntries(), func(own rewrite.Entry) bool { return slices.Equal(own.Path, present.entry.Path) }) {
			continue
		}
		i := slices.IndexFunc(meant, func(path schema.Path) bool {
			return present.ignores.Covers(path) || slices.Equal(present.ignores, path.Index(0))
		})
		if i >= 0 {
			out.Note(r.Place(), fmt.Sprintf("%s is still ignored, by %s", meant[i], present.entry.Text), "remove or narrow that entry")
		}
	}
}
