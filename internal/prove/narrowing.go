package prove

import (
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Today's plans show only what an entry hides today. This file finds what else narrowing it would give up.

func (a auditor) findArguments() (all []plan.Argument) {
	seen := map[[2]string]bool{}
	for _, each := range a.block.Instances {
		for _, found := range each.Arguments() {
			if key := [2]string{found.Path.String(), found.MovesBy}; !seen[key] {
				all, seen[key] = append(all, found), true
			}
		}
	}
	return all
}

// owns reports whether an entry is the narrowest that covers a path.
func (a auditor) owns(entry rewrite.Entry, path schema.Path) bool {
	c, ok := narrowest(a.covers, path)
	return ok && c.Range == entry.Range
}

// movingUnder returns the configured values under an entry that move by themselves, and what moves one of them.
func (a auditor) movingUnder(entry rewrite.Entry) (paths []schema.Path, mover string) {
	ignores := a.r.Verdict(entry.Path).Ignores
	for _, found := range a.arguments {
		switch {
		case found.MovesBy == "":
		case a.owns(entry, found.Path):
			paths, mover = append(paths, found.Path), found.MovesBy
		case len(ignores) > len(found.Path) && found.Path.Covers(ignores) && a.owns(entry, ignores):
			// The entry names a part of the argument, which need not be the part that moves.
			moves := func(each *plan.Instance) bool { return mayMove(each, ignores) }
			if slices.ContainsFunc(a.block.Instances, moves) {
				paths, mover = append(paths, ignores), found.MovesBy
			}
		}
	}
	return paths, mover
}

// mayMove is for a path inside an argument that moves.
func mayMove(each *plan.Instance, path schema.Path) bool {
	expr, unset := each.Resource.Written(path)
	_, isKey := path.FinalKey()
	return each.MayMoveBy(path) != "" || expr == nil && !unset && !isKey
}

// machineKeysUnder returns the keys under an entry that a preset knows a machine to write, and that the source leaves
// alone. Such a key is often absent today, as a restart's stamp is until the first restart.
func (a auditor) machineKeysUnder(entry rewrite.Entry) (paths []schema.Path) {
	for _, preset := range policy.NarrowestPresets() {
		for _, rule := range preset.Rules {
			if !rule.MachineWritten || rule.OnProvider || !rule.Selects(a.r.Type, a.r.Name) {
				continue
			}
			for _, pattern := range rule.Entries {
				resolution, _ := a.r.Resolve(pattern) // A preset need not fit.
				paths = append(paths, resolution.Paths...)
			}
		}
	}
	return slices.DeleteFunc(paths, func(path schema.Path) bool {
		return !a.owns(entry, path) ||
			slices.ContainsFunc(a.arguments, func(set plan.Argument) bool { return slices.Equal(set.Path, path) })
	})
}

// describeNarrowing says what an entry that is too broad becomes. Hidden holds the entry for each of j.Hidden.
// A configured value among those needs a person, unless it lies in one of the settled paths.
func (a auditor) describeNarrowing(j *judgement, hidden, settled []schema.Path) {
	into, stays, hides := setOf(j.into), setOf(settled), pathSet{}
	for _, path := range hidden {
		for steps := range len(path) + 1 {
			hides[path[:steps].String()] = true
		}
	}
	for _, path := range j.into {
		if hides[path.String()] {
			j.Narrower = append(j.Narrower, path.String())
		} else {
			j.Kept = append(j.Kept, path.String())
		}
	}
	j.Narrower = append(j.Narrower, j.Kept...)
	for _, found := range a.arguments {
		if a.owns(j.entry, found.Path) && !into.covers(found.Path) {
			j.Tracked = append(j.Tracked, found.Path.String())
		}
	}
	j.Tracked = slices.Compact(j.Tracked)
	var contested []schema.Path
	var names []string
	for i, h := range j.Hidden {
		if h.Configured && !stays.covers(hidden[i]) {
			contested, names = append(contested, hidden[i]), append(names, h.Path)
		}
	}
	if j.waits = contested != nil; j.waits {
		j.Choice = &outcome.Choice{Paths: names, Apply: a.releaseCommand(j.entry, j.into, contested),
			Ignore: a.releaseCommand(j.entry, j.into, nil)}
	}
}

// refuseChoice is for an entry that only a person can narrow.
func refuseChoice(j judgement) error {
	advice := "write the narrower entries yourself, with that value or without"
	if j.Choice.Ignore != "" {
		advice = "to go on ignoring it: " + j.Choice.Ignore
	}
	if j.Choice.Apply != "" {
		advice = "to let yours apply: " + j.Choice.Apply + "\n" + advice
	}
	return outcome.Refuse(j.Entry+" stays, because it hides a configured value that is not deployed: "+
		source.FirstFew(j.Choice.Paths, 8), advice)
}
