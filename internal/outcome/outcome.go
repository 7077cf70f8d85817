// Package outcome holds what a command found and wants to change. The diff, the
// write and every output format are views of one Result.
package outcome

import (
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// Place is where something is. Any of its parts may be missing.
type Place struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Resource string `json:"resource"`
}

// At returns the place where a range starts.
func At(r hcl.Range, resource string) Place {
	return Place{r.Filename, r.Start.Line, r.Start.Column, resource}
}

// Level is how a message bears on the exit code.
type Level string

// The levels, which lead to exit codes 0, 1 and 2.
const (
	Note    Level = "note"
	Refused Level = "refused"
	Failure Level = "error"
)

// Remark is something to tell the user, and what to do about it.
type Remark struct {
	Text   string `json:"message"`
	Advice string `json:"help,omitempty"`
	// Grouped is set on a note or a skip that text output counts and does not show.
	Grouped bool `json:"-"`
	// Output is another program's own error. It may hold values, so it goes to standard error and into no report.
	Output string `json:"-"`
}

// Message is a note, a refusal or a failure.
type Message struct {
	Place
	Level Level `json:"level"`
	Remark
}

// Messages holds messages in order.
type Messages []Message

// Note adds a message that does not affect the exit code.
func (m *Messages) Note(at Place, text, advice string) {
	*m = append(*m, Message{at, Note, Remark{Text: text, Advice: advice}})
}

// Action is what a Change does.
type Action string

// The actions.
const (
	Add         Action = "add"
	Narrow      Action = "narrow"
	Remove      Action = "remove"
	ReuseValues Action = "reuse-values"
	// Amend is for a block of the policy, whichever way its entries change.
	Amend Action = "amend-policy"
)

// Change is one entry or setting that a command adds, narrows or removes.
type Change struct {
	Place
	Action Action `json:"action"`
	Entry  string `json:"entry"`
}

// File is a file's contents before and after, where nil stands for no file.
type File struct {
	// Name is how messages call it. Path is absolute, with links resolved.
	Name, Path    string
	Before, After []byte
}

// Amendment puts an entry into a block of a policy, or takes one out, so that the policy says what an installed
// module's override holds.
type Amendment struct {
	// Policy has no After.
	Policy      File
	Kind, Label string
	// Arguments are the lines that a new block has besides its entries.
	Arguments string
	Entry     string
	Removes   bool
	// Root is the root module that it is made for, and Sharers are the others that the block serves.
	Root    string
	Sharers []string
}

// Outcome is everything that a run, or a part of one, produced, in the order of the files. Functions return
// one, and their callers merge it into their own.
type Outcome struct {
	Findings []Finding
	Messages
	Changes []Change
	Entries []Entry
	Files   []File
	// Amendments become files when the command ends, since several modules may share a policy.
	Amendments []Amendment
	Skips      []Remark // one for each resource
	Unread     Unread
	// Effects is nil unless a trial plan has tried the edits.
	Effects []Effect
	// Fitted holds the labels of the requests that applied to some resource.
	Fitted []string
	// Misses holds why a request did not fit a resource, by the request's label.
	Misses []Miss
	// UsedBlocks holds the blocks of policies that selected something.
	UsedBlocks []hcl.Range
}

// Miss is why a request did not fit one resource type.
type Miss struct {
	Place
	Label, Type string
	Cause       error
}

// isCloserThan prefers a field whose parent is not written to one that the type
// lacks, either to any other cause, and then the path that got further.
func (m Miss) isCloserThan(other Miss) bool {
	var own, rival *schema.Problem
	switch {
	case !errors.As(m.Cause, &own):
		return false
	case !errors.As(other.Cause, &rival):
		return true
	case own.Cause != rival.Cause:
		return own.Cause == schema.NotWritten
	}
	return len(own.Path) > len(rival.Path)
}

// Merge appends other to o.
func (o *Outcome) Merge(other Outcome) {
	o.Findings = append(o.Findings, other.Findings...)
	o.Messages = append(o.Messages, other.Messages...)
	o.Changes = append(o.Changes, other.Changes...)
	o.Entries = append(o.Entries, other.Entries...)
	o.Files = append(o.Files, other.Files...)
	o.Amendments = append(o.Amendments, other.Amendments...)
	o.Skips = append(o.Skips, other.Skips...)
	o.Unread.Add(other.Unread)
	for _, label := range other.Fitted {
		o.Fit(label)
	}
	for _, miss := range other.Misses {
		o.Miss(miss)
	}
	for _, block := range other.UsedBlocks {
		o.Use(block)
	}
}

// Skip counts one resource as skipped.
func (o *Outcome) Skip(text, advice string) {
	o.Skips = append(o.Skips, Remark{Text: text, Advice: advice})
}

// Use records that a block of a policy has selected something.
func (o *Outcome) Use(block hcl.Range) {
	if !slices.Contains(o.UsedBlocks, block) {
		o.UsedBlocks = append(o.UsedBlocks, block)
	}
}

