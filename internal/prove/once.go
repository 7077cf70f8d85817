package prove

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/trial"
	"github.com/tfignore/tfignore/schema"
)

// OnceOptions says which ignored value is to apply, and where the plan goes.
type OnceOptions struct {
	Entry schema.Pattern
	// Addresses holds the values of -r, with their instance keys.
	Addresses []string
	Out       string
	Force     bool
}

// once is the work of one such command.
type once struct {
	*Roots
	OnceOptions
	control *plan.Set
	// candidates holds the selected instances in which an entry hides the value, by address.
	candidates map[string]candidate
}

type candidate struct {
	*plan.Instance
	*lift
}

// Once saves a plan in which one ignored value applies. The outcome's effects are all that the plan changes.
func (r *Roots) Once(options OnceOptions) (saved *outcome.Saved, out outcome.Outcome, err error) {
	o := once{Roots: r, OnceOptions: options}
	if err := trial.CheckSavable(o.Out); err != nil {
		return nil, out, err
	}
	if len(r.all) > 1 {
		return nil, out, outcome.Refuse("a plan is for one environment, and "+r.all[0].Dir+" has several",
			"choose one, as in: --env "+outcome.ShellWord(r.all[0].Name))
	}
	o.control, out.Messages, err = r.planControls()
	// The notes are about what an edit would reach, and nothing is edited.
	out.Messages = slices.DeleteFunc(out.Messages, func(m outcome.Message) bool { return m.Level == outcome.Note })
	if o.control == nil {
		return nil, out, err
	}
	made, err := o.plan(&out)
	if err == nil {
		err = made.Save(o.Out)
	}
	if err != nil {
		if !errors.Is(err, errReported) {
			out.Report(outcome.Place{}, err)
		}
		return nil, out, nil
	}
	return &outcome.Saved{File: o.Out, Command: r.all[0].trial.ApplyCommand(o.Out)}, out, nil
}

var errReported = errors.New("a plan has failed, and the outcome says why")

// plan finds the instances that differ, plans them alone, and makes sure that nothing else has lost its entry.
func (o *once) plan(out *outcome.Outcome) (made trial.Applicable, err error) {
	lifted, err := o.lift()
	if err = cmp.Or(err, o.checkNothingMoves()); err != nil {
		return made, err
	}
	sources, failures := o.Roots.plan("plan 2, without the entry", lifted)
	if out.Append(failures); failures != nil {
		return made, errReported
	}
	bare, err := o.load(sources...)
	if err != nil {
		return made, err
	}
	chosen, err := o.choose(bare)
	if err != nil {
		return made, err
	}
	changed, err := o.keepTheRest(chosen)
	if err != nil {
		return made, err
	}
	var after *plan.Set
	for targets := addressesOf(chosen); ; {
		failures = o.each("plan 3, to save", func(each *root) (err error) {
			made, err = each.trial.PlanToApply(o.ctx, changed, targets)
			return err
		})
		if out.Append(failures); failures != nil {
			return made, errReported
		}
		if after, err = o.load(o.all[0].source(made.Plan)); err != nil {
			return made, err
		}
		missed := slices.DeleteFunc(missedTriggers(bare, after),
			func(address string) bool { return slices.Contains(targets, address) })
		if len(missed) == 0 {
			break
		}
		targets = append(targets, missed...)
	}
	out.Effects = append(comparison{revealed: after.Differences()}.effects(), asidesOf(after.Plans[0])...)
	return made, cmp.Or(o.checkExact(after, addressesOf(chosen)), o.checkHarmless(out.Effects))
}

// checkNothingMoves goes before the program's own refusal, whose advice is to pass -target.
func (o *once) checkNothingMoves() error {
	for _, aside := range o.control.Plans[0].File.Asides {
		if aside.Verb == planfile.Move {
			return outcome.Refuse(aside.Address+" has moved, and a plan for some instances cannot leave that out",
				"record the move with an ordinary apply first")
		}
	}
	return nil
}

