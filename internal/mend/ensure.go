package mend

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Merge changes a loaded resource's list so that it holds or covers every want.
func Merge(r *config.Resource, list *rewrite.List, wants []Want, mode rewrite.Mode) ([]rewrite.Result, error) {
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
	results, err := list.Ensure(r.Verdict, mode, plain...)
	if err != nil {
		return nil, outcome.Refuse(err.Error(), "to do that, run tfignore narrow with --from-parent, and with -e for each field to keep")
	}
	return results, nil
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

// WantAt returns the first want with a path, which must be among them.
func WantAt(wants []Want, path schema.Path) Want {
	return wants[slices.IndexFunc(wants, func(w Want) bool { return slices.Equal(w.Path, path) })]
}

// Ensure proposes that a loaded resource's list hold or cover every want.
func Ensure(r *config.Resource, scope evaluate.Scope, wants []Want, mode rewrite.Mode, out *outcome.Outcome) (*edit.Proposal, error) {
	p := edit.To(r)
	results, err := Merge(r, p.List, wants, mode)
	if err != nil {
		return nil, err
	}
	var written []schema.Path
	seen := map[rewrite.Action]bool{}
	for _, result := range results {
		action := outcome.Add
		switch seen[result.Action] = true; result.Action {
		case rewrite.Covered:
			noteCovered(p, result)
		case rewrite.Narrowed:
			p.Messages, action = append(p.Messages, Announce(r, scope, result)...), outcome.Narrow
			fallthrough
		case rewrite.Inserted:
			for _, path := range result.Paths {
				recordNew(p, scope, action, WantAt(wants, path))
			}
			written = append(written, result.Paths...)
		}
	}
	if seen[rewrite.Absent] {
		out.Skips = append(out.Skips, outcome.Remark{Text: "nothing broader is there to narrow", Advice: "tfignore add --narrow also inserts the entry there"})
	}
	NoteInstalled(p, written, seen[rewrite.Narrowed])
	return p, nil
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
	p.Note(at, fmt.Sprintf("%s is already covered by %s", want, covered.Text), flags+" replaces the broader entry, so that your own edits there apply again")
}

func recordNew(p *edit.Proposal, scope evaluate.Scope, action outcome.Action, want Want) {
	p.Record(action, want.Path.String())
	for _, remark := range want.Remarks {
		p.Note(p.Place, remark.Text, remark.Advice)
	}
	if MissedByOldTerraform(p.Resource, scope, want.Path) {
		p.Note(p.Place, OldTerraformReason(want.Path), OldTerraformAdvice)
	}
}
