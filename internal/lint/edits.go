package lint

import (
	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
)

// Each preview edits and parses the whole block, so a long list would cost its square.
const maxPreviews = 20

// withEdits gives each fix the edits that make it on the list as it stands.
func (s *subject) withEdits(problems []problem) []problem {
	previews := 0
	for _, p := range problems {
		if !s.Previews || previews == maxPreviews {
			break
		}
		if p.fix == nil || !s.shows(p) {
			continue
		}
		proposal := edit.To(s.r)
		if proposal.List = p.fix.list; proposal.List == nil {
			proposal.List = s.list.Clone()
			proposal.List.Replace(p.fix.position, p.fix.paths, "")
		}
		p.fix.Edits = s.module.Preview(proposal)
		previews++
	}
	return problems
}

// settingEdits returns the edits that add one setting to a provider block.
func (c *checker) settingEdits(block *config.ProviderBlock, setting provider.Setting) []outcome.Edit {
	if !c.Previews {
		return nil
	}
	proposal, err := provider.ProposeSettings(block, []provider.Setting{setting}, outcome.Add)
	if err != nil {
		return nil // --fix says why
	}
	return c.module.Preview(proposal)
}
