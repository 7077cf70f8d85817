package prove

import (
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// Verification is what plans show of some edits.
type Verification struct {
	outcome.Messages
	// Effects is nil if the edits were not tried.
	Effects []outcome.Effect
	// MayWrite is false if a plan has failed or is missing, or if the edits do harm that was not forced.
	MayWrite bool
}

// Verify plans the roots without the edited files and with them.
func (r *Roots) Verify(edits outcome.Outcome, force, allowUnplanned bool) (v Verification, err error) {
	var control *plan.Set
	if control, v.Messages, err = r.planControls(); err != nil || len(r.sound()) < len(r.all) {
		return v, err
	}
	untried := control.Unused(edits.Files)
	const advice = "name each root that uses them with --verify=ROOT"
	if unused := "no planned root uses " + source.FirstFew(untried, 3); len(untried) == len(edits.Files) && !force {
		v.Report(outcome.Place{}, outcome.Refuse(unused+", so a plan proves nothing", advice))
		return v, nil
	} else if untried != nil {
		v.Note(outcome.Place{}, unused+", so the edits there were not tried", advice)
	}
	// With --force, the edits that no plan has tried are written as they would be without --verify.
	changes := slices.DeleteFunc(slices.Clone(edits.Changes),
		func(c outcome.Change) bool { return force && slices.Contains(untried, c.File) })
	v.Append(hearOthers(control, drift.NewGuard(control, allowUnplanned), changes))
	edits.Changes = slices.DeleteFunc(slices.Clone(changes),
		func(c outcome.Change) bool { return slices.Contains(untried, c.File) })
	edited := editedBlocks(control, edits)
	if refusals := unproved(control, nil, edited); !force && len(edited) > 0 && len(refusals) == len(edited) {
		v.Append(refusals)
		return v, nil
	}
	tried, err := r.try("plan 2, with the edit", control, contentsOf(edits.Files))
	if v.Append(tried.failures); err != nil || tried.failures != nil {
		return v, err
	}
	// One difference has taken the place of another.
	tried.hidden, tried.revealed = append(tried.hidden, tried.altered...), append(tried.revealed, tried.altered...)
	doubts := unproved(control, tried.after, edited)
	for i := 0; force && i < len(doubts); i++ {
		doubts[i].Level, doubts[i].Advice = outcome.Note, ""
	}
	// An empty list would say that the edit changes nothing.
	if v.Append(doubts); doubts == nil || len(tried.hidden)+len(tried.revealed) > 0 {
		v.Effects = tried.effects()
	}
	if !force && slices.ContainsFunc(v.Effects, outcome.Effect.IsHarmful) {
		harm := "delete a key or replace a resource"
		if slices.ContainsFunc(tried.revealed, func(d plan.Difference) bool { return d.Invokes }) {
			harm = "run an action"
		}
		v.Report(outcome.Place{}, outcome.Refuse(
			"after this edit, the next apply would "+harm+" that it leaves alone today",
			"keep an entry for each such path below, or pass --force if that is what you want"))
	}
	v.MayWrite = !v.Has(outcome.Refused) && !v.Has(outcome.Failure)
	return v, nil
}

// hearOthers puts each change to the guard, since plans say nothing of the environments that have none.
func hearOthers(plans *plan.Set, guard *drift.Guard, changes []outcome.Change) (out outcome.Messages) {
	opened := map[string][]*workspace.Module{}
	planned := plans.Opened()
	for _, c := range changes {
		m, file, r := findChanged(planned, c)
		if dir := filepath.Dir(c.File); m == nil {
			if opened[dir] == nil {
				if tree, err := plans.Workspace.OpenTree(plans.Context, env.At(dir), nil); err == nil {
					opened[dir] = tree.Modules
				}
			}
			m, file, r = findChanged(opened[dir], c)
		}
		var err error
		pattern, _ := schema.ParsePattern(c.Entry) // a provider's setting may be none
		switch path, isExact := pattern.Literal(); {
		case m == nil:
			err = outcome.Refuse("the edit is not proved, because no planned root uses this file",
				"name its root with --verify=ROOT, or pass --force")
		case c.Action != outcome.Add:
			err = guard.CheckNarrowing(m, file, "the edit is not proved, because ")
		case r != nil && isExact && len(path) > 0 && r.Load() == nil:
			err = guard.CheckIgnoring(m, r, path)
		}
		if err != nil {
			out.Report(c.Place, err)
		}
	}
	return out
}

// findChanged returns the module and file that a change is for, or nils. The resource is nil for a provider block.
func findChanged(modules []*workspace.Module, c outcome.Change) (*workspace.Module, *config.File, *config.Resource) {
	path := env.At(c.File).Path
	for _, m := range modules {
		i := slices.IndexFunc(m.Files, func(f *config.File) bool {
			return f.Path == path || f.IsLink && env.At(f.Path).Path == path
		})
		// An override may not exist yet, so it goes by the root that installed the module.
		if i < 0 && (m.Installed == nil || !files.Within(path, m.Installed.Root)) {
			continue
		}
		declarations, _ := m.Find("resource", "resource") // the edit has reported any fault
		for _, r := range m.Resources(declarations) {
			if r.Address() == c.Resource {
				return m, r.Parts[0].File, r
			}
		}
		if i >= 0 {
			return m, m.Files[i], nil
		}
	}
	return nil, nil, nil
}
