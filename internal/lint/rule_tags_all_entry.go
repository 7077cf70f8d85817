package lint

import (
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
)

var tagsAllEntry = &Rule{
	Name: "tags-all-entry", Severity: outcome.Error,
	Summary: "An entry on tags_all freezes tags and quiets nothing",
	Detail: "The AWS provider sends only the difference in `tags_all`. With that ignored, " +
		"an apply reports your edit to a tag as done " +
		"and AWS keeps the old value. An entry on `tags` is enough for an outsider's tag. The finding is a warning " +
		"where such an entry is already there.",
	Fix:        "unsafe, since the edits that it held back reach AWS",
	checkEntry: func(e entry) *problem { return e.withHarm(provider.FreezesKeys) },
}
