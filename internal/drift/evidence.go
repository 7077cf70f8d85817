package drift

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// entryID names an entry in the same way in every mapping.
type entryID struct {
	module, file, resource string
	start                  int
}

func idOf(r *config.Resource, entry rewrite.Entry) entryID {
	return entryID{r.Module.ID(), r.Active().File.Path, r.Type + "." + r.Name, entry.Range.Start.Byte}
}

// evidence is what the plans without any entries show of one entry.
type evidence struct {
	hides []hiddenLeaf
	// doubt says why some existing instance cannot be judged.
	doubt string
	// exists and isNew are set if some instance does, or is yet to be created.
	exists, isNew bool
}

type hiddenLeaf struct {
	leaf
	configured bool
}

// The reasons for an unknown verdict.
const (
	doubtReplaced  = "the plan replaces the resource already"
	doubtLifted    = "without its entries the resource would be replaced, which blurs every other difference"
	doubtUnknown   = "the configured value is not known until apply"
	doubtUpstream  = "the configured value may come from another resource that changes without its entries"
	doubtElsewhere = "the configured value holds an absolute path, which differs in a trial"
	doubtUntried   = "the plan that would confirm the verdict failed"
	doubtDisproved = "a trial with fewer or narrower entries changed the plan of this resource, or of one that shares values with it"
	doubtBlind     = "the provider's schema is not at hand"
)

// gatherer weighs one plan without entries against the same root's plan with them.
type gatherer struct {
	*Audit
	plan    *rootPlan
	control map[string]*instance
	// moved holds, by block address, the instances that change only without their entries.
	moved map[string][]*instance
}

func (a *Audit) gather(plan *rootPlan) {
	g := gatherer{a, plan, map[string]*instance{}, map[string][]*instance{}}
	for _, each := range a.control.planOf(plan.rootPath).instances {
		g.control[each.Address] = each
	}
	for _, each := range plan.instances {
		if len(g.revealed(each)) > 0 {
			g.moved[each.blockAddress()] = append(g.moved[each.blockAddress()], each)
		}
	}
	for _, each := range plan.instances {
		if each.r != nil && each.r.Mentions("ignore_changes") && each.r.Load() == nil { // Lift has reported the error
			g.weigh(each)
		}
	}
}

func (m *Mapping) planOf(rootPath string) *rootPlan {
	return m.plans[slices.IndexFunc(m.plans, func(p *rootPlan) bool { return p.rootPath == rootPath })]
}

// revealed returns the leaves that an instance has only without entries.
func (g gatherer) revealed(of *instance) []leaf {
	before := g.control[of.Address]
	return slices.DeleteFunc(slices.Clone(of.leaves), func(l leaf) bool {
		return l.kind == toldOf || l.unlisted || before != nil && slices.ContainsFunc(before.leaves, func(other leaf) bool {
			return slices.Equal(other.path, l.path) && slices.Equal(other.inner, l.inner) && other.replaces == l.replaces
		})
	})
}

func (g gatherer) weigh(of *instance) {
	covers := provider.Frozen(of.r) // a difference counts for the narrowest, so of two that overlap only one is idle
	for _, entry := range of.r.Active().Entries() {
		found := g.evidenceOf(of.r, entry)
		found.exists, found.isNew = found.exists || of.Exists(), found.isNew || !of.Exists()
		switch before := g.control[of.Address]; {
		case before != nil && before.Action == planfile.Replaced:
			found.doubt = doubtReplaced
			covers = nil
		case of.Action == planfile.Replaced:
			found.doubt = doubtLifted
		case of.blind:
			found.doubt = doubtBlind
		}
	}
	for _, l := range g.revealed(of) {
		if of.Action == planfile.Replaced && !l.replaces {
			continue
		}
		for _, c := range covers {
			if c.Ignores.Covers(l.path) {
				g.record(c, l)
				break
			}
		}
	}
	g.weighInside(of, covers)
}

