//go:build unix

package trial

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfignore/tfignore/schema"
)

const fakeSchemas = `
-- bin/tofu --
case $1 in
version) cat "$TREE/version.json" ;;
providers) ls -A >>"$TREE/dumps"; cat "$TREE/schema.json" ;;
esac
-- bin/terraform --
printf 'Error: no\n  plugins\n' >&2; exit 1
-- version.json --
{"provider_selections": {"registry.opentofu.org/acme/acme": "1.2.3"}}
-- schema.json --
{"format_version": "1.0", "provider_schemas": {
  "registry.opentofu.org/acme/acme": {"resource_schemas": {"acme_thing": {"block": {}}}},
  "terraform.io/builtin/terraform": {"resource_schemas": {"terraform_data": {"block": {}}}}}}
-- root/.terraform/environment --
-- root/.terraform.lock.hcl --
provider "registry.opentofu.org/acme/acme" {}
`

func TestPullUsesTheCLIThatWroteTheLockFile(t *testing.T) {
	tree(t, fakeSchemas)
	_, err := Pull(t.Context(), "root", "", "cache")
	check(t, err)
	if found := schema.NewCatalog("cache").Find("acme/acme", "1.2.3"); len(found) != 1 || found[0].Fit != schema.Exact {
		t.Errorf("the cache holds %v", found)
	}
	_, err = Pull(t.Context(), "root", "terraform", "cache")
	wantError(t, err, "terraform providers schema -json -no-color failed in root; run terraform init there first. "+
		"It said: Error: no plugins")
}

func TestPullNeedsNoTerragruntWhereInitRanInPlace(t *testing.T) {
	tree(t, fakeSchemas+"-- root/terragrunt.hcl --\n")
	_, err := Pull(t.Context(), "root", "", "cache")
	check(t, err)
}

const fakeTerragrunt = `
-- bin/terragrunt --
case $1 in
--version) echo "terragrunt version ${FAKE_VERSION:-v1.0.6}" ;;
find) echo '[{"path": "."}]' ;;
render) env >"$TREE/env"; cp "$TREE/rendered.json" "$5" || { echo 'terragrunt.hcl:3,1-2: Unknown variable; hunter2' >&2; exit 1; } ;;
esac
-- unit/terragrunt.hcl --
-- modules/app/main.tf --
`

func TestRenderFindsALocalSource(t *testing.T) {
	dir := tree(t, fakeTerragrunt)
	t.Setenv("TG_BACKEND_BOOTSTRAP", "true")
	for address, want := range map[string]string{
		"": "unit", "../modules//app": "modules/app", "../modules/app": "modules/app", dir + "/modules//app": "modules/app",
		"git::../modules//app?ref=v1": "", "tfr:///acme/app/aws?version=1.0.0": "", "example.com/acme/modules//app": "",
	} {
		check(t, os.WriteFile("rendered.json", []byte(`{"terraform": {"source": "`+address+`"}, "generate": {
			"on": {"path": "a.tf", "contents": "# a"}, "off": {"path": "b.tf", "disable": true}}}`), 0o600))
		unit, err := Render(t.Context(), "unit")
		check(t, err)
		if want != "" {
			want = filepath.Join(dir, want)
		}
		if diff := cmp.Diff(Unit{Source: address, SourceDir: want, Generate: []Generated{{"on", "a.tf", "# a"}}}, unit); diff != "" {
			t.Error(diff)
		}
	}
	if strings.Contains(read(t, "env"), "TG_BACKEND_BOOTSTRAP") {
		t.Error("Terragrunt was allowed to create a backend")
	}
}

func TestRenderSaysWhyItCannot(t *testing.T) {
	tree(t, fakeTerragrunt)
	_, err := Render(t.Context(), "unit")
	wantError(t, err, "terragrunt render failed in unit", "terragrunt.hcl:3: Unknown variable")

	t.Setenv("FAKE_VERSION", "v0.67.0")
	_, err = Render(t.Context(), "unit")
	wantError(t, err, "before 1.0")

	check(t, os.Remove("bin/terragrunt"))
	if _, err := Render(t.Context(), "unit"); !errors.Is(err, ErrNoTerragrunt) {
		t.Errorf("got %v, want ErrNoTerragrunt", err)
	}
}
