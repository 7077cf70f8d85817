package drift

import (
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Narrow replaces each map that is ignored whole by the live keys that the
// configuration does not set.
func Narrow(plans *plan.Set, options Options) outcome.Outcome {
	s := newRun(plans, options)
	draft := s.each(func(r *config.Resource, b plan.Block) (_ *edit.Proposal, out outcome.Outcome, _ error) {
		if !r.Mentions("ignore_changes") {
			return nil, out, nil
		}
		if !b.Module.MayEdit() {
			out.Skip("it lies in a module from a registry or git",
				"--modules writes an override into the installed copy")
			return nil, out, nil
		}
		if err := r.Load(); err != nil {
			return nil, out, err
		}
		if _, err := r.Candidates(); err != nil {
			out.Skip(err.Error(), config.PullAdvice)
			return nil, out, nil
		}
		p, out, err := narrowing{s, b, r}.propose()
		out.Messages = append(b.WarnOfShifts(r), out.Messages...)
		return p, out, err
	})
	for _, each := range s.Unreached() {
		if s.Selects(each) {
			draft.Skip("its module cannot be read: "+each.Unread().Error(), "run terraform init, then pass --modules")
		}
	}
	out := s.Apply(draft)
	out.Append(s.guard.noteEdited(out.Accepted))
	out.Append(s.ReportGaps(len(out.Files) > 0, func(d config.Declaration, b plan.Block) bool {
		return b.Instances != nil && d.Mentions("ignore_changes")
	}))
	out.Merge(s.Workspace.Unknowns())
	return out.Outcome
}

// narrowing decides for one source block.
type narrowing struct {
	run
	plan.Block
	r *config.Resource
}

// mapEntry is an entry that ignores a map, or something that holds one.
type mapEntry struct {
	rewrite.Effect
	Node *schema.Node
}

// stays starts the reason why the entry is not narrowed.
func (e mapEntry) stays() string { return e.Text + " stays, because " }

func (n narrowing) propose() (_ *edit.Proposal, out outcome.Outcome, _ error) {
	p := edit.To(n.r)
	entries := mapEntries(n.r, p.List.Effects(n.r.Verdict))
	if entries == nil {
		return nil, out, nil
	}
	if n.LeftOut == nil && !plan.AnyExists(n.Instances) {
		out.Skip("the plan keeps no live object of it to take the keys from", "")
		return nil, out, nil
	}
	var narrowings []rewrite.Narrowing
	var narrowed []schema.Path
	for _, entry := range entries {
		at := n.r.PlaceOf(entry.Entry)
		if why := n.whyPointless(entry, entries); why != nil {
			out.Note(at, why.Text, why.Advice)
			continue
		}
		found, err := n.keysFor(entry)
		if err == nil {
			err = n.checkFreshness(entry, found, p)
		}
		if err != nil {
			out.Report(at, err)
			continue
		}
		narrowings, narrowed = append(narrowings, n.narrowingOf(entry, found, p)), append(narrowed, entry.Ignores)
	}
	narrowings, staying := n.withMerged(narrowings, narrowed, p)
	out.Append(staying)
	ApplyNarrowings(p, narrowings)
	if len(p.List.Entries()) == 0 && len(n.r.OwnEntries()) > 0 {
		return nil, out, outcome.Refuse("the module's own list is not needed, but an empty override cannot replace it",
			"change the module at its source")
	}
	return p, out, nil
}

// ApplyNarrowings makes the narrowings in a proposal, and records them.
func ApplyNarrowings(p *edit.Proposal, narrowings []rewrite.Narrowing) {
	written := p.List.Narrow(p.Resource.Verdict, narrowings...)
	for i, paths := range written {
		for _, path := range paths {
			p.Record(outcome.Narrow, path.String())
		}
		if paths == nil {
			p.Record(outcome.Remove, narrowings[i].Entry.Text)
		}
	}
	mend.NoteInstalled(p, slices.Concat(written...), true)
}

// checkFreshness weighs a plan that may have been made with -refresh=false. Keys
// that an apply saved to state are still evidence, but their absence is not.
func (n narrowing) checkFreshness(entry mapEntry, found keys, p *edit.Proposal) error {
	const again = "if it was, make it again without that flag"
	stale, isStale := lists.Find(n.Instances, func(each *plan.Instance) bool {
		return each.Exists() && !each.Plan.File.Refreshed
	})
	if !isStale || n.Unverified {
		return nil
	}
	const doubt = " shows no sign of a refresh, so it may have been made with -refresh=false and lack an outsider's " +
		"newest keys"
	name := stale.Plan.File.Name
	if len(found.outside) == 0 {
		return outcome.Refuse(entry.Text+" looks unneeded, but stays: "+name+doubt,
			again+"; if nothing has changed since the last apply, pass --unverified")
	}
	p.Note(outcome.Place{File: name}, "the plan"+doubt, again)
	return nil
}

// holdsMap reports whether a node is a map, or has one that an entry can reach.
func holdsMap(node *schema.Node) bool {
	if node.ReadOnly() {
		return false
	}
	for _, field := range node.Fields {
		if holdsMap(field) {
			return true
		}
	}
	return node.Kind == schema.Map || node.Kind == schema.List && holdsMap(node.Elem)
}

// whyPointless says why no plan could narrow an entry, or returns nil.
func (n narrowing) whyPointless(entry mapEntry, all []mapEntry) *outcome.Remark {
	stays := entry.stays()
	broader, isCovered := lists.Find(all, func(other mapEntry) bool {
		return len(other.Ignores) < len(entry.Ignores) && other.Ignores.Covers(entry.Ignores)
	})
	switch {
	case isCovered:
		return &outcome.Remark{Text: stays + broader.Text + " covers it too, so narrowing it would change nothing"}
	case entry.Node.Kind != schema.Map:
		return &outcome.Remark{Advice: n.fallback(entry),
			Text: stays + "it ignores more than one map, and hides the configuration that a plan would compare"}
	}
	return nil
}

// keysFor returns the keys of an entry's map, or refuses if these plans are not enough to tell them.
func (n narrowing) keysFor(entry mapEntry) (keys, error) {
	if n.LeftOut != nil {
		return keys{}, outcome.Refuse(entry.stays()+n.WhyPartial(), plan.FullPlanAdvice)
	}
	if err := n.guard.CheckNarrowing(n.Module.Module, n.r.Home().File, entry.stays()); err != nil {
		return keys{}, err
	}
	return n.keysAt(entry)
}

// narrowingOf says what becomes of an entry.
func (n narrowing) narrowingOf(entry mapEntry, found keys, p *edit.Proposal) rewrite.Narrowing {
	narrowing := rewrite.Narrowing{Entry: entry.Entry}
	for _, key := range found.outside {
		narrowing.Into = append(narrowing.Into, rewrite.Want{Path: entry.Ignores.Key(key), Comment: n.Comment})
	}
	// An entry for a single key goes on hiding it.
	hasOwnEntry := func(key string) bool { return p.List.Has(entry.Ignores.Key(key)) }
	found.swallowed, found.uncertain = slices.DeleteFunc(found.swallowed, hasOwnEntry),
		slices.DeleteFunc(found.uncertain, hasOwnEntry)
	found.announce(n.r.PlaceOf(entry.Entry), entry.Text, &p.Messages)
	return narrowing
}

// mapEntries returns the entries that can be narrowed. One for a whole merged map
// stands for the resource's own map, unless that has an entry too.
func mapEntries(r *config.Resource, effects []rewrite.Effect) (entries []mapEntry) {
	for _, effect := range effects {
		path := effect.Path
		if own, isMerged := provider.OwnMapOf(r, path); isMerged {
			if len(path) > len(own) || slices.ContainsFunc(effects, ignoresExactly(own)) {
				continue
			}
			effect.Ignores, path = own, own
		}
		judged := r.Judge(path)
		if effect.Invalid == "" && !judged.ReadOnly && judged.Node != nil && holdsMap(judged.Node) {
			entries = append(entries, mapEntry{effect, judged.Node})
		}
	}
	return entries
}

func ignoresExactly(path schema.Path) func(rewrite.Effect) bool {
	return func(effect rewrite.Effect) bool { return slices.Equal(effect.Ignores, path) }
}

// withMerged adds, in the list's order, the removal of each entry for the merged
// twin of a map that is narrowed. It would go on freezing the keys.
func (n narrowing) withMerged(narrowings []rewrite.Narrowing, narrowed []schema.Path,
	p *edit.Proposal) (all []rewrite.Narrowing, staying outcome.Messages) {
	effects := p.List.Effects(n.r.Verdict)
	for _, effect := range effects {
		own, isMerged := provider.OwnMapOf(n.r, effect.Path)
		at := n.r.PlaceOf(effect.Entry)
		switch i := slices.IndexFunc(narrowings,
			func(x rewrite.Narrowing) bool { return x.Entry.Range == effect.Range }); {
		case i >= 0:
			all = append(all, narrowings[i])
		case !isMerged:
		case FreezesAny(n.r, effect.Path, narrowed):
			all = append(all, rewrite.Narrowing{Entry: effect.Entry})
			p.Note(at, effect.Text+" is removed too, since it would keep your own edits to "+own.String()+
				" from arriving", "")
		case slices.ContainsFunc(effects, ignoresExactly(own)):
			staying.Note(at, effect.Text+" stays for as long as "+own.String()+" does", "take both out together")
		}
	}
	return all, staying
}

// FreezesAny reports whether an entry is for a merged map, such as tags_all, and so would go on freezing the keys of
// one of the maps that are narrowed.
func FreezesAny(r *config.Resource, entry schema.Path, narrowed []schema.Path) bool {
	own, isMerged := provider.OwnMapOf(r, entry)
	return isMerged && slices.ContainsFunc(narrowed, func(path schema.Path) bool { return slices.Equal(path, own) })
}
