package lint

import "github.com/tfignore/tfignore/internal/outcome"

var manifestEntry = &Rule{
	Name: "manifest-entry", Severity: outcome.Warning,
	Summary: "An entry on kubernetes_manifest stops no drift",
	Detail: "The drift is in `object`, which no entry reaches, while entries under `manifest` hide your own edits. `object` and `all` make the plan " +
		"fail, and are errors. The finding prints the `computed_fields` line that works.",
	Fix:        "none",
	checkEntry: findManifestEntry,
}

func findManifestEntry(e entry) *problem {
	if e.class != futile {
		return nil
	}
	p := e.problem(e.drawback.Text, e.drawback.Advice)
	if e.breaksPlan {
		p.severity = outcome.Error
	}
	return p
}
