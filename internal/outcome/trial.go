package outcome

// Effect is a difference that an edit takes out of a plan, or puts into it.
type Effect struct {
	Root        string `json:"root"`
	Environment string `json:"environment"`
	Resource    string `json:"resource"`
	// Path is "" for a whole resource. A key that may be a secret is masked.
	Path   string     `json:"path"`
	Effect EffectKind `json:"effect"`

	Replaces   bool `json:"replaces"`
	DeletesKey bool `json:"deletes_key"`
	// Destroys is set if the difference is the deletion of the resource.
	Destroys bool `json:"-"`
	// Action names what happens, if that is no change to an argument.
	Action string `json:"action,omitempty"`
}

// Invoke is the action of an effect that runs a Terraform action, whose address is the path.
const Invoke = "invoke"

// Saved is a plan that the user is to apply.
type Saved struct {
	File    string `json:"file"`
	Command string `json:"command"`
}

// EffectKind says which way an Effect goes.
type EffectKind string

// The kinds of effect.
const (
	Hidden   EffectKind = "hidden"
	Revealed EffectKind = "revealed"
)

// IsHarmful reports whether the next apply would remove or run something that it leaves alone today.
func (e Effect) IsHarmful() bool {
	return e.Effect == Revealed && (e.Replaces || e.DeletesKey || e.Destroys || e.Action == Invoke)
}

// Verdict is what plans show of an entry.
type Verdict string

// The verdicts.
const (
	Needed   Verdict = "needed"
	TooBroad Verdict = "too-broad"
	Idle     Verdict = "idle"
	Unknown  Verdict = "unknown"
)

// Verdicts lists them in the order in which they are shown.
var Verdicts = []Verdict{TooBroad, Idle, Unknown, Needed}

// Audited is an entry with its verdict.
type Audited struct {
	Place
	Entry   string       `json:"entry"`
	Verdict Verdict      `json:"verdict"`
	Hidden  []HiddenPath `json:"hidden"`
	// Narrower holds what would replace an entry that is too broad.
	Narrower []string `json:"narrower,omitempty"`
	// Kept holds the last of them, which hide nothing today, and Tracked the configured arguments that all leave out.
	Kept    []string `json:"kept,omitempty"`
	Tracked []string `json:"tracked,omitempty"`
	// Choice is set if only a person can narrow the entry.
	Choice *Choice `json:"choice,omitempty"`
	// Reason says why the verdict is unknown, or why to keep an entry that hides nothing today.
	Reason string `json:"reason,omitempty"`
	// HasNoInstance is set if that is the reason.
	HasNoInstance bool `json:"-"`
}

// Choice holds the configured values that a broad entry keeps from applying, and the two ways to narrow it.
type Choice struct {
	Paths  []string `json:"paths"`
	Apply  string   `json:"apply,omitempty"`
	Ignore string   `json:"ignore,omitempty"`
}

// HiddenPath is a difference that an entry keeps out of a plan.
type HiddenPath struct {
	Path string `json:"path"`
	// Configured is set if the configuration sets a value there that is not deployed.
	Configured bool `json:"configured"`
	Replaces   bool `json:"replaces"`
	// Instances names those in which it is hidden, and IsInSome is set if the block has others.
	Instances []string `json:"instances"`
	IsInSome  bool     `json:"-"`
	// JSON has an item for each of the environments, with its name in Environment.
	Environments Environments `json:"-"`
	Environment  string       `json:"environment"`
	// Edited is set if the value differs from the one that the last apply saved.
	Edited bool `json:"-"`
	// Command lets the configured value apply.
	Command             string `json:"command,omitempty"`
	CommandOnceNarrowed string `json:"-"`
	// OnceIn holds, by environment, the command that applies it one time and keeps the entry. JSON has it in Once.
	OnceIn map[string]string `json:"-"`
	Once   string            `json:"once,omitempty"`
}
