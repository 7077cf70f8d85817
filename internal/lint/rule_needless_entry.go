package lint

import (
	"slices"

	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
)

var needlessEntry = &Rule{
	Name: "needless-entry", Severity: outcome.Warning,
	Summary: "The provider never shows what the entry ignores",
	Detail: "The Kubernetes provider drops most `kubernetes.io` keys from an object's own metadata, " +
		"and the Google and " +
		"Rancher providers keep keys of other systems out of the plan. On an Azure function app, " +
		"a few `app_settings` show in other arguments instead. `add` writes no such entry. A key that you once " +
		"configured stays in state and does need one: pass `--unverified`, and allow the finding.",
	Fix:        "unsafe, since only state tells whether you once configured the key",
	checkEntry: findNeedlessEntry,
}

func findNeedlessEntry(e entry) *problem {
	// A policy that narrows asks even for such an entry.
	if slices.ContainsFunc(e.wants, func(want mend.Want) bool { return slices.Equal(want.Path, e.Path) }) {
		return nil
	}
	return e.withHarm(provider.Needless)
}
