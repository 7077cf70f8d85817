package mend

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// Request is what add, narrow or remove was asked to do.
type Request struct {
	Rules []policy.Rule
	Mode
	Unverified bool
}

// selected returns the module's resources that some rule may cover.
func (q Request) selected(m *workspace.Module, out *outcome.Outcome) []*workspace.Resource {
	if !slices.ContainsFunc(q.Rules, func(rule policy.Rule) bool { return !rule.OnProvider }) {
		return nil
	}
	return slices.DeleteFunc(m.Resources(m.Declarations(out, "resource")), func(r *workspace.Resource) bool {
		// A manifest may stand for a type that a preset names.
		return len(RulesFor(r, q.Rules)) == 0 && !provider.IsManifest(r)
	})
}

// RulesFor returns the rules that ask for entries on a resource.
func RulesFor(r *workspace.Resource, rules []policy.Rule) []policy.Rule {
	var found []policy.Rule
	for _, rule := range rules {
		if !rule.OnProvider && r.Module.Selects(rule.Selectors, r.Type, r.Name) {
			found = append(found, rule)
		}
	}
	return found
}

// Add gives a module's resources and providers what the rules ask for.
func (q Request) Add(m *workspace.Module, out *outcome.Outcome) {
	q.editProviders(m, out, false)
	resolver, scope := NewResolver(m), evaluate.Likely(m)
	resolver.Unverified = q.Unverified
	m.Each(q.selected(m, out), out, func(r *workspace.Resource, out *outcome.Outcome) error {
		wants, err := q.wants(resolver, r, out)
		if provider.IsManifest(r) {
			if err := r.Load(); err != nil {
				return err
			}
			err = cmp.Or(provider.AdviseManifest(r, q.Rules, out), err)
		}
		if len(wants) == 0 || err != nil {
			return err
		}
		return Ensure(r, scope, wants, q.Mode, out)
	})
}

// wants returns nothing if any pattern is refused, so that a resource changes
// whole or not at all.
func (q Request) wants(resolver Resolver, r *workspace.Resource, out *outcome.Outcome) ([]Want, error) {
	var all []Want
	var skipped *Skipped
	var refusal error
	var open []string
	for _, rule := range RulesFor(r, q.Rules) {
		for _, pattern := range rule.Entries {
			wants, err := resolver.Resolve(r, rule, pattern)
			if errors.As(err, &skipped) {
				skipped.Record(r, rule, out)
				if skipped.Skip == undecided {
					open = append(open, pattern.String())
				}
				continue
			}
			out.Fit(rule.Label)
			all, refusal = append(all, wants...), cmp.Or(refusal, err)
		}
	}
	switch {
	case refusal != nil:
		return nil, refusal
	case all != nil && open != nil:
		out.Note(r.Place(), "left out "+strings.Join(open, ", ")+": "+undecided.Reason, undecided.Advice)
	case all != nil || skipped == nil:
	case r.Selected() && errors.As(skipped.Cause, new(*workspace.NoSchemaError)):
		return nil, outcome.Refuse(skipped.Reason, skipped.Advice+"; --unverified writes the entry as typed")
	default:
		out.Skips = append(out.Skips, skipped.Skip)
	}
	return all, nil
}

// Ensure merges wants into a loaded resource's list, stages the edit and reports it.
func Ensure(r *workspace.Resource, scope evaluate.Scope, wants []Want, mode Mode, out *outcome.Outcome) error {
	list := r.List()
	steps, err := Merge(r, list, wants, mode)
	if err == nil && slices.ContainsFunc(steps, Step.Edits) {
		err = r.Save(list)
	}
	if err != nil {
		return err
	}
	for _, step := range steps {
		switch step.Action {
		case Covered:
			noteCovered(r, step, out)
		case Narrowed:
			Announce(r, scope, step, out)
			fallthrough
		case Added:
			reportNew(r, scope, step, out)
		}
	}
	if slices.ContainsFunc(steps, func(s Step) bool { return s.Action == Absent }) {
		out.Skips = append(out.Skips, outcome.Skip{Reason: "nothing broader is there to narrow", Advice: "tfignore add --narrow also inserts the entry there"})
	}
	var written []schema.Path
	for _, step := range slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return !s.Edits() }) {
		written = append(written, pathsOf(step.Wants)...)
	}
	NoteInstalled(r, written, slices.ContainsFunc(steps, func(s Step) bool { return s.Action == Narrowed }), out)
	return nil
}

