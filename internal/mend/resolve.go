// Package mend decides which entries to add, narrow and remove.
package mend

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Want is an exact entry that a resource should have.
type Want struct {
	rewrite.Want
	// Label names the rule that asked for it.
	Label string
	// ByName is set if a position in the path stands for an element's name.
	ByName bool
	// Remarks go with the entry if it is new.
	Remarks []outcome.Remark
}

// Skipped is the error for a pattern that does not apply to a resource.
type Skipped struct {
	outcome.Remark
	// Cause is the schema's problem or the missing schema. It is nil if the
	// pattern fits and only the rule's condition does not hold.
	Cause error
	// undecided is set if the source does not tell whether the condition holds.
	undecided bool
	// isHarmful is set if the entry would do damage, although something is needed in its place.
	isHarmful bool
}

func (s *Skipped) Error() string { return s.Text }

// Outcome says whether the rule fits the resource, although it is skipped.
func (s *Skipped) Outcome(r *config.Resource, rule policy.Rule) (out outcome.Outcome) {
	if s.Cause == nil {
		out.Fit(rule.Label)
	} else {
		out.Miss(outcome.Miss{Place: outcome.At(rule.At, ""), Label: rule.Label, Type: r.Type, Cause: s.Cause})
	}
	return out
}

// Resolver turns rules into wants for the resources of one module.
type Resolver struct {
	// Unverified takes a pattern as typed where no schema can judge it.
	Unverified bool
	selector   policy.Selector
	bare       evaluate.Scope
	// Keys says which keys the module's resources configure.
	Keys provider.Keys
}

// NewResolver returns a resolver for a module.
func NewResolver(m *workspace.Module) Resolver {
	return Resolver{selector: m.Selector, bare: m.Bare(), Keys: provider.KeysIn(m.Module)}
}

// Resolve returns what one of a rule's patterns asks of a resource, which it
// loads unless the schema alone rules the pattern out.
func (s Resolver) Resolve(r *config.Resource, rule policy.Rule, pattern schema.Pattern) ([]Want, error) {
	resolution, remark, err := s.spell(r, pattern)
	if problem := (*schema.Problem)(nil); errors.As(err, &problem) && problem.Cause == schema.UnknownPosition {
		resolution.Paths, err = listedPositions(r, rule, pattern, problem)
	}
	if err != nil {
		// A field that is not set needs no entry, even where this version allows none.
		if path, literal := pattern.Literal(); literal && rule.When == policy.WhenSet && r.Load() == nil &&
			errors.As(skipOrRefusal(err), new(*outcome.Refusal)) {
			if _, unset := r.Written(path); unset {
				return nil, &Skipped{Remark: notSet}
			}
		}
		return nil, withPresetAdvice(r, err)
	}
	var wants []Want
	var unmet error
	for _, path := range resolution.Paths {
		if unmet = s.checkCondition(r, rule, path); unmet == nil {
			unmet = s.checkObjection(r, rule, path)
		}
		if errors.As(unmet, new(*outcome.Refusal)) {
			return nil, unmet
		} else if unmet != nil {
			continue
		}
		want := Want{Want: rewrite.Want{Path: path, Comment: rule.Comment, Narrow: rule.Narrow}, Label: rule.Label,
			ByName: resolution.ByName}
		if remark != nil {
			want.Remarks = append(want.Remarks, *remark)
		}
		want.Remarks = append(want.Remarks, s.remarksOnKey(r, path)...)
		if resolution.ByName {
			want.Remarks = append(
				want.Remarks, outcome.Remark{Text: fmt.Sprintf("%s is written as a position: %s", pattern, path),
					Advice: "if the elements are reordered, the entry moves to another one"})
		}
		wants = append(wants, want)
	}
	if wants == nil {
		return nil, unmet
	}
	return wants, nil
}

