package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

var invalidEntry = &Rule{
	Name: "invalid-entry", Severity: outcome.Error,
	Summary: "Validate rejects the entry",
	Detail: "Found without `init`: a missing `[0]`, a step into a set or a string, an expression, or a name that the provider lacks. A missing name " +
		"is a finding only with the schema of the exact version in use, and so is any wrong shape with a schema of another major version. Otherwise it is a note.",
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
		if remark := explain(e.Text); remark != nil {
			p.Text, p.Advice = p.Text+"; and "+remark.Text, remark.Advice
			return p
		}
	}
	if (e.bare() == "*" || e.bare() == "all") && len(e.entries) == 1 {
		return e.withFix(p, unsafeFix, schema.Path{})
	}
	return e.withRespelling(p)
}

// findMisplacedLists finds lists in blocks that cannot have one.
func findMisplacedLists(c *checker, rule *Rule, out *outcome.Outcome) {
	for _, block := range c.declarations {
		if !slices.Contains([]string{"data", "ephemeral", "module", "removed"}, block.Type) || !block.Mentions("lifecycle") ||
			!block.Mentions(ignoreChanges) || !c.module.IsTarget(block.File) {
			continue
		}
		body, err := block.Body()
		if err != nil {
			out.Report(outcome.Place{}, err)
			continue
		}
		for _, lifecycle := range source.Nested(body, "lifecycle", 0) {
			if expr := source.Argument(lifecycle.Body, ignoreChanges); expr != nil {
				p := problem{rule: rule, block: block, at: expr.Range(), entry: string(expr.Range().SliceBytes(block.File.Source()))}
				p.Text = "only a resource can have ignore_changes, and this is a " + block.Type + " block"
				if block.Type == "module" {
					p.Advice = "put the entry on the resource inside the module; tfignore add --modules reaches an installed one"
				}
				out.Findings = append(out.Findings, c.findings(block.Address(), out, p)...)
			}
		}
	}
}
