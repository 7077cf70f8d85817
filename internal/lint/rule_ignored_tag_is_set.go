package lint

import (
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
)

var ignoredTagIsSet = &Rule{
	Name: "ignored-tag-is-set", Severity: outcome.Warning,
	Summary: "A tag is both configured and in ignore_tags",
	Detail: "If a resource sets the tag, every plan shows a diff. If `default_tags` sets it, " +
		"it is written on create, and most types drop later edits without a diff.",
	Fix:         "none",
	checkModule: settingsWithHarm(provider.IgnoresSetKey),
}
