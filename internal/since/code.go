package since

import (
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/schema"
)

// code finds a module's blocks by name. Each part is read on first use. A file's fault is reported where it is checked.
type code struct {
	// resources holds two of one name where Terraform and OpenTofu see it differently.
	resources     func() map[string][]*config.Resource
	withEntries   func() []*config.Resource
	data, outputs func() map[string][]config.Declaration
	calls         func() map[string]*config.ModuleCall
	// moves holds the addresses that moved blocks lead from, by the one that they lead to. Renames is the same
	// without instance keys.
	moves   func() map[string][]address
	renames func() map[string][]string
}

func (b *Base) codeOf(m *env.Module) *code {
	return b.codes.Value(m, func() *code {
		c := &code{}
		c.resources = sync.OnceValue(func() map[string][]*config.Resource {
			blocks, _ := m.Find("resource", "resource")
			byName := map[string][]*config.Resource{}
			for _, r := range m.Resources(blocks) {
				byName[r.Local().String()] = append(byName[r.Local().String()], r)
			}
			return byName
		})
		c.withEntries = sync.OnceValue(func() []*config.Resource { return c.readWithEntries(m) })
		c.data = sync.OnceValue(func() map[string][]config.Declaration { return blocksByName(m, "data") })
		c.outputs = sync.OnceValue(func() map[string][]config.Declaration { return blocksByName(m, "output") })
		c.calls = sync.OnceValue(func() map[string]*config.ModuleCall {
			calls, _ := m.Calls()
			byName := map[string]*config.ModuleCall{}
			for _, call := range calls {
				byName[call.Name] = call
			}
			return byName
		})
		c.moves, c.renames = sync.OnceValue(func() map[string][]address { return readMoves(m) }),
			sync.OnceValue(c.readRenames)
		return c
	})
}

func blocksByName(m *env.Module, blockType string) map[string][]config.Declaration {
	blocks, _ := m.Find(blockType, blockType)
	byName := map[string][]config.Declaration{}
	for _, block := range blocks {
		name := strings.Join(block.Labels, ".")
		byName[name] = append(byName[name], block)
	}
	return byName
}

func (c *code) readWithEntries(m *env.Module) (found []*config.Resource) {
	blocks, _ := m.Find("resource", "ignore_changes")
	seen := map[*config.Resource]bool{}
	for _, block := range blocks {
		for _, r := range c.resources()[strings.Join(block.Labels, ".")] {
			if !seen[r] && r.Load() == nil {
				seen[r], found = true, append(found, r)
			}
		}
	}
	return found
}

// versionFor picks the resource that the same programs read as a file, so x.tf and x.tofu each meet their own past.
func versionFor(file *config.File, versions []*config.Resource) *config.Resource {
	isAlike := func(r *config.Resource) bool { return r.Parts[0].File.OnlyReader() == file.OnlyReader() }
	return versions[max(slices.IndexFunc(versions, isAlike), 0)]
}

// address holds the steps of an address, as in module, app, ["a"], aws_vpc, main, [0].
type address []string

// anyKey is the key of the instance that stands for those which the source does not tell.
const anyKey = "[*]"

func isKey(step string) bool { return step[0] == '[' }

func (a address) with(steps ...string) address {
	return slices.DeleteFunc(slices.Concat(a, steps), func(step string) bool { return step == "" })
}

func (a address) String() string {
	var text strings.Builder
	for i, step := range a {
		if i > 0 && !isKey(step) {
			text.WriteByte('.')
		}
		text.WriteString(step)
	}
	return text.String()
}

func (a address) withoutKeys() address { return slices.DeleteFunc(slices.Clone(a), isKey) }

func readMoves(m *env.Module) map[string][]address {
	side := func(block config.Declaration, name string) (found address) {
		expr := config.Argument([]config.Declaration{block}, name)
		if expr == nil {
			return nil
		}
		traversal, _ := hcl.AbsTraversalForExpr(expr)
		for _, step := range schema.PathOf(traversal) {
			found = append(found, schema.Path{step}.String())
		}
		return found.with()
	}
	blocks, _ := m.Find("moved", "moved")
	moves := map[string][]address{}
	for _, block := range blocks {
		if from, to := side(block, "from"), side(block, "to"); from != nil && to != nil {
			moves[to.String()] = append(moves[to.String()], from)
		}
	}
	return moves
}

func (c *code) readRenames() map[string][]string {
	renames := map[string][]string{}
	for to, sources := range c.moves() {
		name, _, _ := strings.Cut(to, "[")
		for _, from := range sources {
			renames[name] = append(renames[name], from.withoutKeys().String())
		}
	}
	return renames
}

// formerNames returns a resource's own name, such as aws_vpc.main, and then those that it had before.
func (c *code) formerNames(name string) []string {
	names, seen := []string{name}, map[string]bool{name: true}
	for i := 0; i < len(names); i++ {
		for _, from := range slices.Sorted(slices.Values(c.renames()[names[i]])) {
			if !seen[from] {
				seen[from], names = true, append(names, from)
			}
		}
	}
	return names
}
