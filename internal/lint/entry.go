package lint

import (
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// class is what Terraform makes of an entry. Each rule looks at one class.
type class int

const (
	working     class = iota
	readOnly          // it works, on a field that only the provider sets
	tooBroad          // it ignores its whole parent
	inert             // it passes validate and ignores nothing
	futile            // it is valid, and the provider lets the drift through
	rejected          // validate rejects it
	oldWildcard       // ["*"], in a module for the versions that took it
	unproven          // the schema is too far from the version in use to tell
)

// entry is one element of the list under check.
type entry struct {
	*subject
	rewrite.Entry
	config.Judgement
	position int
	class    class
	// These describe a futile entry.
	drawback   *outcome.Remark
	breaksPlan bool
}

func (e entry) problem(text, advice string) *problem {
	return &problem{block: e.r.Active().Declaration, at: e.Range, entry: e.Text, Remark: outcome.Remark{Text: text, Advice: advice}}
}

// bare is the entry without the quotes or parentheses around it.
func (e entry) bare() string { return strings.Trim(e.Text, `"()`) }

func (e *entry) classify() class {
	if e.Reason = e.Invalid; e.Invalid != "" {
		if e.bare() == "*" && e.module.OldTerraform() {
			return oldWildcard
		}
		return rejected
	}
	if judge := provider.For(e.r).FutileEntry; judge != nil {
		if e.drawback, e.breaksPlan = judge(e.r, e.Entry); e.drawback != nil {
			return futile
		}
	}
	e.Judgement = e.r.Judge(e.Path)
	switch reason := e.neverValid(); {
	case reason != "":
		e.Reason = reason
		return rejected
	// Names come and go between minor versions, and lists turn into sets between major ones.
	case e.Fault == schema.UnknownName && e.Candidate.Fit != schema.Exact, e.Fault == schema.Invalid && e.Candidate.Fit == schema.OtherMajor:
		return unproven
	case e.Fault == schema.UnknownName, e.Fault == schema.Invalid:
		return rejected
	case e.Fault == schema.TooBroad:
		return tooBroad
	case !e.Works():
		return inert
	case e.ReadOnly:
		return readOnly
	}
	return working
}

// neverValid recognises first steps that belong to the language and no provider has.
func (e entry) neverValid() string {
	path := e.Path
	if len(path) == 0 || e.Candidate.Node != nil && e.Candidate.Node.Fields[path[0].Name] != nil {
		return ""
	}
	switch first := path[0].Name; {
	case first == "all":
		return "all is a keyword, and stands without brackets"
	case first == "self" && len(path) > 1, first == e.r.Type:
		return "an entry starts at the resource's own argument"
	case (first == "var" || first == "each") && len(path) > 1:
		return "an entry is a plain path, and cannot come from a variable"
	case slices.Contains([]string{"count", "for_each", "depends_on", "provider", "lifecycle"}, first):
		return first + " is not an argument of the provider, so it cannot be ignored"
	}
	return ""
}
