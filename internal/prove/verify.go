package prove

import (
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/source"
)

// Verification is what plans show of some edits.
type Verification struct {
	outcome.Messages
	// Effects is nil if the edits were not tried.
	Effects []outcome.Effect
	// MayWrite is false if a plan has failed, or if the edits do harm that was not forced.
	MayWrite bool
}

// Verify plans the roots without the edited files and with them.
func (r *Roots) Verify(files []outcome.File, force bool) (v Verification, err error) {
	var control *plan.Set
	if control, v.Messages, err = r.planControls(); err != nil || len(r.sound()) < len(r.all) {
		return v, err
	}
	untried := control.Unused(files)
	const advice = "name each root that uses them with --verify=ROOT"
	if unused := "no planned root uses " + source.FirstFew(untried, 3); len(untried) == len(files) && !force {
		v.Report(outcome.Place{}, outcome.Refuse(unused+", so a plan proves nothing", advice))
		return v, nil
	} else if untried != nil {
		v.Note(outcome.Place{}, unused+", so the edits there were not tried", advice)
	}
	tried, err := r.try("plan 2, with the edit", control, contentsOf(files))
	if v.Append(tried.failures); err != nil || tried.failures != nil {
		return v, err
	}
	v.Effects = tried.effects()
	if v.MayWrite = force || !slices.ContainsFunc(v.Effects, outcome.Effect.IsHarmful); !v.MayWrite {
		v.Report(outcome.Place{}, outcome.Refuse(
			"after this edit, the next apply would delete a key or replace a resource that it leaves alone today",
			"keep an entry for each such path below, or pass --force if that is what you want"))
	}
	return v, nil
}
