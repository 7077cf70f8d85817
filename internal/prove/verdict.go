package prove

import (
	"cmp"
	"errors"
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
	required []schema.Path
}

func (a *audit) judge(in *plan.Module, r *config.Resource) (all []judgement) {
	judge := auditor{audit: a, r: r, block: in.BlockAt(r.Local())}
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
	for i := range all {
		switch j := &all[i]; {
		case j.Verdict != outcome.TooBroad && j.Verdict != outcome.Idle:
		case a.untried:
			j.Verdict, j.Narrower, j.Reason = outcome.Unknown, nil, doubtUntried
		case len(a.disproved) > 0 && a.disproved[sourceOf(r)]:
			j.Verdict, j.Narrower, j.Reason = outcome.Unknown, nil, doubtDisproved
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
	exact, isNarrower := a.listHidden(&j, found.hides)
	for _, path := range a.required {
		if entry.Path.Covers(path) {
			j.isRequired = j.isRequired || len(path) == len(entry.Path)
			exact = append(exact, path)
		}
	}
	switch doubt := a.doubtOf(found); {
	case found.hides != nil && (!isNarrower || j.isRequired):
		j.Verdict = outcome.Needed
	case doubt != "":
		j.Verdict, j.Reason = outcome.Unknown, doubt
	case j.isRequired:
		j.Verdict, j.Reason = outcome.Idle, "the policy requires it"
	case exact == nil:
		j.Verdict = outcome.Idle
		if known := (a.control.Namer(a.r, nil)).PresetsAt(entry.Path).All; known != nil {
			j.Reason = "the writer of the preset " + known[0] + " may change it again"
		}
	default:
		j.Verdict, j.into = outcome.TooBroad, outermost(exact)
		for _, path := range j.into {
			j.Narrower = append(j.Narrower, path.String())
		}
	}
	return j
}

func (a auditor) doubtOf(found *evidence) string {
	switch {
	case found.doubt != "":
		return found.doubt
	case a.block.LeftOut != nil:
		return a.block.WhyPartial()
	case found.isNew && found.hides == nil:
		return "the resource, or an instance of it, is not created yet"
	case !found.exists:
		return "the plans have no instance of the resource"
	}
	return ""
}

// listHidden fills in what an entry hides. It returns the narrowest entries that
// hide the same, and whether all of them lie inside this one.
func (a auditor) listHidden(j *judgement, hides []hiddenLeaf) (exact []schema.Path, isNarrower bool) {
	if hides == nil {
		return nil, false
	}
	first := hides[0].Instance
	names := a.bare.Namer(first.Resource, first.Block().Instances)
	var paths []schema.Path
	for _, h := range hides {
		name, secret := names.NameOf(h.Leaf.Alone())
		i := slices.IndexFunc(j.Hidden, func(known outcome.HiddenPath) bool { return known.Path == name })
		if i < 0 {
			i, j.Hidden, paths = len(j.Hidden), append(j.Hidden, outcome.HiddenPath{Path: name}), append(paths, nil)
		}
		listed := &j.Hidden[i]
		if last := len(listed.Instances) - 1; last < 0 || listed.Instances[last] != h.Instance.Label {
			listed.Instances = append(listed.Instances, h.Instance.Label)
			listed.Environments = append(listed.Environments, h.Instance.Environment())
		}
		listed.IsInSome = len(listed.Instances) < len(first.Block().Instances)
		listed.Configured, listed.Replaces = listed.Configured || h.configured, listed.Replaces || h.Replaces
		listed.Edited = listed.Edited || h.configured && h.Kind.IsEdit() && h.MovesBy == ""
		paths[i] = a.entryFor(h.Leaf, secret)
		exact = append(exact, paths[i])
	}
	for i := range j.Hidden {
		if j.Hidden[i].Configured {
			j.Hidden[i].Command = a.releaseCommand(j.entry, paths[i], exact)
			if j.Hidden[i].Command != "" {
				j.Hidden[i].CommandOnceNarrowed = drift.EntryCommand("remove", a.r, a.block, paths[i])
			}
		}
	}
	return exact, !slices.ContainsFunc(exact, func(path schema.Path) bool { return !a.isInside(path, j.entry) })
}

// isInside reports whether an entry for the path ignores less than this one does.
func (a auditor) isInside(path schema.Path, entry rewrite.Entry) bool {
	if own, isMerged := provider.OwnMapOf(a.r, entry.Path); isMerged && own.Covers(path) {
		return true
	}
	return len(path) > len(a.r.Verdict(entry.Path).Ignores)
}

// entryFor returns the narrowest entry that hides a leaf and spells no secret.
func (a auditor) entryFor(l plan.Leaf, secret bool) schema.Path {
	path := l.Path
	if at := slices.IndexFunc(path, func(step schema.Step) bool { return step.Kind == schema.KeyStep }); secret ||
		l.InKeyedSet {
		path = path[:at]
	}
	// An entry for a position does nothing where only one side has an element.
	if last := len(path) - 1; last > 0 && path[last].Kind == schema.IndexStep {
		path = path[:last]
	}
	// An entry for a key may do harm where one for its map does none.
	if _, isKey := path.FinalKey(); isKey {
		if _, err := a.block.Spell(a.r, path); errors.As(err, new(*outcome.Refusal)) {
			path = path[:len(path)-1]
		}
	}
	if verdict := a.r.Verdict(path); verdict.Works() {
		return verdict.Ignores
	}
	return path[:1]
}

// outermost leaves out the paths that another one covers.
func outermost(paths []schema.Path) (kept []schema.Path) {
	for _, path := range paths {
		if !slices.ContainsFunc(kept, func(other schema.Path) bool { return other.Covers(path) }) {
			kept = append(slices.DeleteFunc(kept, path.Covers), path)
		}
	}
	return kept
}

// takeTwinsAlong removes an entry for a merged map when the resource's own map is narrowed.
func (a auditor) takeTwinsAlong(all []judgement) {
	var narrowed []schema.Path
	for _, j := range all {
		if j.Verdict == outcome.TooBroad {
			narrowed = append(narrowed, j.entry.Path)
		}
	}
	for i, j := range all {
		if j.Verdict == outcome.Idle && !j.isRequired && drift.FreezesAny(a.r, j.entry.Path, narrowed) {
			all[i].Verdict = outcome.TooBroad
		}
	}
}

// releaseCommand spells the command after which an entry hides all the rest, but not one path.
func (a auditor) releaseCommand(entry rewrite.Entry, path schema.Path, all []schema.Path) string {
	rest := slices.DeleteFunc(outermost(all), func(other schema.Path) bool { return slices.Equal(other, path) })
	switch {
	case slices.ContainsFunc(rest, func(other schema.Path) bool { return other.Covers(path) }),
		a.r.Module.Installed != nil && entry.IsAll(), source.IsJSON(a.r.Active().File.Name):
		return ""
	case len(rest) == 0 && a.r.IsModulesOwn(entry):
		return drift.EntryCommand("remove", a.r, a.block, entry.Path, "--module-entries")
	case len(rest) == 0:
		return drift.EntryCommand("remove", a.r, a.block, entry.Path)
	}
	return drift.NarrowCommand(a.r, a.block, rest)
}