func (s Resolver) spell(
	r *config.Resource, pattern schema.Pattern,
) (resolution schema.Resolution, remark *outcome.Remark, err error) {
	if _, err = r.Candidates(); err == nil {
		if problem := r.Lacks(pattern); problem != nil && !provider.For(r).OverrulesSchema() {
			err = problem
		} else if err = r.Load(); err == nil {
			resolution, remark, err = s.Keys.ResolveSelected(s.selector, r, pattern)
		}
	}
	// A map that only the provider sets may have a better explanation than the schema's.
	if problem := (*schema.Problem)(nil); errors.As(err, &problem) && problem.Cause == schema.ProviderOnly &&
		r.Load() == nil {
		if why := s.Keys.Objection(r, problem.Path); why != nil {
			return resolution, nil, outcome.Refuse(why.Text, why.Advice)
		}
	}
	if err == nil || !s.Unverified || !s.isBeyondSchema(r, err) {
		return resolution, remark, err
	}
	path, literal := pattern.Literal()
	if !literal {
		return resolution, nil,
			outcome.Refuse("only a schema can expand ** and [*], so --unverified cannot write "+pattern.String(),
				"spell the entry out")
	}
	return schema.Resolution{Paths: []schema.Path{path}},
		&outcome.Remark{Text: path.String() + " is written unverified",
			Advice: "a wrong spelling can pass validate and do nothing, so confirm it with a plan, or " +
				config.PullAdvice}, r.Load()
}

// isBeyondSchema is true for a missing name only on a type that the user spelled
// out, since a sweep meets many types that really lack the field.
func (s Resolver) isBeyondSchema(r *config.Resource, err error) bool {
	var problem *schema.Problem
	if errors.As(err, &problem) {
		candidates, _ := r.Candidates()
		return problem.Cause == schema.Unverifiable ||
			problem.Cause == schema.NoField && s.selector.NamesType(r.Type) && candidates[0].Fit != schema.Exact
	}
	return errors.As(err, new(*config.NoSchemaError))
}

// skipOrRefusal turns a missing field or schema into a skip, and any other problem of the schema into a refusal.
func skipOrRefusal(err error) error {
	var problem *schema.Problem
	var missing *config.NoSchemaError
	switch {
	case errors.As(err, &missing):
		return &Skipped{Remark: outcome.Remark{Text: missing.Error(), Advice: config.PullAdvice}, Cause: missing}
	case !errors.As(err, &problem):
		return err
	case problem.Cause == schema.NoField:
		return &Skipped{Remark: outcome.Remark{Text: "the type has no such field"}, Cause: problem}
	case problem.Cause == schema.NotWritten:
		return &Skipped{Remark: outcome.Remark{Text: "the field's parent is not written, so an entry would do nothing"},
			Cause: problem}
	}
	return outcome.Refuse(problem.Error(), problem.Advice)
}

var notSet = outcome.Remark{Text: "the argument is not set, so it needs no entry"}

var undecided = outcome.Remark{Text: "the source does not tell whether the key is configured",
	Advice: "add the entry by itself where it belongs"}

func (s Resolver) checkCondition(r *config.Resource, rule policy.Rule, path schema.Path) error {
	when := rule.When
	if when == policy.Always {
		return nil
	}
	_, unset := r.Written(path)
	set := !unset
	if key, ok := path.FinalKey(); ok {
		configured := s.bare.MapAt(r, path[:len(path)-1])
		_, isDefault := s.Keys.Supplied(r, path[:len(path)-1]).Values[key]
		_, set = configured.Values[key]
		set = set || isDefault
		unset = !set && configured.Complete
	}
	switch {
	case !set && !unset:
		if rule.Narrow && slices.ContainsFunc(r.List().Effects(r.Verdict),
			func(e rewrite.Effect) bool { return e.Ignores.Covers(path) }) {
			return nil // it is ignored today, and narrowing must not drop it on a doubt
		}
		return &Skipped{Remark: undecided, undecided: true}
	case when == policy.WhenSet && unset:
		return &Skipped{Remark: notSet}
	case when == policy.WhenUnset && set:
		return &Skipped{Remark: outcome.Remark{Text: "the configuration sets the field itself"}}
	}
	return nil
}

// listedPositions returns the entries that someone has written out for a list whose
// positions the source does not tell. They know the positions better than we do.
func listedPositions(
	r *config.Resource, rule policy.Rule, pattern schema.Pattern, problem *schema.Problem,
) (paths []schema.Path, err error) {
	for _, effect := range r.List().Effects(r.Verdict) {
		if pattern.Match(effect.Ignores) && problem.Path.Covers(effect.Ignores) {
			paths = append(paths, effect.Ignores)
		} else if !rule.Narrow && effect.Ignores.Covers(problem.Path) {
			return nil, &Skipped{Remark: outcome.Remark{Text: "a broader entry covers every position already"}}
		}
	}
	if paths == nil {
		return nil, problem
	}
	return paths, nil
}
