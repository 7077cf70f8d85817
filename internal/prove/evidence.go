package prove

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// entryID names an entry in the same way in every set of plans.
type entryID struct {
	module, file string
	resource     config.Address
	start        int
}

func idOf(r *config.Resource, entry rewrite.Entry) entryID {
	return entryID{r.Module.ID(), r.Active().File.Path, r.Local(), entry.Range.Start.Byte}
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
	plan.Leaf
	configured bool
}

// The reasons for an unknown verdict.
const (
	doubtReplaced     = "the plan replaces the resource already"
	doubtWouldReplace = "without its entries the resource would be replaced, which blurs every other difference"
	doubtUnknown      = "the configured value is not known until apply"
	doubtUpstream     = "the configured value may come from another resource that changes without its entries"
	doubtElsewhere    = "the configured value holds an absolute path, which differs in a trial"
	doubtUntried      = "the plan that would confirm the verdict failed"
	doubtDisproved    = "a trial with fewer or narrower entries changed the plan of this resource, " +
		"or of one that shares values with it"
	doubtBlind = "the provider's schema is not at hand"
)

// gatherer weighs one plan without entries against the same root's plan with them.
type gatherer struct {
	*audit
	plan    *plan.Plan
	control map[string]*plan.Instance
	// moved holds, by block address, the instances that change only without their entries.
	moved map[string][]*plan.Instance
}

func (a *audit) gather(p *plan.Plan) {
	g := gatherer{a, p, map[string]*plan.Instance{}, map[string][]*plan.Instance{}}
	same := slices.IndexFunc(a.control.Plans, func(other *plan.Plan) bool { return other.Env == p.Env })
	for _, each := range a.control.Plans[same].Instances {
		g.control[each.Address] = each
	}
	for _, each := range p.Instances {
		if len(g.revealed(each)) > 0 {
			g.moved[each.BlockAddress()] = append(g.moved[each.BlockAddress()], each)
		}
	}
	for _, each := range p.Instances {
		// WithoutEntries has reported the error.
		if each.Resource != nil && each.Resource.Mentions("ignore_changes") && each.Resource.Load() == nil {
			g.weigh(each)
		}
	}
}

// revealed returns the leaves that an instance has only without entries.
func (g gatherer) revealed(of *plan.Instance) []plan.Leaf {
	before := g.control[of.Address]
	return slices.DeleteFunc(slices.Clone(of.Leaves), func(l plan.Leaf) bool {
		return l.Kind == plan.Described || l.Unlisted ||
			before != nil && slices.ContainsFunc(before.Leaves, func(other plan.Leaf) bool {
				return slices.Equal(other.Path, l.Path) && slices.Equal(other.Inner, l.Inner) &&
					other.Replaces == l.Replaces
			})
	})
}

func (g gatherer) weigh(of *plan.Instance) {
	// A difference counts for the narrowest, so of two that overlap only one is idle.
	covers := provider.Frozen(of.Resource)
	for _, entry := range of.Resource.Active().Entries() {
		found := g.evidenceOf(of.Resource, entry)
		found.exists, found.isNew = found.exists || of.Exists(), found.isNew || !of.Exists()
		switch before := g.control[of.Address]; {
		case before != nil && before.Action == planfile.Replaced:
			found.doubt = doubtReplaced
			covers = nil
		case of.Action == planfile.Replaced:
			found.doubt = doubtWouldReplace
		case of.LacksSchema:
			found.doubt = doubtBlind
		}
	}
	for _, l := range g.revealed(of) {
		if of.Action == planfile.Replaced && !l.Replaces {
			continue
		}
		for _, c := range covers {
			if c.Ignores.Covers(l.Path) {
				g.record(c, l)
				break
			}
		}
	}
	g.weighInside(of, covers)
}

