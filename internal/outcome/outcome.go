// Package outcome holds what a command found and wants to change. The diff, the
// write and every output format are views of one Outcome.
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

// Severity says whether a finding fails the run.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is a rule's verdict on one place.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Place
	Entry string `json:"entry"`
	Remark
	Fix     *Fix    `json:"fix,omitempty"`
	Excerpt Excerpt `json:"-"`
}

// Fixed reports whether the finding's fix has been written.
func (f Finding) Fixed() bool { return f.Fix != nil && f.Fix.Applied }

// Fix describes the edit that settles a finding.
type Fix struct {
	Description string `json:"description"`
	// Safe fixes cannot change a plan.
	Safe bool `json:"safe"`
	// Applied is set once the edit is written.
	Applied bool `json:"applied"`
	// Edits make this fix alone. They are worked out only for the formats that print them.
	Edits []Edit `json:"edits,omitempty"`
	// Required fixes were asked for by the policy, so --fix applies them.
	Required bool `json:"-"`
	// Proposed is set if a proposal holds the fix, and EditedPath once that is accepted.
	Proposed   bool   `json:"-"`
	EditedPath string `json:"-"`
}

// Edit replaces whole lines of a file as it was before the run.
type Edit struct {
	File string `json:"file"`
	// Start and End count bytes from 0, and End is the first one that stays.
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
	// Path is the file with links resolved, Line is where Start lies, and Old is the text that goes.
	Path string `json:"-"`
	Line int    `json:"-"`
	Old  string `json:"-"`
}

// Excerpt is a source line, cut around the part that a finding is about.
type Excerpt struct {
	Before, Subject, After string
	// Rest is what Subject leaves out of a part that is long or has several lines.
	Rest string
}

// Action is what a Change does.
type Action string

// The actions.
const (
	Add         Action = "add"
	Narrow      Action = "narrow"
	Remove      Action = "remove"
	ReuseValues Action = "reuse-values"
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

// Outcome is everything that a run produced, in the order of the files.
type Outcome struct {
	Findings []Finding
	Messages
	Changes []Change
	Entries []Entry
	Files   []File
	Skips   []Remark // one for each resource
	Unread  Unread
	// Effects is nil unless a trial plan has tried the edits.
	Effects []Effect
	// Fitted holds the labels of the requests that applied to some resource.
	Fitted []string
	// Misses holds why a request did not fit a resource, by the request's label.
	Misses []Miss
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
func (o *Outcome) Merge(other *Outcome) {
	o.Findings = append(o.Findings, other.Findings...)
	o.Messages = append(o.Messages, other.Messages...)
	o.Changes = append(o.Changes, other.Changes...)
	o.Entries = append(o.Entries, other.Entries...)
	o.Files = append(o.Files, other.Files...)
	o.Skips = append(o.Skips, other.Skips...)
	o.Unread.Add(other.Unread)
	for _, label := range other.Fitted {
		o.Fit(label)
	}
	for _, miss := range other.Misses {
		o.Miss(miss)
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

// Refuse returns a Refusal.
func Refuse(text, advice string) error { return &Refusal{Text: text, Advice: advice} }

// Report adds an error as a refusal or a failure, whichever it is.
func (o *Outcome) Report(at Place, err error) {
	var refusal *Refusal
	var fault *source.Error
	switch {
	case errors.As(err, &refusal):
		o.Messages = append(o.Messages, Message{at, Refused, Remark(*refusal)})
	case errors.As(err, &fault):
		o.Messages = append(o.Messages, Message{Place{File: fault.File, Line: fault.Line, Column: fault.Column}, Failure, Remark{Text: fault.Text}})
	default:
		o.Messages = append(o.Messages, Message{Level: Failure, Remark: Remark{Text: err.Error()}})
	}
}

// Has reports whether there is a message of a level.
func (o *Outcome) Has(level Level) bool {
	return slices.ContainsFunc(o.Messages, func(m Message) bool { return m.Level == level })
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
