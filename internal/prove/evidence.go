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
	// shortened is a list that the plan shortens, and in which the entry names a lost position.
	shortened schema.Path
}

type hiddenLeaf struct {
	plan.Leaf
	configured bool
}

// The reasons for an unknown verdict.
const (
	doubtWouldReplace = "without its entries the resource would be replaced, which blurs every other difference"
	doubtUnknown      = "the configured value is not known until apply"
	doubtUpstream     = "the configured value may come from another resource that changes without its entries"
	doubtUntried      = "the plan that would confirm the verdict failed"
	doubtDisproved    = "a trial with fewer or narrower entries changed the plan of this resource, " +
		"or of one that shares values with it"
	doubtBlind = "the provider's schema is not at hand"
)

// gatherer weighs one plan without entries against the same root's plan with them.
type gatherer struct {
	*audit
	control map[string]*plan.Instance
	// moved holds, by block address, the instances that change only without their entries.
	moved       map[string][]*plan.Instance
	feedsUnsure map[*plan.Instance]bool
}

func (a *audit) gather(p *plan.Plan) {
	g := gatherer{a, map[string]*plan.Instance{}, map[string][]*plan.Instance{}, unsureReach(p)}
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

func (g gatherer) revealed(of *plan.Instance) []plan.Leaf { return revealed(g.control[of.Address], of) }

// revealed returns the leaves that an instance has only in a later plan, or there with another value. Before is nil if
// the earlier plan lacks the instance.
func revealed(before, after *plan.Instance) []plan.Leaf {
	type identity struct {
		path     string
		replaces bool
		planned  uint64
	}
	identify := func(l plan.Leaf) identity { return identity{reachOf(l).String(), l.Replaces, l.Planned} }
	known := map[identity]bool{}
	for i := 0; before != nil && i < len(before.Leaves); i++ {
		known[identify(before.Leaves[i])] = true
	}
	return slices.DeleteFunc(slices.Clone(after.Leaves), func(l plan.Leaf) bool {
		return !isListedPath(l) || known[identify(l)]
	})
}

// narrowest takes the result of provider.Frozen. A difference counts for the narrowest entry that covers it, so of
// two that overlap only one is idle.
func narrowest(covers []rewrite.Effect, path schema.Path) (found rewrite.Effect, ok bool) {
	if i := slices.IndexFunc(covers, func(c rewrite.Effect) bool { return c.Ignores.Covers(path) }); i >= 0 {
		return covers[i], true
	}
	return found, false
}

func (g gatherer) weigh(of *plan.Instance) {
	covers := provider.Frozen(of.Resource)
	for _, entry := range of.Resource.Active().Entries() {
		found := g.evidenceOf(of.Resource, entry)
		found.exists, found.isNew = found.exists || of.Exists(), found.isNew || !of.Exists()
		if list := lostPosition(of, entry.Path); list != nil {
			found.shortened = list
		}
		switch before := g.control[of.Address]; {
		case of.IsUnsure || before != nil && before.IsUnsure:
			found.doubt, covers = plan.WhyUnsure, nil
		case before != nil && before.Action == planfile.Replaced:
			found.doubt, covers = doubtReplaced, nil
		case of.Action == planfile.Replaced:
			found.doubt = doubtWouldReplace
		case of.LacksSchema:
			found.doubt = doubtBlind
		case g.feedsUnsure[of]:
			found.doubt = doubtFeedsUnsure
		}
	}
	for _, l := range g.revealed(of) {
		if of.Action == planfile.Replaced && !l.Replaces {
			continue
		}
		if c, ok := narrowest(covers, l.Path); ok {
			g.record(c, l)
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
		if i < 0 || of.Action == planfile.Replaced && !of.Leaves[i].Replaces || lostPosition(of, c.Ignores) != nil {
			continue
		}
		inner, v := of.Leaves[i], of.At(c.Ignores)
		inner.Path, inner.Inner, inner.DeletesKey = c.Ignores, nil, !planfile.IsPresent(v.Planned)
		if inner.IsUnknown = planfile.IsMarked(of.State.Unknown, c.Ignores); inner.IsUnknown ||
			!planfile.Same(v.Live, v.Planned) {
			g.record(c, inner)
		}
	}
}

// lostPosition returns the list in which a path names an element that is live and not planned, or nil. Terraform
// heeds a position only where both sides have it, so that difference is in the plan with the entry too.
func lostPosition(of *plan.Instance, path schema.Path) schema.Path {
	for at, step := range path {
		if step.Kind != schema.IndexStep || !of.IsChanged() || planfile.IsMarked(of.State.Unknown, path[:at]) {
			continue
		}
		if v := of.At(path[:at]); len(v.Planned.Array()) <= step.Index && step.Index < len(v.Live.Array()) {
			return path[:at]
		}
	}
	return nil
}

func (g gatherer) record(c rewrite.Effect, l plan.Leaf) {
	found := g.evidenceOf(l.Instance.Resource, c.Entry)
	switch {
	case g.mayComeFromUpstream(l):
		found.doubt = doubtUpstream
	case (l.IsUnknown || l.Kind == plan.UnderUnknown) && l.MovesBy == "":
		found.doubt = doubtUnknown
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
	planned := planfile.Text(of.At(l.Path).Planned)
	return slices.ContainsFunc(upstream, func(above *plan.Instance) bool {
		return l.IsUnknown || above.Action == planfile.Replaced ||
			slices.ContainsFunc(g.revealed(above), func(change plan.Leaf) bool {
				moved := planfile.Text(above.At(change.Path).Planned)
				return moved != "" && (strings.Contains(planned, moved) || strings.Contains(moved, planned))
			})
	})
}

// isConfigured reports whether the configuration sets a value at a leaf that the live object lacks.
func isConfigured(l plan.Leaf) bool {
	v := l.Instance.At(l.Path)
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
