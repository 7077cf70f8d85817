package mend

import (
	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/workspace"
)

// EditManifests returns a visitor that adds what the rules ask for to each manifest's
// list of fields, or removes it.
func (q Request) EditManifests(action outcome.Action) func(*workspace.Module, *outcome.Outcome) {
	types := provider.TypesWith(func(hooks provider.Hooks) bool { return hooks.Fields != nil })
	return func(m *workspace.Module, out *outcome.Outcome) {
		m.Each(m.Selected(m.Declarations(out, types...)), out, func(r *config.Resource, out *outcome.Outcome) (*edit.Proposal, error) {
			list := provider.For(r).Fields
			if list == nil {
				return nil, nil
			}
			if err := r.Load(); err != nil {
				return nil, err
			}
			fields, err := provider.FieldsFor(r, q.Rules, action == outcome.Remove || len(m.Selector.Resources) > 0, out)
			if err != nil {
				return nil, err
			}
			return list.Propose(r, action, fields, q.Rules[0].Comment)
		})
	}
}
