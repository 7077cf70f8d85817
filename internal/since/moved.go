package since

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/schema"
)

// earlier returns the instance that the earlier revision has for this one, under any address, or nil if it is new.
func (in *instance) earlier() *instance {
	d := in.module.deployment
	if d.earlier == nil {
		return nil
	}
	addresses, seen := []address{in.address()}, map[string]bool{}
	for i := 0; i < len(addresses) && d.Spend(1); i++ {
		if found := d.earlier.root.find(addresses[i], in.resource); found != nil {
			// Terraform moves a first instance by itself when count comes or goes, unless a block moves the resource.
			last := addresses[i][len(addresses[i])-1]
			if i > 0 && found.key != anyKey && last != anyKey && (found.key == "") == isKey(last) {
				return nil
			}
			return found
		}
		for m := in.module; m != nil; m = m.parent() {
			for _, from := range m.movedTo(addresses[i]) {
				if !seen[from.String()] {
					seen[from.String()], addresses = true, append(addresses, from)
				}
			}
		}
	}
	return nil
}

func (m *module) parent() *module {
	if m.call == nil {
		return nil
	}
	return m.call.module
}

// movedTo returns the addresses from which the module's moved blocks lead to one.
func (m *module) movedTo(at address) (sources []address) {
	start := len(m.address)
	if len(m.moves()) == 0 || len(at) <= start || !slices.Equal(at[:start], m.address) {
		return nil
	}
	for end := start + 2; end <= len(at); end++ {
		for _, from := range m.moves()[at[start:end].String()] {
			sources = append(sources, slices.Concat(m.address, from, at[end:]))
		}
	}
	return sources
}

// find returns the instance at an address below the module, or nil. Where either revision does not know its keys,
// any instance will do.
func (m *module) find(at address, like *config.Resource) *instance {
	length, key := 2, ""
	if len(at) > 0 && at[0] == "data" {
		length = 3
	}
	if len(at) < length {
		return nil
	}
	b, rest := m.block(at[:length], like), at[length:]
	if len(rest) > 0 && isKey(rest[0]) {
		key, rest = rest[0], rest[1:]
	}
	if b == nil {
		return nil
	}
	found := b.byKey[key]
	switch isFirst := key == "" || key == "[0]"; {
	case found != nil:
	case isFirst && b.child == nil && b.repetition != "for_each" && b.instances != nil:
		found = b.instances[0]
	case b.isOpen && (key != "" || b.child == nil) || key == anyKey && b.isOptional():
		found = b.other
	case key == anyKey && b.instances != nil:
		found = b.instances[0]
	}
	if found == nil || len(rest) == 0 {
		return found
	}
	if found.inside() == nil {
		return nil
	}
	return found.inside().find(rest, like)
}

func readMoves(blocks []config.Declaration) map[string][]address {
	spell := func(step schema.Step) string { return schema.Path{step}.String() }
	side := func(block config.Declaration, name string) address {
		expr := config.Argument([]config.Declaration{block}, name)
		if expr == nil {
			return nil
		}
		traversal, _ := hcl.AbsTraversalForExpr(expr)
		return address{}.with(lists.Map(schema.PathOf(traversal), spell)...)
	}
	moves := map[string][]address{}
	for _, block := range blocks {
		if from, to := side(block, "from"), side(block, "to"); len(from) > 0 && len(to) > 0 {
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
		for _, from := range lists.Sorted(c.renames()[names[i]]) {
			if !seen[from] {
				seen[from], names = true, append(names, from)
			}
		}
	}
	return names
}
