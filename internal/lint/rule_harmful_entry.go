package lint

import (
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
)

var harmfulEntry = &Rule{
	Name: "harmful-entry", Severity: outcome.Error,
	Summary: "The entry makes an apply delete keys, lose edits or fail",
	Detail: "A map that the provider fills in keeps its live keys while it is unset or `null`, " +
		"and an entry for one of " +
		"them makes the apply delete the others. On Google, " +
		"a key of `effective_labels` deletes outsiders' labels, and " +
		"the whole map keeps your edits from being sent; `effective_annotations` does the same. On Azure, " +
		"a tag's entry " +
		"in another case than the configured key sends both spellings. The rule also knows a few entries that make " +
		"an update fail. `add` refuses all of these. The finding is a warning if the map is null only in some " +
		"instances. It is one too if the schema does not prove that the provider fills the map in, " +
		"and `--unverified` then writes the entry.",
	Fix:        "unsafe, and only where taking the entry out or moving it to the configured map is the cure",
	checkEntry: func(e entry) *problem { return e.withHarm(provider.Damages) },
}
