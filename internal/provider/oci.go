package provider

import (
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/schema"
)

func ociSetting(parents []string, key string) (*Setting, error) {
	if !slices.Equal(parents, []string{"defined_tags"}) {
		return nil, nil
	}
	if strings.Contains(key, "*") {
		return nil, outcome.Refuse("the oci provider's ignore_defined_tags takes exact keys",
			`name each one, as in defined_tags["Oracle-Tags.CreatedBy"]`)
	}
	return &Setting{Provider: "oci", alsoFrom: "oracle", Argument: "ignore_defined_tags", Value: key,
		Map: schema.Path{}.Attr("defined_tags"), keys: key, isCaseBlind: true}, nil
}
