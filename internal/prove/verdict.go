package prove

import (
	"cmp"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// judgement is a verdict with the edit that follows from it.
type judgement struct {
	outcome.Audited
	entry rewrite.Entry
	// into replaces an entry that is too broad or idle.
	into []schema.Path
	// isRequired is set if the policy asks for the entry.
	isRequired bool
	// waits is set if the edit depends on a person's choice, for this entry or for its twin.
	waits bool
}

// calls reports whether the verdict calls for an edit.
func (j judgement) calls(options AuditOptions) bool {
	return j.Verdict == outcome.TooBroad || j.Verdict == outcome.Idle && options.RemoveIdle && !j.isRequired
}

// auditor judges the entries of one loaded resource.
type auditor struct {
	*audit
	r     *config.Resource
	block plan.Block
	// required holds the entries that the policy asks for.
	required  []schema.Path
	covers    []rewrite.Effect
	arguments []plan.Argument
}

func (a *audit) judge(in *plan.Module, r *config.Resource) (all []judgement) {
	judge := auditor{audit: a, r: r, block: in.BlockAt(r.Local()), covers: provider.Frozen(r)}
	judge.arguments = judge.findArguments()
	for _, rule := range in.RulesOn(r) {
		for _, pattern := range rule.Entries {
			resolution, _ := r.Resolve(pattern) // check reports a pattern that fits nowhere
			judge.required = append(judge.required, resolution.Paths...)
		}
	}
	for _, entry := range r.Active().Entries() {
		all = append(all, judge.entry(entry))
	}
	judge.takeTwinsAlong(all)
	return all
}

// confirmed returns a resource's verdicts, without those that the last plan does not bear out.
func (a *audit) confirmed(r *config.Resource) []judgement {
	all, doubt := slices.Clone(a.judged[r]), doubtDisproved
	if a.untried {
		doubt = doubtUntried
	} else if len(a.disproved) == 0 || !a.disproved[sourceOf(r)] {
		return all
	}
	for i, j := range all {
		if j.Verdict == outcome.TooBroad || j.Verdict == outcome.Idle {
			all[i].Audited = outcome.Audited{Place: j.Place, Entry: j.Entry, Hidden: j.Hidden,
				Verdict: outcome.Unknown, Reason: doubt}
		}
	}
	return all
}

func (a auditor) entry(entry rewrite.Entry) judgement {
	j := judgement{entry: entry, Audited: outcome.Audited{Place: outcome.At(entry.Range, a.r.Address()),
		Entry: entry.Text, Hidden: []outcome.HiddenPath{}}}
	if a.r.Active().File.IsGenerated() {
		j.Place = a.r.EditPlace()
	}
	found := cmp.Or(a.evidence[idOf(a.r, entry)], &evidence{})
	hidden := a.listHidden(&j, found.hides)
	settled, mover := a.movingUnder(entry)
	isExact := slices.ContainsFunc(slices.Concat(hidden, settled),
		func(path schema.Path) bool { return !a.isInside(path, entry) })
	for _, path := range a.required {
		if entry.Path.Covers(path) {
			j.isRequired = j.isRequired || len(path) == len(entry.Path)
			settled = append(settled, path)
		}
	}
	exact := outermost(slices.Concat(hidden, settled))
	switch doubt := a.doubtOf(found); {
	case hidden != nil && (isExact || j.isRequired):
		j.Verdict = outcome.Needed
	case doubt != "":
		j.Verdict, j.Reason, j.HasNoInstance = outcome.Unknown, doubt, doubt == doubtNoInstance
	case isExact:
		j.Verdict, j.Reason = outcome.Needed, "it hides nothing today, but its value comes from "+mover
	case j.isRequired:
		j.Verdict, j.Reason = outcome.Idle, "the policy requires it"
	case exact == nil:
		j.Verdict, j.Reason = outcome.Idle, a.whyIdle(entry, found)
	default:
		exact = outermost(append(exact, a.machineKeysUnder(entry)...))
		j.Verdict, j.into = outcome.TooBroad, exact
		a.describeNarrowing(&j, hidden, settled)
	}
	a.addCommands(&j, hidden, exact)
	return j
}

func (a auditor) whyIdle(entry rewrite.Entry, found *evidence) string {
	if found.shortened != nil {
		return "it does not work, since the plan removes that element all the same; an entry for " +
			withoutKeys(found.shortened).String() + " would"
	}
	if known := plan.NewNamer(a.r, nil).PresetsAt(entry.Path).All; known != nil {
		return "the writer of the preset " + known[0] + " may change it again"
	}
	return ""
}

func (a auditor) doubtOf(found *evidence) string {
	switch {
	case found.doubt != "":
		return found.doubt
	case a.block.LeftOut != nil:
		return a.block.WhyPartial()
	case found.isNew:
		return doubtNew
	case !found.exists:
		return doubtNoInstance
	}
	return ""
}

// listHidden fills in what an entry hides. It returns the narrowest entry for each item.
func (a auditor) listHidden(j *judgement, hides []hiddenLeaf) (paths []schema.Path) {
	if hides == nil {
		return nil
	}
	first, positions := hides[0].Instance, map[string]int{}
	names := first.Namer()
	for _, h := range hides {
		name, secret := names.NameOf(h.Alone())
		i, known := positions[name]
		if !known {
			i, positions[name] = len(paths), len(paths)
			j.Hidden = append(j.Hidden, outcome.HiddenPath{Path: name, OnceIn: map[string]string{}})
			paths = append(paths, entryFor(h.Leaf, secret))
		}
		listed := &j.Hidden[i]
		if last := len(listed.Instances) - 1; last < 0 || listed.Instances[last] != h.Instance.Label {
			listed.Instances = append(listed.Instances, h.Instance.Label)
			listed.Environments = append(listed.Environments, h.Instance.Environment())
		}
		listed.IsInSome = len(listed.Instances) < len(first.Block().Instances)
		listed.Configured, listed.Replaces = listed.Configured || h.configured, listed.Replaces || h.Replaces
		listed.Edited = listed.Edited || h.configured && h.Kind.IsEdit() && h.MovesBy == ""
		// Without its key, the command would apply the whole map.
		if in := h.Instance.Plan.Env.Name; h.configured && !secret && listed.OnceIn[in] == "" {
			path := paths[i]
			// Without its position, the command would apply the whole list.
			if len(h.Path) == len(path)+1 && h.Path[len(path)].Kind == schema.IndexStep {
				path = h.Path
			}
			listed.OnceIn[in] = a.roots.onceCommand(h.Instance, path)
		}
	}
	return paths
}

// maxListed bounds the entries in the command for one value, which lists all of the others.
const maxListed = 20

// addCommands gives each configured value the command that lets it apply for good. Hidden holds the entry for each of
// j.Hidden, and exact all that would replace the entry.
func (a auditor) addCommands(j *judgement, hidden, exact []schema.Path) {
	for i := range j.Hidden {
		if h := &j.Hidden[i]; h.Configured && len(exact) <= maxListed {
			if h.Command = a.releaseCommand(j.entry, exact, hidden[i:i+1]); h.Command != "" {
				h.CommandOnceNarrowed = drift.EntryCommand("remove", a.r, a.block, hidden[i])
			}
		}
	}
}

// isInside reports whether an entry for the path ignores less than this one does.
func (a auditor) isInside(path schema.Path, entry rewrite.Entry) bool {
	if own, isMerged := provider.OwnMapOf(a.r, entry.Path); isMerged && own.Covers(path) {
		return true
	}
	return len(path) > len(a.r.Verdict(entry.Path).Ignores)
}

// takeTwinsAlong removes an entry for a merged map when the resource's own map is narrowed.
func (a auditor) takeTwinsAlong(all []judgement) {
	var narrowed, waiting []schema.Path
	for _, j := range all {
		if j.Verdict == outcome.TooBroad {
			narrowed = append(narrowed, j.entry.Path)
		}
		if j.waits {
			waiting = append(waiting, j.entry.Path)
		}
	}
	for i, j := range all {
		if j.Verdict == outcome.Idle && !j.isRequired && drift.FreezesAny(a.r, j.entry.Path, narrowed) {
			all[i].Verdict, all[i].waits = outcome.TooBroad, drift.FreezesAny(a.r, j.entry.Path, waiting)
		}
	}
}

// releaseCommand spells the command that replaces an entry by all of some paths but the released ones. It is "" if no
// command can.
func (a auditor) releaseCommand(entry rewrite.Entry, all, released []schema.Path) string {
	goes := setOf(released)
	rest := slices.DeleteFunc(slices.Clone(all), func(path schema.Path) bool { return goes[path.String()] })
	switch {
	case slices.ContainsFunc(released, setOf(rest).covers),
		a.r.Module.Installed != nil && entry.IsAll(), source.IsJSON(a.r.Active().File.Name):
		return ""
	case len(rest) == 0 && a.r.IsModulesOwn(entry):
		return drift.EntryCommand("remove", a.r, a.block, entry.Path, "--module-entries")
	case len(rest) == 0:
		return drift.EntryCommand("remove", a.r, a.block, entry.Path)
	}
	return drift.NarrowCommand(a.r, a.block, rest)
}
