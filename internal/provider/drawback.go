package provider

import (
	"path"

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
	// Mendable is set if Instead, which may be empty, should take the entry's place.
	Mendable bool
	Instead  []schema.Path
	// At is where a setting stands, and Subject the part of it that is meant.
	At      hcl.Range
	Subject string
}

// DrawbackOf judges a well-formed entry in a loaded resource's list, or returns nil.
func DrawbackOf(r *config.Resource, list *rewrite.List, entry rewrite.Entry) *Drawback {
	if judge := For(r).judge; judge != nil {
		if drawback := judge(r, list, entry); drawback != nil {
			return drawback
		}
	}
	if judge := table[nameOf(r)].judge; judge != nil {
		if drawback := judge(r, list, entry); drawback != nil {
			return drawback
		}
	}
	return judgeCredential(r, entry.Path)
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
func NeverDrifts(r *config.Resource, at schema.Path) *outcome.Remark {
	if explain := table[nameOf(r)].neverDrifts; explain != nil {
		return explain(r, at)
	}
	return nil
}

// AlsoAt says where else a resource keeps what a pattern is meant for, or returns nil.
func AlsoAt(r *config.Resource, pattern schema.Pattern) *outcome.Remark {
	if find := table[nameOf(r)].alsoAt; find != nil {
		return find(r, pattern)
	}
	return nil
}

// PresetFor names a preset that deals with outside changes at a path, or returns "".
func PresetFor(r *config.Resource, at schema.Path) string {
	if name := table[nameOf(r)].presetFor[r.Type+"."+at.String()]; name != "" {
		return name
	}
	presets, _ := policy.Presets() // they are embedded, and tested
	for _, preset := range presets {
		for _, rule := range preset.Rules {
			if rule.AsksFor(r.Type, r.Name, at) {
				return preset.Name
			}
		}
	}
	return ""
}
