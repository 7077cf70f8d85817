package mend

import (
	"errors"
	"fmt"
	"slices"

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
	for _, present := range effects(r, list) {
		if i := slices.IndexFunc(meant, present.ignores.Covers); i >= 0 && len(present.ignores) < len(meant[i]) {
			out.Note(r.Place(), fmt.Sprintf("%s is still ignored, as a part of %s", meant[i], present.entry.Text), "remove or narrow that entry")
		}
	}
	return nil
}
