package provider

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/schema"
)

// PlanHooks is how a provider's resources show in a plan. Any hook may be nil.
type PlanHooks struct {
	// HiddenDrift finds outside changes that a plan does not list as differences.
	HiddenDrift func(of *planfile.Instance) []HiddenChange
	// ExplainUpdate explains an update in which no argument changes.
	ExplainUpdate func(of *planfile.Instance) *outcome.Remark
	// ExplainDrift says what keeps outside changes, where no entry does.
	ExplainDrift func(r *config.Resource, changes []InnerChange) *outcome.Remark
	// KeyedSet is set for a type that writes a map as blocks.
	KeyedSet KeyedSet
}

// The plan hooks of each provider go by resource type.
var (
	helmPlans       = map[string]PlanHooks{"helm_release": {HiddenDrift: outsideValues, ExplainUpdate: explainMetadata}}
	kubectlPlans    = map[string]PlanHooks{}
	kubernetesPlans = map[string]PlanHooks{"kubernetes_manifest": {ExplainDrift: explainManifestDrift}}
)

// PlanHooksOf returns the plan hooks of a resource's type.
func PlanHooksOf(r *config.Resource) PlanHooks { return table[nameOf(r)].plans[r.Type] }

// InnerChange is an outside change inside a value that has no fixed type.
type InnerChange struct {
	Instance *planfile.Instance
	Path     schema.Path
}

func explainManifestDrift(r *config.Resource, changes []InnerChange) *outcome.Remark {
	paths := make([]schema.Path, len(changes))
	for i, change := range changes {
		// The keys inside a sensitive part are as secret as its values.
		paths[i] = slices.Concat(schema.Path{}.Attr("manifest"), change.Path)
		for _, marks := range []gjson.Result{change.Instance.PlannedMarks, change.Instance.LiveMarks} {
			for _, holder := range []string{"manifest", "object"} {
				if steps, marked := planfile.MarkedAt(marks.Get(holder), paths[i][1:]); marked {
					paths[i] = paths[i][:1+steps]
				}
			}
		}
	}
	return &outcome.Remark{Text: "it changed outside Terraform, but no entry works: " + manifestReason, Advice: computedFieldsAdvice(r, paths...)}
}
