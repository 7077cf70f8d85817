package provider

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/versions"
	"github.com/tfignore/tfignore/schema"
)

// Setting is one string in a provider block's list of keys to ignore everywhere.
type Setting struct {
	// Provider is the provider's name, without its namespace.
	Provider string
	// Block is the nested block that holds the list, or "".
	Block, Argument string
	Value           string
	// Map is where a resource of the provider has such keys.
	Map schema.Path
	// Label, Comment and IsTyped are those of the rule that asks for it.
	Label, Comment string
	IsTyped        bool

	// Futile says why the setting cannot do what it is meant for, if so.
	Futile *outcome.Remark

	keys        string // a glob for those that it covers
	isCaseBlind bool
	alsoFrom    string // a namespace besides hashicorp
	since       string // the provider's first version that has it
	inspect     func(*env.Module, *config.ProviderBlock) (*outcome.Remark, error)
}

// SettingFor translates a pattern such as metadata.annotations["a/*"].
func SettingFor(pattern schema.Pattern) (Setting, error) {
	names := pattern.Names()
	for _, row := range table {
		if len(names) < 2 || row.setting == nil {
			continue
		}
		if setting, err := row.setting(names[:len(names)-1], names[len(names)-1]); err != nil {
			return Setting{}, err
		} else if setting != nil {
			return *setting, nil
		}
	}
	return Setting{}, outcome.Refuse(fmt.Sprintf("no provider has a setting for %s", pattern),
		`--on-provider takes metadata.annotations["k"] or metadata.labels["k"] for kubernetes, tags["k"] for aws, `+
			`and defined_tags["k"] for oci; `+
			"elsewhere, add each exact key to the resources")
}

// Settings returns what the rules ask of provider blocks.
func Settings(rules []policy.Rule) ([]Setting, error) {
	var settings []Setting
	for _, rule := range rules {
		if !rule.OnProvider {
			continue
		}
		for _, pattern := range rule.Entries {
			setting, err := SettingFor(pattern)
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(settings, func(s Setting) bool {
				return s.Name() == setting.Name() && s.Value == setting.Value && s.Label == rule.Label
			}) {
				setting.Label, setting.Comment, setting.IsTyped = rule.Label, rule.Comment, rule.IsTyped()
				settings = append(settings, setting)
			}
		}
	}
	return settings, nil
}

// Matches reports whether the setting covers a key.
func (s Setting) Matches(key string) bool {
	return policy.MatchKey(s.keys, key) || s.isCaseBlind && strings.EqualFold(s.keys, key)
}

// Entry is how a setting appears in a change or a finding.
func (s Setting) Entry() string { return s.Name() + " = [" + source.Quote(s.Value) + "]" }

// GlobAdvice says what to do about a pattern whose key has a *. It offers
// --on-provider only if that would work for a provider at one of the addresses.
func GlobAdvice(pattern schema.Pattern, addresses ...string) string {
	setting, err := SettingFor(pattern)
	if err != nil || !slices.ContainsFunc(addresses, setting.AppliesTo) {
		return "name each key; tfignore from-plan finds them"
	}
	names := pattern.Names()
	return fmt.Sprintf("name each key, or put the pattern in the %s provider's block: %s",
		setting.Provider, OnProviderCommand(setting.Map.Key(names[len(names)-1])))
}

// OnProviderCommand puts a key into a provider's setting.
func OnProviderCommand(key schema.Path) outcome.Command {
	return outcome.Command{Name: "add", Flags: []string{"--on-provider"}, Entry: key.String()}
}

// Name is the list's name, after its block's if it has one.
func (s Setting) Name() string {
	if s.Block == "" {
		return s.Argument
	}
	return s.Block + "." + s.Argument
}

// AppliesTo reports whether a provider, given by its address, has the setting.
func (s Setting) AppliesTo(address string) bool {
	return address == "hashicorp/"+s.Provider || address == s.alsoFrom+"/"+s.Provider
}

// Instead says what to do on a provider that has the map but no such setting.
func (s Setting) Instead(address string) (outcome.Remark, bool) {
	remark, ok := table[path.Base(address)].instead[s.Provider]
	return remark, ok
}

// HarmsConfigured reports whether the setting must not match a configured key.
func (s Setting) HarmsConfigured() bool { return s.inspect != nil }

// Inspect refuses a setting that would do harm in a provider block, and remarks
// where harm cannot be ruled out.
func (s Setting) Inspect(m *env.Module, block *config.ProviderBlock) (*outcome.Remark, error) {
	if s.since != "" && !allowedVersions(m, block).AdmitsFrom(s.since) {
		return nil, outcome.Refuse(
			fmt.Sprintf("the %s provider has %s only from %s on, and this module uses an older one", s.Provider,
				s.Name(), s.since),
			"upgrade the provider, or add each exact key to the resources")
	}
	if s.inspect == nil {
		return nil, nil
	}
	return s.inspect(m, block)
}

func allowedVersions(m *env.Module, block *config.ProviderBlock) versions.Range {
	used, _ := m.Provider(block.Parts[0].Labels[0]) // Providers has reported any error
	return versions.Parse(used.Version)
}
