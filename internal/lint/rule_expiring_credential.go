package lint

import (
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
)

var expiringCredential = &Rule{
	Name: "expiring-credential", Severity: outcome.Warning,
	Summary: "An ignored password or token comes from a source whose tokens expire",
	Detail: "The provider goes on using the token in state, so a later run fails. The rule knows the registry " +
		"and access tokens of AWS, Google and GitHub.",
	Fix:        "none",
	checkEntry: func(e entry) *problem { return e.withHarm(provider.KeepsExpiringToken) },
}
