package mend

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Action is what became of a want.
type Action string

// The actions. The first two are also those of an outcome.Change.
const (
	Added    Action = "add"
	Narrowed Action = "narrow"
	Covered  Action = "covered"
	Absent   Action = "absent" // there was nothing to narrow
)

// Step is one thing that Merge did, or found done.
type Step struct {
	Action Action
	Wants  []Want
	// Entry is what was narrowed or what covers the want, and Ignores its effect.
	Entry   rewrite.Entry
	Ignores schema.Path
}

// Mode adjusts Merge.
type Mode struct {
	// NarrowOnly adds nothing where there is nothing to narrow.
	NarrowOnly bool
	// FromParent lets narrowing replace an entry of any breadth.
	FromParent bool
}

// effect is an entry that ignores something.
type effect struct {
	position int
	entry    rewrite.Entry
	ignores  schema.Path
}

func effects(r *workspace.Resource, list *rewrite.List) []effect {
	var found []effect
	for position, entry := range list.Entries() {
		switch reading := r.Read(entry.Path); {
		case entry.Text == `"*"`: // all to old versions, which allow no entry beside it
			found = append(found, effect{position, entry, schema.Path{}})
		case entry.Invalid != "":
		case reading.Works():
			found = append(found, effect{position, entry, reading.Ignores})
		case reading.Fault == schema.UnknownName:
			found = append(found, effect{position, entry, entry.Path}) // it may have been written unverified
		}
	}
	return found
}

// Merge changes list so that it holds or covers every want.
func Merge(r *workspace.Resource, list *rewrite.List, wants []Want, mode Mode) ([]Step, error) {
	if !list.IsLiteral() {
		return nil, outcome.Refuse("ignore_changes is set to an expression, which Terraform rejects", "write it as a list first; tfignore check says more")
	}
	if r.Module.QuotesEntries() {
		return nil, outcome.Refuse(QuotedEntriesReason, "upgrade to 0.12 or newer first")
	}
	if err := checkConflict(wants); err != nil {
		return nil, err
	}
	wants = distinct(wants)
	steps, err := narrow(r, list, wants, mode)
	if err != nil {
		return nil, err
	}
	present := effects(r, list)
	for _, want := range wants {
		i := slices.IndexFunc(present, func(e effect) bool { return e.ignores.Covers(want.Path) })
		switch {
		case slices.ContainsFunc(steps, func(s Step) bool { return s.Action == Narrowed && s.Ignores.Covers(want.Path) }):
		case i >= 0:
			steps = append(steps, Step{Covered, []Want{want}, present[i].entry, present[i].ignores})
		case mode.NarrowOnly:
			steps = append(steps, Step{Action: Absent, Wants: []Want{want}})
		default:
			list.Insert(want.Path, want.Comment)
			steps = append(steps, Step{Action: Added, Wants: []Want{want}})
		}
	}
	return steps, nil
}

// checkConflict refuses to both require an entry and narrow it away.
func checkConflict(wants []Want) error {
	for _, want := range wants {
		if !want.Narrow {
			continue
		}
		if i := slices.IndexFunc(wants, func(w Want) bool { return !w.Narrow && len(w.Path) < len(want.Path) && w.Path.Covers(want.Path) }); i >= 0 {
			return outcome.Refuse(fmt.Sprintf("%s asks for %s, which %s narrows away", source.Quote(wants[i].Label), wants[i].Path, source.Quote(want.Label)),
				"leave the resource out of one of the two")
		}
	}
	return nil
}

