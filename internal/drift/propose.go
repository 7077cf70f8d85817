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
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Options says how much of the plans' evidence to take.
type Options struct {
	AnyValue, DeletedKeys bool
	// Presets names the presets whose changes are taken too.
	Presets []string
	// OnProvider prefers a provider's setting to an entry.
	OnProvider bool
	// OnManifest lets a manifest's list of fields be edited.
	OnManifest bool
	// Ask, if set, has the last word on each difference that an entry would end.
	// Left is nil for one that would be taken anyway.
	Ask func(taken outcome.Taken, left *outcome.Remaining) (take bool, err error)
	// Struck holds proposals of an earlier run that are not to be made, each with its reason.
	Struck map[Proposal]string
	// Unverified lets Narrow remove an entry by a plan that shows no sign of a refresh.
	Unverified bool
	// AllowUnplanned lets Narrow edit a module that has callers without a plan.
	AllowUnplanned bool
	Comment        string
}

// Proposal names one path of one block, in the same way in every run.
type Proposal struct {
	// Module is the module's ID, and Resource is type.name.
	Module, Resource, Path string
}

// Result is what Propose made of the plans.
type Result struct {
	outcome.Outcome
	outcome.Triage
	// Hides holds what each accepted proposal is meant to take out of the plans.
	Hides map[Proposal][]Difference
}

// Propose returns the edits that ignore the outside changes which the plans would revert,
// and lists every difference that it leaves. It may be called again with other options.
func (m *Mapping) Propose(options Options) (Result, error) {
	blocks, draft := m.decide(options)
	for _, p := range blocks {
		for _, d := range p.decisions {
			if err := p.consult(d); err != nil {
				return Result{}, err
			}
		}
	}
	draft.Join(m.moveToProviders(blocks, options))
	draft.Join(m.proposeEntries(blocks))
	applied := m.apply(draft)
	result := summarise(blocks, applied)
	result.Remaining = append(result.Remaining, m.remainingWithoutSource()...)
	slices.SortStableFunc(result.Remaining, func(a, b outcome.Remaining) int { return urgency(a) - urgency(b) })
	result.Append(m.suggestProviders(blocks, options))
	result.Append(m.noteCallers(applied.Accepted))
	result.Append(m.reportUnreached(mayBeReverted))
	result.Append(m.reportGaps(len(applied.Files) > 0, func(_ config.Declaration, b block) bool {
		return slices.ContainsFunc(b.instances, mayBeReverted)
	}))
	result.Append(m.noteUnrefreshed())
	result.Merge(m.w.Unknowns())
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
	namer
	Options
	block     block
	decisions []*decision
}

// decide judges every selected block that has a difference, and edits nothing yet.
func (m *Mapping) decide(options Options) (all []*proposer, draft edit.Draft) {
	for _, in := range m.modules {
		var found sync.Map
		declarations, failures := in.Declarations("resource")
		resources := in.Selected(declarations)
		draft.Append(failures)
		draft.Join(in.Each(resources, func(r *config.Resource) (_ *edit.Proposal, out outcome.Outcome, _ error) {
			b := in.blockAt(r.Type, r.Name)
			if !slices.ContainsFunc(b.instances, func(each *instance) bool { return each.leaves != nil }) {
				return nil, out, nil
			}
			if err := r.Load(); err != nil {
				return nil, out, err
			}
			p := &proposer{namer: namer{Mapping: m, r: r, instances: b.instances}, Options: options, block: b}
			out.Messages = append(b.warnOfShifts(r), p.judgeAll()...)
			found.Store(r, p)
			return nil, out, p.checkSchema()
		}))
		for _, r := range resources {
			if p, ok := found.Load(r); ok {
				all = append(all, p.(*proposer))
			}
		}
	}
	return all, draft
}

func (p *proposer) checkSchema() error {
	if !slices.ContainsFunc(p.instances, isChanged) {
		return nil
	}
	_, err := schemaOf(p.r)
	if missing := (*config.NoSchemaError)(nil); errors.As(err, &missing) {
		if slices.ContainsFunc(p.instances, mayBeReverted) && !provider.PlanHooksOf(p.r).NeedsNoSchema {
			return outcome.Refuse("it changed outside Terraform, but "+missing.Error(), config.PullAdvice)
		}
		return nil
	}
	return err
}

func schemaOf(r *config.Resource) (*schema.Node, error) {
	if err := r.Load(); err != nil {
		return nil, err
	}
	fitting, err := r.Fitting()
	if err != nil {
		return nil, err
	}
	return fitting[0].Node, nil
}

