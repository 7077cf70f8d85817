package mend

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// JoinWants joins the paths of wants for a message.
func JoinWants(wants []Want) string {
	paths := make([]schema.Path, len(wants))
	for i, want := range wants {
		paths[i] = want.Path
	}
	return JoinPaths(paths)
}

// JoinPaths joins paths as a list has them.
func JoinPaths(paths []schema.Path) string {
	texts := make([]string, len(paths))
	for i, path := range paths {
		texts[i] = path.String()
	}
	return strings.Join(texts, ", ")
}

// Announce says what a narrowing hands back to Terraform.
func Announce(r *config.Resource, configuredKeys provider.Keys, narrowed rewrite.Result) (notes outcome.Messages) {
	if narrowed.Path.String() == provider.DefaultsOf(r).Merged {
		notes.Note(r.Place(), "took out "+narrowed.Text+", which would keep every key of "+narrowed.Ignores.String()+
			" as it is", "")
	}
	text := "narrowed " + narrowed.Text
	if notes != nil {
		if r.List().Has(narrowed.Ignores) {
			return notes // that entry's own note says the rest
		}
		text = "narrowed " + narrowed.Ignores.String()
	}
	if node := r.Judge(narrowed.Ignores).Node; node != nil && node.Kind == schema.Map {
		configured := configuredKeys.At(r, narrowed.Ignores)
		keys := slices.DeleteFunc(configured.Keys(), func(key string) bool {
			return slices.ContainsFunc(narrowed.Paths, func(kept schema.Path) bool {
				return kept.Covers(narrowed.Ignores.Key(key))
			})
		})
		switch {
		case len(keys) > 0 && configured.Complete:
			text += "; tracked again: " + KeyList(keys)
		case len(keys) > 0:
			text += "; tracked again: " + KeyList(keys) + " and whatever else the configuration sets there"
		case !configured.Complete:
			text += "; whatever the configuration sets there is tracked again"
		}
	}
	notes.Note(r.Place(), text,
		"the next apply reverts every other outside change there; tfignore narrow --plan FILE finds those first")
	return notes
}

// NoteInstalled says what to know about the entries that were just written in an installed module.
func NoteInstalled(p *edit.Proposal, written []schema.Path, narrowed bool) {
	r := p.Resource
	if len(written) == 0 || r.Module.Installed == nil {
		return
	}
	if calls := r.Module.Installed.SharedBy; len(calls) > 1 {
		p.Note(r.EditPlace(), "the calls "+strings.Join(calls, " and ")+
			" share this directory, so its entries apply to each", "")
	}
	// A setting would leave a broader entry in place, and a unit's override is in the repository.
	if narrowed || r.Module.Installed.Unit != nil {
		return
	}
	var notes outcome.Messages
	for _, path := range written {
		if setting, entry, ok := provider.SettingForKey(r, path); ok && setting.Futile == nil && !setsKey(r, path) {
			notes.Note(
				r.Place(), fmt.Sprintf("the %s provider's %s reaches %s from your own code, with no override to keep",
					setting.Provider, setting.Name(), path),
				"it covers every resource of the provider; if that suits you, run this instead: "+
					provider.OnProviderCommand(entry).String())
		}
	}
	p.Messages = append(notes, p.Messages...)
}

// setsKey reports whether a module itself is seen to set the key at the end of a path.
func setsKey(r *config.Resource, path schema.Path) bool {
	key, _ := path.FinalKey()
	_, isSet := evaluate.Read(r.Module, nil).WithoutInputs().MapAt(r, path[:len(path)-1]).Values[key]
	return isSet
}

// KeyList quotes keys for a message, and counts those past the first few.
func KeyList(keys []string) string { return source.FirstFew(source.QuoteEach(keys), 8) }

// QuotedEntriesReason says why a module for Terraform 0.11 is left alone.
const QuotedEntriesReason = "required_version admits only Terraform 0.11 and older, whose entries follow other rules"

// OldTerraformAdvice is the way out for a key that 0.13 and older do not ignore.
const OldTerraformAdvice = "upgrade to 0.14 or newer; until then, set the key to a placeholder in the configuration, " +
	"which is written once on create"

// MissedByOldTerraform reports whether the module's Terraform is too old to
// ignore path, because it ends in a key that is not configured.
func MissedByOldTerraform(r *config.Resource, keys provider.Keys, path schema.Path) bool {
	key, ok := path.FinalKey()
	if !ok || !r.Module.OldTerraform() {
		return false
	}
	configured := keys.At(r, path[:len(path)-1])
	_, set := configured.Values[key]
	return !set && configured.Complete
}

// OldTerraformReason says why such an entry does nothing.
func OldTerraformReason(path schema.Path) string {
	return fmt.Sprintf("required_version admits only Terraform 0.13 and older, "+
		"which ignores %s only if the configuration sets that key", path)
}
