package provider_test

import (
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

func pattern(t *testing.T, text string) schema.Pattern {
	t.Helper()
	parsed, err := schema.ParsePattern(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestSettingMatchesWholeKeys(t *testing.T) {
	for entry, keys := range map[string]map[string]bool{
		`metadata.annotations["a.io/*"]`: {"a.io/x": true, "a.io/": true, "axio/x": false, "my.a.io/x": false},
		`metadata.labels["a+b"]`:         {"a+b": true, "aab": false, "a+bc": false},
		`tags["a/*"]`:                    {"a/x": true, "ba/x": false},
		`tags["Owner"]`:                  {"Owner": true, "Owners": false, "owner": false},
	} {
		setting, err := provider.SettingFor(pattern(t, entry))
		if err != nil {
			t.Fatal(err)
		}
		for key, want := range keys {
			if setting.Matches(key) != want {
				t.Errorf("%s matches %s: %t, want %t", entry, key, !want, want)
			}
		}
	}
}

func TestGlobAdviceOffersOnlyWhatWorks(t *testing.T) {
	for _, c := range []struct{ entry, address, offered string }{
		{`metadata.annotations["a/*"]`, "hashicorp/kubernetes", `'metadata[0].annotations["a/*"]'`},
		{`tags["a/*"]`, "hashicorp/aws", `'tags["a/*"]'`},
		{`tags["a/*"]`, "", ""},
		{`tags["a/*"]`, "hashicorp/azurerm", ""},
		{`tags["*/a"]`, "hashicorp/aws", ""},
		{`metadata.annotations["a/*"]`, "hashicorp/google", ""},
		{`spec.template.metadata.annotations["a/*"]`, "hashicorp/kubernetes", ""},
		{`labels["a*"]`, "", ""},
	} {
		_, offered, _ := strings.Cut(provider.GlobAdvice(pattern(t, c.entry), c.address), "--on-provider ")
		if offered != c.offered {
			t.Errorf("%s on %q offers %q, want %q", c.entry, c.address, offered, c.offered)
		}
	}
}
