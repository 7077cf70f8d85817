package provider

import (
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
)

var kubectlPlans = map[string]PlanHooks{"kubectl_manifest": {HiddenDrift: outsideFields, NeedsNoSchema: true}}

// outsideFields compares the provider's digest of the object at the last apply
// with that of the live one. The plan holds no more, so it cannot name the fields.
func outsideFields(of *planfile.Instance) []HiddenChange {
	if !of.IsChanged() || planfile.Same(of.State.Live.Get("yaml_incluster"), of.State.Live.Get("live_manifest_incluster")) {
		return nil
	}
	return []HiddenChange{{Path: "yaml_body", Remark: outcome.Remark{
		Text:   "the object changed outside Terraform, and the plan does not say in which fields",
		Advice: "kubectl diff shows them; name them in the resource's ignore_fields, as in \"spec.replicas\"",
	}}}
}
