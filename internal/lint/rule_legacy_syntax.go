package lint

import (
	"fmt"

	"github.com/tfignore/tfignore/internal/config"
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
	p := e.problem(e.Text+" is in the syntax of Terraform 0.11", "")
	switch last := e.Path[len(e.Path)-1]; {
	case last.Kind != schema.IndexStep:
	case e.class == inert:
		return p // the number may be a key, which no-effect offers
	case e.Candidate.Node == nil:
		p.Advice = fmt.Sprintf(`write [%d] for a list and ["%[1]d"] for a map; to have it judged, %s`, last.Index,
			config.PullAdvice)
		return p
	}
	return e.withFix(p, safeFix, e.Path)
}
