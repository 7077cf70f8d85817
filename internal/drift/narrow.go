package drift

import (
	"slices"

	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Narrow replaces each map that is ignored whole by the live keys that the
// configuration does not set.
func (m *Mapping) Narrow(options Options, out *outcome.Outcome) {
	m.each(out, func(r *workspace.Resource, b block, out *outcome.Outcome) error {
		if !r.Mentions("ignore_changes") {
			return nil
		}
		if !r.Module.Reaches() {
			out.Skips = append(out.Skips, outcome.Skip{Reason: "it lies in a module from a registry or git", Advice: "--modules writes an override into the installed copy"})
			return nil
		}
		if err := r.Load(); err != nil {
			return err
		}
		if _, err := r.Candidates(); err != nil {
			out.Skips = append(out.Skips, outcome.Skip{Reason: err.Error(), Advice: workspace.PullAdvice})
			return nil
		}
		return narrowing{m, options, b, r, out}.run()
	})
	for _, each := range m.unreached {
		if m.selects(each) {
			out.Skips = append(out.Skips, outcome.Skip{Reason: "its module cannot be read: " + m.modules[each.module].err.Error(), Advice: "run terraform init, then pass --modules"})
		}
	}
	m.reportGaps(out, func(d workspace.Declaration, b block) bool { return b.instances != nil && d.Mentions("ignore_changes") })
}

// narrowing decides for one source block.
type narrowing struct {
	*Mapping
	Options
	block
	r   *workspace.Resource
	out *outcome.Outcome
}

// ignored is an entry that has an effect.
type ignored struct {
	rewrite.Entry
	schema.Verdict
	position int
}

func (n narrowing) run() error {
	list, done := n.r.List(), &outcome.Outcome{}
	var entries []ignored
	for position, entry := range list.Entries() {
		if reading := n.r.Read(entry.Path); entry.Invalid == "" && reading.Works() && !reading.ReadOnly && reading.Node != nil {
			entries = append(entries, ignored{entry, reading.Verdict, position})
		}
	}
	if !slices.ContainsFunc(entries, func(e ignored) bool { return holdsMap(e.Node) }) {
		return nil
	}
	if n.leftOut == nil && !slices.ContainsFunc(n.instances, (*instance).exists) {
		n.out.Skips = append(n.out.Skips, outcome.Skip{Reason: "the plan keeps no live object of it to take the keys from"})
		return nil
	}
	var written []schema.Path
	shift, replaced := 0, false
	for _, entry := range entries {
		found, ok := n.keysFor(entry, entries)
		if !ok || !n.isFreshEnough(entry, found, done) {
			continue
		}
		paths := n.record(entry, found, list, done)
		list.Replace(entry.position+shift, paths, n.Comment)
		shift, replaced, written = shift+len(paths)-1, true, append(written, paths...)
	}
	switch {
	case !replaced:
		return nil
	case len(list.Entries()) == 0 && len(n.r.OwnEntries()) > 0:
		return outcome.Refuse("the module's own list is not needed, but an empty override cannot replace it", "change the module at its source")
	}
	if err := n.r.Save(list); err != nil {
		return err
	}
	n.out.Merge(done)
	mend.NoteInstalled(n.r, written, true, n.out)
	return nil
}

// isFreshEnough weighs a plan that may have been made with -refresh=false. Keys
// that an apply saved to state are still evidence, but their absence is not.
func (n narrowing) isFreshEnough(entry ignored, found keys, done *outcome.Outcome) bool {
	const doubt = "the plan shows no sign of a refresh, so it may have been made with -refresh=false and lack an outsider's newest keys"
	const again = "if it was, make it again without that flag"
	switch {
	case n.plan.refreshed || n.Unverified:
	case len(found.outside) > 0:
		done.Note(outcome.Place{File: n.plan.name}, doubt, again)
	default:
		n.out.Report(n.r.PlaceOf(entry.Entry), outcome.Refuse(entry.Text+" looks unneeded, but stays: "+doubt,
			again+"; if nothing has changed since the last apply, pass --unverified"))
		return false
	}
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
func (n narrowing) keysFor(entry ignored, all []ignored) (keys, bool) {
	if !holdsMap(entry.Node) {
		return keys{}, false
	}
	at, stays := n.r.PlaceOf(entry.Entry), entry.Text+" stays, because "
	broader := slices.IndexFunc(all, func(other ignored) bool {
		return len(other.Ignores) < len(entry.Ignores) && other.Ignores.Covers(entry.Ignores)
	})
	switch {
	case broader >= 0:
		n.out.Note(at, stays+all[broader].Text+" covers it too, so narrowing it would change nothing", "")
	case entry.Node.Kind != schema.Map:
		n.out.Note(at, stays+"it ignores more than one map, and hides the configuration that a plan would compare", n.fallback(entry))
	case entry.Path[len(entry.Path)-1].Name == provider.AllTags:
		n.out.Note(at, stays+"the provider computes it", "it can hide changes to default_tags; remove it if a plan is quiet without it")
	case n.leftOut != nil:
		n.out.Report(at, outcome.Refuse(stays+n.whyPartial(), fullPlanAdvice))
	default:
		found, err := n.keysAt(entry)
		if err == nil {
			return found, true
		}
		n.out.Report(at, err)
	}
	return keys{}, false
}

func (n narrowing) fallback(entry ignored) string {
	if n.r.Module.Call != "" {
		return "name the keys to keep to tfignore narrow --modules, or change the module at its source"
	}
	return "this always works: " + n.commandFor("remove", n.r, entry.Path) + ", plan again, then tfignore from-plan --deleted-keys plan.json"
}

// record reports what becomes of an entry, and returns those that take its place.
func (n narrowing) record(entry ignored, found keys, list *rewrite.List, done *outcome.Outcome) (paths []schema.Path) {
	hasOwnEntry := func(key string) bool { return list.Has(entry.Path.Key(key)) }
	for _, key := range found.outside {
		if !hasOwnEntry(key) {
			paths = append(paths, entry.Path.Key(key))
			done.Changes = append(done.Changes, outcome.Change{Place: n.r.EditPlace(), Action: string(mend.Narrowed), Entry: entry.Path.Key(key).String()})
		}
	}
	if paths == nil {
		done.Changes = append(done.Changes, outcome.Change{Place: n.r.EditPlace(), Action: "remove", Entry: entry.Text})
	}
	// An entry for a single key goes on hiding it.
	found.swallowed, found.uncertain = slices.DeleteFunc(found.swallowed, hasOwnEntry), slices.DeleteFunc(found.uncertain, hasOwnEntry)
	found.announce(n.r.PlaceOf(entry.Entry), entry.Text, done)
	return paths
}
