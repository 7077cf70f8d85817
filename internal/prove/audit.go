package prove

import (
	"errors"
	"slices"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/outcome"
)

// Audit returns a verdict for each entry, and puts the edits that follow into the outcome if wantsEdits is set.
func (r *Roots) Audit(options drift.AuditOptions, wantsEdits bool, out *outcome.Outcome) ([]outcome.Audited, error) {
	r.planControls(out)
	control, audit, err := r.planLifted(out)
	if audit == nil {
		return nil, err
	}
	tightened, err := audit.Tighten()
	if err != nil {
		return nil, err
	}
	if len(tightened) > 0 {
		hidden, revealed, err := r.try("plan 3, with only the entries that are needed", control, tightened, out)
		if errors.Is(err, errNotTried) {
			audit.DisproveAll()
		} else if err != nil {
			return nil, err
		}
		audit.Disprove(slices.Concat(hidden, revealed))
	}
	if wantsEdits {
		audit.Propose(options, out)
	}
	return audit.Entries(), nil
}

// planLifted returns nil if no root can be planned.
func (r *Roots) planLifted(out *outcome.Outcome) (*drift.Mapping, *drift.Audit, error) {
	control, err := r.readControls(out)
	if control == nil {
		return nil, nil, err
	}
	lifted, err := control.Lift(out)
	if err != nil || len(lifted) == 0 {
		return nil, nil, err
	}
	sources, ok := r.plan("plan 2, without the entries", lifted, out)
	if !ok {
		out.Note(outcome.Place{}, "that plan failed only once the entries were taken out, so one of them hides a value that cannot be planned",
			"-t and -r audit the other resources")
		// A root that has failed counts as not planned, so its modules keep their entries.
		if control, err = r.readControls(out); control == nil {
			return nil, nil, err
		}
	}
	w, err := r.workspace()
	if err != nil {
		return nil, nil, err
	}
	audit, err := control.Audit(w, sources...)
	if err != nil {
		return nil, nil, err
	}
	return control, audit, nil
}
