package policy_test

import (
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

func TestPresetsResolveInEveryEmbeddedSchema(t *testing.T) {
	presets, err := policy.Presets()
	if err != nil {
		t.Fatal(err)
	}
	providers := schema.NewCatalog("").Providers()
	for _, preset := range presets {
		t.Run(preset.Name, func(t *testing.T) {
			if preset.Writer == "" || preset.Hides == "" || len(preset.Sources) == 0 || len(preset.Rules) == 0 {
				t.Error("a preset needs a writer, what it hides, a source and a block")
			}
			for _, rule := range preset.Rules {
				for _, entry := range rule.Entries {
					if !rule.OnProvider {
						checkResolves(t, providers, rule.Selectors[0].Types, entry)
					} else if _, err := provider.SettingFor(entry); err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
}

// checkResolves wants the entry on each type that is named in full, and on at
// least one type of a glob.
func checkResolves(t *testing.T, providers []*schema.Provider, globs []string, entry schema.Pattern) {
	t.Helper()
	for _, glob := range globs {
		fitted, selector := false, policy.Selector{Types: []string{glob}}
		for _, p := range providers {
			types, _ := p.Types()
			for _, name := range types {
				if !selector.Selects(name, "") {
					continue
				}
				node, _ := p.Resource(name)
				// With no resource at hand, the positions in a list are open.
				if _, problem := node.Resolve(entry); problem == nil || problem.Cause == schema.UnknownPosition {
					fitted = true
				} else if !strings.Contains(glob, "*") {
					t.Errorf("%s on %s of %s: %v", entry, name, p, problem)
				}
			}
		}
		if !fitted {
			t.Errorf("%s fits no %s", entry, glob)
		}
	}
}
