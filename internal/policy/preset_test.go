package policy_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

func TestPresetsResolveInEveryEmbeddedSchema(t *testing.T) {
	presets := policy.Presets()
	providers := schema.NewCatalog("").Providers()
	for _, preset := range presets {
		t.Run(preset.Name, func(t *testing.T) {
			if preset.Writer == "" || preset.Hides == "" || len(preset.Sources) == 0 || len(preset.Rules) == 0 {
				t.Error("a preset needs a writer, what it hides, a source and a block")
			}
			for _, rule := range preset.Rules {
				for _, entry := range rule.Entries {
					if !rule.OnProvider {
						checkResolves(t, providers, rule.Selectors[0].Types, entry, rule.When == policy.WhenSet)
					} else if _, err := provider.SettingFor(entry); err != nil {
						t.Error(err)
					}
				}
			}
			for _, caveat := range preset.Caveats {
				if len(caveat.Types) == 0 || caveat.Text == "" {
					t.Error("a caveat needs types and a text")
				}
				if caveat.Field != "" {
					field, err := schema.ParsePattern(caveat.Field)
					if err != nil {
						t.Fatal(err)
					}
					checkResolves(t, providers, caveat.Types, field, true)
				}
			}
		})
	}
}

func TestEveryPresetIsFoundByItsTypes(t *testing.T) {
	for _, preset := range policy.Presets() {
		for _, rule := range preset.Rules {
			if rule.OnProvider {
				continue
			}
			for _, glob := range rule.Selectors[0].Types {
				isIt := func(other *policy.Preset) bool { return other.Name == preset.Name }
				if !slices.ContainsFunc(policy.PresetsFor(strings.ReplaceAll(glob, "*", "any")), isIt) {
					t.Errorf("%s is not found for %s; start each type with its provider", preset.Name, glob)
				}
			}
			if len(rule.Selectors[0].Types) == 0 {
				t.Errorf("%s has a block without types", preset.Name)
			}
		}
	}
}

// checkResolves wants the entry on each type that is named in full, and on at
// least one type of a glob. A field that counts only where it is set needs just one version that has it.
func checkResolves(t *testing.T, providers []*schema.Provider, globs []string, entry schema.Pattern, whereSet bool) {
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
				} else if !strings.Contains(glob, "*") && !whereSet {
					t.Errorf("%s on %s of %s: %v", entry, name, p, problem)
				}
			}
		}
		if !fitted {
			t.Errorf("%s fits no %s", entry, glob)
		}
	}
}

var (
	// provingSteps matches commands that add presets, and the plan that comes straight after them.
	provingSteps = regexp.MustCompile(`(?m)^(exec tfignore add .*\n)+plan\b`)
	presetFlag   = regexp.MustCompile(`--preset (\S+)`)
)

func TestPresetIsProvedExactlyWhenAStoryPlansWithIt(t *testing.T) {
	stories, err := filepath.Glob("../../fixtures/e2e/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	planned := map[string]bool{}
	for _, story := range stories {
		text, err := os.ReadFile(story)
		if err != nil {
			t.Fatal(err)
		}
		for _, steps := range provingSteps.FindAllString(string(text), -1) {
			for _, flag := range presetFlag.FindAllStringSubmatch(steps, -1) {
				planned[flag[1]] = true
			}
		}
	}
	presets := policy.Presets()
	for _, preset := range presets {
		if preset.Proved != planned[preset.Name] {
			t.Errorf("%s has proved = %v, but a story plans with it: %v", preset.Name, preset.Proved,
				planned[preset.Name])
		}
	}
}

func TestPolicyCannotHaveACaveat(t *testing.T) {
	_, err := policy.Parse(".", "policy", []byte("ignore \"a\" {\n  entries = [tags]\n  caveat = \"text\"\n}\n"))
	if err == nil || !strings.Contains(err.Error(), "unknown argument caveat") {
		t.Errorf("got %v", err)
	}
}
