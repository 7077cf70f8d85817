package lint

import (
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
)

var manifestEntry = &Rule{
	Name: "manifest-entry", Severity: outcome.Warning,
	Summary: "An entry on kubernetes_manifest stops no drift",
	Detail: "The drift is in `object`, which no entry reaches, while entries under `manifest` hide your own edits. " +
		"`object` and `all` make the plan " +
		"fail, and are errors. The finding prints the `computed_fields` line that works.",
	Fix:        "none",
	checkEntry: findManifestEntry,
}

func findManifestEntry(e entry) *problem { return e.withHarm(provider.MissesDrift) }