// Fit records that a request applied to some resource.
func (o *Outcome) Fit(label string) {
	if !slices.Contains(o.Fitted, label) {
		o.Fitted = append(o.Fitted, label)
	}
}

// Miss keeps the miss that came closest for each request.
func (o *Outcome) Miss(miss Miss) {
	switch i := slices.IndexFunc(o.Misses, func(m Miss) bool { return m.Label == miss.Label }); {
	case i < 0:
		o.Misses = append(o.Misses, miss)
	case miss.isCloserThan(o.Misses[i]):
		o.Misses[i] = miss
	}
}

// Refusal is an error that needs a person, as opposed to input that cannot be read.
type Refusal Remark

func (r *Refusal) Error() string { return r.Text }

// ProgramError is the error of another program that ended badly.
type ProgramError Remark

func (e *ProgramError) Error() string { return e.Text }

// Refuse returns a Refusal.
func Refuse(text, advice string) error { return &Refusal{Text: text, Advice: advice} }

// RefusalIn returns what an error says, if it is a Refusal.
func RefusalIn(err error) (remark Remark, found bool) {
	if refusal := (*Refusal)(nil); errors.As(err, &refusal) {
		return Remark(*refusal), true
	}
	return remark, false
}

// Report adds an error as a refusal or a failure, whichever it is.
func (m *Messages) Report(at Place, err error) {
	var refusal *Refusal
	var fault *source.Error
	var failed *ProgramError
	switch {
	case errors.As(err, &failed):
		*m = append(*m, Message{Level: Failure, Remark: Remark(*failed)})
	case errors.As(err, &refusal):
		*m = append(*m, Message{at, Refused, Remark(*refusal)})
	case errors.As(err, &fault):
		at = Place{File: fault.File, Line: fault.Line, Column: fault.Column}
		*m = append(*m, Message{at, Failure, Remark{Text: fault.Text}})
	default:
		*m = append(*m, Message{Level: Failure, Remark: Remark{Text: err.Error()}})
	}
}

// Append adds other messages at the end.
func (m *Messages) Append(others Messages) { *m = append(*m, others...) }

// Has reports whether there is a message of a level.
func (m Messages) Has(level Level) bool {
	return slices.ContainsFunc(m, func(each Message) bool { return each.Level == level })
}

// Retract forgets the edits to files that could not be written.
func (o *Outcome) Retract(names map[string]bool) {
	o.Files = slices.DeleteFunc(o.Files, func(f File) bool { return names[f.Name] })
	o.Changes = slices.DeleteFunc(o.Changes, func(c Change) bool { return names[c.File] })
}

// Mended divides the findings by whether the outcome's edits hold their fixes.
func (o *Outcome) Mended() (mended, left []Finding) {
	edited := map[string]bool{}
	for _, file := range o.Files {
		edited[file.Path] = true
	}
	for _, finding := range o.Findings {
		if finding.Fix != nil && edited[finding.Fix.EditedPath] {
			mended = append(mended, finding)
		} else {
			left = append(left, finding)
		}
	}
	return mended, left
}

// MarkFixed records that the edits have reached the user, and returns the findings that they leave.
func (o *Outcome) MarkFixed() (left []Finding) {
	mended, left := o.Mended()
	for _, finding := range mended {
		finding.Fix.Applied = true
	}
	return left
}

// Entry is an existing entry, pattern or field, as the list command shows it.
type Entry struct {
	Place
	Entry   string `json:"entry"`
	Comment string `json:"comment,omitempty"`
	// Preset is the narrowest one that asks for the entry.
	Preset string `json:"preset,omitempty"`
	// Setting is the argument that holds it, unless that is ignore_changes.
	Setting string `json:"setting,omitempty"`
	// Covers is worked out only for a summary. With CoversNothing, Rule is the one of check that says why.
	Covers Coverage `json:"covers,omitempty"`
	Rule   string   `json:"rule,omitempty"`
}

// Coverage is what lies under an entry, as far as the source tells.
type Coverage string

// The kinds of coverage.
const (
	CoversConfigured Coverage = "configured"
	CoversUnset      Coverage = "unset"
	CoversUnknown    Coverage = "unknown"
	CoversNothing    Coverage = "nothing"
)

// Unread is what a run did not look at, so that its silence is not taken for an all-clear.
type Unread struct {
	// Read counts the target files.
	Read                      int
	IgnoredFiles, IgnoredDirs int
	// Called holds the local modules that a target calls and that lie outside the targets.
	Called []string
	// Units holds the Terragrunt units whose source is not known.
	Units []string
	// CutOffs counts the expressions that a limit left unknown.
	CutOffs int
}

// Add counts other too.
func (u *Unread) Add(other Unread) {
	u.Read += other.Read
	u.IgnoredFiles += other.IgnoredFiles
	u.IgnoredDirs += other.IgnoredDirs
	u.Called = append(u.Called, other.Called...)
	u.Units = append(u.Units, other.Units...)
	u.CutOffs += other.CutOffs
}
