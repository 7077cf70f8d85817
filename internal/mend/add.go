package mend

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
)

// Request is what add, narrow or remove was asked to do.
type Request struct {
	Rules []policy.Rule
	rewrite.Mode
	Unverified bool
	// ModuleEntries lets Remove lift an installed module's own entries.
	ModuleEntries bool
	// Presets are those that some of the rules come from.
	Presets []*policy.Preset
}

// each visits the module's resources that some rule may cover.
func (q Request) each(m *workspace.Module, propose workspace.Proposer) (all edit.Draft) {
	if !slices.ContainsFunc(q.Rules, func(rule policy.Rule) bool { return !rule.OnProvider }) {
		return all
	}
	declarations, failures := m.Declarations("resource")
	all.Append(failures)
	all.Join(m.Each(slices.DeleteFunc(m.Selected(declarations), q.passesOver), propose))
	return all
}

// passesOver is false for a resource that may stand for a type which a preset names.
func (q Request) passesOver(r *config.Resource) bool {
	isAbout := func(c policy.Caveat) bool { return policy.Selector{Types: c.Types}.Selects(r.Type, r.Name) }
	return len(policy.RulesOn(r, q.Rules)) == 0 && provider.For(r).Redirect == nil &&
		!slices.ContainsFunc(q.Presets, func(p *policy.Preset) bool { return slices.ContainsFunc(p.Caveats, isAbout) })
}

// Add proposes what the rules ask of a module's resources and providers.
func (q Request) Add(m *workspace.Module) edit.Draft {
	settings, _ := provider.Settings(q.Rules) // The command has checked them.
	draft := EditProviders(m, settings, outcome.Add)
	resolver := NewResolver(m)
	resolver.Unverified = q.Unverified
	draft.Join(q.each(m, func(r *config.Resource) (*edit.Proposal, outcome.Outcome, error) {
		return q.add(resolver, r)
	}))
	return draft
}

func (q Request) add(resolver Resolver, r *config.Resource) (*edit.Proposal, outcome.Outcome, error) {
	wants, out, err := q.wants(resolver, r)
	out.Messages = append(noteCaveats(r, q.Presets), out.Messages...)
	if redirect := provider.For(r).Redirect; redirect != nil {
		if err := r.Load(); err != nil {
			out.Skips = nil
			return nil, out, err
		}
		redirected, refusal := redirect(resolver.Keys, r, q.Rules, resolver.selector.NamesType(r.Type))
		// A resource counts for one reason at most, and the provider's says more.
		if err = cmp.Or(refusal, err); err != nil || redirected.Skips != nil {
			out.Skips = nil
		}
		if err != nil {
			redirected.Skips = nil
		}
		out.Merge(redirected)
	}
	if len(wants) == 0 || err != nil {
		return nil, out, err
	}
	p, absent, err := ensure(r, resolver.Keys, wants, q.Mode)
	if absent {
		out.Skip("nothing broader is there to narrow", "tfignore add --narrow also inserts the entry there")
	}
	return p, out, err
}

// wants leaves out all that an entry or a preset asks for if any of it is refused.
// Where something is to be narrowed, one refusal stops the whole resource, since a
// part of the narrower entries would protect less than was asked.
func (q Request) wants(resolver Resolver, r *config.Resource) (all []Want, out outcome.Outcome, err error) {
	var skipped *Skipped
	var refusal error
	var open []string
	refused, narrows := map[string]bool{}, false
	for _, rule := range policy.RulesOn(r, q.Rules) {
		for _, pattern := range rule.Entries {
			if remark := provider.AlsoAt(r, pattern); remark != nil {
				out.Note(r.Place(), remark.Text, remark.Advice)
			}
			wants, err := resolver.Resolve(r, rule, pattern)
			if errors.As(err, &skipped) {
				out.Merge(skipped.Outcome(r, rule))
				if skipped.undecided {
					open = append(open, pattern.String())
				} else if skipped.isHarmful {
					out.Note(r.Place(), "left out: "+skipped.Text, skipped.Advice)
				}
				continue
			}
			out.Fit(rule.Label)
			all, refusal = append(all, wants...), cmp.Or(refusal, err)
			refused[rule.Label], narrows = refused[rule.Label] || err != nil, narrows || rule.Narrow
		}
	}
	all = slices.DeleteFunc(all, func(w Want) bool { return refused[w.Label] })
	switch {
	case refusal != nil && (len(all) == 0 || !errors.As(refusal, new(*outcome.Refusal))):
		return nil, out, refusal
	case refusal != nil && narrows:
		out.Note(r.Place(), "left out "+JoinWants(all)+
			" too, since narrowing to only some of the entries would protect less than you asked", "")
		return nil, out, refusal
	case refusal != nil:
		out.Report(r.Place(), refusal)
	case len(all) > 0 && open != nil:
		out.Note(r.Place(), "left out "+strings.Join(open, ", ")+": "+undecided.Text, undecided.Advice)
	case len(all) > 0 || skipped == nil || skipped.isHarmful:
	case resolver.selector.IsSet() && errors.As(skipped.Cause, new(*config.NoSchemaError)):
		return nil, out, outcome.Refuse(skipped.Text, skipped.Advice+"; --unverified writes the entry as typed")
	default:
		out.Skips = append(out.Skips, skipped.Remark)
	}
	return all, out, nil
}

// HandOver returns a visitor that gives named values to outsiders.
func HandOver(label string, names []string) workspace.Visitor {
	types := provider.TypesWith(func(hooks provider.Hooks) bool { return hooks.HandOver != nil })
	propose := func(r *config.Resource) (_ *edit.Proposal, out outcome.Outcome, _ error) {
		handOver := provider.For(r).HandOver
		if handOver == nil {
			return nil, out, nil
		}
		if err := r.Load(); err != nil {
			return nil, out, err
		}
		proposal, err := handOver(r, names)
		if lacking := (provider.NoSuchValueError{}); errors.As(err, &lacking) {
			out.Skip(lacking.Text, lacking.Advice)
			out.Miss(outcome.Miss{Label: label, Type: r.Type, Cause: lacking.Refusal})
			return nil, out, nil
		}
		out.Fit(label)
		return proposal, out, err
	}
	return func(m *workspace.Module) edit.Draft { return m.EachSelected(types, propose) }
}

// EditManifests returns a visitor that adds what the rules ask for to each manifest's list of fields, or removes it.
func (q Request) EditManifests(action outcome.Action) workspace.Visitor {
	types := provider.TypesWith(func(hooks provider.Hooks) bool { return hooks.Fields != nil })
	return func(m *workspace.Module) edit.Draft {
		return m.EachSelected(types, func(r *config.Resource) (_ *edit.Proposal, out outcome.Outcome, _ error) {
			list := provider.For(r).Fields
			if list == nil {
				return nil, out, nil
			}
			if err := r.Load(); err != nil {
				return nil, out, err
			}
			keys := provider.KeysIn(m.Module)
			fields, out, err := keys.FieldsFor(r, q.Rules, action == outcome.Remove || len(m.Selector.Resources) > 0)
			if err != nil {
				return nil, out, err
			}
			proposal, err := list.Propose(keys, r, action, fields, q.Rules[0].Comment)
			return proposal, out, err
		})
	}
}
