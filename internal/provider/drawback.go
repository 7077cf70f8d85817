package provider

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Harm is the kind of a drawback.
type Harm int

// The kinds.
const (
	// MissesDrift is for an entry that is valid, on a type where no entry stops drift.
	MissesDrift Harm = iota
	// FreezesKeys is for an entry on the map that holds both configured and default keys.
	FreezesKeys
	// Damages is for an entry that makes an apply delete keys, lose edits or fail.
	Damages
	// Needless is for an entry on something that never shows in a plan.
	Needless
	// KeepsNothing is for an entry that hides changes, while an apply still reverts the outside ones.
	KeepsNothing
	// KeepsExpiringToken is for an entry on a credential that has to be renewed.
	KeepsExpiringToken
	// IgnoresSetKey is for a provider's setting that matches a configured key.
	IgnoresSetKey
	// MissesTarget is for a provider's setting that cannot reach what it names.
	MissesTarget
)

// Drawback is what is wrong with an entry or a setting that validate accepts.
type Drawback struct {
	outcome.Remark
	Harm Harm
	// Grave is set if it breaks plans or loses edits.
	Grave bool
	// IsUnsure is set if the schema leaves the harm open, so that the user may overrule it.
	IsUnsure bool
	// Mendable is set if Instead, which may be empty, should take the entry's place.
	Mendable bool
	Instead  []schema.Path
	// IsSafe is set if mending it cannot change a plan.
	IsSafe bool
	// At is where a setting stands, and Subject the part of it that is meant.
	At      hcl.Range
	Subject string
}

// target is a loaded resource, with what its module's environments give it.
type target struct {
	Keys
	r *config.Resource
}

// judged is a well-formed entry in a list of the resource.
type judged struct {
	target
	rewrite.Entry
	list *rewrite.List
	// isNew is set for one that is yet to be written. A narrowing may take out the entries that cover it.
	isNew bool
}

// isCovered reports whether an entry in the list ignores a path.
func (j judged) isCovered(path schema.Path) bool {
	return slices.ContainsFunc(j.list.Effects(j.r.Verdict),
		func(e rewrite.Effect) bool { return e.Ignores.Covers(path) })
}

// DrawbackOf judges a well-formed entry in a loaded resource's list, or returns nil.
func (k Keys) DrawbackOf(r *config.Resource, list *rewrite.List, entry rewrite.Entry) *Drawback {
	return judged{target: target{k, r}, Entry: entry, list: list}.drawback()
}

func (j judged) drawback() *Drawback {
	for _, judge := range []func(judged) *Drawback{For(j.r).judge, rowOf(j.r).judge,
		judgeUnsetMap, judgeCase, judgeFacts, judgeUnreported, judgeCredential} {
		if judge == nil {
			continue
		}
		if drawback := judge(j); drawback != nil {
			return drawback
		}
	}
	return nil
}

// Objection says why an entry must not be written on a loaded resource, or returns nil. It is what check would say of
// it.
func (k Keys) Objection(r *config.Resource, path schema.Path) *Drawback {
	drawback := judged{target{k, r}, rewrite.Entry{Path: path, Text: path.String()}, r.List(), true}.drawback()
	if drawback == nil || !slices.Contains([]Harm{FreezesKeys, Damages, Needless}, drawback.Harm) {
		return nil
	}
	return drawback
}

func damage(text, advice string) *Drawback {
	return &Drawback{Harm: Damages, Grave: true, Mendable: true, Remark: outcome.Remark{Text: text, Advice: advice}}
}

// BlockDrawbacks judges the settings of a provider block.
func BlockDrawbacks(m *env.Module, block *config.ProviderBlock) []Drawback {
	if check := table[path.Base(block.Source)].checkBlock; check != nil {
		return check(m, block)
	}
	return nil
}

// SettingWords holds a word of each setting that makes a provider ignore keys.
var SettingWords = []string{"ignore_tags", "ignore_annotations", "ignore_labels", "ignore_defined_tags"}

// NeverDrifts explains a path at which the provider reports no outside change
// unless the configuration sets it, or returns nil.
func NeverDrifts(r *config.Resource, at schema.Path) *Drawback {
	if explain := rowOf(r).neverDrifts; explain != nil {
		return explain(r, at)
	}
	return nil
}

// AlsoAt says where else a resource keeps what a pattern is meant for, or returns nil.
func AlsoAt(r *config.Resource, pattern schema.Pattern) *outcome.Remark {
	if find := rowOf(r).alsoAt; find != nil {
		return find(r, pattern)
	}
	return nil
}

// PresetFor names a preset that deals with outside changes at a path, or returns "".
func PresetFor(r *config.Resource, at schema.Path) string {
	if name := rowOf(r).presetFor[r.Type+"."+at.String()]; name != "" {
		return name
	}
	asks := func(rule policy.Rule) bool { return rule.AsksFor(r.Type, r.Name, at) }
	for _, preset := range policy.PresetsFor(r.Type) {
		if slices.ContainsFunc(preset.Rules, asks) {
			return preset.Name
		}
	}
	return ""
}
