package config

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// agreed asks every candidate and returns the newest one's answer. Ok is false
// if even those that the syntax fits disagree.
func agreed[Answer any](
	r *Resource, ask func(Candidate) Answer, same func(a, b Answer) bool,
) (answer Answer, asked []Candidate, ok bool, err error) {
	for _, find := range []func() ([]Candidate, error){r.Candidates, r.Fitting} {
		if asked, err = find(); err != nil {
			break
		}
		answer = ask(asked[0])
		if ok = !slices.ContainsFunc(asked[1:], func(c Candidate) bool { return !same(answer, ask(c)) }); ok {
			break
		}
	}
	return answer, asked, ok, err
}

// Resolve spells a pattern for the loaded resource. The error may be a
// *schema.Problem or a *NoSchemaError.
func (r *Resource) Resolve(pattern schema.Pattern) (schema.Resolution, error) {
	type answer struct {
		schema.Resolution
		problem *schema.Problem
	}
	found, asked, ok, err := agreed(r, func(c Candidate) (a answer) {
		a.Resolution, a.problem = c.Node.Resolve(pattern, r.Bodies()...)
		return a
	}, func(a, b answer) bool {
		if a.problem != nil && b.problem != nil {
			return a.problem.Cause == b.problem.Cause || IsAbsent(a.problem) && IsAbsent(b.problem)
		}
		return slices.EqualFunc(a.Paths, b.Paths, slices.Equal)
	})
	switch {
	case err != nil:
		return schema.Resolution{}, err
	case !ok:
		return schema.Resolution{}, &DisagreementError{outcome.Refuse(
			fmt.Sprintf("%s and %s disagree about %s, and nothing here says which is in use", asked[0],
				asked[len(asked)-1].Version, pattern),
			"limit the version to one major in required_providers, or "+PullAdvice)}
	case found.problem != nil:
		return schema.Resolution{}, found.problem
	}
	return found.Resolution, nil
}

// IsAbsent reports whether a pattern fails only because the resource has no such field.
func IsAbsent(problem *schema.Problem) bool {
	return problem.Cause == schema.NoField || problem.Cause == schema.NotWritten
}

// Judgement is what Terraform does with an entry, and by which schema. Candidate.Node
// is nil without a schema, where only the written value can fault the entry, and
// where those at hand disagree, so that it is taken at its word.
type Judgement struct {
	schema.Verdict
	Candidate Candidate
}

// IsRejected reports whether validate is sure to reject the entry. Names come and
// go between minor versions, and lists turn into sets between major ones.
func (j Judgement) IsRejected() bool {
	return j.Fault == schema.UnknownName && j.Candidate.Fit == schema.Exact ||
		j.Fault == schema.Invalid && j.Candidate.Fit != schema.OtherMajor
}

// Rejects reports whether Terraform is sure to reject an entry of the loaded resource.
func (r *Resource) Rejects(entry rewrite.Entry) bool {
	if entry.Invalid != "" {
		return entry.Text != `"*"` || !r.Module.OldTerraform()
	}
	judged := r.Judge(entry.Path)
	return judged.IsRejected() || r.WhyNeverValid(entry.Path, judged) != ""
}

// WhyNeverValid recognises first steps that belong to the language and no provider has.
func (r *Resource) WhyNeverValid(path schema.Path, judged Judgement) string {
	if len(path) == 0 || judged.Candidate.Node != nil && judged.Candidate.Node.Fields[path[0].Name] != nil {
		return ""
	}
	switch first := path[0].Name; {
	case first == "all":
		return "all is a keyword, and stands without brackets"
	case first == "self" && len(path) > 1, first == r.Type:
		return "an entry starts at the resource's own argument"
	case (first == "var" || first == "each") && len(path) > 1:
		return "an entry is a plain path, and cannot come from a variable"
	case slices.Contains([]string{"count", "for_each", "depends_on", "provider", "lifecycle"}, first):
		return first + " is not an argument of the provider, so it cannot be ignored"
	}
	return ""
}

// Judge says what an entry does on the loaded resource.
func (r *Resource) Judge(path schema.Path) Judgement {
	verdict, asked, ok, err := agreed(r, func(c Candidate) schema.Verdict { return c.Node.Check(path, r.Bodies()...) },
		func(a, b schema.Verdict) bool { return a.Fault == b.Fault && a.ReadOnly == b.ReadOnly })
	if errors.As(err, new(*NoSchemaError)) {
		verdict, _ = schema.CheckWritten(path, r.Bodies()...)
		return Judgement{Verdict: verdict}
	}
	if !ok {
		return Judgement{Verdict: schema.Verdict{Ignores: path}}
	}
	return Judgement{verdict, asked[0]}
}

// Verdict is Judge in the form that a rewrite.List takes.
func (r *Resource) Verdict(path schema.Path) schema.Verdict { return r.Judge(path).Verdict }

// Written is schema.Node.Setting by the loaded resource's newest fitting schema.
func (r *Resource) Written(path schema.Path) (expr hcl.Expression, unset bool) {
	if fitting, err := r.Fitting(); err == nil {
		return fitting[0].Node.Setting(path, r.Bodies()...)
	}
	return nil, false
}

// IsUnset reports whether the loaded resource certainly sets nothing at a path.
func (r *Resource) IsUnset(path schema.Path) bool {
	_, unset := r.Written(path)
	return unset
}
