package lint

import (
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/workspace"
)

// List adds the entries that are in effect in a module to the outcome.
func List(m *workspace.Module, out *outcome.Outcome) {
	resources := slices.DeleteFunc(m.Resources(m.Declarations(out, ignoreChanges)), func(r *workspace.Resource) bool {
		return !r.Mentions(ignoreChanges)
	})
	listed := map[outcome.Place]bool{}
	m.Each(resources, out, func(r *workspace.Resource, out *outcome.Outcome) error {
		if err := r.Load(); err != nil {
			return err
		}
		for _, entry := range r.Active().Entries() {
			text := entry.Text
			if entry.Invalid == "" {
				text = entry.Path.String()
			}
			out.Entries = append(out.Entries, outcome.Entry{Place: outcome.At(entry.Range, r.Address()), Entry: text})
		}
		return nil
	})
	// Twin .tf and .tofu resources may share an override's list.
	out.Entries = slices.DeleteFunc(out.Entries, func(entry outcome.Entry) bool {
		seen := listed[entry.Place]
		listed[entry.Place] = true
		return seen
	})
}
