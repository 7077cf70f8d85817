package provider

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// AllTags is the attribute in which AWS merges tags with the provider's default_tags.
const AllTags = "tags_all"

func awsSetting(glob string) (Setting, error) {
	prefix, isPrefix := strings.CutSuffix(glob, "*")
	if prefix == "" || strings.Contains(prefix, "*") {
		return Setting{}, outcome.Refuse("AWS ignore_tags takes an exact key, or a prefix with one * at its end", `write it as in tags["kubernetes.io/*"]`)
	}
	setting := Setting{Provider: "aws", Block: "ignore_tags", Argument: "keys", Value: prefix, Map: schema.Path{}.Attr("tags"),
		Matches: func(key string) bool { return key == prefix || isPrefix && strings.HasPrefix(key, prefix) }}
	if isPrefix {
		setting.Argument = "key_prefixes"
	}
	setting.check = func(m *workspace.Module, block *workspace.ProviderBlock) error {
		scope := evaluate.Likely(m)
		if err := refuseConfigured(scope, defaultTags(block), setting); err != nil {
			return err
		}
		return refuseConfiguredBelow(workspace.NewTree(m), m, scope, "", setting)
	}
	return setting, nil
}

// The provider hides an ignored tag when it reads, so one that is also
// configured shows a diff on every plan.
func refuseConfigured(scope evaluate.Scope, tags hcl.Expression, setting Setting) error {
	keys := scope.Map(tags).Keys()
	if i := slices.IndexFunc(keys, setting.Matches); i >= 0 {
		at := tags.Range()
		return outcome.Refuse(fmt.Sprintf("it matches the tag %s that %s:%d sets, which would then show a diff on every plan",
			source.Quote(keys[i]), at.Filename, at.Start.Line), "choose a narrower pattern, or stop setting that tag")
	}
	return nil
}

func refuseConfiguredBelow(tree *workspace.Tree, m *workspace.Module, scope evaluate.Scope, key string, setting Setting) error {
	resources, _ := m.Find("resource", "tags")
	for _, resource := range resources {
		if len(resource.Labels) == 2 && strings.HasPrefix(resource.Labels[0], "aws_") {
			if err := refuseConfigured(scope, workspace.Argument([]workspace.Declaration{resource}, "tags"), setting); err != nil {
				return err
			}
		}
	}
	calls, _ := m.Calls()
	for _, call := range calls {
		if err := refuseConfigured(scope, workspace.Argument(call.Parts, "tags"), setting); err != nil {
			return err
		}
		childKey := strings.TrimPrefix(key+"."+call.Name, ".")
		// The depth ends a module that calls itself.
		if child, err := tree.Open(m, call, childKey); err == nil && strings.Count(childKey, ".") < 8 && child != m {
			if err := refuseConfiguredBelow(tree, child, scope.Child(child, call, cty.NilVal), childKey, setting); err != nil {
				return err
			}
		}
	}
	return nil
}

// defaultTags returns the expression in effect, or nil.
func defaultTags(block *workspace.ProviderBlock) hcl.Expression {
	for _, part := range slices.Backward(block.Parts) {
		body, err := part.Body()
		if err != nil {
			continue
		}
		for _, nested := range source.Nested(body, "default_tags", 0) {
			return source.Argument(nested.Body, "tags")
		}
		if dynamic := source.Dynamic(body, "default_tags"); dynamic != nil {
			for _, content := range source.Nested(dynamic.Body, "content", 0) {
				return source.Argument(content.Body, "tags")
			}
		}
	}
	return nil
}

// SuppliedKeys returns the keys that a provider block itself adds to the map at
// a path.
func SuppliedKeys(block *workspace.ProviderBlock, scope evaluate.Scope, path schema.Path) evaluate.Map {
	if expr := defaultTags(block); expr != nil && block.Source == "hashicorp/aws" && path.String() == "tags" {
		return scope.Map(expr)
	}
	return evaluate.Map{Complete: true}
}
