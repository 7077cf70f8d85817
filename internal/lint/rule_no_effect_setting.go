package lint

import (
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
)

var noEffectSetting = &Rule{
	Name: "no-effect-setting", Severity: outcome.Warning,
	Summary: "A provider's pattern cannot reach the key that it names",
	Detail: "`kubectl rollout restart` annotates the pod template, " +
		"which `ignore_annotations` does not reach from provider 2.25 on.",
	Fix:         "none",
	checkModule: settingsWithHarm(provider.MissesTarget),
}
