package provider

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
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
	// Matches reports whether the setting covers a key.
	Matches func(key string) bool

	inspect func(*workspace.Module, *workspace.ProviderBlock) (*Remark, error)
}

// SettingFor translates a pattern such as metadata.annotations["a/*"].
func SettingFor(pattern schema.Pattern) (Setting, error) {
	names := pattern.Names()
	if len(names) >= 2 {
		key, parents := names[len(names)-1], names[:len(names)-1]
		if slices.Equal(parents, []string{"tags"}) {
			return awsSetting(key)
		}
		if isKubernetesMap(parents) {
			return kubernetesSetting(parents, key)
		}
	}
	return Setting{}, outcome.Refuse(fmt.Sprintf("no provider has a setting for %s", pattern),
		`--on-provider takes metadata.annotations["k"] or metadata.labels["k"] for kubernetes, and tags["k"] for aws; `+
			"elsewhere, add each exact key to the resources")
}

// GlobAdvice says what to do about a pattern whose key has a *. It offers
// --on-provider only if that would work for the provider at an address, which is
// "" where it is not known.
func GlobAdvice(pattern schema.Pattern, address string) string {
	setting, err := SettingFor(pattern)
	if err != nil || address != "" && !setting.AppliesTo(address) {
		return "name each key; tfignore from-plan finds them"
	}
	names := pattern.Names()
	return fmt.Sprintf("name each key, or put the pattern in the %s provider's block: tfignore add --on-provider %s",
		setting.Provider, outcome.ShellWord(setting.Map.Key(names[len(names)-1]).String()))
}

// Name is the list's name, after its block's if it has one.
func (s Setting) Name() string {
	if s.Block == "" {
		return s.Argument
	}
	return s.Block + "." + s.Argument
}

// AppliesTo reports whether a provider, given by its address, has the setting.
func (s Setting) AppliesTo(address string) bool { return address == "hashicorp/"+s.Provider }

// Elsewhere says what to do on a provider that has the map but no such setting.
func (s Setting) Elsewhere(address string) *Remark {
	if s.Provider == "aws" && address == "hashicorp/azurerm" {
		return &Remark{"azurerm has no provider-wide setting for tags", `add each key to the resources, as in tfignore add -t 'azurerm_*' 'tags["CreatedOn"]'`}
	}
	return nil
}

// HarmsConfigured reports whether the setting must not match a configured key.
func (s Setting) HarmsConfigured() bool { return s.inspect != nil }

// Inspect refuses a setting that would do harm in a provider block, and remarks
// where harm cannot be ruled out.
func (s Setting) Inspect(m *workspace.Module, block *workspace.ProviderBlock) (*Remark, error) {
	if s.inspect == nil {
		return nil, nil
	}
	return s.inspect(m, block)
}

// ComputedListError is the refusal for a list that is not written out.
type ComputedListError struct{ error }

func (e ComputedListError) Unwrap() error { return e.error }

// Locate returns the part of a provider block whose list is in effect, and that
// list's strings, with "" for any that is computed.
func (s Setting) Locate(block *workspace.ProviderBlock) (workspace.Declaration, []string, error) {
	computed := ComputedListError{outcome.Refuse(s.Name()+" is built by an expression, so it cannot be edited",
		"put "+source.Quote(s.Value)+" in it yourself, or add exact entries to the resources")}
	for _, part := range slices.Backward(block.Parts) {
		body, err := part.Body()
		if err != nil {
			return part, nil, err
		}
		if s.Block != "" {
			if source.Dynamic(body, s.Block) != nil {
				return part, nil, computed
			}
			nested := source.Nested(body, s.Block, 0)
			if len(nested) == 0 {
				continue
			}
			body = nested[0].Body
		}
		expr := source.Argument(body, s.Argument)
		if expr == nil && s.Block == "" {
			continue
		}
		if source.IsUnset(expr) {
			return part, nil, nil
		}
		elements, diags := hcl.ExprList(expr)
		if diags.HasErrors() {
			return part, nil, computed
		}
		values := make([]string, len(elements))
		for i, element := range elements {
			values[i], _ = source.String(element)
		}
		return part, values, nil
	}
	return block.Parts[0], nil, nil
}

// IsNull reports whether a part of a provider block sets the list to null.
func (s Setting) IsNull(part workspace.Declaration) bool {
	body, err := part.Body()
	if err != nil {
		return false
	}
	for _, nested := range source.Nested(body, s.Block, 0) {
		body = nested.Body
	}
	expr := source.Argument(body, s.Argument)
	return expr != nil && source.IsUnset(expr)
}
