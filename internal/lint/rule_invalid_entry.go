package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

var invalidEntry = &Rule{
	Name: "invalid-entry", Severity: outcome.Error,
	Summary: "Validate rejects the entry",
	Detail: "Found without `init`: a missing `[0]`, a step into a set or a string, an expression, " +
		"a list in the wrong place, or a name that the provider lacks. A missing name " +
		"is a finding only with the schema of the exact version in use, " +
		"and so is any wrong shape with a schema of another major version. Otherwise it is a note.",
	Fix:        "unsafe, where the intent is plain",
	checkEntry: findInvalidEntry, checkModule: findMisplacedLists,
}

func findInvalidEntry(e entry) *problem {
	if e.class != rejected {
		return nil
	}
	text, _, _ := strings.Cut(e.Text, "\n")
	p := e.problem(fmt.Sprintf("Terraform rejects %s: %s", strings.TrimSpace(text), e.Reason), "")
	if explain := provider.For(e.r).ExplainInvalid; explain != nil {
		if remark := explain(e.r, e.Text); remark != nil {
			p.Text, p.Advice = p.Text+"; and "+remark.Text, remark.Advice
			return p
		}
	}
	if (e.bare() == "*" || e.bare() == "all") && len(e.entries) == 1 {
		return e.withFix(p, unsafeFix, schema.Path{})
	}
	if e.withRespelling(p); p.fix == nil && p.Advice == "" && e.isConditional() {
		p.Advice = "a list cannot depend on anything; use two resource blocks with count, " +
			"or an override file for one environment, as docs/conditional.md shows"
	}
	return p
}

// isConditional reports whether the entry tries to depend on a variable or a condition.
func (e entry) isConditional() bool {
	return !e.list.IsLiteral() || slices.ContainsFunc([]string{"var.", "local.", "each.", "count.", "terraform.", "?"},
		func(sign string) bool { return strings.Contains(e.Text, sign) })
}
