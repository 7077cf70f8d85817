package lint

import (
	"errors"
	"fmt"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

var noSchema = &Rule{
	Name: "no-schema", Severity: outcome.Error,
	Summary: "The policy selects a resource that has no schema",
	Detail: "The policy cannot be checked there. Run `tfignore schema pull`, pass `--schema`, " +
		"or leave the type out of the policy block.",
	Fix:           "none",
	checkResource: findNoSchema, beforeLoad: true,
}

func findNoSchema(s *subject) (problems []problem) {
	for _, unmet := range s.unmet {
		if missing := (*config.NoSchemaError)(nil); errors.As(unmet.err, &missing) {
			problems = append(problems, onHeader(s.r.Parts[0].Declaration, "",
				fmt.Sprintf("the policy %s selects this resource, but %s", source.Quote(unmet.rule.Label), missing),
				config.PullAdvice+"; or leave it out with types or except"))
		}
	}
	return problems
}
