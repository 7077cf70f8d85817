package lint

import (
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/schema"
)

var noEffect = &Rule{
	Name: "no-effect", Severity: outcome.Error,
	Summary: "The entry passes validate and ignores nothing",
	Detail: "Terraform drops an entry whose steps do not match the value's shape, without a word: " +
		"a dot on a map (`tags.Name`), a string on a list " +
		"(`container[\"x\"].image`), a position past a block's limit, a key with `*`, " +
		"or a parent block that the resource does not have. " +
		"A field of a position past the written blocks is often deliberate and passes; " +
		"where the entry ends at such a position, or a repeatable block is not written at all, it is a warning.",
	Fix:        "unsafe, since the entry starts to hide changes",
	checkEntry: findNoEffect,
}

func findNoEffect(e entry) *problem {
	if e.class != inert {
		return nil
	}
	p := e.problem(e.Text+" ignores nothing: "+e.Reason, "")
	if e.Fault == schema.NoEffect {
		return e.withRespelling(p)
	}
	p.Advice = "to keep a block that others add, ignore that whole block; otherwise remove the entry"
	if e.Fault == schema.NoElements {
		p.severity = outcome.Warning
	}
	return p
}
