package drift

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/workspace"
)

// RefuseConfigured returns a refusal if the plan shows a configured key that a
// setting must not match. The plan knows variables that the source does not.
func (m *Mapping) RefuseConfigured(settings []mend.Setting) error {
	out := &outcome.Outcome{}
	m.each(out, func(r *workspace.Resource, b block, _ *outcome.Outcome) error {
		used, err := r.Provider()
		if err != nil || r.Mentions("ignore_changes") { // an ignored key is planned too
			return nil
		}
		for _, setting := range settings {
			i := slices.IndexFunc(b.instances, func(each *instance) bool {
				return slices.ContainsFunc(slices.Collect(maps.Keys(valueAt(each.state.planned, setting.Map).Map())), setting.Matches)
			})
			if i >= 0 && setting.AppliesTo(used.Source) && setting.HarmsConfigured() {
				return outcome.Refuse(fmt.Sprintf("%s matches a key that %s configures, which would then show a diff on every plan", setting.Label, b.instances[i].address),
					"choose a narrower pattern, or stop setting that key")
			}
		}
		return nil
	})
	if i := slices.IndexFunc(out.Messages, func(m outcome.Message) bool { return m.Level == outcome.Refused }); i >= 0 {
		return outcome.Refuse(out.Messages[i].Text, out.Messages[i].Advice)
	}
	return nil
}

// CoverSaved stages exact entries for the keys that match a provider setting but
// are in state already, where the setting alone leaves their diff.
func (m *Mapping) CoverSaved(settings []mend.Setting, out *outcome.Outcome) {
	m.each(out, func(r *workspace.Resource, b block, out *outcome.Outcome) error {
		used, err := r.Provider()
		applying := slices.DeleteFunc(slices.Clone(settings), func(s mend.Setting) bool { return err != nil || !s.AppliesTo(used.Source) })
		if !slices.ContainsFunc(b.instances, holdsSavedKey(applying)) {
			return nil
		}
		if err := r.Load(); err != nil {
			return err
		}
		return m.coverSaved(r, b, applying, out)
	})
	m.reportUnreached(out, holdsSavedKey(settings))
	m.reportGaps(out, func(_ workspace.Declaration, b block) bool {
		return slices.ContainsFunc(b.instances, holdsSavedKey(settings))
	})
}

func holdsSavedKey(settings []mend.Setting) func(*instance) bool {
	return func(each *instance) bool {
		return slices.ContainsFunc(settings, func(s mend.Setting) bool { return each.savedKeys(s) != nil })
	}
}

// savedKeys returns the matching keys that are both in state and live, and not planned.
func (i *instance) savedKeys(setting mend.Setting) (keys []string) {
	at := values{saved: valueAt(i.state.saved, setting.Map), live: valueAt(i.state.live, setting.Map), planned: valueAt(i.state.planned, setting.Map)}
	at.members(func(key string, member values) {
		if isPresent(member.saved) && isPresent(member.live) && !isPresent(member.planned) && setting.Matches(key) {
			keys = append(keys, key)
		}
	})
	return keys
}

func (m *Mapping) coverSaved(r *workspace.Resource, b block, settings []mend.Setting, out *outcome.Outcome) error {
	var wants []mend.Want
	affected := map[*instance]bool{}
	for _, setting := range settings {
		holders := map[string][]*instance{}
		for _, each := range b.instances {
			for _, key := range each.savedKeys(setting) {
				if m.hasSecretKeys(r, each, setting.Map) {
					return outcome.Refuse(fmt.Sprintf("%s has a matching key in state, which may come from a sensitive value", each.address),
						"if you know it for an outsider's key, name it to tfignore add")
				}
				holders[key] = append(holders[key], each)
			}
		}
		setters := findSetters(r, b.instances, setting.Map)
		for _, key := range slices.Sorted(maps.Keys(holders)) {
			path := setting.Map.Key(key)
			if setter := setters.describe(key); setter != "" {
				out.Note(r.Place(), fmt.Sprintf("not ignored: %s is in state already, but %s", path, setter), "to accept it: "+m.commandFor("add", r, path))
				continue
			}
			resolution, _, err := provider.Resolve(r, path.Pattern())
			if err != nil {
				return outcome.Refuse(fmt.Sprintf("%s is in state already, but %s", path, err), "")
			}
			wants = append(wants, mend.Want{Path: resolution.Paths[0], Comment: setting.Comment})
			for _, each := range holders[key] {
				affected[each] = true
			}
		}
	}
	before := len(out.Changes)
	err := m.ensure(r, b, wants, out)
	for _, each := range b.instances {
		if affected[each] && (err != nil || len(out.Changes) > before) {
			out.Note(r.Place(), each.address+" has matching keys in state, which the provider's setting does not reach, so they need exact entries",
				m.plan.reimportAdvice(each))
		}
	}
	return err
}

// reimportAdvice has the shell read the ID, which is a value from state.
func (p *Plan) reimportAdvice(of *instance) string {
	return fmt.Sprintf(`the other cure is to import it again. Back up the state first:
%[1]s state pull > backup.tfstate
id=$(%[1]s state show -no-color %[2]s | sed -n 's/^    id  *= "\(.*\)"$/\1/p')
test -n "$id" && %[1]s state rm %[2]s && %[1]s import %[2]s "$id"`, p.command, outcome.ShellWord(of.address))
}