// weighInside looks at the entries inside a value that the plan is only compared at whole.
func (g gatherer) weighInside(of *instance, covers []rewrite.Effect) {
	for _, c := range covers {
		i := slices.IndexFunc(of.leaves, func(l leaf) bool {
			return l.kind != toldOf && len(l.path) < len(c.Ignores) && l.path.Covers(c.Ignores)
		})
		if i < 0 || of.Action == planfile.Replaced && !of.leaves[i].replaces {
			continue
		}
		inner, v := of.leaves[i], of.State.At(c.Ignores)
		inner.path, inner.inner, inner.deletesKey = c.Ignores, nil, !planfile.IsPresent(v.Planned)
		if inner.isUnknown = planfile.IsMarked(of.State.Unknown, c.Ignores); inner.isUnknown || !planfile.Same(v.Live, v.Planned) {
			g.record(c, inner)
		}
	}
}

func (g gatherer) record(c rewrite.Effect, l leaf) {
	found, planned := g.evidenceOf(l.instance.r, c.Entry), l.instance.State.At(l.path).Planned
	switch {
	case g.mayComeFromUpstream(l):
		found.doubt = doubtUpstream
	case (l.isUnknown || l.kind == underUnknown) && l.movesBy.name == "":
		found.doubt = doubtUnknown
	case strings.Contains(planfile.Text(planned), g.plan.trial.StandIn):
		found.doubt = doubtElsewhere
	default:
		found.hides = append(found.hides, hiddenLeaf{l, isConfigured(l)})
	}
}

// mayComeFromUpstream reports whether a leaf may be there only because another resource has lost its entries.
func (g gatherer) mayComeFromUpstream(l leaf) bool {
	of := l.instance
	var upstream []*instance
	for _, address := range of.DependsOn() {
		upstream = append(upstream, g.moved[address]...)
	}
	expr, unset := of.r.Written(l.path)
	if upstream == nil || unset || l.deletesKey || expr != nil && of.in.scope.Instance(of.r.Argument("for_each"), of.Key).Value(expr).IsWhollyKnown() {
		return false
	}
	planned := planfile.Text(of.State.At(l.path).Planned)
	return slices.ContainsFunc(upstream, func(above *instance) bool {
		return l.isUnknown || above.Action == planfile.Replaced || slices.ContainsFunc(g.revealed(above), func(change leaf) bool {
			moved := planfile.Text(above.State.At(change.path).Planned)
			return moved != "" && (strings.Contains(planned, moved) || strings.Contains(moved, planned))
		})
	})
}

// isConfigured reports whether the configuration sets a value at a leaf that the live object lacks.
func isConfigured(l leaf) bool {
	v := l.instance.State.At(l.path)
	_, unset := l.instance.r.Written(l.path)
	_, isKey := l.path.FinalKey()
	switch live := v.Live.Array(); {
	case l.deletesKey:
		return false
	case isKey || l.isUnknown || len(l.path) == 1 && l.path[0].Name == provider.DefaultsOf(l.instance.r).Merged:
		return true // the value may come from the provider's defaults
	case unset || !planfile.IsPresent(v.Planned):
		return false
	case l.whole == outcome.WholeList && v.Planned.Get("0.name").String() != "":
		return lacksNamedElement(l.instance.r, l.path, v)
	case !v.Planned.IsArray() || len(live) <= len(v.Planned.Array()):
		return true
	default: // Others have added elements.
		return l.kind != inexact && slices.ContainsFunc(v.Planned.Array(), func(planned gjson.Result) bool {
			return !slices.ContainsFunc(live, func(each gjson.Result) bool { return planfile.Same(each, planned) })
		})
	}
}

// lacksNamedElement looks for each configured element by its name, since others may have put theirs
// first. It compares only what the source sets, as the provider fills in the rest by position.
func lacksNamedElement(r *config.Resource, list schema.Path, v planfile.Values) bool {
	live := v.Live.Array()
	for position, planned := range v.Planned.Array() {
		i := slices.IndexFunc(live, func(each gjson.Result) bool { return each.Get("name").Raw == planned.Get("name").Raw })
		for name, value := range planned.Map() {
			_, unset := r.Written(list.Index(position).Attr(name))
			if i < 0 || !unset && value.Type != gjson.JSON && !planfile.Same(value, live[i].Get(gjson.Escape(name))) {
				return true
			}
		}
	}
	return false
}
