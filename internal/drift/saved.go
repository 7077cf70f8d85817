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

// CoverSaved stages exact entries for the keys that match a provider setting but
// are in state already, where the setting alone leaves their diff.
func (m *Mapping) CoverSaved(settings []mend.Setting, out *outcome.Outcome) {
	m.each(out, func(r *workspace.Resource, instances []*instance, out *outcome.Outcome) error {
		used, err := r.Provider()
		var wants []mend.Want
		var affected []*instance
		for _, setting := range settings {
			if err == nil && setting.AppliesTo(used.Source) {
				found, in := savedMatches(setting, instances)
				wants, affected = append(wants, found...), append(affected, in...)
			}
		}
		if wants == nil {
			return nil
		}
		if err := r.Load(); err != nil {
			return err
		}
		for i, want := range wants {
			resolution, _, err := provider.Resolve(r, want.Path.Pattern())
			if err != nil {
				return outcome.Refuse(fmt.Sprintf("%s is in state already, but %s", want.Path, err), "")
			}
			wants[i].Path = resolution.Paths[0]
		}
		before := len(out.Changes)
		err = m.ensure(r, wants, out)
		for i, each := range affected {
			if (err != nil || len(out.Changes) > before) && !slices.Contains(affected[:i], each) {
				out.Note(r.Place(), each.address+" has matching keys in state, which the provider's setting does not reach, so they get exact entries",
					m.plan.reimportAdvice(each))
			}
		}
		return err
	})
}

// savedMatches leaves out a key that any instance configures.
func savedMatches(setting mend.Setting, instances []*instance) (wants []mend.Want, affected []*instance) {
	holders, configured := map[string][]*instance{}, map[string]bool{}
	for _, each := range instances {
		for key := range valueAt(each.state.planned, setting.Map).Map() {
			configured[key] = true
		}
		live := valueAt(each.state.live, setting.Map).Map()
		for key := range valueAt(each.state.saved, setting.Map).Map() {
			if _, ok := live[key]; ok && setting.Matches(key) {
				holders[key] = append(holders[key], each)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(holders)) {
		if !configured[key] {
			wants, affected = append(wants, mend.Want{Path: setting.Map.Key(key), Comment: setting.Comment}), append(affected, holders[key]...)
		}
	}
	return wants, affected
}

// reimportAdvice has the shell read the ID, which is a value from state.
func (p *Plan) reimportAdvice(of *instance) string {
	return fmt.Sprintf(`the other cure is to import it again. Back up the state first:
%[1]s state pull > backup.tfstate
id=$(%[1]s state show -no-color %[2]s | sed -n 's/^    id  *= "\(.*\)"$/\1/p')
test -n "$id" && %[1]s state rm %[2]s && %[1]s import %[2]s "$id"`, p.command, outcome.ShellWord(of.address))
}
