package provider

import (
	"maps"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/schema"
)

func TestEnvironmentAddsDefaultTags(t *testing.T) {
	configured := evaluate.Map{Values: map[string]cty.Value{"Env": cty.StringVal("block")}, Complete: true}
	environ := []string{"TF_AWS_DEFAULT_TAGS_Env=variable", "TF_AWS_DEFAULT_TAGS_Team=a=b", "HOME=/"}
	got := awsDefaults.WithEnvironment(configured, nil, schema.Path{}.Attr("tags"), environ)
	want := map[string]cty.Value{"Env": cty.StringVal("block"), "Team": cty.StringVal("a=b")}
	if !maps.EqualFunc(got.Values, want, cty.Value.RawEquals) || !got.Complete {
		t.Errorf("got %#v, want %#v", got, want)
	}
	if other := awsDefaults.WithEnvironment(union(), nil, schema.Path{}.Attr("labels"),
		environ); len(other.Values) > 0 {
		t.Errorf("another map got %v", other.Keys())
	}
}
