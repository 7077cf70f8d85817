package drift

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// withoutSecrets makes a module's sensitive variables unknown, since a value
// can become a key, and keys are printed.
func withoutSecrets(module *workspace.Module, scope evaluate.Scope) evaluate.Scope {
	var sensitive []string
	variables, _ := module.Find("variable", "sensitive") // a file that cannot be read is reported later
	for _, variable := range variables {
		expr := workspace.Argument([]workspace.Declaration{variable}, "sensitive")
		if value, _ := source.Literal(expr); expr != nil && value != cty.False {
			sensitive = append(sensitive, variable.Labels...)
		}
	}
	if sensitive == nil {
		return scope
	}
	return evaluate.Planned(module, func(name string) (cty.Value, bool) {
		if slices.Contains(sensitive, name) {
			return cty.DynamicVal, true
		}
		return scope.Value(&hclsyntax.ScopeTraversalExpr{Traversal: hcl.Traversal{hcl.TraverseRoot{Name: "var"}, hcl.TraverseAttr{Name: name}}}), true
	})
}

// configuredKeys evaluates the map that an instance's source sets at a path.
func (m *Mapping) configuredKeys(r *workspace.Resource, of *instance, path schema.Path) evaluate.Map {
	return m.modules[of.module].scope.Instance(r.Argument("for_each"), of.key).MapAt(r, path)
}

// hasSecretKeys reports whether the keys that the configuration sets in a map,
// or used to set, may come from a sensitive value. Terraform then marks the
// whole map, but it does the same for a secret's data, whose keys are plain.
func (m *Mapping) hasSecretKeys(r *workspace.Resource, of *instance, path schema.Path) bool {
	if isMarked(of.plannedMarks, path) {
		return !m.configuredKeys(r, of, path).Complete
	}
	return isMarked(of.liveMarks, path)
}
