package drift

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// mapEntries returns the entries that can be narrowed. One for a whole merged map
// stands for the resource's own map, unless that has an entry too.
func mapEntries(r *config.Resource, effects []rewrite.Effect) (entries []mapEntry) {
	for _, effect := range effects {
		own, isMerged := provider.OwnMapOf(r, effect.Path)
		if isMerged {
			if len(effect.Path) > len(own) || slices.ContainsFunc(effects, ignoresExactly(own)) {
				continue
			}
			effect.Ignores = own
		}
		judged := r.Judge(effect.Path)
		if isMerged {
			judged = r.Judge(own)
		}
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
		switch i := slices.IndexFunc(narrowings, func(x rewrite.Narrowing) bool { return x.Entry.Range == effect.Range }); {
		case i >= 0:
			all = append(all, narrowings[i])
		case !isMerged:
		case slices.ContainsFunc(narrowed, func(path schema.Path) bool { return slices.Equal(path, own) }):
			all = append(all, rewrite.Narrowing{Entry: effect.Entry})
			p.Note(at, effect.Text+" is removed too, since it would keep your own edits to "+own.String()+" from arriving", "")
		case slices.ContainsFunc(effects, ignoresExactly(own)):
			staying.Note(at, effect.Text+" stays for as long as "+own.String()+" does", "take both out together")
		}
	}
	return all, staying
}

// isIgnored reports whether an entry in effect covers a path of a loaded resource.
func isIgnored(r *config.Resource, path schema.Path) bool {
	return slices.ContainsFunc(r.List().Effects(r.Verdict), func(e rewrite.Effect) bool { return e.Ignores.Covers(path) })
}

// defaultsInPlan returns the keys that the provider added to a map at the last
// apply, and those that it plans to add. An entry for the merged map puts every
// live key among the planned ones, so under such an entry the source decides.
func defaultsInPlan(r *config.Resource, of *instance, path schema.Path) (saved, planned map[string]gjson.Result) {
	defaults := provider.DefaultsOf(r)
	saved, planned = defaults.InPlan(of.Instance, path)
	for key := range planned {
		if saved[key].Exists() || !of.Exists() || !isIgnored(r, schema.Path{}.Attr(defaults.Merged).Key(key)) {
			continue
		}
		if _, supplied := defaults.Configured(r, of.in.scope, path).Values[key]; !supplied {
			delete(planned, key)
		}
	}
	return saved, planned
}
