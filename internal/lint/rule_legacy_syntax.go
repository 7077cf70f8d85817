package lint

import (
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/schema"
)

var legacySyntax = &Rule{
	Name: "legacy-syntax", Severity: outcome.Warning,
	Summary:    "The entry is quoted or has a .0. position",
	Detail:     "Both date from Terraform 0.11, and mean the same as the bare form with `[0]`.",
	Fix:        "safe",
	checkEntry: findLegacySyntax,
}

func findLegacySyntax(e entry) *problem {
	if e.class == oldWildcard {
		p := e.problem(`["*"] is the syntax of Terraform 0.11, and newer versions reject it`, "")
		if len(e.entries) == 1 {
			return e.withFix(p, safeFix, schema.Path{})
		}
		return e.withRespelling(p)
	}
	if !e.Legacy || e.class == rejected {
		return nil
	}
	return e.withFix(e.problem(e.Text+" is in the syntax of Terraform 0.11", ""), safeFix, e.Path)
}
