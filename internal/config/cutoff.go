package config

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// NoteCutOff records that a limit left an expression unknown or incomplete. It is
// safe for concurrent use.
func (m *Module) NoteCutOff(at hcl.Range) { m.Project.cutOffs.Store(at, true) }

// CutOffs returns each expression that met a limit once, by file and position.
func (p *Project) CutOffs() []hcl.Range {
	var ranges []hcl.Range
	for at := range p.cutOffs.Range {
		ranges = append(ranges, at.(hcl.Range))
	}
	slices.SortFunc(ranges, func(a, b hcl.Range) int {
		return cmp.Or(cmp.Compare(a.Filename, b.Filename),
			cmp.Compare(a.Start.Byte, b.Start.Byte), cmp.Compare(a.End.Byte, b.End.Byte))
	})
	return ranges
}
