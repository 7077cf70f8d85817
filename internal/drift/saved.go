package drift

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/rewrite"
)

// AddSettings gives the provider blocks what a request asks for. The keys that match but are in state already
// get exact entries, since the setting alone leaves their diff.
func (m *Mapping) AddSettings(request mend.Request) (outcome.Outcome, error) {
	settings, err := provider.Settings(request.Rules)
	var draft edit.Draft
	if err == nil {
		draft.Messages, err = m.refuseConfigured(settings)
	}
	if err != nil {
		return outcome.Outcome{}, err
	}
	for _, in := range m.modules {
		draft.Join(mend.EditProviders(in.Module, settings, outcome.Add))
	}
	draft.Append(mend.RefuseUnfitted(request.Rules, draft.Outcome))
	draft.Join(m.each(func(r *config.Resource, b block) (*edit.Proposal, outcome.Outcome, error) {
		return m.coverSaved(r, b, settings)
	}))
	out := m.apply(draft)
	out.Append(m.noteCallers(out.Accepted))
	out.Append(m.reportUnreached(holdsSavedKey(settings)))
	out.Append(m.reportGaps(len(out.Files) > 0, func(_ config.Declaration, b block) bool {
		return slices.ContainsFunc(b.instances, holdsSavedKey(settings))
	}))
	out.Merge(m.w.Unknowns())
	return out.Outcome, nil
}

func holdsSavedKey(settings []provider.Setting) func(*instance) bool {
	return func(each *instance) bool {
		return slices.ContainsFunc(settings, func(s provider.Setting) bool { return savedKeys(each, s) != nil })
	}
}

// savedKeys returns the matching keys that are both in state and live, and not planned.
func savedKeys(of *instance, setting provider.Setting) (keys []string) {
	of.State.At(setting.Map).Members(func(key string, member planfile.Values) {
		if planfile.IsPresent(member.Saved) && planfile.IsPresent(member.Live) && !planfile.IsPresent(member.Planned) && setting.Matches(key) {
			keys = append(keys, key)
		}
	})
	return keys
}

func (m *Mapping) coverSaved(r *config.Resource, b block,
	settings []provider.Setting) (_ *edit.Proposal, out outcome.Outcome, _ error) {
	used, err := r.Provider()
	settings = slices.DeleteFunc(slices.Clone(settings), func(s provider.Setting) bool {
		return err != nil || !s.AppliesTo(used.Source)
	})
	if !slices.ContainsFunc(b.instances, holdsSavedKey(settings)) {
		return nil, out, nil
	}
	if err := r.Load(); err != nil {
		return nil, out, err
	}
	var wants []mend.Want
	affected := map[*instance]bool{}
	for _, setting := range settings {
		holders := map[string][]*instance{}
		for _, each := range b.instances {
			for _, key := range savedKeys(each, setting) {
				if m.mayBeSecret(r, each, setting.Map, key) {
					return nil, out, outcome.Refuse(fmt.Sprintf("%s has a matching key in state, which may come from a sensitive value", each.name),
						"if you know it for an outsider's key, name it to tfignore add")
				}
				holders[key] = append(holders[key], each)
			}
		}
		setters := findSetters(r, b.instances, setting.Map)
		for _, key := range slices.Sorted(maps.Keys(holders)) {
			path := setting.Map.Key(key)
			if setter := setters.of(key); setter.Instances != nil {
				verb := map[bool]string{false: "configures", true: "may configure"}[setter.Uncertain]
				out.Note(r.Place(), fmt.Sprintf("not ignored: %s is in state already, but %s %s that key", path, setter.Instances[0], verb),
					"to accept it: "+m.commandFor("add", r, b, path))
				continue
			}
			resolution, _, err := provider.Resolve(r, path.Pattern())
			if err != nil {
				return nil, out, outcome.Refuse(fmt.Sprintf("%s is in state already, but %s", path, err), "")
			}
			wants = append(wants, mend.Want{Want: rewrite.Want{Path: resolution.Paths[0], Comment: setting.Comment}})
			for _, each := range holders[key] {
				affected[each] = true
			}
		}
	}
	proposal, err := m.ensure(r, b, wants)
	for _, each := range b.instances {
		if affected[each] && (err != nil || proposal.Changes != nil) {
			out.Note(r.Place(), each.name+" has matching keys in state, which the provider's setting does not reach, so they need exact entries",
				reimportAdvice(each))
		}
	}
	return proposal, out, err
}

// reimportAdvice has the shell read the ID, which is a value from state.
func reimportAdvice(of *instance) string {
	return fmt.Sprintf(`the other cure is to import it again. Back up the state first:
%[1]s state pull > backup.tfstate
id=$(%[1]s state show -no-color %[2]s | sed -n 's/^    id  *= "\(.*\)"$/\1/p')
test -n "$id" && %[1]s state rm %[2]s && %[1]s import %[2]s "$id"`, of.plan.Command, outcome.ShellWord(of.Address))
}
