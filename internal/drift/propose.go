package drift

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// Options says how much of a plan's evidence to take.
type Options struct {
	AnyValue, DeletedKeys bool
	// Unverified lets Narrow remove an entry by a plan that shows no sign of a refresh.
	Unverified bool
	Comment    string
}

// Propose stages entries for the outside changes that the plan would revert,
// and lists the ones that it leaves.
func (m *Mapping) Propose(options Options, out *outcome.Outcome) error {
	presets, err := policy.Presets()
	if err != nil {
		return err
	}
	// Where several presets have a field, the narrowest is the likeliest writer.
	slices.SortStableFunc(presets, func(a, b *policy.Preset) int { return entryCount(a) - entryCount(b) })
	m.each(out, func(r *workspace.Resource, b block, out *outcome.Outcome) error {
		return proposal{m, options, b, presets, r, map[string]setters{}, out}.run()
	})
	m.reportUnreached(out, (*instance).mayBeReverted)
	m.reportGaps(out, func(_ workspace.Declaration, b block) bool {
		return slices.ContainsFunc(b.instances, (*instance).mayBeReverted)
	})
	if !m.plan.refreshed && slices.ContainsFunc(m.plan.instances, (*instance).exists) && !slices.ContainsFunc(out.Messages, isMetadataDiagnosis) {
		out.Note(outcome.Place{File: m.plan.name}, "the plan records no outside change since the last apply, which is also how a plan made with -refresh=false looks",
			"if it was, make it again without that flag: "+showCommand)
	}
	return nil
}

func entryCount(preset *policy.Preset) int {
	count := 0
	for _, rule := range preset.Rules {
		count += len(rule.Entries)
	}
	return count
}

// proposal decides for one source block.
type proposal struct {
	*Mapping
	Options
	block
	presets []*policy.Preset
	r       *workspace.Resource
	setters map[string]setters // by the map's path
	out     *outcome.Outcome
}

func (p proposal) run() error {
	if provider.IsHelmRelease(p.r) {
		if err := p.noteOutsideValues(); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(p.instances, (*instance).isChanged) {
		return nil
	}
	node, err := schemaOf(p.r)
	if missing := (*workspace.NoSchemaError)(nil); errors.As(err, &missing) {
		if slices.ContainsFunc(p.instances, (*instance).mayBeReverted) {
			return outcome.Refuse("it changed outside Terraform, but "+missing.Error(), workspace.PullAdvice)
		}
		return nil
	}
	if err != nil {
		return err
	}
	outside, edits := p.sortLeaves(node)
	if provider.IsManifest(p.r) {
		p.noteManifest(outside)
		return nil
	}
	for _, edit := range edits {
		p.noteDriftUnder(edit)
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

func schemaOf(r *workspace.Resource) (*schema.Node, error) {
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
func (p proposal) sortLeaves(node *schema.Node) (outside, edits []candidate) {
	var outsideLeaves, editLeaves []leaf
	for _, each := range p.instances {
		leaves := classify(each, node, p.r.Bodies)
		proposable := each.action == updated || replacedByDrift(each, leaves)
		for _, found := range leaves {
			if found.kind.isEdit() {
				editLeaves = append(editLeaves, found)
			} else if proposable {
				outsideLeaves = append(outsideLeaves, found)
			}
		}
		if len(leaves) == 0 {
			p.diagnoseMetadata(each)
		}
	}
	return groupByPath(outsideLeaves), groupByPath(editLeaves)
}

// replacedByDrift reports whether outside changes alone force a replacement.
func replacedByDrift(of *instance, leaves []leaf) bool {
	forcing := of.replacePaths.Array()
	if len(forcing) == 0 || of.reason != "" && of.reason != "replace_because_cannot_update" {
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

func (p proposal) noteManifest(outside []candidate) {
	var paths []schema.Path
	for _, each := range outside {
		for _, found := range each.leaves {
			if len(found.inner) == 0 {
				continue
			}
			// The keys inside a sensitive part are as secret as its values.
			path := slices.Concat(schema.Path{}.Attr("manifest"), found.inner)
			if steps, marked := markedAt(found.instance.plannedMarks, path); marked {
				path = path[:steps]
			}
			paths = append(paths, path)
		}
	}
	if paths != nil {
		p.out.Note(p.r.Place(), "it changed outside Terraform, but no entry works: "+provider.ManifestReason, provider.ComputedFieldsAdvice(p.r, paths...))
	}
}

// noteDriftUnder lists an outside change that an edit takes precedence over.
func (p proposal) noteDriftUnder(edit candidate) {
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

// ensure stages entries, unless the resource is in someone else's module.
func (m *Mapping) ensure(r *workspace.Resource, b block, wants []mend.Want, out *outcome.Outcome) error {
	switch {
	case len(wants) == 0:
		return nil
	case b.leftOut != nil:
		return outcome.Refuse(fmt.Sprintf("it needs %s, but %s, so an edit there could be hidden", mend.Spell(wants), b.whyPartial()), fullPlanAdvice)
	case !r.Module.Reaches():
		return outcome.Refuse(fmt.Sprintf("it needs %s, but lies in a module from a registry or git, which is not yours to edit", mend.Spell(wants)),
			"pass --modules to write an override into the installed copy, or change the module at its source")
	}
	return mend.Ensure(r, m.modules[b.instances[0].module].scope, wants, mend.Mode{}, out)
}
