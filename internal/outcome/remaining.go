package outcome

import (
	"slices"

	"github.com/tfignore/tfignore/schema"
)

// Triage sorts every difference in some plans into taken and remaining.
type Triage struct {
	Taken []Taken
	// Remaining holds the replacements first.
	Remaining []Remaining
}

// hasDrift reports whether an outside change remains, or may.
func (t Triage) hasDrift() bool {
	return slices.ContainsFunc(t.Remaining, Remaining.MayBeDrift)
}

// MayBeDrift also holds where a plan's text cannot tell.
func (r Remaining) MayBeDrift() bool { return r.Cause == Outside || r.IsFromText }

// Cause is where a difference comes from.
type Cause string

// The causes.
const (
	Outside       Cause = "outside"
	Unstable      Cause = "unstable"
	Configuration Cause = "configuration"
	Unclear       Cause = "unclear"
)

// Causes lists them in the order in which they are shown.
var Causes = []Cause{Outside, Unstable, Unclear, Configuration}

// Remaining is a difference that stays in a plan, over the instances of one block.
type Remaining struct {
	Place
	// Path is "" for a whole resource. A key that may be a secret is masked.
	Path     string `json:"path"`
	Cause    Cause  `json:"cause"`
	Replaces bool   `json:"replaces"`
	// Command ends the difference, if an entry or a setting can.
	Command   string   `json:"command,omitempty"`
	Preset    string   `json:"preset,omitempty"`
	Instances []string `json:"instances"`
	// IsNotShown is set if a plan's text hides what would make Path exact.
	IsNotShown bool `json:"not_shown,omitempty"`
	// Candidates holds the paths that one with a [?] may stand for.
	Candidates []string `json:"candidates,omitempty"`
	// IsFromText is set if its cause is unclear because the plan is a text.
	IsFromText bool `json:"-"`

	Environments Environments `json:"-"`
	// NullIn names the environments in which null would end the difference, if others may not have it.
	NullIn []string `json:"-"`
	// Unheard names the environments without a plan in which Command may hide an edit.
	Unheard string `json:"-"`
	Reason  Reason `json:"-"`
	// Whole is set if the path is broader than the change.
	Whole Whole `json:"-"`
	// Other is what stands in the way or is to blame, as each reason says.
	Other Other `json:"-"`
	// Detail holds another package's words, for the reasons that say so.
	Detail Remark `json:"-"`
	// Inner holds the changed fields of a value that has no fixed type.
	Inner []schema.Path `json:"-"`
}

// Environment is the one that an instance lies in.
type Environment struct {
	Name string
	// IsNotable is set if it is declared, or the run has others.
	IsNotable bool
}

// Environments holds one for each instance of a list.
type Environments []Environment

// Values are the two sides of a difference, as JSON. They are only for the person who is asked about it.
type Values struct{ Live, Configured string }

// CheckAdvice is for a difference that comes back only if an entry or a setting is wrong.
const CheckAdvice = "if it stays after an apply, tfignore check looks for an entry or a setting that causes it"

// Other is a second party to a difference.
type Other struct {
	Name      string
	Instances []string
	// Uncertain is set if the plan cannot tell whether it is involved.
	Uncertain bool
}

// Reason is why a difference was not taken.
type Reason int

// The reasons.
const (
	CouldHideIntrusion Reason = iota
	ConfiguredValue           // a preset knows the writer, but the configuration sets the value too
	Renamed                   // the path is the object's identity
	UnwrittenBlock            // an outsider added a block that the source never writes
	KeyInState                // an outsider's old key, or a deleted line
	KeyOfSibling              // Other names where it is an outsider's, and its instance configures it
	NoExactEntry              // Whole says why
	OnlyOnProvider            // no entry reaches the key, but a provider's setting does
	SecretKey
	DefaultDeleted // Other names the provider's block
	HidesEdit      // Other is the edit
	NoEntry        // Detail says why the path cannot be written
	EditedOnTop
	MayBeEditedToo // changed outside, and saved and planned values cannot be compared
	UnderUnknown   // changed outside, and the planned value is unknown
	InReplacement
	UndoneByRival // Other holds the user's resources that make the change
	MovesByItself // Other names the function or data source
	Edited
	Respelt // an edit that differs from the live value only in case or white space
	KnownAfterApply
	AlreadyIgnored
	EntryRefused // a refusal among the messages says why
	Declined
	StruckOut // Detail says why
	NoSchema
	ToldByProvider // Detail says all of it
	Created
	Vanished
	Deleted
	Replaced // for a reason that lies in no argument
	Unexplained
	MayBeEdit   // a plan's text cannot tell
	KeyOfUnseen // an instance that a plan's text passes over may configure the key
	NotShown    // Detail says what a plan's text hides
)

// Whole is why no entry reaches inside a value.
type Whole int

// The kinds of value that are only ignored whole.
const (
	NotWhole Whole = iota
	WholeSet
	WholeJSON
	WholeList
	WholeDynamic
)

// Taken is a difference that an edit hides.
type Taken struct {
	Place
	Path    string
	Grounds Grounds
	Preset  string
	// Sibling is an instance that configures the key.
	Sibling Other
	// Instances show the difference, and Spared counts the others that the entry covers.
	Instances    []string
	Spared       int
	Environments Environments
	// Values holds one pair for each instance.
	Values []Values
	// Setting names the list that gets the edit, unless that is ignore_changes.
	Setting string
	// EditedFile is the file that holds the edit.
	EditedFile string
}

// Grounds is why a difference was taken.
type Grounds int

// The grounds.
const (
	AddedOutside Grounds = iota
	ChangedOutside
	MachineKeyInState
	AnyKeyInState
	Chosen      // at the prompt
	AskedOfText // a plan's text cannot tell it from an edit
)
