package provider

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/source"
)

// tag is a key that the configuration may set.
type tag struct {
	evaluate.Key
	at hcl.Range
	// isDefault is set for one of the provider block's default tags.
	isDefault bool
	// isServed is set if the provider block is known to serve the tag's resource.
	isServed bool
}

type tagList []tag

// configuredTags returns those of the block's module and the modules below it, in every environment.
func configuredTags(m *env.Module, block *config.ProviderBlock) (tags []tag) {
	tree := m.Tree()
	for _, instance := range m.Instances() {
		tags = append(tags, tagsBelow(tree, instance.Scope, block)...)
	}
	return tags
}

func tagsBelow(root *env.Node, scope evaluate.Scope, block *config.ProviderBlock) (tags tagList) {
	for _, defaults := range scope.BlocksOf(block.Parts, awsDefaults.Block) {
		tags.addMap(defaults.Scope, source.Argument(defaults.Body, "tags"))
	}
	for i := range tags {
		tags[i].isDefault, tags[i].isServed = true, true
	}
	tags.addResources(root.Module, scope, block)
	for _, call := range root.CallsBelow(scope) {
		tags.addArguments(call)
		if call.Module == nil {
			tags.addUnknown(call.Parts[0].Range)
		} else {
			tags.addResources(call.Module, call.Inside, block)
		}
	}
	return tags
}

func (l *tagList) addUnknown(at hcl.Range) {
	*l = append(*l, tag{Key: evaluate.Key{Partial: true}, at: at})
}

func (l *tagList) addMap(scope evaluate.Scope, expr hcl.Expression) {
	if expr != nil {
		for _, key := range scope.PossibleKeys(expr) {
			*l = append(*l, tag{Key: key, at: expr.Range()})
		}
	}
}

// addArguments takes a call's tags and public_subnet_tags at their word, since
// a module may be missing, or pass them on in ways that cannot be followed.
func (l *tagList) addArguments(call env.Call) {
	var passed tagList
	for _, part := range call.Parts {
		body, _ := part.Body() // a call's parts have parsed
		attributes, _ := body.JustAttributes()
		for name, attribute := range lists.InOrder(attributes) {
			if name == "tags" || strings.HasSuffix(name, "_tags") {
				passed.addMap(call.Caller, attribute.Expr)
			}
		}
	}
	*l = append(*l, slices.DeleteFunc(passed, func(t tag) bool { return t.Text == "" })...)
}

// addResources leaves out aws_ec2_tag and its kind, which ignore_tags does not
// affect. They are the documented way to manage a tag that it hides elsewhere.
func (l *tagList) addResources(m *env.Module, scope evaluate.Scope, block *config.ProviderBlock) {
	declarations, _ := m.Find("resource", "tag")
	for _, resource := range declarations {
		if len(resource.Labels) != 2 || !strings.HasPrefix(resource.Labels[0], "aws_") {
			continue
		}
		body, err := resource.Body()
		if err != nil {
			l.addUnknown(resource.Range)
			continue
		}
		first := len(*l)
		for _, instance := range scope.Instances(source.Argument(body, "for_each")) {
			l.addResource(instance, resource.Labels[0], body)
		}
		serving, _, _ := scope.ProviderOf(m.ResourceOf(resource))
		for i := first; i < len(*l); i++ {
			(*l)[i].isServed = serving != nil && serving.Parts[0] == block.Parts[0]
		}
	}
}

func (l *tagList) addResource(scope evaluate.Scope, resourceType string, body hcl.Body) {
	l.addMap(scope, source.Argument(body, "tags"))
	l.addMap(scope, source.Argument(body, volumeTags))
	for _, name := range blockDevices {
		for _, device := range scope.Blocks(body, name) {
			l.addMap(device.Scope, source.Argument(device.Body, "tags"))
		}
	}
	if resourceType != "aws_autoscaling_group" {
		return
	}
	for _, block := range scope.Blocks(body, "tag") {
		if key := source.Argument(block.Body, "key"); key != nil {
			*l = append(*l, tag{Key: block.Key(key), at: key.Range()})
		}
	}
}
