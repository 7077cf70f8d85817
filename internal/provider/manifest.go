package provider

import (
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// ManifestReason is why no entry helps on a manifest.
const ManifestReason = "ignore_changes does not stop drift on a kubernetes_manifest"

// IsManifest reports whether a resource is a kubernetes_manifest.
func IsManifest(r *workspace.Resource) bool { return is(r, "kubernetes", "kubernetes_manifest") }

// BreaksManifestPlan reports whether an entry makes the provider return an invalid plan.
func BreaksManifestPlan(path schema.Path) bool {
	return len(path) == 0 || len(path) == 1 && path[0].Name == "object"
}

func refuseOnManifest(r *workspace.Resource, pattern schema.Pattern) error {
	_, err := r.Resolve(pattern)
	// A sweep for a typed resource's field passes manifests over.
	var problem *schema.Problem
	if errors.As(err, &problem) && problem.Cause == schema.NoField && !r.Spelled() {
		return err
	}
	path, _ := pattern.Literal()
	return outcome.Refuse(ManifestReason, ComputedFieldsAdvice(r, path))
}

// ComputedFieldsAdvice gives the line that does stop drift at the paths.
func ComputedFieldsAdvice(r *workspace.Resource, paths ...schema.Path) string {
	// Setting the argument replaces these defaults.
	fields := []string{"metadata.annotations", "metadata.labels"}
	if expr := r.Argument("computed_fields"); !source.IsUnset(expr) {
		elements, diags := hcl.ExprList(expr)
		var written []string
		for _, element := range elements {
			if field, ok := source.String(element); ok {
				written = append(written, field)
			}
		}
		if !diags.HasErrors() && len(written) == len(elements) {
			fields = written
		}
	}
	example := ""
	for _, path := range paths {
		field := computedField(path)
		if field == "" {
			field, example = "spec.replicas", ", with the field that drifts in place of spec.replicas"
		}
		if !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	return "use this argument instead" + example + ": computed_fields = " + source.QuoteList(fields)
}

func computedField(path schema.Path) string {
	var field schema.Path
	for i, step := range path {
		last := ""
		if len(field) > 0 {
			last = field[len(field)-1].Name
		}
		switch {
		case i == 0 && (step.Name == "manifest" || step.Name == "object"):
		case last == "annotations" || last == "labels":
			return field.String() // naming one key there has no effect
		case step.Kind == schema.IndexStep && slices.Contains([]string{"spec", "template", "metadata"}, last):
			// These are lists only in the typed resources.
		case step.Kind == schema.KeyStep && hclsyntax.ValidIdentifier(step.Name):
			field = field.Attr(step.Name)
		default:
			field = append(field, step)
		}
	}
	if len(field) == 0 {
		return ""
	}
	return field.String()
}
