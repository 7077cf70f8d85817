package drift

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/rewrite"
)

// Choice names one path of one block that may be taken, in the same way in every run.
type Choice struct {
	// Module is the module's ID.
	Module   string
	Resource config.Address
	Path     string
}

// Result is what Propose made of the plans.
type Result struct {
	outcome.Outcome
	outcome.Triage
	// Hides holds what each accepted choice is meant to take out of the plans.
	Hides map[Choice][]plan.Difference
}

// Propose returns the edits that ignore the outside changes which the plans would revert,
// and lists every difference that it leaves. It may be called again with other options.
func Propose(plans *plan.Set, options Options) (Result, error) {
	s := newRun(plans, options)
	blocks, draft := s.decide()
	for _, p := range blocks {
		for _, d := range p.decisions {
			if err := p.consult(d); err != nil {
				return Result{}, err
			}
			draft.Append(p.hearOthers(d))
		}
	}
	draft.Join(s.moveToProviders(blocks))
	draft.Join(s.proposeEntries(blocks))
	applied := s.Apply(draft)
	result := summarise(blocks, applied)
	result.Remaining = append(result.Remaining, s.RemainingWithoutSource()...)
	slices.SortStableFunc(result.Remaining, func(a, b outcome.Remaining) int { return urgency(a) - urgency(b) })
	result.Append(s.suggestProviders(blocks))
	result.Append(s.guard.noteEdited(applied.Accepted))
	result.Append(s.reportGaps(len(applied.Files) > 0, plan.HasDrifted))
	result.Append(s.NoteUnrefreshed())
	result.Merge(s.Workspace.Unknowns())
	return result, nil
}

func urgency(r outcome.Remaining) int {
	if r.Replaces {
		return slices.Index(outcome.Causes, r.Cause) - len(outcome.Causes)
	}
	return slices.Index(outcome.Causes, r.Cause)
}

// proposer decides for one source block.
type proposer struct {
	run
	*plan.Namer
	r     *config.Resource
	block plan.Block
	// rules holds those of the policy that ask for entries on the resource.
	rules     []policy.Rule
	decisions []*decision
}

// decide judges every selected block that has a difference, and edits nothing yet.
func (s run) decide() (all []*proposer, draft edit.Draft) {
	for _, in := range s.Modules {
		var found sync.Map
		declarations, failures := in.Declarations("resource")
		resources := in.Selected(declarations)
		draft.Append(failures)
		draft.Join(in.Each(resources, func(r *config.Resource) (_ *edit.Proposal, out outcome.Outcome, _ error) {
			b := in.BlockAt(r.Local())
			if !slices.ContainsFunc(b.Instances, func(each *plan.Instance) bool { return each.Leaves != nil }) {
				return nil, out, nil
			}
			if err := r.Load(); err != nil {
				return nil, out, err
			}
			p := &proposer{run: s, Namer: plan.NewNamer(r, b.Instances), r: r, block: b, rules: in.RulesOn(r)}
			out.Messages = slices.Concat(b.WarnOfShifts(r), b.WarnOfHarm(r), p.judgeAll())
			found.Store(r, p)
			notes, err := p.checkSchema()
			out.Append(notes)
			return nil, out, err
		}))
		for _, r := range resources {
			if p, ok := found.Load(r); ok {
				all = append(all, p.(*proposer))
			}
		}
	}
	return all, draft
}

func (p *proposer) checkSchema() (notes outcome.Messages, _ error) {
	if !slices.ContainsFunc(p.block.Instances, (*plan.Instance).IsChanged) {
		return nil, nil
	}
	var missing *config.NoSchemaError
	switch _, err := plan.SchemaOf(p.r); {
	case !errors.As(err, &missing):
		return nil, err
	case provider.PlanHooksOf(p.r).NeedsNoSchema:
	case slices.ContainsFunc(p.block.Instances, plan.HasDrifted):
		return nil, outcome.Refuse("it changed outside Terraform, but "+missing.Error(), config.PullAdvice)
	default:
		notes.Note(p.r.Place(), "no entry is added here, since "+missing.Error(), config.PullAdvice)
	}
	return notes, nil
}

func (p *proposer) choiceOf(d *decision) Choice {
	return Choice{p.block.Module.ID(), p.r.Local(), d.left.Path}
}

// consult lets the caller overrule a decision.
func (p *proposer) consult(d *decision) error {
	if !d.mayTake {
		return nil
	}
	why, isStruck := p.Struck[p.choiceOf(d)]
	detail := outcome.Remark{Text: why}
	if !isStruck && d.fields == nil {
		detail, isStruck = outcome.RefusalIn(p.block.Module.Forbids(p.r, d.Path))
	}
	if isStruck {
		d.drop(outcome.StruckOut)
		d.left.Detail = detail
	}
	if isStruck || p.Ask == nil {
		return nil
	}
	left := &d.left
	if d.take {
		left = nil
	}
	take, err := p.Ask(d.taken, left)
	if take && !d.take {
		d.taken.Grounds = outcome.Chosen
	} else if d.take && !take {
		d.left.Reason = outcome.Declined
	}
	d.take = take
	return err
}

