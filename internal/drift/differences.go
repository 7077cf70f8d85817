package drift

import (
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
)

// Difference is one thing that a plan would change in one instance.
type Difference struct {
	// Root is the directory that the plan was given for, and Instance an address in it.
	Root, Instance string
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
	return Difference{l.instance.plan.root, l.instance.Address, name, l.instance.Action, l.cause(), l.replaces, l.deletesKey}
}