// lift finds the candidates, and returns the files in which nothing hides their value.
func (o *once) lift() (map[string][]byte, error) {
	o.candidates = map[string]candidate{}
	lifts, lists := map[*config.Resource]*lift{}, map[*config.Resource][]schema.Path{}
	var selected, fitted bool
	var misfit error
	for _, each := range instancesInOrder(o.control) {
		r := each.Resource
		if r == nil || !each.Exists() || !o.control.Selects(each) || !o.allows(each) {
			continue
		}
		if selected = true; !r.Mentions("ignore_changes") {
			continue
		}
		if lifts[r] == nil {
			if err := r.Load(); err != nil {
				return nil, err
			}
			resolution, err := r.Resolve(o.Entry)
			misfit, fitted = cmp.Or(misfit, err), fitted || err == nil
			lifts[r] = liftAt(r, resolution.Paths)
		}
		if found := lifts[r]; found.lifted != nil {
			o.candidates[each.Address], lists[r] = candidate{each, found}, found.kept
		}
	}
	switch {
	case !selected:
		return nil, outcome.Refuse("the plan has no existing resource that is selected",
			"-r takes an address as the plan prints it; a resource that is yet to be created gets your value anyway")
	case len(lists) > 0:
		return edit.WithLists(lists)
	case misfit != nil && !fitted:
		return nil, outcome.Refuse(o.Entry.String()+" fits no selected resource that has an entry: "+misfit.Error(),
			"tfignore list shows the entries")
	}
	return nil, outcome.Refuse("no entry hides "+o.Entry.String()+" in the selected resources",
		"an ordinary apply sets it")
}

// allows heeds the keys in the values of -r, which the selector does not.
func (o *once) allows(each *plan.Instance) bool {
	return len(o.Addresses) == 0 || slices.ContainsFunc(o.Addresses, func(address string) bool {
		if policy.WithoutKeys(address) != address {
			return isTarget(address, each)
		}
		call, _ := policy.SplitAddress(each.BlockAddress())
		return policy.Selector{Resources: []string{address}}.SelectsIn([]string{call}, each.Type, each.Name)
	})
}

// isTarget reads an address as -target does, so a resource's address stands for all of its own instances.
func isTarget(address string, each *plan.Instance) bool {
	return each.Address == address || strings.HasPrefix(each.Address, address+"[")
}

// choose returns the instances of the plan without the entry in which the value differs.
func (o *once) choose(bare *plan.Set) (chosen []*plan.Instance, _ error) {
	var blurred error
	for _, each := range instancesInOrder(bare) {
		c, isCandidate := o.candidates[each.Address]
		switch {
		case !isCandidate:
		case each.IsUnsure, slices.ContainsFunc(each.Leaves, c.holds):
			chosen = append(chosen, each)
		default:
			if i := slices.IndexFunc(each.Leaves, c.blurs); i >= 0 {
				blurred = o.refuseWhole(each, each.Leaves[i].Path)
			}
		}
	}
	// A bare type.name also selects that resource in every module, which is more than it says.
	isNamed := func(each *plan.Instance) bool {
		return slices.ContainsFunc(o.Addresses, func(address string) bool {
			return isTarget(address, each) || strings.Contains(address, "*")
		})
	}
	switch unsure := slices.IndexFunc(chosen, func(each *plan.Instance) bool { return each.IsUnsure }); {
	case chosen == nil:
		return nil, cmp.Or(blurred, outcome.Refuse("the configured value of "+o.Entry.String()+" is deployed already",
			"edit it first; nothing was saved"))
	case len(chosen) > 1 && slices.ContainsFunc(chosen, func(each *plan.Instance) bool { return !isNamed(each) }):
		return nil, outcome.Refuse(o.Entry.String()+" differs in "+source.FirstFew(addressesOf(chosen), 8),
			"name each one that is to get your value, as in: -r "+outcome.ShellWord(chosen[0].Address))
	case unsure >= 0:
		return nil, trial.RefuseUnsure(addressesOf(chosen[unsure : unsure+1]))
	}
	return chosen, nil
}

