package provider

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// Besides tags, these are where the provider applies default_tags and ignore_tags.
const volumeTags = "volume_tags"

var blockDevices = []string{"root_block_device", "ebs_block_device"}

var awsDefaults = Defaults{Block: "default_tags", Own: "tags", Merged: "tags_all", alsoIn: volumeTags,
	prefix: "TF_AWS_DEFAULT_TAGS_", reaches: getsDefaultTags}

func awsSetting(parents []string, glob string) (*Setting, error) {
	if !slices.Equal(parents, []string{"tags"}) {
		return nil, nil
	}
	prefix, isPrefix := strings.CutSuffix(glob, "*")
	if prefix == "" || strings.Contains(prefix, "*") {
		return nil, outcome.Refuse("AWS ignore_tags takes an exact key, or a prefix with one * at its end",
			`write it as in tags["kubernetes.io/*"]`)
	}
	setting := &Setting{Provider: "aws", since: "2.60.0", Block: "ignore_tags", Argument: "keys", Value: prefix,
		Map: schema.Path{}.Attr("tags"), keys: glob}
	if isPrefix {
		setting.Argument = "key_prefixes"
	}
	setting.inspect = func(m *env.Module, block *config.ProviderBlock) (*outcome.Remark, error) {
		return judgeTags(configuredTags(m, block), prefix, isPrefix)
	}
	return setting, nil
}

// judgeTags refuses a configured tag: the provider hides an ignored one when it
// reads, so that every plan would add it again.
func judgeTags(tags []tag, prefix string, isPrefix bool) (*outcome.Remark, error) {
	var doubtful []string
	for _, tag := range tags {
		place := source.FileAndLine(tag.at)
		switch {
		case tag.isMatchedBy(prefix, isPrefix):
			return nil, outcome.Refuse("it matches "+tag.describeCost(),
				"choose a narrower pattern, or stop setting that tag")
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

func takesDefaultTags(path schema.Path) bool {
	if len(path) == 3 {
		return slices.Contains(blockDevices, path[0].Name) && path[2].Name == "tags"
	}
	return len(path) == 1 && (path[0].Name == "tags" || path[0].Name == volumeTags)
}

// getsDefaultTags knows that the provider leaves volume_tags alone on an instance whose block devices have tags.
func getsDefaultTags(r *config.Resource, path schema.Path) bool {
	return takesDefaultTags(path) &&
		(path[0].Name != volumeTags || !slices.ContainsFunc(blockDevices, func(name string) bool {
			return slices.ContainsFunc(source.Nested(r.Bodies()[0], name, 0),
				func(device *hcl.Block) bool { return !source.IsUnset(source.Argument(device.Body, "tags")) })
		}))
}

func (t tag) isMatchedBy(text string, isPrefix bool) bool {
	return isPrefix && strings.HasPrefix(t.Text, text) || !t.Partial && t.Text == text
}

// describeCost says what becomes of a configured tag that ignore_tags matches.
func (t tag) describeCost() string {
	if t.Partial {
		t.Text += "…"
	}
	cost := "which then shows a diff on every plan"
	if t.isDefault {
		cost = "whose later edits most types then drop, without a diff"
	}
	return fmt.Sprintf("the tag %s that %s sets, %s", source.Quote(t.Text), source.FileAndLine(t.at), cost)
}

func checkIgnoredTags(m *env.Module, block *config.ProviderBlock) (found []Drawback) {
	tags := sync.OnceValue(func() []tag { return configuredTags(m, block) })
	var blocks []evaluate.Block
	for _, scope := range m.ScopesUnless(
		func(bare evaluate.Scope) bool { return bare.BlocksOf(block.Parts, "ignore_tags") == nil }) {
		blocks = append(blocks, scope.BlocksOf(block.Parts, "ignore_tags")...)
	}
	for _, ignored := range blocks {
		for _, argument := range []string{"keys", "key_prefixes"} {
			expr := source.Argument(ignored.Body, argument)
			for _, element := range elements(ignored.Value(expr)) {
				text, known := evaluate.Text(element)
				matched, isMatched := lists.Find(tags(), func(t tag) bool {
					return known && t.isServed && t.isMatchedBy(text, argument == "key_prefixes")
				})
				if isMatched {
					found = append(found, Drawback{Harm: IgnoresSetKey, At: expr.Range(), Subject: text,
						Remark: outcome.Remark{
							Text: source.Quote(text) + " in ignore_tags matches " + matched.describeCost(),
							Advice: "stop setting that tag, or take it out of ignore_tags and ignore it only on the " +
								"resources where others set it"}})
				}
			}
		}
	}
	return found
}

// judgeAllTags knows that the provider sends AWS the difference in tags_all, so
// that ignoring it keeps every tag as it is, whatever the plan shows.
func judgeAllTags(entry judged) *Drawback {
	r, path := entry.r, entry.Path
	at := slices.Index(path, schema.Step{Name: awsDefaults.Merged})
	if at < 0 {
		return nil
	}
	own := path[:at].Attr(awsDefaults.Own)
	if at < len(path)-1 {
		own = own.Key(path[at+1].Name)
	}
	isCovered := entry.isCovered(own)
	drawback := &Drawback{Harm: FreezesKeys, Mendable: true}
	switch {
	case at < len(path)-1 && isCovered:
		drawback.Text = fmt.Sprintf("%s is not needed, since an entry on %s is enough for that key", entry.Text,
			awsDefaults.Own)
	case at < len(path)-1:
		drawback.Text, drawback.Grave = entry.Text+" does not quiet that tag, which shows a diff on every plan", true
		drawback.Instead, drawback.Advice = []schema.Path{own}, "ignore "+own.String()+" instead"
	case isCovered || at > 0 || r.Judge(path).ReadOnly:
		drawback.Text = entry.Text +
			" quiets no outsider's tag, and can keep your edits to tags and default_tags from reaching AWS"
		drawback.Advice = "an entry on " + awsDefaults.Own + " is enough for an outsider's tag"
	default:
		drawback.Text, drawback.Grave = entry.Text+
			" can freeze every tag: an apply reports your edit as done, and AWS keeps the old value", true
		drawback.Advice = "ignore each tag that others set instead, as in " + own.Key("KEY").String()
	}
	return drawback
}

// otherTagPlaces knows the types that keep tags outside of tags too.
func otherTagPlaces(r *config.Resource, pattern schema.Pattern) *outcome.Remark {
	names, text := pattern.Names(), ""
	switch {
	case len(names) != 2 || names[0] != awsDefaults.Own:
		return nil
	case r.Type == "aws_autoscaling_group":
		text = "its tags are in tag blocks, where no entry can name one"
	case (r.Type == "aws_instance" || r.Type == "aws_spot_instance_request") &&
		(r.Mentions(volumeTags) || slices.ContainsFunc(blockDevices, r.Mentions)):
		text = "its volumes have tags too, in volume_tags or in block devices, which an entry on tags does not cover"
	default:
		return nil
	}
	command := OnProviderCommand(schema.Path{}.Attr(names[0]).Key(names[1]))
	return &outcome.Remark{Text: text, Advice: "the provider's setting reaches them all: " + command.String()}
}
