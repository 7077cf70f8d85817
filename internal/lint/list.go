package lint

import (
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/workspace"
)

// List adds the entries that are in effect in a module to the outcome.
func List(m *workspace.Module, out *outcome.Outcome) {
	resources := slices.DeleteFunc(m.Selected(m.Declarations(out, ignoreChanges)), func(r *config.Resource) bool {
		return !r.Mentions(ignoreChanges)
	})
	listed := map[outcome.Place]bool{}
	m.Each(resources, out, func(r *config.Resource, out *outcome.Outcome) (*edit.Proposal, error) {
		if err := r.Load(); err != nil {
			return nil, err
		}
		for _, entry := range r.Active().Entries() {
			text := entry.Text
			if entry.Invalid == "" {
				text = entry.Path.String()
			}
			out.Entries = append(out.Entries, outcome.Entry{Place: outcome.At(entry.Range, r.Address()), Entry: text})
		}
		return nil, nil
	})
	// Twin .tf and .tofu resources may share an override's list.
	out.Entries = slices.DeleteFunc(out.Entries, func(entry outcome.Entry) bool {
		seen := listed[entry.Place]
		listed[entry.Place] = true
		return seen
	})
}
