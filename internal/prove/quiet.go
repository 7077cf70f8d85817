package prove

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/planfile"
)

// Quiet plans, proposes entries as from-plan does, and keeps those that a plan with them bears out.
func (r *Roots) Quiet(options drift.Options) (drift.Result, error) {
	control, messages, err := r.planControls()
	if control == nil {
		return drift.Result{Outcome: outcome.Outcome{Messages: messages}}, err
	}
	options.Ask, options.Struck = remembering(options.Ask), map[drift.Choice]string{}
	trials := []string{"plan 2, with the new entries", "plan 3, with the entries that held"}
	for {
		result, err := drift.Propose(control, options)
		if err != nil {
			return result, err
		}
		result.Messages = slices.Concat(messages, result.Messages)
		if len(result.Files) == 0 {
			result.Effects = []outcome.Effect{}
			return result, nil
		}
		strikeAll := func(why string) {
			for choice := range result.Hides {
				options.Struck[choice] = why
			}
		}
		if blind := feedingUnsure(result.Hides, control); len(blind) > 0 {
			maps.Copy(options.Struck, blind)
			continue
		}
		if len(trials) == 0 {
			strikeAll("other entries failed two trial plans, and no plan was left to prove this one; " +
				"-r tries one resource alone")
			continue
		}
		tried, err := r.try(trials[0], control, contentsOf(result.Files))
		if err != nil {
			return result, err
		}
		if trials = trials[1:]; tried.failures != nil {
			strikeAll("the plan that would prove it failed")
			messages, trials = append(messages, tried.failures...), nil
			continue
		}
		changed := unexpected(slices.Concat(tried.revealed, withoutHolders(tried.altered, result.Hides)), result.Taken)
		failed := disproved(result.Hides, tried.hidden, changed, control.Upstream)
		if len(failed) == 0 {
			result.Effects, result.Remaining = tried.effects(), withoutHidden(result.Remaining, tried.hidden)
			return result, nil
		}
		maps.Copy(options.Struck, failed)
	}
}

// feedingUnsure returns the choices whose effect a trial might miss, each with the reason.
func feedingUnsure(meant map[drift.Choice][]plan.Difference, control *plan.Set) map[drift.Choice]string {
	blind, unsure, instances := map[drift.Choice]string{}, unsureReach(control.Plans...), instancesOf(control)
	for choice, differences := range meant {
		for _, d := range differences {
			if unsure[instances[instanceID{d.Env, d.Instance}]] {
				blind[choice] = "it is not proved, since " + doubtFeedsUnsure
			}
		}
	}
	return blind
}

type asker = func(outcome.Taken, *outcome.Remaining) (bool, error)

// remembering asks each question once, however many attempts there are.
func remembering(ask asker) asker {
	if ask == nil {
		return nil
	}
	type question struct {
		at   outcome.Place
		path string
	}
	answers := map[question]bool{}
	return func(taken outcome.Taken, left *outcome.Remaining) (answer bool, err error) {
		asked := question{taken.Place, taken.Path}
		answer, known := answers[asked]
		if !known {
			answer, err = ask(taken, left)
			answers[asked] = answer
		}
		return answer, err
	}
}

// disproved returns the choices that a trial does not bear out, each with the reason.
func disproved(
	meant map[drift.Choice][]plan.Difference, hidden, revealed []plan.Difference,
	upstream func(plan.Difference) []string,
) map[drift.Choice]string {
	failed := map[drift.Choice]string{}
	blame := func(why string, isBlamed func(plan.Difference) bool) (found bool) {
		for choice, differences := range meant {
			if slices.ContainsFunc(differences, isBlamed) {
				found, failed[choice] = true, cmp.Or(failed[choice], why)
			}
		}
		return found
	}
	in := func(of plan.Difference) func(plan.Difference) bool {
		return func(d plan.Difference) bool { return d.Env == of.Env && d.Instance == of.Instance }
	}
	all := slices.Concat(slices.Collect(maps.Values(meant))...)
	for _, stays := range plan.Without(all, hidden) {
		blame("in a trial plan with the entry, the difference stayed",
			func(d plan.Difference) bool { return d == stays })
	}
	blameNearest := func(why string, d plan.Difference) {
		above := upstream(d)
		_ = blame(why, in(d)) ||
			blame(why, func(other plan.Difference) bool {
				return other.Env == d.Env && slices.Contains(above, other.Block)
			}) ||
			blame(why, func(other plan.Difference) bool { return other.Env == d.Env }) ||
			blame(why, func(plan.Difference) bool { return true })
	}
	for _, d := range revealed {
		blameNearest("with it, a trial plan also changed "+describe(d), d)
	}
	for _, d := range plan.Without(hidden, all) {
		// A replacement that ends takes the differences with it that it caused.
		// So does an update, with a zero that the provider plans only along with another change.
		isCaused := d.Action == planfile.Replaced && (!d.Replaces || d.Path == "") || d.IsZeroForNull && !d.Replaces
		if (d.Cause == outcome.Configuration || d.IsEditedOnTop) && !isCaused {
			blameNearest("with it, a trial plan no longer has your own edit to "+describe(d), d)
		}
	}
	return failed
}

func describe(d plan.Difference) string {
	if d.Path == "" {
		return d.Name
	}
	return d.Path + " of " + d.Name
}

// withoutHidden drops the differences that went with the ones that were taken.
func withoutHidden(remaining []outcome.Remaining, hidden []plan.Difference) []outcome.Remaining {
	isHidden := map[[2]string]bool{}
	for _, d := range hidden {
		isHidden[[2]string{d.Name, d.Path}] = true
	}
	return slices.DeleteFunc(remaining, func(r outcome.Remaining) bool {
		return !slices.ContainsFunc(r.Instances, func(name string) bool { return !isHidden[[2]string{name, r.Path}] })
	})
}

// withoutHolders leaves out each list or set that has another planned value because a choice lies inside it.
func withoutHolders(altered []plan.Difference, meant map[drift.Choice][]plan.Difference) []plan.Difference {
	all := slices.Concat(slices.Collect(maps.Values(meant))...)
	return slices.DeleteFunc(slices.Clone(altered), func(d plan.Difference) bool {
		return slices.ContainsFunc(all, func(own plan.Difference) bool {
			return own.Env == d.Env && own.Instance == d.Instance &&
				(strings.HasPrefix(own.Path, d.Path+"[") || strings.HasPrefix(own.Path+".", d.Path+"."))
		})
	})
}

// unexpected leaves out the arguments that were edited on purpose, and so show in the plan.
func unexpected(revealed []plan.Difference, taken []outcome.Taken) []plan.Difference {
	return slices.DeleteFunc(slices.Clone(revealed), func(d plan.Difference) bool {
		argument, _, _ := strings.Cut(d.Path, "[")
		return slices.ContainsFunc(taken, func(t outcome.Taken) bool {
			return t.Setting == argument && t.Setting != "" && strings.HasSuffix(d.Block, t.Resource)
		})
	})
}
