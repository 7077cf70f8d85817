package lint

import (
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
	harmful           // it is valid, and its provider makes it do harm or nothing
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
	drawback *provider.Drawback // of a harmful entry
}

func (e entry) problem(text, advice string) *problem {
	return &problem{block: e.r.Active().Declaration, at: e.Range, entry: e.Text,
		Remark: outcome.Remark{Text: text, Advice: advice}}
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
	e.Judgement, e.drawback = e.r.Judge(e.Path), e.resolver.Keys.DrawbackOf(e.r, e.list, e.Entry)
	switch reason := e.r.WhyNeverValid(e.Path, e.Judgement); {
	case e.drawback != nil && (e.drawback.Harm == provider.MissesDrift || e.Fault == schema.Sound ||
		e.Fault == schema.NoEffect && e.drawback.Harm == provider.FreezesKeys):
		return harmful
	case reason != "":
		e.Reason = reason
		return rejected
	case e.IsRejected():
		return rejected
	case e.Fault == schema.UnknownName, e.Fault == schema.Invalid, e.MayChange && e.Candidate.Fit == schema.OtherMajor:
		return unproven
	case e.Fault == schema.TooBroad:
		return tooBroad
	case !e.Works():
		return inert
	case e.ReadOnly:
		return readOnly
	}
	return working
}

// withHarm returns the problem of an entry that does one kind of harm, or nil.
func (e entry) withHarm(harm provider.Harm) *problem {
	if e.class != harmful || e.drawback.Harm != harm {
		return nil
	}
	p := e.problem(e.drawback.Text, e.drawback.Advice)
	p.severity = map[bool]outcome.Severity{true: outcome.Error, false: outcome.Warning}[e.drawback.Grave]
	switch {
	case e.drawback.Instead != nil:
		p.Advice = ""
		return e.withFix(p, unsafeFix, e.drawback.Instead...)
	case e.drawback.IsSafe:
		return e.withRemoval(p, safeFix)
	case e.drawback.Mendable:
		return e.withRemoval(p, unsafeFix)
	}
	return p
}
