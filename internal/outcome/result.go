package outcome

import "slices"

// Kind says what a command's results are.
type Kind int

// The kinds of result.
const (
	Edits    Kind = iota // of add, narrow and remove
	Findings             // of check
	Entries              // of list
	Overview             // of list --summary
	Drift                // of from-plan and quiet
	Audit
	Once
)

// EditState says what became of a result's files.
type EditState int

// The states of a result's files.
const (
	Previewed EditState = iota
	Written
	Withheld  // A trial plan has stopped the write.
	NotWanted // An audit was not asked for edits.
)

// Result is all that one command has produced. The write, the diff, every format, the summary and the exit code
// come from it alone.
type Result struct {
	Kind Kind
	Outcome
	Triage
	Audited []Audited
	// Saved is nil unless once has saved its plan.
	Saved *Saved
	State EditState
	// Strict makes warnings, remaining drift and entries that are too broad fail the run.
	Strict bool
	// Check makes any edit fail the run.
	Check bool
}

// Fails reports whether an audited entry fails the run.
func (r Result) Fails(e Audited) bool { return r.Strict && r.State != Written && e.Verdict == TooBroad }

// NeedsPerson reports whether anything is left that a person must look at.
func (r Result) NeedsPerson() bool {
	fails := func(f Finding) bool { return !f.Fixed() && (r.Strict || f.Severity == Error) }
	return r.Has(Refused) || slices.ContainsFunc(r.Findings, fails) || slices.ContainsFunc(r.Audited, r.Fails) ||
		r.Strict && r.hasDrift() || r.Check && len(r.Files) > 0
}
