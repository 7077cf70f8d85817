package drift

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// observation is all that needs an instance's whole values. Nothing in it may
// point into the plan's text.
type observation struct {
	// r is nil if the source is not at hand.
	r      *config.Resource
	leaves []leaf
	// blind is set if the leaves were found without a schema.
	blind bool
	// mayBeReverted needs no schema, so it may also hold for an edit.
	mayBeReverted bool
	// replacedByDrift is set if outside changes alone force a replacement.
	replacedByDrift bool
	// shifted holds the entries whose position changes its element's name.
	shifted []schema.Path
	// setKeys holds the planned keys of the type's keyed set.
	setKeys []string
}

func mayBeReverted(each *instance) bool { return each.mayBeReverted }
func exists(each *instance) bool        { return each.Exists() }
func isChanged(each *instance) bool     { return each.IsChanged() }

func (m *Mapping) observe(plan *rootPlan) {
	var groups [][]*instance
	positions := map[*config.Resource]int{}
	for _, each := range plan.instances {
		if _, ok := positions[each.r]; !ok {
			positions[each.r], groups = len(groups), append(groups, nil)
		}
		groups[positions[each.r]] = append(groups[positions[each.r]], each)
	}
	rivals := provider.FindRivals(plan.Plan)
	// A resource is loaded on first use, so its instances stay on one goroutine.
	parallel.Map(groups, func(group []*instance) struct{} {
		for _, each := range group {
			m.observeInstance(each, rivals)
		}
		return struct{}{}
	})
}

func (m *Mapping) observeInstance(of *instance, rivals provider.Rivals) {
	var hooks provider.PlanHooks
	if of.r != nil {
		hooks = provider.PlanHooksOf(of.r)
	}
	for _, key := range hooks.KeyedSet.Keys(of.State.Planned) {
		of.setKeys = append(of.setKeys, strings.Clone(key))
	}
	if of.IsChanged() {
		of.mayBeReverted = of.MayBeReverted()
		of.leaves = classify(of, hooks.KeyedSet)
		of.replacedByDrift = replacedByDrift(of)
		for i := range of.leaves {
			m.explainLeaf(&of.leaves[i], rivals)
		}
		m.splitUnknownMaps(of)
		of.shifted = shiftedEntries(of)
	}
	of.leaves = append(of.leaves, toldLeaves(of, hooks)...)
}

func (m *Mapping) explainLeaf(l *leaf, rivals provider.Rivals) {
	of := l.instance
	l.replaces = slices.ContainsFunc(of.ReplacePaths.Array(), func(forcing gjson.Result) bool { return overlaps(l.path, forcing.Array()) })
	if l.kind == addedKey || l.kind == savedKey || l.whole == outcome.WholeSet {
		for _, rival := range rivals.At(of.Instance, l.path) {
			l.rivals = append(l.rivals, rival.Address)
		}
	}
	if of.r == nil || of.r.Bodies() == nil {
		return
	}
	if l.kind != edited {
		l.differsFromSource = differsFromSource(*l)
		return
	}
	// A replacement starts afresh, so what the provider once filled in looks deleted.
	_, unset := of.r.Written(l.path)
	l.unlisted = of.Action == planfile.Replaced && unset && !l.replaces
	l.movesBy = m.movesBy(of, l.path)
}

// differsFromSource is no proof of an old plan, since providers respell some values.
func differsFromSource(l leaf) bool {
	expr, _ := l.instance.r.Written(l.path)
	value, literal := source.Literal(expr)
	if !literal {
		return false
	}
	text, ok := evaluate.Text(value)
	return ok && text != planfile.Text(planfile.At(l.instance.State.Planned, l.path))
}

func replacedByDrift(of *instance) bool {
	forcing := of.ReplacePaths.Array()
	if len(forcing) == 0 || !of.IsReplacedByArgument() {
		return false
	}
	// Every forcing path has a leaf.
	return !slices.ContainsFunc(of.leaves, func(l leaf) bool {
		return (l.kind.isEdit() || l.kind == savedKey) &&
			slices.ContainsFunc(forcing, func(path gjson.Result) bool { return overlaps(l.path, path.Array()) })
	})
}

func overlaps(path schema.Path, steps []gjson.Result) bool {
	for i, step := range path[:min(len(path), len(steps))] {
		if step.Kind == schema.IndexStep && strconv.Itoa(step.Index) != steps[i].String() || step.Kind != schema.IndexStep && step.Name != steps[i].String() {
			return false
		}
	}
	return true
}

// told is a difference that lies in no argument, or that a provider's hook explains.
type told struct {
	path   string
	reason outcome.Reason
	cause  outcome.Cause
	remark outcome.Remark
}

func toldLeaves(of *instance, hooks provider.PlanHooks) (leaves []leaf) {
	tell := func(what told, handOver schema.Path) {
		leaves = append(leaves, leaf{kind: toldOf, told: what, path: handOver, instance: of, replaces: what.reason == outcome.Replaced})
	}
	if hooks.HiddenDrift != nil {
		for _, change := range hooks.HiddenDrift(of.Instance) {
			tell(told{change.Path, outcome.ToldByProvider, outcome.Outside, change.Remark}, copyPath(change.HandOver))
		}
	}
	var update *outcome.Remark
	if hooks.ExplainUpdate != nil && len(of.leaves) == 0 {
		update = hooks.ExplainUpdate(of.Instance)
	}
	switch {
	case of.Vanished:
		tell(told{reason: outcome.Vanished, cause: outcome.Outside}, nil)
	case !of.Exists():
		tell(told{reason: outcome.Created, cause: outcome.Configuration}, nil)
	case of.Action == planfile.Replaced && (!of.IsReplacedByArgument() || len(of.ReplacePaths.Array()) == 0):
		tell(told{reason: outcome.Replaced, cause: outcome.Configuration}, nil)
	case update != nil:
		tell(told{reason: outcome.ToldByProvider, cause: outcome.Unclear, remark: *update}, nil)
	case of.IsChanged() && len(of.leaves)+len(leaves) == 0:
		tell(told{reason: outcome.Unexplained, cause: outcome.Unclear}, nil)
	}
	return leaves
}

// copyPath lets go of the plan's text, which the names in a path point into.
func copyPath(path schema.Path) schema.Path {
	path = slices.Clone(path)
	for i := range path {
		path[i].Name = strings.Clone(path[i].Name)
	}
	return path
}
