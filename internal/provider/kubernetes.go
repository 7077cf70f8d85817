package provider

import (
	"regexp"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/schema"
)

// isKubernetesMap is false for a bare labels, which is how Google's resources spell theirs.
func isKubernetesMap(names []string) bool {
	last := len(names) - 1
	if last == 0 {
		return names[0] == "annotations"
	}
	return names[last-1] == "metadata" && (names[last] == "annotations" || names[last] == "labels")
}

// kubernetesSetting turns a glob into an anchored regex, since the provider
// would otherwise match it anywhere in a key.
func kubernetesSetting(parents []string, glob string) (*Setting, error) {
	if !isKubernetesMap(parents) {
		return nil, nil
	}
	mapName := parents[len(parents)-1]
	if len(parents) > 2 {
		return nil, outcome.Refuse("the provider's ignore_"+mapName+" reaches only an object's own metadata, not a pod template",
			"add each exact key to the resources, without --on-provider; tfignore from-plan finds the keys")
	}
	expression := "^" + strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*") + "$"
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return nil, err
	}
	return &Setting{
		Provider: "kubernetes", Argument: "ignore_" + mapName, Value: expression,
		Map: schema.Path{}.Attr("metadata").Index(0).Attr(mapName), Matches: compiled.MatchString,
	}, nil
}
