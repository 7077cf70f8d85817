// Package mend decides which entries to add, narrow and remove.
package mend

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// Want is an exact entry that a resource should have.
type Want struct {
	Path    schema.Path
	Comment string
	// Narrow lets it replace a broader entry.
	Narrow bool
	// Label names the rule that asked for it.
	Label string
	// Remarks go with the entry if it is new.
	Remarks []provider.Remark
}

// Skipped is the error for a pattern that does not apply to a resource.
type Skipped struct {
	outcome.Skip
	// Cause is the schema's problem or the missing schema. It is nil if the
	// pattern fits and only the rule's condition does not hold.
	Cause error
}

func (s *Skipped) Error() string { return s.Reason }

// Record counts the skip against the rule.
func (s *Skipped) Record(r *workspace.Resource, rule policy.Rule, out *outcome.Outcome) {
	if s.Cause == nil {
		out.Fit(rule.Label)
		return
	}
	miss := outcome.Miss{Place: outcome.At(rule.At, ""), Label: rule.Label, Type: r.Type, Cause: s.Cause, Depth: -1}
	if problem := (*schema.Problem)(nil); errors.As(s.Cause, &problem) {
		miss.Depth = len(problem.Path) + 100*int(problem.Cause)
	}
	out.Miss(miss)
}

// Resolver turns rules into wants for the resources of one module.
type Resolver struct {
	// Unverified takes a pattern as typed where no schema can judge it.
	Unverified bool
	scope      evaluate.Scope
}

// NewResolver returns a resolver for a module.
func NewResolver(m *workspace.Module) Resolver { return Resolver{scope: evaluate.Certain(m)} }

// Resolve returns what one of a rule's patterns asks of a resource, which it
// loads unless the schema alone rules the pattern out.
func (s Resolver) Resolve(r *workspace.Resource, rule policy.Rule, pattern schema.Pattern) ([]Want, error) {
	resolution, remark, err := s.spell(r, pattern)
	if err != nil {
		return nil, explain(err)
	}
	var wants []Want
	var unmet error
	for _, path := range resolution.Paths {
		if unmet = s.checkCondition(r, rule, path); unmet != nil {
			continue
		}
		want := Want{Path: path, Comment: rule.Comment, Narrow: rule.Narrow, Label: rule.Label}
		if remark != nil {
			want.Remarks = append(want.Remarks, *remark)
		}
		if resolution.ByName {
			want.Remarks = append(want.Remarks, provider.Remark{Text: fmt.Sprintf("%s is written as a position: %s", pattern, path),
				Advice: "if the elements are reordered, the entry moves to another one"})
		}
		wants = append(wants, want)
	}
	if wants == nil {
		return nil, unmet
	}
	return wants, nil
}

func (s Resolver) spell(r *workspace.Resource, pattern schema.Pattern) (resolution schema.Resolution, remark *provider.Remark, err error) {
	if _, err = r.Candidates(); err == nil {
		if problem := r.Lacks(pattern); problem != nil && !provider.IsSpecial(r) {
			err = problem
		} else if err = r.Load(); err == nil {
			resolution, remark, err = provider.Resolve(r, pattern)
		}
	}
	if err == nil || !s.Unverified || !isBeyondSchema(r, err) {
		return resolution, remark, err
	}
	path, literal := pattern.Literal()
	if !literal {
		return resolution, nil, outcome.Refuse("only a schema can expand ** and [*], so --unverified cannot write "+pattern.String(), "spell the entry out")
	}
	return schema.Resolution{Paths: []schema.Path{path}},
		&provider.Remark{Text: path.String() + " is written as typed, unverified", Advice: "confirm it with a plan, since a wrong spelling can pass validate and do nothing"}, r.Load()
}

// isBeyondSchema is true for a missing name only on a type that the user spelled
// out, since a sweep meets many types that really lack the field.
func isBeyondSchema(r *workspace.Resource, err error) bool {
	var problem *schema.Problem
	if errors.As(err, &problem) {
		candidates, _ := r.Candidates()
		return problem.Cause == schema.Unverifiable || problem.Cause == schema.NoField && r.Spelled() && candidates[0].Fit != schema.Exact
	}
	return errors.As(err, new(*workspace.NoSchemaError))
}

// explain sorts an error into a skip, a refusal or a failure.
func explain(err error) error {
	var problem *schema.Problem
	var missing *workspace.NoSchemaError
	switch {
	case errors.As(err, &missing):
		return &Skipped{outcome.Skip{Reason: missing.Error(), Advice: workspace.PullAdvice}, missing}
	case !errors.As(err, &problem):
		return err
	case problem.Cause == schema.NoField:
		return &Skipped{outcome.Skip{Reason: "the type has no such field"}, problem}
	case problem.Cause == schema.NotWritten:
		return &Skipped{outcome.Skip{Reason: "the field's parent is not written, so an entry would do nothing"}, problem}
	}
	return outcome.Refuse(problem.Error(), problem.Advice)
}

var undecided = outcome.Skip{Reason: "the source does not tell whether the key is configured", Advice: "add the entry by itself where it belongs"}

func (s Resolver) checkCondition(r *workspace.Resource, rule policy.Rule, path schema.Path) error {
	when := rule.When
	if when == policy.Always {
		return nil
	}
	_, unset := r.Setting(path)
	set := !unset
	if key, ok := path.FinalKey(); ok {
		configured := s.scope.MapAt(r, path[:len(path)-1])
		_, set = configured.Values[key]
		unset = !set && configured.Complete
	}
	switch {
	case !set && !unset:
		if rule.Narrow && slices.ContainsFunc(effects(r, r.List()), func(e effect) bool { return e.ignores.Covers(path) }) {
			return nil // it is ignored today, and narrowing must not drop it on a doubt
		}
		return &Skipped{Skip: undecided}
	case when == policy.WhenSet && unset:
		return &Skipped{Skip: outcome.Skip{Reason: "the argument is not set, so it needs no entry"}}
	case when == policy.WhenUnset && set:
		return &Skipped{Skip: outcome.Skip{Reason: "the configuration sets the field itself"}}
	}
	return nil
}

// distinct drops the wants that another one covers.
func distinct(wants []Want) []Want {
	var kept []Want
	for _, want := range wants {
		if i := slices.IndexFunc(kept, func(k Want) bool { return k.Path.Covers(want.Path) }); i >= 0 {
			kept[i].Narrow = kept[i].Narrow || want.Narrow && len(want.Path) == len(kept[i].Path)
			continue
		}
		kept = append(slices.DeleteFunc(kept, func(k Want) bool { return want.Path.Covers(k.Path) }), want)
	}
	return kept
}
