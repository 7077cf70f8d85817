package lint

import (
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
)

var noEffectSetting = &Rule{
	Name: "no-effect-setting", Severity: outcome.Warning,
	Summary: "A pattern or a listed field cannot reach what it names",
	Detail: "`kubectl rollout restart` annotates the pod template, " +
		"which `ignore_annotations` does not reach from provider 2.25 on. A pattern for a key that the provider " +
		"drops anyway does nothing, and nor does a field in `ignore_fields` or `computed_fields` that starts at an " +
		"argument of the resource, such as `yaml_body`.",
	Fix:         "none",
	checkModule: settingsWithHarm(provider.MissesTarget), checkResource: findMisplacedFields,
}

func findMisplacedFields(s *subject) (problems []problem) {
	if fields := provider.For(s.r).Fields; s.linted && fields != nil {
		for _, drawback := range fields.Misplaced(s.r) {
			problems = append(problems, problem{block: s.r.PartAt(drawback.At).Declaration, at: drawback.At,
				entry: drawback.Subject, Remark: drawback.Remark})
		}
	}
	return problems
}