// hearOthers holds back what an environment without a plan may set. The command for such a path reads no plan, so it
// would get round the refusal.
func (p *proposer) hearOthers(d *decision) (out outcome.Messages) {
	if !d.take && (!d.mayTake || d.left.Command == "") || d.Leaves[0].InKeyedSet {
		return nil
	}
	switch err := p.guard.CheckIgnoring(p.block.Module.Module, p.r, d.Path); {
	case err == nil:
	case d.take:
		out.Report(p.r.Place(), err)
		d.drop(outcome.EntryRefused)
	default:
		d.left.Unheard = p.hearing().String()
	}
	return out
}

func (p *proposer) hearing() hearing {
	h, _ := p.guard.hear(p.block.Module.Module) // an edit that depends on it is refused
	return h
}

// proposeEntries goes module by module.
func (s run) proposeEntries(blocks []*proposer) (draft edit.Draft) {
	byResource, resources := map[*config.Resource]*proposer{}, map[*plan.Module][]*config.Resource{}
	for _, p := range blocks {
		byResource[p.r], resources[p.block.Module] = p, append(resources[p.block.Module], p.r)
	}
	for _, in := range s.Modules {
		draft.Join(in.Each(resources[in], func(r *config.Resource) (*edit.Proposal, outcome.Outcome, error) {
			proposal, err := byResource[r].proposeFields()
			if proposal == nil && err == nil {
				proposal, err = s.ensure(r, byResource[r].block, byResource[r].wants())
			}
			return proposal, outcome.Outcome{}, err
		}))
	}
	return draft
}

func (p *proposer) wants() (wants []mend.Want) {
	for _, d := range p.decisions {
		if !d.take || d.taken.Setting != "" {
			continue
		}
		d.change = outcome.Change{Place: p.r.EditPlace(), Action: outcome.Add, Entry: d.Path.String()}
		want := mend.Want{Want: rewrite.Want{Path: d.Path, Comment: p.Comment}}
		if slices.ContainsFunc(d.Leaves, func(l plan.Leaf) bool { return l.DiffersFromSource }) {
			want.Remarks = []outcome.Remark{{Text: "the source gives " + d.left.Path +
				" another value than the plan does",
				Advice: "if you edited it after making the plan, plan again, since the entry would hide that edit"}}
		}
		if d.left.NullIn != nil {
			want.Remarks = append(want.Remarks, outcome.Remark{Text: d.left.Path + " is ignored in every environment",
				Advice: "to leave it alone only in " + source.FirstFew(d.left.NullIn, 3) + ", pass null there instead"})
		}
		wants = append(wants, want)
	}
	return wants
}

// summarise counts a difference as taken only if its edit was accepted.
func summarise(blocks []*proposer, applied edit.Applied) Result {
	made := map[outcome.Change]bool{}
	for _, p := range applied.Accepted {
		for _, change := range p.Changes {
			made[change] = true
		}
	}
	result := Result{Outcome: applied.Outcome, Hides: map[Choice][]plan.Difference{}}
	for _, p := range blocks {
		for _, d := range p.decisions {
			if d.take && !made[d.change] {
				d.drop(outcome.EntryRefused)
			}
			if !d.take {
				result.Remaining = append(result.Remaining, d.left)
				continue
			}
			d.taken.EditedFile = d.change.File
			result.Taken = append(result.Taken, d.taken)
			for _, l := range d.Leaves {
				result.Hides[p.choiceOf(d)] = append(result.Hides[p.choiceOf(d)], l.Difference(d.left.Path))
			}
		}
	}
	return result
}

// ensure proposes entries, unless the resource is in someone else's module.
func (s run) ensure(r *config.Resource, b plan.Block, wants []mend.Want) (*edit.Proposal, error) {
	switch {
	case len(wants) == 0:
		return nil, nil
	case b.LeftOut != nil:
		return nil, outcome.Refuse(fmt.Sprintf("it needs %s, but %s, so an edit there could be hidden",
			mend.JoinWants(wants), b.WhyPartial()), plan.FullPlanAdvice)
	case !b.Module.MayEdit():
		return nil, outcome.Refuse(
			fmt.Sprintf("it needs %s, but lies in a module from a registry or git, which is not yours to edit",
				mend.JoinWants(wants)),
			b.Module.ReachAdvice())
	}
	return mend.Ensure(r, b.Instances[0].ModuleScope(), wants)
}
