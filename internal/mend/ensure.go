package mend

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Merge changes a loaded resource's list so that it holds or covers every want.
func Merge(
	keys provider.Keys, r *config.Resource, list *rewrite.List, wants []Want, mode rewrite.Mode,
) ([]rewrite.Result, error) {
	switch {
	case !list.IsLiteral():
		return nil, outcome.Refuse(rewrite.ErrNotAList.Error(), "write it as a list first; tfignore check says more")
	case r.Module.QuotesEntries():
		return nil, outcome.Refuse(QuotedEntriesReason, "upgrade to 0.12 or newer first")
	}
	if err := checkConflict(wants); err != nil {
		return nil, err
	}
	plain := make([]rewrite.Want, len(wants))
	for i, want := range wants {
		plain[i] = want.Want
	}
	// The map that a provider merges its default keys into is as broad as the resource's own.
	defaults := provider.DefaultsOf(r)
	judge := func(path schema.Path) schema.Verdict {
		if own := (schema.Path{}).Attr(defaults.Own); path.String() == defaults.Merged && narrowsInside(wants, own) {
			return r.Verdict(own)
		}
		return r.Verdict(path)
	}
	respelt := replaceRejected(keys, r, list, wants, mode)
	results, err := list.Ensure(judge, mode, plain...)
	if err != nil {
		return nil, outcome.Refuse(err.Error(),
			"to do that, run tfignore narrow with --from-parent, and with -e for each field to keep")
	}
	for i, result := range results {
		if was, ok := respelt[result.Paths[0].String()]; ok && result.Action == rewrite.Covered {
			results[i].Action, results[i].Entry = rewrite.Inserted, was
		}
	}
	return results, nil
}

func narrowsInside(wants []Want, parent schema.Path) bool {
	return slices.ContainsFunc(wants, func(w Want) bool {
		return w.Narrow && len(w.Path) > len(parent) && parent.Covers(w.Path)
	})
}

// replaceRejected respells each entry that Terraform rejects and that means nothing
// but what is wanted. It returns those entries by the paths that replace them.
func replaceRejected(
	keys provider.Keys, r *config.Resource, list *rewrite.List, wants []Want, mode rewrite.Mode,
) map[string]rewrite.Entry {
	isUnwanted := func(path schema.Path) bool {
		return !slices.ContainsFunc(wants, func(w Want) bool { return slices.Equal(w.Path, path) })
	}
	replaced := map[string]rewrite.Entry{}
	for i, entry := range slices.Backward(list.Entries()) {
		if mode.NarrowOnly || !r.Rejects(entry) {
			continue
		}
		if paths, err := Respell(keys, r, entry); err == nil && !slices.ContainsFunc(paths, isUnwanted) {
			for _, path := range paths {
				replaced[path.String()] = entry
			}
			list.Replace(i, slices.DeleteFunc(paths, list.Has), "")
		}
	}
	return replaced
}

// checkConflict refuses to both require an entry and narrow it away.
func checkConflict(wants []Want) error {
	for _, want := range wants {
		if !want.Narrow {
			continue
		}
		if i := slices.IndexFunc(wants, func(w Want) bool {
			return !w.Narrow && len(w.Path) < len(want.Path) &&
				w.Path.Covers(want.Path)
		}); i >= 0 {
			return outcome.Refuse(
				fmt.Sprintf("%s asks for %s, which %s narrows away", source.Quote(wants[i].Label), wants[i].Path,
					source.Quote(want.Label)),
				"leave the resource out of one of the two")
		}
	}
	return nil
}

// ByPath returns the first want for each path, by its spelling.
func ByPath(wants []Want) map[string]Want {
	byPath := map[string]Want{}
	for _, want := range slices.Backward(wants) {
		byPath[want.Path.String()] = want
	}
	return byPath
}

// Ensure proposes that a loaded resource's list hold or cover every want.
func Ensure(r *config.Resource, scope evaluate.Scope, wants []Want) (*edit.Proposal, error) {
	p, _, err := ensure(r, provider.KeysOf(scope), wants, rewrite.Mode{})
	return p, err
}

// ensure sets absent if a want was only to be narrowed to, and no broader entry is there.
func ensure(r *config.Resource, keys provider.Keys, wants []Want,
	mode rewrite.Mode) (p *edit.Proposal, absent bool, err error) {
	p = edit.To(r)
	results, err := Merge(keys, r, p.List, wants, mode)
	if err != nil {
		return nil, false, err
	}
	for _, want := range wants {
		p.Wanted = append(p.Wanted, want.Path)
	}
	var written []schema.Path
	seen := map[rewrite.Action]bool{}
	byPath := ByPath(wants)
	for _, result := range results {
		action := outcome.Add
		switch seen[result.Action] = true; result.Action {
		case rewrite.Covered:
			noteCovered(p, result)
		case rewrite.Narrowed:
			p.Messages, action = append(p.Messages, Announce(r, keys, result)...), outcome.Narrow
			fallthrough
		case rewrite.Inserted:
			if result.Action == rewrite.Inserted && result.Text != "" {
				p.Note(r.PlaceOf(result.Entry), "replaced "+result.Text+", which Terraform rejects", "")
			}
			for _, path := range result.Paths {
				if !slices.ContainsFunc(written, func(other schema.Path) bool { return slices.Equal(other, path) }) {
					recordNew(p, keys, action, byPath[path.String()])
					written = append(written, path)
				}
			}
		}
	}
	if written != nil {
		noteDrawbacks(p, keys)
	}
	NoteInstalled(p, written, seen[rewrite.Narrowed])
	return p, seen[rewrite.Absent], nil
}

func noteCovered(p *edit.Proposal, covered rewrite.Result) {
	at, want := p.Resource.PlaceOf(covered.Entry), covered.Paths[0]
	if len(covered.Ignores) == len(want) {
		p.Note(at, "already ignored by "+covered.Text, "")
		return
	}
	flags := "--narrow"
	if !rewrite.Judge(p.Resource.Verdict).IsOwnParent(covered.Ignores, want) {
		flags += " --from-parent"
	}
	p.Note(at, fmt.Sprintf("%s is already covered by %s", want, covered.Text),
		flags+" replaces the broader entry, so that your own edits there apply again")
}

func recordNew(p *edit.Proposal, keys provider.Keys, action outcome.Action, want Want) {
	p.Record(action, want.Path.String())
	for _, remark := range want.Remarks {
		p.Note(p.Place, remark.Text, remark.Advice)
	}
	if MissedByOldTerraform(p.Resource, keys, want.Path) {
		p.Note(p.Place, OldTerraformReason(want.Path), OldTerraformAdvice)
	}
}

// noteDrawbacks warns of a new entry that does harm, and of an old one that would
// keep the edit from having its effect.
func noteDrawbacks(p *edit.Proposal, keys provider.Keys) {
	for _, entry := range p.List.Entries() {
		if entry.Invalid != "" {
			continue
		}
		if drawback := keys.DrawbackOf(p.Resource, p.List, entry); drawback != nil &&
			(drawback.Grave || !entry.IsOriginal() && drawback.Harm != provider.Needless) {
			p.Note(p.Place, drawback.Text, drawback.Advice)
		}
	}
}
