package lint

import "github.com/tfignore/tfignore/internal/outcome"

var computedOnly = &Rule{
	Name: "computed-only", Severity: outcome.Warning,
	Summary: "Only the provider sets the attribute",
	Detail: "There is no configured value to ignore. Providers on the old SDK, such as helm 2, " +
		"do hide a diff this way, so check a plan before you remove it.",
	Fix:        "none",
	checkEntry: findComputedOnly,
}

func findComputedOnly(e entry) *problem {
	if e.class != readOnly {
		return nil
	}
	return e.problem("only the provider sets "+e.Text+", so there is no configured value to ignore",
		"providers on the old SDK do hide a diff this way, so check a plan before you remove it")
}