// weighInside looks at the entries inside a value that the plan is only compared at whole.
func (g gatherer) weighInside(of *plan.Instance, covers []rewrite.Effect) {
	for _, c := range covers {
		i := slices.IndexFunc(of.Leaves, func(l plan.Leaf) bool {
			return l.Kind != plan.Described && len(l.Path) < len(c.Ignores) && l.Path.Covers(c.Ignores)
		})
		if i < 0 || of.Action == planfile.Replaced && !of.Leaves[i].Replaces {
			continue
		}
		inner, v := of.Leaves[i], of.State.At(c.Ignores)
		inner.Path, inner.Inner, inner.DeletesKey = c.Ignores, nil, !planfile.IsPresent(v.Planned)
		if inner.IsUnknown = planfile.IsMarked(of.State.Unknown, c.Ignores); inner.IsUnknown ||
			!planfile.Same(v.Live, v.Planned) {
			g.record(c, inner)
		}
	}
}

func (g gatherer) record(c rewrite.Effect, l plan.Leaf) {
	found, planned := g.evidenceOf(l.Instance.Resource, c.Entry), l.Instance.State.At(l.Path).Planned
	switch {
	case g.mayComeFromUpstream(l):
		found.doubt = doubtUpstream
	case (l.IsUnknown || l.Kind == plan.UnderUnknown) && l.MovesBy == "":
		found.doubt = doubtUnknown
	case strings.Contains(planfile.Text(planned), g.plan.Trial.StandIn):
		found.doubt = doubtElsewhere
	default:
		found.hides = append(found.hides, hiddenLeaf{l, isConfigured(l)})
	}
}

// mayComeFromUpstream reports whether a leaf may be there only because another resource has lost its entries.
func (g gatherer) mayComeFromUpstream(l plan.Leaf) bool {
	of := l.Instance
	var upstream []*plan.Instance
	for _, address := range of.DependsOn() {
		upstream = append(upstream, g.moved[address]...)
	}
	expr, unset := of.Resource.Written(l.Path)
	if upstream == nil || unset || l.DeletesKey || expr != nil && of.Scope().Value(expr).IsWhollyKnown() {
		return false
	}
	planned := planfile.Text(of.State.At(l.Path).Planned)
	return slices.ContainsFunc(upstream, func(above *plan.Instance) bool {
		return l.IsUnknown || above.Action == planfile.Replaced ||
			slices.ContainsFunc(g.revealed(above), func(change plan.Leaf) bool {
				moved := planfile.Text(above.State.At(change.Path).Planned)
				return moved != "" && (strings.Contains(planned, moved) || strings.Contains(moved, planned))
			})
	})
}

// isConfigured reports whether the configuration sets a value at a leaf that the live object lacks.
func isConfigured(l plan.Leaf) bool {
	v := l.Instance.State.At(l.Path)
	_, unset := l.Instance.Resource.Written(l.Path)
	_, isKey := l.Path.FinalKey()
	switch live := v.Live.Array(); {
	case l.DeletesKey:
		return false
	case isKey || l.IsUnknown || len(l.Path) == 1 && l.Path[0].Name == provider.DefaultsOf(l.Instance.Resource).Merged:
		return true // the value may come from the provider's defaults
	case unset || !planfile.IsPresent(v.Planned):
		return false
	case l.Whole == outcome.WholeList && v.Planned.Get("0.name").String() != "":
		return lacksNamedElement(l.Instance.Resource, l.Path, v)
	case !v.Planned.IsArray() || len(live) <= len(v.Planned.Array()):
		return true
	default: // Others have added elements.
		return l.Kind != plan.Inexact && slices.ContainsFunc(v.Planned.Array(), func(planned gjson.Result) bool {
			return !slices.ContainsFunc(live, func(each gjson.Result) bool { return planfile.Same(each, planned) })
		})
	}
}

// lacksNamedElement looks for each configured element by its name, since others may have put theirs
// first. It compares only what the source sets, as the provider fills in the rest by position.
func lacksNamedElement(r *config.Resource, list schema.Path, v planfile.Values) bool {
	live := v.Live.Array()
	for position, planned := range v.Planned.Array() {
		i := slices.IndexFunc(live, func(each gjson.Result) bool {
			return each.Get("name").Raw == planned.Get("name").Raw
		})
		for name, value := range planned.Map() {
			_, unset := r.Written(list.Index(position).Attr(name))
			if i < 0 || !unset && value.Type != gjson.JSON && !planfile.Same(value, live[i].Get(gjson.Escape(name))) {
				return true
			}
		}
	}
	return false
}
