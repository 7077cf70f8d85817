package plan

import (
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/policy"
)

// Difference is one thing that a plan would change in one instance.
type Difference struct {
	Env *env.Environment
	// Instance is an address in that environment.
	Instance string
	// Name is how lists of remaining differences call the instance, and Block is its address without keys.
	Name, Block string
	// Path is "" for the whole instance. A key that may be a secret is masked, so
	// two differences may be equal.
	Path string
	// Action is what the plan does to the instance.
	Action               planfile.Action
	Cause                outcome.Cause
	Replaces, DeletesKey bool
	// IsEditedOnTop is set if an edit is certain, though the cause is an outside change.
	IsEditedOnTop bool
	// IsZeroForNull is set for false, 0 or "" in the place of no value, as after an import. A provider on the old SDK
	// plans that only along with another change.
	IsZeroForNull bool
	// Invokes is set if the instance's change runs an action, whose address is the path.
	Invokes bool
	// planned is as in a Leaf.
	planned uint64
}

// Differences lists all that the plans would change, whatever is selected or excluded.
func (s *Set) Differences() (all []Difference) {
	namers := map[*config.Resource]*Namer{}
	for _, p := range s.Plans {
		for _, each := range slices.Concat(p.Instances, p.Deleted) {
			if each.Action == planfile.Unchanged {
				continue
			}
			if namers[each.Resource] == nil {
				namers[each.Resource] = each.Namer()
			}
			for _, l := range each.listedLeaves() {
				name, _ := namers[each.Resource].NameOf(l.Alone())
				all = append(all, l.Difference(name))
			}
		}
		for _, aside := range p.File.Asides {
			if aside.Verb == planfile.Invoke {
				all = append(all, Difference{Env: p.Env, Instance: aside.Address, Name: aside.Address,
					Block: policy.WithoutKeys(aside.Address), Path: aside.Action, Cause: outcome.Unclear,
					Invokes: true})
			}
		}
	}
	return all
}

// Difference describes a leaf whose path is spelled as given.
func (l Leaf) Difference(path string) Difference {
	of := l.Instance
	return Difference{Env: of.Plan.Env, Instance: of.Address, Name: of.Label, Block: of.BlockAddress(),
		Path: path, Action: of.Action, Cause: l.cause(), Replaces: l.Replaces, DeletesKey: l.DeletesKey,
		IsZeroForNull: l.isZeroForNull, planned: l.Planned,
		IsEditedOnTop: l.reason() == outcome.EditedOnTop && !l.IsUnknown}
}

// Upstream returns the addresses of the blocks whose values may flow into the instance of a difference.
func (s *Set) Upstream(d Difference) []string {
	for _, p := range s.Plans {
		for _, each := range p.Instances {
			if p.Env == d.Env && each.Address == d.Instance {
				return each.DependsOn()
			}
		}
	}
	return nil
}

// Compare returns the differences that only the earlier plans have, and those that only the later ones have.
func Compare(before, after []Difference) (hidden, revealed []Difference) {
	return Without(before, after), Without(after, before)
}

// Altered returns the differences that both have, but with another planned value. An entry inside a list or a set
// that differs anyway shows only so.
func Altered(before, after []Difference) (altered []Difference) {
	planned := map[Difference][]uint64{}
	for _, d := range before {
		planned[d.identity()] = append(planned[d.identity()], d.planned)
	}
	for _, d := range after {
		if was := planned[d.identity()]; d.planned != 0 && len(was) > 0 && !slices.Contains(was, 0) &&
			!slices.Contains(was, d.planned) {
			altered = append(altered, d)
		}
	}
	return altered
}

// identity stays the same if only the instance's action, the supposed cause or the planned value has changed.
func (d Difference) identity() Difference {
	d.Action, d.Cause, d.IsEditedOnTop, d.IsZeroForNull, d.planned = 0, "", false, false, 0
	return d
}

// Without returns the differences that others does not hold.
func Without(all, others []Difference) (rest []Difference) {
	counts := lists.CountBy(others, Difference.identity)
	for _, d := range all {
		if counts[d.identity()]--; counts[d.identity()] < 0 {
			rest = append(rest, d)
		}
	}
	return rest
}
