package lint

import (
	"fmt"

	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/schema"
)

var hidesManagedKeys = &Rule{
	Name: "hides-managed-keys", Severity: outcome.Warning,
	Summary:    "A whole map is ignored although the configuration sets keys in it",
	Detail:     "Edits to those keys are never applied. `tfignore narrow --plan` replaces the entry by the keys that others set.",
	Fix:        "none",
	checkEntry: findHidesManagedKeys,
}

func findHidesManagedKeys(e entry) *problem {
	if e.class != working || e.Node == nil || e.Node.Kind != schema.Map {
		return nil
	}
	keys := e.scope.MapAt(e.r, e.Path).Keys()
	if len(keys) == 0 {
		return nil
	}
	return e.problem(fmt.Sprintf("%s also hides your own edits to %s", e.Text, mend.KeyList(keys)),
		"ignore only the keys that others set: tfignore narrow "+outcome.ShellWord(e.Path.Key("KEY").String())+", or tfignore narrow --plan FILE")
}
