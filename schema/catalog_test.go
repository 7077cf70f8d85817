package schema_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/schema"
)

func describe(matches []schema.Match) string {
	var texts []string
	for _, match := range matches {
		texts = append(texts, fmt.Sprint(match.Version, " ", [...]string{"other", "same", "exact"}[match.Fit]))
	}
	return strings.Join(texts, ", ")
}

func TestFindPicksTheSchemas(t *testing.T) {
	cache := t.TempDir()
	pulled := shapesProvider(t)
	pulled.Source = "hashicorp/helm"
	if err := schema.Store(cache, pulled, "2.12.1"); err != nil {
		t.Fatal(err)
	}
	catalog := schema.NewCatalog(cache)
	for _, c := range []struct{ address, constraint, want string }{
		{"aws", "", "6.46.0 same, 5.100.0 same"},
		{"registry.opentofu.org/HashiCorp/aws", "~> 5", "5.100.0 same"},
		{"aws", "6.46.0", "6.46.0 exact"},
		{"aws", ">= 4.0, < 6.0.0", "5.100.0 same"},
		{"aws", "~> 3.0", "5.100.0 other"},
		{"aws", "5.100.0 || 6.46.0", "6.46.0 same, 5.100.0 same"},
		{"google-beta", "7.33.0", "7.33.0 same"},
		{"helm", "2.12.1", "2.12.1 exact"},
		{"helm", "~> 2.0", "2.12.1 same"},
		{"helm", "~> 2.15", "2.17.0 same"},
		{"someone/aws", "", ""},
		{"oracle/oci", "8.3.0", "8.3.0 exact"},
		{"oci", "8.3.0", "8.3.0 same"},
		{"oci", "~> 4.0", "8.3.0 other"},
		{"Mastercard/restapi", "", "3.0.0 same"},
		{"gavinbunney/kubectl", "", "2.1.3 other"},
		{"postgresql", "", "1.26.0 other"},
		{"integrations/github", "~> 5.0", "5.45.0 same"},
		{"integrations/github", ">= 5.0", "5.45.0 other"},
		{"github", "", "5.45.0 other"},
	} {
		if got := describe(catalog.Find(c.address, c.constraint)); got != c.want {
			t.Errorf("%s %q finds %q, want %q", c.address, c.constraint, got, c.want)
		}
	}
}

func TestAPulledSchemaWinsOverAStandIn(t *testing.T) {
	cache := t.TempDir()
	for address, version := range map[string]string{"gavinbunney/kubectl": "1.19.0", "integrations/github": "6.2.0"} {
		pulled := shapesProvider(t)
		pulled.Source = address
		if err := schema.Store(cache, pulled, version); err != nil {
			t.Fatal(err)
		}
		if got := describe(schema.NewCatalog(cache).Find(address, "")); !strings.HasPrefix(got, version+" same") {
			t.Errorf("%s finds %q", address, got)
		}
	}
}

// The file in testdata/cache stands for what users have stored. Never regenerate it.
func TestStoredSchemasOpenWhole(t *testing.T) {
	fresh, original := t.TempDir(), shapesProvider(t)
	if err := schema.Store(fresh, original, "1.0.0"); err != nil {
		t.Fatal(err)
	}
	for _, cache := range []string{fresh, "testdata/cache"} {
		matches := schema.NewCatalog(cache).Find("example/shapes", "1.0.0")
		if len(matches) != 1 || !reflect.DeepEqual(shapesOf(t, matches[0].Provider), shapesOf(t, original)) {
			t.Errorf("the schema in %s is not the one that was stored", cache)
		}
	}
}

func TestEveryEmbeddedTypeDecodes(t *testing.T) {
	for _, provider := range schema.NewCatalog("").Providers() {
		types, err := provider.Types()
		if len(types) == 0 {
			t.Fatalf("%s has no types: %v", provider, err)
		}
		for _, name := range types {
			if node, err := provider.Resource(name); node == nil || len(node.Fields) == 0 {
				t.Fatalf("%s has no fields for %s: %v", provider, name, err)
			}
		}
	}
}
