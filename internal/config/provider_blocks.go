package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/outcome"
)

// ProviderBlock is a provider configuration together with its overrides.
type ProviderBlock struct {
	// Name is the local name, then a dot and the alias if there is one.
	Name   string
	Source string
	Parts  []Declaration
}

// Place is where the block is declared.
func (b *ProviderBlock) Place() outcome.Place {
	return outcome.At(b.Parts[0].Range, providerPrefix+b.Name)
}

const providerPrefix = "provider."

// IsProviderAddress reports whether the resource of a place is a provider block.
func IsProviderAddress(address string) bool { return strings.HasPrefix(address, providerPrefix) }

// IsEmpty reports whether the block configures nothing. In a called module, such
// a block stands for the caller's.
func (b *ProviderBlock) IsEmpty() bool {
	return !slices.ContainsFunc(b.Parts, func(part Declaration) bool {
		body, err := part.Outline()
		if err != nil {
			return true
		}
		_, diags := body.Content(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "alias"}, {Name: "version"}}})
		return diags.HasErrors()
	})
}

// Providers returns the module's provider configurations.
func (m *Module) Providers() ([]*ProviderBlock, error) {
	declarations, err := m.Find("provider", "provider")
	if err != nil {
		return nil, err
	}
	var providers []*ProviderBlock
	for _, declaration := range declarations {
		if _, err := declaration.Outline(); err != nil {
			return nil, err
		}
		if len(declaration.Labels) != 1 {
			continue
		}
		name := strings.TrimSuffix(declaration.Labels[0]+"."+declaration.Literal("alias"), ".")
		overridden := false
		for _, provider := range providers {
			if declaration.File.IsOverride && provider.Name == name {
				provider.Parts, overridden = append(provider.Parts, declaration), true
			}
		}
		if !overridden {
			address, err := m.ProviderSource(declaration.Labels[0])
			if err != nil {
				return nil, err
			}
			providers = append(providers, &ProviderBlock{name, address, []Declaration{declaration}})
		}
	}
	return providers, nil
}
