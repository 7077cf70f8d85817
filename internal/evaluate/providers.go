package evaluate

import (
	"cmp"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
)

// ProviderOf follows a parsed resource's provider up through the module calls. It
// returns the configuration, or nil if none is written, and the scope that it is in.
func (s Scope) ProviderOf(r *config.Resource) (*config.ProviderBlock, Scope, error) {
	prefix, _, _ := strings.Cut(r.Type, "_")
	reference := cmp.Or(r.ProviderReference(), prefix)
	address, _ := s.config.ProviderSource(reference) // Providers fails likewise
	for ; ; s = *s.caller {
		blocks, err := s.config.Providers()
		for _, block := range blocks {
			// A default provider is inherited by its address, whatever each module calls it.
			isDefault := !strings.Contains(reference+block.Name, ".") && block.Source == address
			if (block.Name == reference || isDefault) && !block.IsEmpty() {
				return block, s.top(), nil
			}
		}
		if err != nil || s.caller == nil {
			return nil, s, err
		}
		if passed := s.call.PassedProvider(reference); passed != "" {
			reference = passed
			address, _ = s.caller.config.ProviderSource(reference)
		}
	}
}
