package drift

import (
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
)

// Difference is one thing that a plan would change in one instance.
type Difference struct {
	// Root is the directory that the plan was given for, and Instance an address in it.
	Root, Instance string
	// Name is how lists of remaining differences call the instance, and Block is its address without keys.
	Name, Block string
	// Path is "" for the whole instance. A key that may be a secret is masked, so
	// two differences may be equal.
	Path string
	// Action is what the plan does to the instance.
	Action               planfile.Action
	Cause                outcome.Cause
	Replaces, DeletesKey bool
}

// Differences lists all that the plans would change, whatever is selected or excluded.
func (m *Mapping) Differences() (all []Difference) {
	namers := map[*config.Resource]*namer{}
	for _, plan := range m.plans {
		for _, each := range slices.Concat(plan.instances, plan.deleted) {
			if each.Action == planfile.Unchanged {
				continue
			}
			names := namers[each.r]
			if names == nil {
				if names = (&namer{Mapping: m, r: each.r}); each.r != nil {
					names.instances = each.block().instances
				}
				namers[each.r] = names
			}
			for _, l := range each.leaves {
				if !l.unlisted {
					name, _ := names.nameOf(candidate{l.path, []leaf{l}})
					all = append(all, l.difference(name))
				}
			}
		}
	}
	return all
}

func (l leaf) difference(name string) Difference {
	return Difference{l.instance.plan.root, l.instance.Address, l.instance.name, l.instance.blockAddress(), name, l.instance.Action, l.cause(), l.replaces, l.deletesKey}
}

// Upstream returns the addresses of the blocks whose values may flow into the instance of a difference.
func (m *Mapping) Upstream(d Difference) []string {
	for _, plan := range m.plans {
		if i := slices.IndexFunc(plan.instances, func(each *instance) bool { return plan.root == d.Root && each.Address == d.Instance }); i >= 0 {
			return plan.instances[i].DependsOn()
		}
	}
	return nil
}

// Compare returns the differences that only the earlier plans have, and those that only the later ones have.
func Compare(before, after []Difference) (hidden, revealed []Difference) {
	return Without(before, after), Without(after, before)
}

// Without returns the differences that others does not hold. One stays the same
// difference if only its instance's action, or its supposed cause, has changed.
func Without(all, others []Difference) (rest []Difference) {
	identity := func(d Difference) Difference {
		d.Action, d.Cause = 0, ""
		return d
	}
	counts := map[Difference]int{}
	for _, d := range others {
		counts[identity(d)]++
	}
	for _, d := range all {
		if counts[identity(d)]--; counts[identity(d)] < 0 {
			rest = append(rest, d)
		}
	}
	return rest
}

// Unused names the files that none of the planned roots reads.
func (m *Mapping) Unused(files []outcome.File) (names []string) {
	m.enterAll()
	for _, file := range files {
		if !m.reads(file.Path) {
			names = append(names, file.Name)
		}
	}
	return names
}

func (m *Mapping) reads(path string) bool {
	return slices.ContainsFunc(m.plans, func(p *rootPlan) bool { return p.tree.Unit != nil && p.tree.Unit.File.Path == path }) ||
		slices.ContainsFunc(m.modules, func(in *module) bool {
			return in.Path == filepath.Dir(path) || slices.ContainsFunc(in.Files, func(f *config.File) bool {
				if !f.IsLink {
					return f.Path == path
				}
				resolved, _ := m.w.FS.Resolve(f.Path)
				return resolved == path
			})
		})
}

// enterAll adds the modules that the roots call and that no instance lies in.
func (m *Mapping) enterAll() {
	for _, plan := range m.plans {
		for _, node := range plan.tree.Root.Descendants() {
			if opened, err := plan.tree.Enter(node); err == nil { // an instance in it is listed as unreached
				m.adopt(opened)
			}
		}
	}
}
