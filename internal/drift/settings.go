package drift

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// AddSettings gives the provider blocks what a request asks for. The keys that match but are in state already
// get exact entries, since the setting alone leaves their diff.
func AddSettings(plans *plan.Set, request mend.Request, options Options) (outcome.Outcome, error) {
	s := newRun(plans, options)
	settings, err := provider.Settings(request.Rules)
	var draft edit.Draft
	if err == nil {
		draft.Messages, err = s.refuseConfigured(settings)
	}
	if err != nil {
		return outcome.Outcome{}, err
	}
	for _, in := range s.Modules {
		draft.Join(mend.EditProviders(in.Module, settings, outcome.Add))
	}
	draft.Append(mend.RefuseUnfitted(request.Rules, draft.Outcome))
	draft.Join(s.each(func(r *config.Resource, b plan.Block) (*edit.Proposal, outcome.Outcome, error) {
		return s.coverSaved(r, b, settings)
	}))
	out := s.Apply(draft)
	out.Append(s.guard.noteEdited(out.Accepted))
	out.Append(s.reportGaps(len(out.Files) > 0, holdsSavedKey(settings)))
	out.Merge(s.Workspace.Unknowns())
	return out.Outcome, nil
}

func holdsSavedKey(settings []provider.Setting) func(*plan.Instance) bool {
	return func(each *plan.Instance) bool {
		return slices.ContainsFunc(settings, func(s provider.Setting) bool { return savedKeys(each, s) != nil })
	}
}

// savedKeys returns the matching keys that are both in state and live, and not planned.
func savedKeys(of *plan.Instance, setting provider.Setting) (keys []string) {
	of.State.At(setting.Map).Members(func(key string, member planfile.Values) {
		if planfile.IsPresent(member.Saved) && planfile.IsPresent(member.Live) && !planfile.IsPresent(member.Planned) &&
			setting.Matches(key) {
			keys = append(keys, key)
		}
	})
	return keys
}

func (s run) coverSaved(r *config.Resource, b plan.Block,
	settings []provider.Setting) (_ *edit.Proposal, out outcome.Outcome, _ error) {
	used, err := r.Provider()
	settings = lists.Filter(settings, func(s provider.Setting) bool { return err == nil && s.AppliesTo(used.Source) })
	if !slices.ContainsFunc(b.Instances, holdsSavedKey(settings)) {
		return nil, out, nil
	}
	if err := r.Load(); err != nil {
		return nil, out, err
	}
	var wants []mend.Want
	affected := map[*plan.Instance]bool{}
	for _, setting := range settings {
		holders := map[string][]*plan.Instance{}
		for _, each := range b.Instances {
			for _, key := range savedKeys(each, setting) {
				if each.MayBeSecret(setting.Map, key) {
					return nil, out, outcome.Refuse(
						fmt.Sprintf("%s has a matching key in state, which may come from a sensitive value",
							each.Label),
						"if you know it for an outsider's key, name it to tfignore add")
				}
				holders[key] = append(holders[key], each)
			}
		}
		names := plan.NewNamer(r, b.Instances)
		for key, instances := range lists.InOrder(holders) {
			path := setting.Map.Key(key)
			if setter := names.SetterOf(path); setter.Instances != nil {
				verb := map[bool]string{false: "configures", true: "may configure"}[setter.Uncertain]
				out.Note(r.Place(), fmt.Sprintf("not ignored: %s is in state already, but %s %s that key", path,
					setter.Instances[0], verb),
					"to accept it: "+EntryCommand("add", r, b, path))
				continue
			}
			entry, err := b.Spell(r, path)
			if err != nil {
				return nil, out, outcome.Refuse(fmt.Sprintf("%s is in state already, but %s", path, err), "")
			}
			if err := s.guard.CheckIgnoring(b.Module.Module, r, path); err != nil {
				return nil, out, err
			}
			wants = append(wants, mend.Want{Want: rewrite.Want{Path: entry, Comment: setting.Comment}})
			for _, each := range instances {
				affected[each] = true
			}
		}
	}
	proposal, err := s.ensure(r, b, wants)
	for _, each := range b.Instances {
		if affected[each] && (err != nil || proposal.Changes != nil) {
			out.Note(r.Place(), each.Label+
				" has matching keys in state, which the provider's setting does not reach, so they need exact entries",
				reimportAdvice(each))
		}
	}
	return proposal, out, err
}

