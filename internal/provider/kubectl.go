package provider

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// outsideFields compares the provider's digest of the object at the last apply
// with that of the live one. The plan holds no more, so it cannot name the fields.
func outsideFields(of *planfile.Instance, _ *config.Resource, _ evaluate.Scope) []HiddenChange {
	if !of.IsChanged() || planfile.Same(of.State.Live.Get("yaml_incluster"),
		of.State.Live.Get("live_manifest_incluster")) {
		return nil
	}
	return []HiddenChange{{Path: "yaml_body", Remark: outcome.Remark{
		Text:   "the object changed outside Terraform, and the plan does not say in which fields",
		Advice: "kubectl diff shows them; tfignore add --on-manifest FIELD puts one into the resource's ignore_fields",
	}}}
}

// resolveOnKubectl refuses a path into the YAML, since an entry for all of it leaves the drift in the plan.
func resolveOnKubectl(t target, pattern schema.Pattern, named bool) (schema.Resolution, *outcome.Remark, error) {
	r := t.r
	path, _ := pattern.Literal()
	if len(path) > 1 && holdsObject(path[0].Name) || named && len(path) > 1 && !isOrdinaryArgument(r, path[0].Name) {
		return schema.Resolution{}, nil,
			outcome.Refuse("no entry reaches into the YAML of a kubectl_manifest, "+
				"and one for all of it leaves the drift in the plan",
				"pass --on-manifest to put the field into ignore_fields")
	}
	return resolveBySchema(r, pattern)
}

// objectInYAML returns the object that yaml_body holds, as far as the source tells.
func objectInYAML(r *config.Resource, scope evaluate.Scope) cty.Value {
	expr := r.Argument("yaml_body")
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "yamlencode" && len(call.Args) == 1 {
		return scope.Value(call.Args[0])
	}
	var text strings.Builder
	parts := []hcl.Expression{expr}
	if template, ok := expr.(*hclsyntax.TemplateExpr); ok {
		parts = lists.Map(template.Parts, func(part hclsyntax.Expression) hcl.Expression { return part })
	}
	for _, part := range parts {
		known, ok := evaluate.Text(scope.Value(part))
		if !ok {
			known = "unknown" // a value, most likely, so the fields around it still count
		}
		text.WriteString(known)
	}
	var document yaml.Node
	if text.Len() > source.MaxExpressionBytes*8 || yaml.Unmarshal([]byte(text.String()), &document) != nil ||
		len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return cty.DynamicVal
	}
	return valueOfYAML(document.Content[0])
}

// valueOfYAML follows no alias, so it cannot grow past the text.
func valueOfYAML(node *yaml.Node) cty.Value {
	switch node.Kind {
	case yaml.MappingNode:
		fields := map[string]cty.Value{}
		for pair := range slices.Chunk(node.Content, 2) {
			fields[pair[0].Value] = valueOfYAML(pair[1])
		}
		return cty.ObjectVal(fields)
	case yaml.SequenceNode:
		return cty.TupleVal(lists.Map(node.Content, valueOfYAML))
	case yaml.ScalarNode:
		if node.Value != "unknown" {
			return cty.StringVal(node.Value)
		}
	}
	return cty.DynamicVal
}
