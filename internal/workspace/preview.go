package workspace

import (
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
)

// Preview returns the edits of one proposal, or nil if it would be refused.
func (m *Module) Preview(p *edit.Proposal) []outcome.Edit {
	if m.checkAllowed(p) != nil {
		return nil
	}
	return m.Edits.Preview(p)
}
