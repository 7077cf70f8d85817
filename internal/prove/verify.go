package prove

import (
	"errors"
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// Verify adds to an outcome what its edits do to the plans. It returns false if they
// should not be written: a plan has failed, or they do harm that force does not allow.
func (r *Roots) Verify(out *outcome.Outcome, force bool) (bool, error) {
	r.planControls(out)
	control, err := r.readControls(out)
	if err != nil || len(r.sound()) < len(r.all) {
		return false, err
	}
	untried := control.Unused(out.Files)
	const advice = "name each root that uses them with --verify=ROOT"
	if len(untried) == len(out.Files) && !force {
		out.Report(outcome.Place{}, outcome.Refuse("no planned root uses "+source.FirstFew(untried, 3)+", so a plan proves nothing", advice))
		return false, nil
	} else if untried != nil {
		out.Note(outcome.Place{}, "no planned root uses "+source.FirstFew(untried, 3)+", so the edits there were not tried", advice)
	}
	hidden, revealed, err := r.try("plan 2, with the edit", control, contentsOf(out.Files), out)
	if errors.Is(err, errNotTried) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if out.Effects = effectsOf(hidden, revealed); force || !slices.ContainsFunc(out.Effects, outcome.Effect.IsHarmful) {
		return true, nil
	}
	out.Report(outcome.Place{}, outcome.Refuse("after this edit, the next apply would delete a key or replace a resource that it leaves alone today",
		"keep an entry for each such path below, or pass --force if that is what you want"))
	return false, nil
}