// reimportAdvice has the shell read the ID, which is a value from state.
func reimportAdvice(of *plan.Instance) string {
	return fmt.Sprintf(`the other cure is to import it again. Back up the state first:
%[1]s state pull > backup.tfstate
id=$(%[1]s state show -no-color %[2]s | sed -n 's/^    id  *= "\(.*\)"$/\1/p')
test -n "$id" && %[1]s state rm %[2]s && %[1]s import %[2]s "$id"`, of.Plan.File.Command, outcome.ShellWord(of.Address))
}

// refuseConfigured returns a refusal if the plan shows a configured key that a
// setting must not match. The plan knows variables that the source does not.
func (s run) refuseConfigured(settings []provider.Setting) (notes outcome.Messages, refusal error) {
	for _, module := range s.Modules {
		declarations, _ := module.Find("resource", "resource") // AddSettings reports what cannot be read
		// The setting reaches every resource, whatever is selected.
		for _, r := range module.Resources(declarations) {
			used, err := r.Provider()
			for _, setting := range settings {
				if err != nil || !setting.AppliesTo(used.Source) || !setting.HarmsConfigured() {
					continue
				}
				doubts, err := s.refuseSetters(r, module.BlockAt(r.Local()), setting)
				if notes.Append(doubts); err != nil {
					return notes, err
				}
			}
		}
	}
	return notes, nil
}

func (s run) refuseSetters(r *config.Resource, b plan.Block,
	setting provider.Setting) (notes outcome.Messages, refusal error) {
	for _, each := range b.Instances {
		switch sets, unknown := s.setsMatchingKey(r, each, setting); {
		case sets:
			return notes, outcome.Refuse(
				fmt.Sprintf("%s matches a key that %s configures, which would then show a diff on every plan",
					setting.Label, each.Label),
				"choose a narrower pattern, or stop setting that key")
		case unknown:
			notes.Note(r.Place(),
				fmt.Sprintf("%s has a key that %s matches, and its entries hide whether the configuration sets it",
					each.Label, setting.Label),
				"a configured key that the setting matches shows a diff on every plan, so read the next one")
		}
	}
	return notes, nil
}

// setsMatchingKey trusts a planned key unless an entry covers it, since an ignored
// key is planned too. Then the source decides, with the plan's variables.
func (s run) setsMatchingKey(r *config.Resource, of *plan.Instance, setting provider.Setting) (sets, unknown bool) {
	hasEntries := of.Exists() && r.Mentions("ignore_changes") && r.Load() == nil
	isEvidence := func(path schema.Path) bool { return !hasEntries || !plan.IsIgnored(r, path) }
	set := provider.PlanHooksOf(r).KeyedSet
	if slices.ContainsFunc(of.SetKeys, setting.Matches) {
		sets, unknown = isEvidence(schema.Path{}.Attr(set.Field)), true
	}
	for _, path := range setting.MapsIn(of.State.Planned) {
		hidden := false
		for _, key := range of.State.PlannedKeys(path) {
			if setting.Matches(key) {
				sets, hidden = sets || isEvidence(path.Key(key)), true
			}
		}
		if hasEntries || planfile.IsMarked(of.State.Unknown, path) && r.Load() == nil {
			configured := of.ConfiguredKeys(path)
			sets = sets || slices.ContainsFunc(configured.Keys(), setting.Matches)
			unknown = unknown || hidden && !configured.Complete
		}
	}
	if r.Parse() == nil {
		supplied := of.SuppliedKeys(setting.Map)
		sets = sets || slices.ContainsFunc(supplied.Keys(), setting.Matches)
	}
	return sets, unknown
}
