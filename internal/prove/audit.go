package prove

import (
	"slices"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/outcome"
)

// Audit returns a verdict for each entry. If wantsEdits is set, the outcome holds the edits that follow from them.
func (r *Roots) Audit(options drift.AuditOptions, wantsEdits bool) ([]outcome.Audited, outcome.Outcome, error) {
	control, audit, out, err := r.planLifted()
	if audit == nil || err != nil {
		return nil, out, err
	}
	tightened, err := audit.Tighten()
	if err != nil {
		return nil, out, err
	}
	if len(tightened) > 0 {
		tried, err := r.try("plan 3, with only the entries that are needed", control, tightened)
		if err != nil {
			return nil, out, err
		}
		if out.Append(tried.failures); tried.failures != nil {
			audit.DisproveAll()
		}
		audit.Disprove(slices.Concat(tried.hidden, tried.revealed))
	}
	if wantsEdits {
		out.Merge(audit.Propose(options))
	}
	return audit.Entries(), out, nil
}

// planLifted plans the roots with their entries and without. The audit is nil if there is no entry or no plan.
func (r *Roots) planLifted() (control *drift.Mapping, _ *drift.Audit, out outcome.Outcome, err error) {
	if control, out.Messages, err = r.planControls(); control == nil {
		return nil, nil, out, err
	}
	lifted, gaps, err := control.Lift()
	if out.Merge(gaps); err != nil || len(lifted) == 0 {
		return nil, nil, out, err
	}
	sources, failures := r.plan("plan 2, without the entries", lifted)
	if failures != nil {
		out.Append(failures)
		out.Note(outcome.Place{},
			"that plan failed only once the entries were taken out, so one of them hides a value that cannot be planned",
			"-t and -r audit the other resources")
		// A root that has failed counts as not planned, so its modules keep their entries.
		control, failures, err = r.readControls()
		if out.Append(failures); control == nil {
			return nil, nil, out, err
		}
	}
	w, err := r.workspace()
	if err != nil {
		return nil, nil, out, err
	}
	audit, err := control.Audit(w, sources...)
	return control, audit, out, err
}
