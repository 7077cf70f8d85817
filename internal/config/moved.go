package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/schema"
)

// FormerAddresses returns a block's own address, such as aws_vpc.main or module.app, and
// then those that the module's moved blocks say it had before.
func (m *Module) FormerAddresses(address string) []string {
	addresses := []string{address}
	blocks, _ := m.Find("moved", "from") // the file's fault is reported where it is read
	for i := 0; i < len(addresses); i++ {
		for _, block := range blocks {
			if from := movedAddress(block, "from"); movedAddress(block, "to") == addresses[i] && !slices.Contains(addresses, from) {
				addresses = append(addresses, from)
			}
		}
	}
	return addresses
}

// movedAddress leaves out the instance keys.
func movedAddress(block Declaration, side string) string {
	expr := Argument([]Declaration{block}, side)
	if expr == nil {
		return ""
	}
	traversal, _ := hcl.AbsTraversalForExpr(expr)
	return slices.DeleteFunc(schema.PathOf(traversal), func(step schema.Step) bool { return step.Kind != schema.AttrStep }).String()
}
