package since

import (
	"slices"
	"strings"
	"sync"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/lists"
)

// code finds a module's blocks by name. Each part is read on first use. A file's fault is reported where it is checked.
type code struct {
	// resources holds two of one name where Terraform and OpenTofu see it differently.
	resources     func() map[string][]*config.Resource
	withEntries   func() []*config.Resource
	data, outputs func() map[string][]config.Declaration
	calls         func() map[string][]*config.ModuleCall
	// moves holds the addresses that moved blocks lead from, by the one that they lead to. Renames is the same
	// without instance keys.
	moves   func() map[string][]address
	renames func() map[string][]string
}

func (b *Base) codeOf(m *env.Module) *code {
	return b.codes.Value(m, func() *code {
		find := func(blockType string) []config.Declaration {
			blocks, _ := m.Find(blockType, blockType)
			return blocks
		}
		c := &code{}
		c.resources = sync.OnceValue(func() map[string][]*config.Resource {
			return byName(m.Resources(find("resource")), func(r *config.Resource) string { return r.Local().String() })
		})
		c.withEntries = sync.OnceValue(func() []*config.Resource { return c.readWithEntries(m) })
		c.data = sync.OnceValue(func() map[string][]config.Declaration { return byName(find("data"), labelsOf) })
		c.outputs = sync.OnceValue(func() map[string][]config.Declaration { return byName(find("output"), labelsOf) })
		c.calls = sync.OnceValue(func() map[string][]*config.ModuleCall {
			calls, _ := m.Calls()
			return byName(calls, func(call *config.ModuleCall) string { return call.Name })
		})
		c.moves = sync.OnceValue(func() map[string][]address { return readMoves(find("moved")) })
		c.renames = sync.OnceValue(c.readRenames)
		return c
	})
}

func byName[Item any](items []Item, nameOf func(Item) string) map[string][]Item {
	found := map[string][]Item{}
	for _, item := range items {
		found[nameOf(item)] = append(found[nameOf(item)], item)
	}
	return found
}

func labelsOf(block config.Declaration) string { return strings.Join(block.Labels, ".") }

func (c *code) readWithEntries(m *env.Module) (found []*config.Resource) {
	blocks, _ := m.Find("resource", "ignore_changes")
	for _, name := range lists.Distinct(lists.Map(blocks, labelsOf)) {
		found = append(found, c.resources()[name]...)
	}
	return lists.Filter(found, func(r *config.Resource) bool { return r.Load() == nil })
}

// versionFor picks the resource that the same programs read as a file, so x.tf and x.tofu each meet their own past.
func versionFor(file *config.File, versions []*config.Resource) *config.Resource {
	isAlike := func(r *config.Resource) bool { return r.Parts[0].File.OnlyReader() == file.OnlyReader() }
	return versions[max(slices.IndexFunc(versions, isAlike), 0)]
}
