package provider

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// Besides tags, these are where the provider applies default_tags and ignore_tags.
const volumeTags = "volume_tags"

var blockDevices = []string{"root_block_device", "ebs_block_device"}

var awsDefaults = Defaults{Block: "default_tags", Own: "tags", Merged: "tags_all", alsoIn: volumeTags, reaches: takesDefaultTags}

func awsSetting(parents []string, glob string) (*Setting, error) {
	if !slices.Equal(parents, []string{"tags"}) {
		return nil, nil
	}
	prefix, isPrefix := strings.CutSuffix(glob, "*")
	if prefix == "" || strings.Contains(prefix, "*") {
		return nil, outcome.Refuse("AWS ignore_tags takes an exact key, or a prefix with one * at its end", `write it as in tags["kubernetes.io/*"]`)
	}
	setting := &Setting{Provider: "aws", Block: "ignore_tags", Argument: "keys", Value: prefix, Map: schema.Path{}.Attr("tags"),
		Matches: func(key string) bool { return key == prefix || isPrefix && strings.HasPrefix(key, prefix) }}
	if isPrefix {
		setting.Argument = "key_prefixes"
	}
	setting.inspect = func(m *config.Module, block *config.ProviderBlock) (*outcome.Remark, error) {
		return judgeTags(configuredTags(m, block), prefix, isPrefix)
	}
	return setting, nil
}

// judgeTags refuses a configured tag: the provider hides an ignored one when it
// reads, so that every plan would add it again.
func judgeTags(tags []tag, prefix string, isPrefix bool) (*outcome.Remark, error) {
	var doubtful []string
	for _, tag := range tags {
		place := fmt.Sprintf("%s:%d", tag.at.Filename, tag.at.Start.Line)
		switch {
		case isPrefix && strings.HasPrefix(tag.Text, prefix), !tag.Partial && tag.Text == prefix:
			if tag.Partial {
				tag.Text += "…"
			}
			return nil, outcome.Refuse(fmt.Sprintf("it matches the tag %s that %s sets, which would then show a diff on every plan",
				source.Quote(tag.Text), place), "choose a narrower pattern, or stop setting that tag")
		case tag.Partial && strings.HasPrefix(prefix, tag.Text) && !slices.Contains(doubtful, place):
			doubtful = append(doubtful, place)
		}
	}
	if doubtful == nil {
		return nil, nil
	}
	return &outcome.Remark{Text: "the source does not tell which tags are set at " + source.FirstFew(doubtful, 3),
		Advice: "a configured tag that ignore_tags matches shows a diff on every plan, so read the next one"}, nil
}

// tag is a key that the configuration may set.
type tag struct {
	evaluate.Key
	at hcl.Range
}

type tagList []tag

func configuredTags(m *config.Module, block *config.ProviderBlock) []tag {
	var tags tagList
	scope := evaluate.Likely(m)
	for _, defaults := range scope.BlocksOf(block.Parts, awsDefaults.Block) {
		tags.addMap(defaults.Scope, source.Argument(defaults.Body, "tags"))
	}
	tags.addResources(m, scope)
	for _, call := range scope.CallsBelow() {
		tags.addArguments(call)
		if call.Module == nil {
			tags.addUnknown(call.Parts[0].Range)
		} else {
			tags.addResources(call.Module, call.Inside)
		}
	}
	return tags
}

func (l *tagList) addUnknown(at hcl.Range) { *l = append(*l, tag{evaluate.Key{Partial: true}, at}) }

func (l *tagList) addMap(scope evaluate.Scope, expr hcl.Expression) {
	if expr != nil {
		for _, key := range scope.PossibleKeys(expr) {
			*l = append(*l, tag{key, expr.Range()})
		}
	}
}

// addArguments takes a call's tags and public_subnet_tags at their word, since
// a module may be missing, or pass them on in ways that cannot be followed.
func (l *tagList) addArguments(call evaluate.Call) {
	var passed tagList
	for _, part := range call.Parts {
		body, _ := part.Body() // a call's parts have parsed
		attributes, _ := body.JustAttributes()
		for _, name := range slices.Sorted(maps.Keys(attributes)) {
			if name == "tags" || strings.HasSuffix(name, "_tags") {
				passed.addMap(call.Caller, attributes[name].Expr)
			}
		}
	}
	*l = append(*l, slices.DeleteFunc(passed, func(t tag) bool { return t.Text == "" })...)
}

// addResources leaves out aws_ec2_tag and its kind, which ignore_tags does not
// affect. They are the documented way to manage a tag that it hides elsewhere.
func (l *tagList) addResources(m *config.Module, scope evaluate.Scope) {
	resources, _ := m.Find("resource", "tag")
	for _, resource := range resources {
		if len(resource.Labels) != 2 || !strings.HasPrefix(resource.Labels[0], "aws_") {
			continue
		}
		body, err := resource.Body()
		if err != nil {
			l.addUnknown(resource.Range)
			continue
		}
		for _, instance := range scope.Instances(source.Argument(body, "for_each")) {
			l.addResource(instance, resource.Labels[0], body)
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
			*l = append(*l, tag{block.Key(key), key.Range()})
		}
	}
}

func takesDefaultTags(path schema.Path) bool {
	if len(path) == 3 {
		return slices.Contains(blockDevices, path[0].Name) && path[2].Name == "tags"
	}
	return len(path) == 1 && (path[0].Name == "tags" || path[0].Name == volumeTags)
}