func narrow(r *workspace.Resource, list *rewrite.List, wants []Want, mode Mode) ([]Step, error) {
	if !slices.ContainsFunc(wants, func(w Want) bool { return w.Narrow }) {
		return nil, nil
	}
	var steps []Step
	var broad []effect
	var kept []schema.Path
	for _, present := range effects(r, list) {
		inside := slices.DeleteFunc(slices.Clone(wants), func(w Want) bool { return !present.ignores.Covers(w.Path) })
		asked := slices.DeleteFunc(slices.Clone(inside), func(w Want) bool { return !w.Narrow || len(w.Path) == len(present.ignores) })
		if len(asked) == 0 {
			kept = append(kept, present.ignores)
			continue
		}
		for _, want := range asked {
			if !mode.FromParent && !isOwnParent(r, present.ignores, want.Path) {
				return nil, outcome.Refuse(
					fmt.Sprintf("%s is broader than the map or block that holds %s, and narrowing it would hand everything else in it back to Terraform", present.entry.Text, want.Path),
					"to do that, run tfignore narrow with --from-parent, and with -e for each field to keep")
			}
		}
		broad, steps = append(broad, present), append(steps, Step{Narrowed, inside, present.entry, present.ignores})
	}
	// A want takes the place of the first broad entry that covers it, unless it is there already.
	shift := 0
	for i, present := range broad {
		var paths []schema.Path
		comment := ""
		for _, want := range steps[i].Wants {
			if !slices.ContainsFunc(kept, func(path schema.Path) bool { return path.Covers(want.Path) }) {
				paths, kept, comment = append(paths, want.Path), append(kept, want.Path), want.Comment
			}
		}
		list.Replace(present.position+shift, paths, comment)
		shift += len(paths) - 1
	}
	return steps, nil
}

// isOwnParent reports whether parent is the map or block that directly holds
// path. A block that can occur only once may be named without its position.
func isOwnParent(r *workspace.Resource, parent, path schema.Path) bool {
	gap, node := len(path)-len(parent), r.Read(parent).Node
	return len(parent) > 0 && (gap == 1 || gap == 2 && node != nil && node.Single())
}

// Spell joins the paths of wants for a message.
func Spell(wants []Want) string { return spell(pathsOf(wants)) }

func pathsOf(wants []Want) []schema.Path {
	paths := make([]schema.Path, len(wants))
	for i, want := range wants {
		paths[i] = want.Path
	}
	return paths
}

func spell(paths []schema.Path) string {
	texts := make([]string, len(paths))
	for i, path := range paths {
		texts[i] = path.String()
	}
	return strings.Join(texts, ", ")
}

// KeyList quotes keys for a message, and counts those past the first few.
func KeyList(keys []string) string { return source.FirstFew(source.QuoteEach(keys), 8) }

// Announce says what a narrowing hands back to Terraform.
func Announce(r *workspace.Resource, scope evaluate.Scope, step Step, out *outcome.Outcome) {
	text := "narrowed " + step.Entry.Text
	if node := r.Read(step.Ignores).Node; node != nil && node.Kind == schema.Map {
		configured := scope.MapAt(r, step.Ignores)
		keys := slices.DeleteFunc(configured.Keys(), func(key string) bool {
			return slices.ContainsFunc(step.Wants, func(w Want) bool { return w.Path.Covers(step.Ignores.Key(key)) })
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
	out.Note(r.Place(), text, "the next apply reverts every other outside change there; tfignore narrow --plan FILE finds those first")
}

// QuotedEntriesReason says why a module for Terraform 0.11 is left alone.
const QuotedEntriesReason = "required_version admits only Terraform 0.11 and older, whose entries follow other rules"

// OldTerraformAdvice is the way out for a key that 0.13 and older do not ignore.
const OldTerraformAdvice = "upgrade to 0.14 or newer; until then, set the key to a placeholder in the configuration, which is written once on create"

// MissedByOldTerraform reports whether the module's Terraform is too old to
// ignore path, because it ends in a key that is not configured.
func MissedByOldTerraform(r *workspace.Resource, scope evaluate.Scope, path schema.Path) bool {
	key, ok := path.FinalKey()
	if !ok || !r.Module.OldTerraform() {
		return false
	}
	configured := scope.MapAt(r, path[:len(path)-1])
	_, set := configured.Values[key]
	return !set && configured.Complete
}

// OldTerraformReason says why such an entry does nothing.
func OldTerraformReason(path schema.Path) string {
	return fmt.Sprintf("required_version admits only Terraform 0.13 and older, which ignores %s only if the configuration sets that key", path)
}
