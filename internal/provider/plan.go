package provider

import (
	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/schema"
)

// PlanHooks is how a provider's resources show in a plan. Any hook may be nil.
type PlanHooks struct {
	// HiddenDrift finds outside changes that a plan does not list as differences.
	HiddenDrift func(of *planfile.Instance, r *config.Resource, module evaluate.Scope) []HiddenChange
	// ExplainUpdate explains an update in which no argument changes.
	ExplainUpdate func(of *planfile.Instance) *outcome.Remark
	// ExplainDrift says what keeps outside changes, where no entry does. It takes
	// the changed paths inside a value that has no fixed type.
	ExplainDrift func(k Keys, r *config.Resource, inner []schema.Path) *outcome.Remark
	// NeedsNoSchema is set if HiddenDrift finds every outside change.
	NeedsNoSchema bool
	// KeyedSet is set for a type that writes a map as blocks.
	KeyedSet KeyedSet
}

// PlanHooksOf returns the plan hooks of a resource's type.
func PlanHooksOf(r *config.Resource) PlanHooks {
	if hooks, ok := rowOf(r).types[r.Type]; ok {
		return hooks.plan
	}
	return rowOf(r).everyPlan
}

// WithoutSecrets cuts a path inside a value that has no fixed type where it enters
// a sensitive part, whose keys are as secret as its values. A provider may copy
// one such argument to another without its marks, so all of them count.
func WithoutSecrets(of *planfile.Instance, inner schema.Path) schema.Path {
	for _, marks := range []gjson.Result{of.PlannedMarks, of.LiveMarks} {
		for _, holder := range []string{"manifest", "object"} {
			if steps, marked := planfile.MarkedAt(marks.Get(holder), inner); marked {
				inner = inner[:steps]
			}
		}
	}
	return inner
}

func explainManifestDrift(k Keys, r *config.Resource, inner []schema.Path) *outcome.Remark {
	fields := k.computedFields(r)
	fields.addEntries()
	fields.addInner(inner)
	return &outcome.Remark{Text: "it changed outside Terraform, but no entry works: " + manifestReason,
		Advice: fields.advice()}
}
