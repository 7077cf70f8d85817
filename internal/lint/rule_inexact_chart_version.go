package lint

import (
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
)

var inexactChartVersion = &Rule{
	Name: "inexact-chart-version", Severity: outcome.Warning,
	Summary: "A Helm chart version is not exact",
	Detail: "With a version such as `\"5.3\"`, helm providers 2.10 to 2.15 show a `metadata` diff on every plan, " +
		"and provider 3 fails to plan. " +
		"The version is followed through locals, variable defaults, `terraform.tfvars` and `*.auto.tfvars`.",
	Fix:           "none",
	checkResource: findInexactChartVersion,
}

func findInexactChartVersion(s *subject) []problem {
	if inexact := provider.For(s.r).InexactVersion; s.linted && inexact != nil {
		if expr, remark := inexact(s.r, s.module.Module); remark != nil {
			return []problem{{block: s.r.PartAt(expr.Range()).Declaration, at: expr.Range(), Remark: *remark}}
		}
	}
	return nil
}
