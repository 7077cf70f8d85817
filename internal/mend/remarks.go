package mend

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// checkObjection turns away an entry that check would report. One that does harm is refused if it was typed, and a
// policy or a preset that asks for it goes on working without it.
func (s Resolver) checkObjection(r *config.Resource, rule policy.Rule, path schema.Path) error {
	why := s.Keys.Objection(r, path)
	switch {
	case why == nil, why.IsUnsure && s.Unverified:
		return nil
	case why.Harm != provider.Needless && rule.IsTyped():
		return outcome.Refuse(why.Text, why.Advice)
	case why.Harm != provider.Needless:
		return &Skipped{Remark: why.Remark, isHarmful: why.Harm == provider.Damages && !why.Mendable}
	case rule.Narrow || rule.IsTyped() && r.List().Has(path):
		return nil // the broader entry is to go, or there is nothing to write
	case s.Unverified:
		return nil // only state tells whether the key was once configured
	case rule.IsTyped():
		return &Skipped{Remark: why.Remark, Cause: outcome.Refuse(why.Text, why.Advice)}
	}
	return &Skipped{Remark: why.Remark}
}

// remarksOnKey warns that an entry takes a key of the user's own out of their hands.
func (s Resolver) remarksOnKey(r *config.Resource, path schema.Path) []outcome.Remark {
	key, isKey := path.FinalKey()
	if !isKey || r.List().Has(path) {
		return nil
	}
	const advice = "if that is not what you want, leave the resource out with -t or -r"
	parent := path[:len(path)-1]
	if _, set := s.Keys.Own(r, parent).Values[key]; set {
		return []outcome.Remark{{Text: "the configuration sets " + path.String() +
			", and your edits to it will no longer apply", Advice: advice}}
	}
	if _, set := s.Keys.Supplied(r, parent).Values[key]; set {
		return []outcome.Remark{{Text: fmt.Sprintf(
			"the provider's %s sets %s, and your edits to it will no longer apply here", provider.DefaultsOf(r).Block,
			path), Advice: advice}}
	}
	if why := provider.NeverDrifts(r, path); why != nil && why.Instead != nil {
		return []outcome.Remark{why.Remark}
	} else if why != nil {
		return []outcome.Remark{{Text: why.Text + ", unless the configuration sets it or once did",
			Advice: why.Advice}}
	}
	if expr, _ := r.Written(parent); provider.FillsIn(r, parent) && s.Keys.MayBeNull(expr) {
		return []outcome.Remark{{Text: fmt.Sprintf("if %s is ever null, %s makes an apply delete the map's other keys",
			parent, path), Advice: "make sure that the map always has a value"}}
	}
	return nil
}

// withPresetAdvice is like skipOrRefusal, and also points to the preset for a field that cannot be reached into.
func withPresetAdvice(r *config.Resource, err error) error {
	var problem *schema.Problem
	if errors.As(err, &problem) && problem.Cause == schema.Unreachable {
		if name := provider.PresetFor(r, problem.Path); name != "" {
			return outcome.Refuse(problem.Error(),
				problem.Advice+"; or see the preset for this: tfignore presets "+name)
		}
	}
	return skipOrRefusal(err)
}

// noteCaveats says what the presets leave uncovered on a resource.
func noteCaveats(r *config.Resource, presets []*policy.Preset) (notes outcome.Messages) {
	for _, preset := range presets {
		for _, caveat := range preset.Caveats {
			if (policy.Selector{Types: caveat.Types}).Selects(r.Type, r.Name) &&
				(caveat.Field == "" || maySet(r, caveat.Field)) {
				notes.Note(r.Place(), "the preset "+preset.Name+" does not cover everything here", caveat.Text)
			}
		}
	}
	return notes
}

func maySet(r *config.Resource, field string) bool {
	pattern, _ := schema.ParsePattern(field) // the presets are tested
	if r.Load() != nil {
		return false
	}
	resolution, err := r.Resolve(pattern)
	if problem := (*schema.Problem)(nil); errors.As(err, &problem) {
		return !config.IsAbsent(problem)
	}
	return slices.ContainsFunc(resolution.Paths, func(path schema.Path) bool {
		_, unset := r.Written(path)
		return !unset
	})
}