func addressesOf(instances []*plan.Instance) (all []string) {
	for _, each := range instances {
		all = append(all, each.Address)
	}
	return all
}

func (o *once) refuseWhole(each *plan.Instance, whole schema.Path) error {
	whole = withoutKeys(whole) // A key may be a secret.
	return outcome.Refuse("no entry can tell "+o.Entry.String()+" from the rest of "+whole.String()+" in "+each.Address,
		"to apply all of that, name "+outcome.ShellWord(whole.String())+" as the entry")
}

// keepTheRest returns the files in which exact entries go on hiding all else that the lifted ones did.
func (o *once) keepTheRest(chosen []*plan.Instance) (map[string][]byte, error) {
	lists := map[*config.Resource][]schema.Path{}
	for _, each := range chosen {
		c := o.candidates[each.Address]
		if _, started := lists[c.Resource]; !started {
			lists[c.Resource] = slices.Clone(c.kept)
		}
		rest, whole := c.rest(each.Leaves)
		if whole != nil {
			return nil, o.refuseWhole(each, whole)
		}
		lists[c.Resource] = append(lists[c.Resource], rest...)
	}
	for r, paths := range lists {
		lists[r] = outermost(paths)
	}
	return edit.WithLists(lists)
}

// checkExact refuses a plan that lacks the value, or that changes anything else which an entry hides today.
// The lifted entry is gone for every instance of its block, and a target brings along those that it depends on.
func (o *once) checkExact(after *plan.Set, chosen []string) error {
	today, applied := instancesOf(o.control), 0
	for _, each := range instancesInOrder(after) {
		c, isChosen := o.candidates[each.Address], slices.Contains(chosen, each.Address)
		if isChosen && slices.ContainsFunc(each.Leaves, c.holds) {
			applied++
		}
		// A replacement starts from the configuration, whatever is ignored.
		if each.Resource == nil || each.Resource.Load() != nil || isChosen && each.Action == planfile.Replaced {
			continue
		}
		for _, l := range revealed(today[instanceIDOf(each)], each) {
			if (!isChosen || !c.holds(l)) && liftAt(each.Resource, []schema.Path{reachOf(l)}).lifted != nil {
				name, _ := each.Namer().NameOf(l.Alone())
				return outcome.Refuse("the plan would also change "+name+" of "+each.Address+", which is ignored",
					"if it has only just changed, run the command again; otherwise apply that value first")
			}
		}
	}
	if applied < len(chosen) {
		return outcome.Refuse("with every other entry in place, the plan does not change "+o.Entry.String(),
			"tfignore audit shows what else hides it")
	}
	return nil
}

func (o *once) checkHarmless(effects []outcome.Effect) error {
	i := slices.IndexFunc(effects, func(e outcome.Effect) bool { return e.Replaces || e.Destroys })
	if i < 0 || o.Force {
		return nil
	}
	return outcome.Refuse("the plan replaces or deletes "+effects[i].Resource,
		"pass --force if that is what you want; a replacement loses every ignored value")
}

// asidesOf lists what a plan does besides its differences.
func asidesOf(p *plan.Plan) (effects []outcome.Effect) {
	for _, aside := range p.File.Asides {
		if aside.Verb != planfile.Invoke {
			effects = append(effects, outcome.Effect{Root: p.Env.Dir, Environment: p.Env.Name, Resource: aside.Address,
				Effect: outcome.Revealed, Action: string(aside.Verb), Destroys: aside.Verb == planfile.DeleteDeposed})
		}
	}
	return effects
}

// onceCommand spells the command that applies a value to one instance. It is "" if that would show a variable's value.
func (r *Roots) onceCommand(each *plan.Instance, path schema.Path) string {
	if trial.SetsVariable(r.PlanArgs) {
		return ""
	}
	command := each.Plan.Env.OnceCommand(each.Address, path)
	command.PlanArgs = r.PlanArgs
	if r.Binary != "" {
		command.Flags = append(command.Flags, "--binary", r.Binary)
	}
	return command.String()
}
