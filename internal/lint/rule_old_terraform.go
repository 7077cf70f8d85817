package lint

import (
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
)

var oldTerraform = &Rule{
	Name: "old-terraform", Severity: outcome.Warning,
	Summary: "Terraform before 0.14 ignores a key only if it is configured",
	Detail: "Fires where `required_version` admits nothing from 0.14 on. Upgrade, " +
		"or set the key to a placeholder, which is written once on create.",
	Fix:        "none",
	checkEntry: findOldTerraform,
}

func findOldTerraform(e entry) *problem {
	if e.class != working || !mend.MissedByOldTerraform(e.r, e.resolver.Keys, e.Path) {
		return nil
	}
	return e.problem(mend.OldTerraformReason(e.Path), mend.OldTerraformAdvice)
}