// Edits reports whether the step changed the list.
func (s Step) Edits() bool { return s.Action == Added || s.Action == Narrowed }

func noteCovered(r *workspace.Resource, step Step, out *outcome.Outcome) {
	at, want := r.PlaceOf(step.Entry), step.Wants[0].Path
	flags := "--narrow"
	if !isOwnParent(r, step.Ignores, want) {
		flags += " --from-parent"
	}
	switch {
	case r.Module.Call == "" && !step.Entry.IsOriginal(): // this run wrote it, for a twin that shares the override
	case len(step.Ignores) == len(want):
		out.Note(at, "already ignored by "+step.Entry.Text, "")
	default:
		out.Note(at, fmt.Sprintf("%s is already covered by %s", want, step.Entry.Text), flags+" replaces the broader entry, so that your own edits there apply again")
	}
}

func reportNew(r *workspace.Resource, scope evaluate.Scope, step Step, out *outcome.Outcome) {
	for _, want := range step.Wants {
		out.Changes = append(out.Changes, outcome.Change{Place: r.EditPlace(), Action: string(step.Action), Entry: want.Path.String()})
		for _, remark := range want.Remarks {
			out.Note(r.Place(), remark.Text, remark.Advice)
		}
		if MissedByOldTerraform(r, scope, want.Path) {
			out.Note(r.Place(), OldTerraformReason(want.Path), OldTerraformAdvice)
		}
	}
}

// NoteInstalled says, for a resource in an installed module, how to make the
// entries that were just written last.
func NoteInstalled(r *workspace.Resource, written []schema.Path, narrowed bool, out *outcome.Outcome) {
	if len(written) == 0 || r.Module.Call == "" {
		return
	}
	if calls := r.Module.SharedBy(); len(calls) > 1 {
		out.Note(r.EditPlace(), "the calls "+strings.Join(calls, " and ")+" share this directory, so its entries apply to each", "")
	}
	narrow := ""
	if narrowed {
		narrow = "  narrow    = true\n"
	}
	out.Note(r.EditPlace(), "a fresh checkout or init -upgrade loses this file",
		fmt.Sprintf("to keep it, put this in %s and run tfignore check --fix --modules after each init:\n"+
			"ignore %s {\n  modules   = [%s]\n  resources = [%s]\n  entries   = [%s]\n%s}",
			policy.FileName, source.Quote(r.Address()), source.Quote(r.Module.Call), source.Quote(r.Address()), spell(written), narrow))
}

// HandOver returns a visitor that gives Helm values to outsiders.
func HandOver(label string, names []string) func(*workspace.Module, *outcome.Outcome) {
	return func(m *workspace.Module, out *outcome.Outcome) {
		releases := slices.DeleteFunc(m.Resources(m.Declarations(out, provider.HelmRelease)), func(r *workspace.Resource) bool {
			return !provider.IsHelmRelease(r)
		})
		m.Each(releases, out, func(r *workspace.Resource, out *outcome.Outcome) error {
			if err := r.Load(); err != nil {
				return err
			}
			fits, err := provider.HandOver(r, names, out)
			if refusal := (*outcome.Refusal)(nil); !fits && errors.As(err, &refusal) {
				out.Skips = append(out.Skips, outcome.Skip{Reason: refusal.Text, Advice: refusal.Advice})
				out.Miss(outcome.Miss{Label: label, Type: r.Type, Cause: refusal})
				return nil
			}
			out.Fit(label)
			return err
		})
	}
}
