package drift

import (
	"cmp"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Narrow replaces each map that is ignored whole by the live keys that the
// configuration does not set.
func (m *Mapping) Narrow(options Options, out *outcome.Outcome) {
	m.each(out, func(r *config.Resource, b block, out *outcome.Outcome) (*edit.Proposal, error) {
		if !r.Mentions("ignore_changes") {
			return nil, nil
		}
		if !b.module.MayEdit() {
			out.Skips = append(out.Skips, outcome.Remark{Text: "it lies in a module from a registry or git", Advice: "--modules writes an override into the installed copy"})
			return nil, nil
		}
		if err := r.Load(); err != nil {
			return nil, err
		}
		if _, err := r.Candidates(); err != nil {
			out.Skips = append(out.Skips, outcome.Remark{Text: err.Error(), Advice: config.PullAdvice})
			return nil, nil
		}
		b.warnOfShifts(r, out)
		return narrowing{m, options, b, r, out}.propose()
	})
	for _, each := range m.unreached() {
		if m.selects(each) {
			out.Skips = append(out.Skips, outcome.Remark{Text: "its module cannot be read: " + each.in.err.Error(), Advice: "run terraform init, then pass --modules"})
		}
	}
	m.noteCallers(out)
	m.reportGaps(out, func(d config.Declaration, b block) bool { return b.instances != nil && d.Mentions("ignore_changes") })
}

// narrowing decides for one source block.
type narrowing struct {
	*Mapping
	Options
	block
	r   *config.Resource
	out *outcome.Outcome
}

// mapEntry is an entry that ignores a map, or something that holds one.
type mapEntry struct {
	rewrite.Effect
	Node *schema.Node
}

func (n narrowing) propose() (*edit.Proposal, error) {
	p := edit.To(n.r)
	entries := mapEntries(n.r, p.List.Effects(n.r.Verdict))
	if entries == nil {
		return nil, nil
	}
	if n.leftOut == nil && !slices.ContainsFunc(n.instances, exists) {
		n.out.Skips = append(n.out.Skips, outcome.Remark{Text: "the plan keeps no live object of it to take the keys from"})
		return nil, nil
	}
	var narrowings []rewrite.Narrowing
	var narrowed []schema.Path
	for _, entry := range entries {
		if found, ok := n.keysFor(entry, entries); ok && n.isFreshEnough(entry, found, p) {
			narrowings, narrowed = append(narrowings, n.narrowingOf(entry, found, p)), append(narrowed, entry.Ignores)
		}
	}
	narrowings = n.withMerged(narrowings, narrowed, p)
	applyNarrowings(p, narrowings)
	if len(p.List.Entries()) == 0 && len(n.r.OwnEntries()) > 0 {
		return nil, outcome.Refuse("the module's own list is not needed, but an empty override cannot replace it", "change the module at its source")
	}
	return p, nil
}

func applyNarrowings(p *edit.Proposal, narrowings []rewrite.Narrowing) {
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

// isFreshEnough weighs a plan that may have been made with -refresh=false. Keys
// that an apply saved to state are still evidence, but their absence is not.
func (n narrowing) isFreshEnough(entry mapEntry, found keys, p *edit.Proposal) bool {
	const again = "if it was, make it again without that flag"
	stale := slices.IndexFunc(n.instances, func(each *instance) bool { return each.Exists() && !each.plan.Refreshed })
	if stale < 0 || n.Unverified {
		return true
	}
	const doubt = " shows no sign of a refresh, so it may have been made with -refresh=false and lack an outsider's newest keys"
	name := n.instances[stale].plan.Name
	if len(found.outside) == 0 {
		n.out.Report(n.r.PlaceOf(entry.Entry), outcome.Refuse(entry.Text+" looks unneeded, but stays: "+name+doubt,
			again+"; if nothing has changed since the last apply, pass --unverified"))
		return false
	}
	p.Note(outcome.Place{File: name}, "the plan"+doubt, again)
	return true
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

// keysFor returns the keys of an entry's map, or says why the entry stays.
func (n narrowing) keysFor(entry mapEntry, all []mapEntry) (keys, bool) {
	at, stays := n.r.PlaceOf(entry.Entry), entry.Text+" stays, because "
	broader := slices.IndexFunc(all, func(other mapEntry) bool {
		return len(other.Ignores) < len(entry.Ignores) && other.Ignores.Covers(entry.Ignores)
	})
	switch {
	case broader >= 0:
		n.out.Note(at, stays+all[broader].Text+" covers it too, so narrowing it would change nothing", "")
	case entry.Node.Kind != schema.Map:
		n.out.Note(at, stays+"it ignores more than one map, and hides the configuration that a plan would compare", n.fallback(entry))
	case n.leftOut != nil:
		n.out.Report(at, outcome.Refuse(stays+n.whyPartial(), fullPlanAdvice))
	case !n.AllowUnplanned && n.module.unplanned().roots != nil:
		others := n.module.unplanned()
		n.out.Report(at, outcome.Refuse(stays+"the module is also used by "+others.String()+", for which no plan was given and which may need other keys",
			others.planAdvice()+"; --allow-unplanned goes ahead without them"))
	default:
		found, err := n.keysAt(entry)
		if !n.AllowUnplanned {
			err = cmp.Or(n.module.checkUnshared(n.r, stays), err)
		}
		if err == nil {
			return found, true
		}
		n.out.Report(at, err)
	}
	return keys{}, false
}

// narrowingOf says what becomes of an entry.
func (n narrowing) narrowingOf(entry mapEntry, found keys, p *edit.Proposal) rewrite.Narrowing {
	narrowing := rewrite.Narrowing{Entry: entry.Entry}
	for _, key := range found.outside {
		narrowing.Into = append(narrowing.Into, rewrite.Want{Path: entry.Ignores.Key(key), Comment: n.Comment})
	}
	// An entry for a single key goes on hiding it.
	hasOwnEntry := func(key string) bool { return p.List.Has(entry.Ignores.Key(key)) }
	found.swallowed, found.uncertain = slices.DeleteFunc(found.swallowed, hasOwnEntry), slices.DeleteFunc(found.uncertain, hasOwnEntry)
	found.announce(n.r.PlaceOf(entry.Entry), entry.Text, &p.Messages)
	return narrowing
}
