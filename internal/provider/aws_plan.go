package provider

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/schema"
)

func holdsAWSTags(r *config.Resource, path schema.Path) bool {
	return nameOf(r) == "aws" &&
		(takesDefaultTags(path) || len(path) == 1 && path[0].Name == PlanHooksOf(r).KeyedSet.Field)
}

// SettingForKey returns the provider-wide setting that covers exactly the key at
// the end of a resource's path, and the entry that asks for it.
func SettingForKey(r *config.Resource, path schema.Path) (Setting, schema.Path, bool) {
	key, isKey := path.FinalKey()
	if isKey && holdsAWSTags(r, path.Parent()) {
		path = schema.Path{}.Attr(awsDefaults.Own).Key(key)
	}
	setting, err := SettingFor(path.Pattern())
	// A * in the key would be read as a glob.
	return setting, path, isKey && err == nil && setting.AppliesTo(usedBy(r).Source) && !strings.Contains(key, "*")
}

// MapsIn returns the maps of a planned object that the setting reaches.
func (s Setting) MapsIn(object gjson.Result) []schema.Path {
	paths := []schema.Path{s.Map}
	if s.Provider != "aws" {
		return paths
	}
	paths = append(paths, schema.Path{}.Attr(volumeTags))
	for _, device := range blockDevices {
		for i := range object.Get(device).Array() {
			paths = append(paths, schema.Path{}.Attr(device).Index(i).Attr(awsDefaults.Own))
		}
	}
	return paths
}

// KeyedSet is a top-level set of blocks that stands for a map. No entry reaches
// one of its keys, but a provider's setting does.
type KeyedSet struct{ Field, Key string }

// Keys returns the keys that an object has in the set.
func (k KeyedSet) Keys(object gjson.Result) []string {
	if k.Field == "" {
		return nil
	}
	return lists.Map(object.Get(k.Field).Array(), func(e gjson.Result) string { return planfile.Text(e.Get(k.Key)) })
}

// ExplainIgnoredTag explains a configured tag that every plan adds again, because a variable of the process hides it
// from the provider. It returns nil for any other path.
func ExplainIgnoredTag(r *config.Resource, path schema.Path, environ []string) *outcome.Remark {
	key, isKey := path.FinalKey()
	if !isKey || !holdsAWSTags(r, path.Parent()) {
		return nil
	}
	for _, variable := range environ {
		name, list, _ := strings.Cut(variable, "=")
		isPrefix := name == "TF_AWS_IGNORE_TAGS_KEY_PREFIXES"
		if (isPrefix || name == "TF_AWS_IGNORE_TAGS_KEYS") &&
			slices.ContainsFunc(strings.Split(list, ","), func(text string) bool {
				text = strings.TrimSpace(text)
				return text == key || isPrefix && text != "" && strings.HasPrefix(key, text)
			}) {
			return &outcome.Remark{Text: path.String() + " is configured, and " + name +
				" hides it, so every plan adds it again",
				Advice: "stop setting that tag, or take it out of " + name}
		}
	}
	return nil
}