func (p *proposer) proposalOf(d *decision) Proposal {
	return Proposal{p.block.module.ID(), p.r.Type + "." + p.r.Name, d.left.Path}
}

// consult lets the caller overrule a decision.
func (p *proposer) consult(d *decision) error {
	if why, ok := p.Struck[p.proposalOf(d)]; ok && d.mayTake {
		d.take, d.left.Reason, d.left.Detail, d.left.Command = false, outcome.StruckOut, outcome.Remark{Text: why}, ""
		return nil
	}
	if d.mayTake && d.fields == nil {
		var refusal *outcome.Refusal
		if errors.As(p.block.module.Forbids(p.r, d.path), &refusal) {
			d.take, d.left.Reason, d.left.Detail, d.left.Command = false, outcome.StruckOut, outcome.Remark(*refusal), ""
			return nil
		}
	}
	if p.Ask == nil || !d.mayTake {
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

// proposeEntries goes module by module.
func (m *Mapping) proposeEntries(blocks []*proposer) (draft edit.Draft) {
	byResource, resources := map[*config.Resource]*proposer{}, map[*module][]*config.Resource{}
	for _, p := range blocks {
		byResource[p.r], resources[p.block.module] = p, append(resources[p.block.module], p.r)
	}
	for _, in := range m.modules {
		draft.Join(in.Each(resources[in], func(r *config.Resource) (*edit.Proposal, outcome.Outcome, error) {
			proposal, err := byResource[r].proposeFields()
			if proposal == nil && err == nil {
				proposal, err = m.ensure(r, byResource[r].block, byResource[r].wants())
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
		d.change = outcome.Change{Place: p.r.EditPlace(), Action: outcome.Add, Entry: d.path.String()}
		want := mend.Want{Want: rewrite.Want{Path: d.path, Comment: p.Comment}}
		if slices.ContainsFunc(d.leaves, func(l leaf) bool { return l.differsFromSource }) {
			want.Remarks = []outcome.Remark{{Text: "the source gives " + d.left.Path + " another value than the plan does",
				Advice: "if you edited it after making the plan, plan again, since the entry would hide that edit"}}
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
	result := Result{Outcome: applied.Outcome, Hides: map[Proposal][]Difference{}}
	for _, p := range blocks {
		for _, d := range p.decisions {
			if !d.take || !made[d.change] {
				if d.take {
					d.left.Reason, d.left.Command = outcome.EntryRefused, ""
				}
				result.Remaining = append(result.Remaining, d.left)
				continue
			}
			d.taken.EditedFile = d.change.File
			result.Taken = append(result.Taken, d.taken)
			for _, l := range d.leaves {
				result.Hides[p.proposalOf(d)] = append(result.Hides[p.proposalOf(d)], l.difference(d.left.Path))
			}
		}
	}
	return result
}

// noteUnrefreshed keeps quiet where the plan's noise has a cause that needs no drift.
func (m *Mapping) noteUnrefreshed() (out outcome.Messages) {
	isExplained := func(each *instance) bool {
		return slices.ContainsFunc(each.leaves, func(l leaf) bool {
			return l.replaces || l.movesBy.name != "" || l.told.reason == outcome.ToldByProvider
		})
	}
	for _, plan := range m.plans {
		if !plan.Refreshed && slices.ContainsFunc(plan.instances, exists) && !slices.ContainsFunc(plan.instances, isExplained) {
			out.Note(outcome.Place{File: plan.Name}, "the plan records no outside change since the last apply, which is also how a plan made with -refresh=false looks",
				"if it was, make it again without that flag: "+planfile.ShowCommand)
		}
	}
	return out
}

// ensure proposes entries, unless the resource is in someone else's module.
func (m *Mapping) ensure(r *config.Resource, b block, wants []mend.Want) (*edit.Proposal, error) {
	switch {
	case len(wants) == 0:
		return nil, nil
	case b.leftOut != nil:
		return nil, outcome.Refuse(fmt.Sprintf("it needs %s, but %s, so an edit there could be hidden", mend.JoinWants(wants), b.whyPartial()), fullPlanAdvice)
	case !b.module.MayEdit():
		return nil, outcome.Refuse(fmt.Sprintf("it needs %s, but lies in a module from a registry or git, which is not yours to edit", mend.JoinWants(wants)),
			b.module.reachAdvice())
	}
	return mend.Ensure(r, b.instances[0].in.scope, wants)
}
