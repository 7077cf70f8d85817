//go:build unix

package trial

import (
	"testing"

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
provider "registry.opentofu.org/acme/acme" { version = "1.2.3" }
`

func TestPullUsesTheCLIThatWroteTheLockFile(t *testing.T) {
	tree(t, fakeSchemas)
	_, err := Pull(t.Context(), "root", "", "cache")
	check(t, err)
	if found := schema.NewCatalog("cache").Find("acme/acme", "1.2.3"); len(found) != 1 || found[0].Fit != schema.Exact {
		t.Errorf("the cache holds %v", found)
	}
	_, err = Pull(t.Context(), "root", "terraform", "cache")
	wantError(t, err, "terraform providers failed in root")
}

func TestPullNeedsNoTerragruntWhereInitRanInPlace(t *testing.T) {
	tree(t, fakeSchemas+"-- root/terragrunt.hcl --\n")
	_, err := Pull(t.Context(), "root", "", "cache")
	check(t, err)
}
