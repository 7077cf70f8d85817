package lint

import (
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
)

var keepsNothing = &Rule{
	Name: "keeps-nothing", Severity: outcome.Warning,
	Summary: "An apply reverts an outside change in spite of the entry",
	Detail: "The provider does not read the argument back, as with `set` and `values` on a Helm release, " +
		"`yaml_body` on a " +
		"`kubectl_manifest` and `data_json` on a `vault_kv_secret_v2`, or it creates the object again, as with a " +
		"`local_file`. On an `aws_ssm_parameter` that uses `insecure_value`, an entry on `value` misses. " +
		"If you mean only to hide your own edits, allow the finding.",
	Fix:        "none",
	checkEntry: func(e entry) *problem { return e.withHarm(provider.KeepsNothing) },
}
