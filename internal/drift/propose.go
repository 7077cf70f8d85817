package drift

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Options says how much of a plan's evidence to take.
type Options struct {
	AnyValue, DeletedKeys bool
	// Unverified lets Narrow remove an entry by a plan that shows no sign of a refresh.
	Unverified bool
	Comment    string
}

// Propose submits entries for the outside changes that the plan would revert,
// and lists the ones that it leaves.
func (m *Mapping) Propose(options Options, out *outcome.Outcome) error {
	presets, err := loadPresets()
	if err != nil {
		return err
	}
	var explained atomic.Bool
	m.each(out, func(r *config.Resource, b block, out *outcome.Outcome) (*edit.Proposal, error) {
		return proposer{m, options, b, presets, r, map[string]setters{}, &explained, out}.propose()
	})
	m.reportUnreached(out, (*planfile.Instance).MayBeReverted)
	m.reportGaps(out, func(_ config.Declaration, b block) bool {
		return slices.ContainsFunc(b.instances, (*planfile.Instance).MayBeReverted)
	})
	if !m.plan.Refreshed && slices.ContainsFunc(m.plan.Instances, (*planfile.Instance).Exists) && !explained.Load() {
		out.Note(outcome.Place{File: m.plan.Name}, "the plan records no outside change since the last apply, which is also how a plan made with -refresh=false looks",
			"if it was, make it again without that flag: "+planfile.ShowCommand)
	}
	return nil
}

// proposer decides for one source block.
type proposer struct {
	*Mapping
	Options
	block
	presets presets
	r       *config.Resource
	setters map[string]setters // by the map's path
	// explained is set once some update has a cause that needs no drift.
	explained *atomic.Bool
	out       *outcome.Outcome
}

func (p proposer) propose() (*edit.Proposal, error) {
	hooks := provider.PlanHooksOf(p.r)
	if err := p.noteHiddenDrift(hooks); err != nil || !slices.ContainsFunc(p.instances, (*planfile.Instance).IsChanged) {
		return nil, err
	}
	node, err := schemaOf(p.r)
	if missing := (*config.NoSchemaError)(nil); errors.As(err, &missing) {
		if slices.ContainsFunc(p.instances, (*planfile.Instance).MayBeReverted) {
			return nil, outcome.Refuse("it changed outside Terraform, but "+missing.Error(), config.PullAdvice)
		}
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	outside, edits := p.sortLeaves(node, hooks)
	if hooks.ExplainDrift != nil {
		if changes := innerChanges(outside); changes != nil {
			remark := hooks.ExplainDrift(p.r, changes)
			p.out.Note(p.r.Place(), remark.Text, remark.Advice)
		}
		return nil, nil
	}
	for _, edited := range edits {
		p.noteDriftUnder(edited)
	}
	var wants []mend.Want
	index := indexEdits(edits)
	for _, each := range outside {
		if want, ok := p.judge(each, index); ok {
			wants = append(wants, want)
		}
	}
	return p.ensure(p.r, p.block, wants, p.out)
}

func (p proposer) noteHiddenDrift(hooks provider.PlanHooks) error {
	for i := 0; hooks.HiddenDrift != nil && i < len(p.instances); i++ {
		for _, change := range hooks.HiddenDrift(p.instances[i]) {
			if err := p.r.Load(); err != nil {
				return err
			}
			if change.HandOver != nil && p.r.Module.Installed == nil {
				change.Advice = "to hand it over: " + p.commandFor("add --reuse-values", p.r, change.HandOver)
			}
			p.out.Note(p.r.Place(), change.Text, change.Advice)
		}
	}
	return nil
}

func innerChanges(outside []candidate) (changes []provider.InnerChange) {
	for _, each := range outside {
		for _, found := range each.leaves {
			if len(found.inner) > 0 {
				changes = append(changes, provider.InnerChange{Instance: found.instance, Path: found.inner})
			}
		}
	}
	return changes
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

// sortLeaves separates the outside changes that may be proposed from the edits.
func (p proposer) sortLeaves(node *schema.Node, hooks provider.PlanHooks) (outside, edits []candidate) {
	var outsideLeaves, editLeaves []leaf
	for _, each := range p.instances {
		leaves := classify(each, node, p.r)
		proposable := each.Action == planfile.Updated || replacedByDrift(each, leaves)
		for _, found := range leaves {
			if found.kind.isEdit() {
				editLeaves = append(editLeaves, found)
			} else if proposable {
				outsideLeaves = append(outsideLeaves, found)
			}
		}
		if len(leaves) == 0 && hooks.ExplainUpdate != nil {
			if remark := hooks.ExplainUpdate(each); remark != nil {
				p.out.Note(p.r.Place(), remark.Text, remark.Advice)
				p.explained.Store(true)
			}
		}
	}
	return groupByPath(outsideLeaves), groupByPath(editLeaves)
}

// replacedByDrift reports whether outside changes alone force a replacement.
func replacedByDrift(of *planfile.Instance, leaves []leaf) bool {
	forcing := of.ReplacePaths.Array()
	if len(forcing) == 0 || of.Reason != "" && of.Reason != "replace_because_cannot_update" {
		return false
	}
	for _, path := range forcing {
		steps, byDrift := path.Array(), false
		for _, each := range leaves {
			if overlaps(each.path, steps) {
				if byDrift = !each.kind.isEdit() && each.kind != savedKey; !byDrift {
					return false
				}
			}
		}
		if !byDrift {
			return false
		}
	}
	return true
}

func overlaps(path schema.Path, steps []gjson.Result) bool {
	for i, step := range path[:min(len(path), len(steps))] {
		if step.Kind == schema.IndexStep && strconv.Itoa(step.Index) != steps[i].String() || step.Kind != schema.IndexStep && step.Name != steps[i].String() {
			return false
		}
	}
	return true
}

// noteDriftUnder lists an outside change that an edit takes precedence over.
func (p proposer) noteDriftUnder(edit candidate) {
	if !edit.has(editedOnTop) && !edit.has(underUnknown) {
		return
	}
	name, secret := p.nameOf(edit)
	if edit.has(editedOnTop) {
		p.out.Note(p.r.Place(), fmt.Sprintf("not ignored: %s changed both outside and in the configuration of %s, and the edit must apply",
			name, addresses(edit.instances(editedOnTop))), "")
		return
	}
	advice := ""
	if _, _, err := provider.Resolve(p.r, edit.path.Pattern()); err == nil && !secret {
		advice = "if you have made no edit there: " + p.commandFor("add", p.r, edit.path)
	}
	p.out.Note(p.r.Place(), fmt.Sprintf("not ignored: %s changed outside, but its planned value in %s is known only after apply, and may be an edit",
		name, addresses(edit.instances(underUnknown))), advice)
}

// ensure proposes entries, unless the resource is in someone else's module.
func (m *Mapping) ensure(r *config.Resource, b block, wants []mend.Want, out *outcome.Outcome) (*edit.Proposal, error) {
	switch {
	case len(wants) == 0:
		return nil, nil
	case b.leftOut != nil:
		return nil, outcome.Refuse(fmt.Sprintf("it needs %s, but %s, so an edit there could be hidden", mend.JoinWants(wants), b.whyPartial()), fullPlanAdvice)
	case !b.module.MayEdit():
		return nil, outcome.Refuse(fmt.Sprintf("it needs %s, but lies in a module from a registry or git, which is not yours to edit", mend.JoinWants(wants)),
			"pass --modules to write an override into the installed copy, or change the module at its source")
	}
	return mend.Ensure(r, m.modules[b.instances[0].Module].scope, wants, rewrite.Mode{}, out)
}
