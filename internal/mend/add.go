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

// selected returns the module's resources that some rule may cover.
func (q Request) selected(m *workspace.Module, out *outcome.Outcome) []*config.Resource {
	if !slices.ContainsFunc(q.Rules, func(rule policy.Rule) bool { return !rule.OnProvider }) {
		return nil
	}
	return slices.DeleteFunc(m.Selected(m.Declarations(out, "resource")), func(r *config.Resource) bool {
		// Such a resource may stand for a type that a preset names.
		return len(RulesFor(r, q.Rules)) == 0 && provider.For(r).Redirect == nil && !slices.ContainsFunc(q.Presets, func(p *policy.Preset) bool {
			return slices.ContainsFunc(p.Caveats, func(c policy.Caveat) bool { return policy.Selector{Types: c.Types}.Selects(r.Type, r.Name) })
		})
	})
}

// RulesFor returns the rules that ask for entries on a resource.
func RulesFor(r *config.Resource, rules []policy.Rule) []policy.Rule {
	var found []policy.Rule
	for _, rule := range rules {
		if !rule.OnProvider && rule.SelectsIn(r.Module.Installed.CallPaths(), r.Type, r.Name) {
			found = append(found, rule)
		}
	}
	return found
}

// Add gives a module's resources and providers what the rules ask for.
func (q Request) Add(m *workspace.Module, out *outcome.Outcome) {
	q.editProviders(m, outcome.Add, out)
	resolver := NewResolver(m)
	resolver.Unverified = q.Unverified
	m.Each(q.selected(m, out), out, func(r *config.Resource, out *outcome.Outcome) (*edit.Proposal, error) {
		noteCaveats(r, q.Presets, out)
		wants, skip, err := q.wants(resolver, r, out)
		if redirect := provider.For(r).Redirect; redirect != nil {
			if err := r.Load(); err != nil {
				return nil, err
			}
			reason, refusal := redirect(r, q.Rules, m.Selector.NamesType(r.Type), out)
			skip, err = cmp.Or(reason, skip), cmp.Or(refusal, err)
		}
		if skip != nil && err == nil {
			out.Skips = append(out.Skips, *skip)
		}
		if len(wants) == 0 || err != nil {
			return nil, err
		}
		return ensure(r, resolver.Keys, wants, q.Mode, out)
	})
}

// wants leaves out all that an entry or a preset asks for if any of it is refused.
// Where something is to be narrowed, one refusal stops the whole resource, since a
// part of the narrower entries would protect less than was asked.
func (q Request) wants(resolver Resolver, r *config.Resource, out *outcome.Outcome) (all []Want, skip *outcome.Remark, err error) {
	var skipped *Skipped
	var refusal error
	var open []string
	refused, narrows := map[string]bool{}, false
	for _, rule := range RulesFor(r, q.Rules) {
		for _, pattern := range rule.Entries {
			if remark := provider.AlsoAt(r, pattern); remark != nil {
				out.Note(r.Place(), remark.Text, remark.Advice)
			}
			wants, err := resolver.Resolve(r, rule, pattern)
			if errors.As(err, &skipped) {
				skipped.Record(r, rule, out)
				if skipped.undecided {
					open = append(open, pattern.String())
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
		return nil, nil, refusal
	case refusal != nil && narrows:
		out.Note(r.Place(), "left out "+JoinWants(all)+" too, since narrowing to only some of the entries would protect less than you asked", "")
		return nil, nil, refusal
	case refusal != nil:
		out.Report(r.Place(), refusal)
	case len(all) > 0 && open != nil:
		out.Note(r.Place(), "left out "+strings.Join(open, ", ")+": "+undecided.Text, undecided.Advice)
	case len(all) > 0 || skipped == nil:
	case resolver.selector.IsSet() && errors.As(skipped.Cause, new(*config.NoSchemaError)):
		return nil, nil, outcome.Refuse(skipped.Text, skipped.Advice+"; --unverified writes the entry as typed")
	default:
		skip = &skipped.Remark
	}
	return all, skip, nil
}

// HandOver returns a visitor that gives named values to outsiders.
func HandOver(label string, names []string) func(*workspace.Module, *outcome.Outcome) {
	types := provider.TypesWith(func(hooks provider.Hooks) bool { return hooks.HandOver != nil })
	return func(m *workspace.Module, out *outcome.Outcome) {
		m.Each(m.Selected(m.Declarations(out, types...)), out, func(r *config.Resource, out *outcome.Outcome) (*edit.Proposal, error) {
			handOver := provider.For(r).HandOver
			if handOver == nil {
				return nil, nil
			}
			if err := r.Load(); err != nil {
				return nil, err
			}
			proposal, err := handOver(r, names)
			if lacking := (provider.NoSuchValueError{}); errors.As(err, &lacking) {
				out.Skips = append(out.Skips, outcome.Remark(*lacking.Refusal))
				out.Miss(outcome.Miss{Label: label, Type: r.Type, Cause: lacking.Refusal})
				return nil, nil
			}
			out.Fit(label)
			return proposal, err
		})
	}
}
