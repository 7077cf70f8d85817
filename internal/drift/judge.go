package drift

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// decision is what becomes of one path of a block. It holds both descriptions,
// since a person, a trial or a refused edit may yet turn it round.
type decision struct {
	plan.Group
	// mayTake is set if an entry or a setting would end the difference.
	take, mayTake bool
	// isTold is set if the provider has another cure than an entry.
	isTold bool
	// known names the presets that have the path.
	known plan.PresetMatch
	taken outcome.Taken
	left  outcome.Remaining
	// change is the edit that must be accepted for it to count as taken.
	change outcome.Change
	// fields is set if the edit is to a manifest's list of fields.
	fields []string
}

// drop leaves the difference, and offers no command for it.
func (d *decision) drop(why outcome.Reason) { d.take, d.left.Reason, d.left.Command = false, why, "" }

func (p *proposer) judgeAll() (refusals outcome.Messages) {
	var outside, edits, others []plan.Leaf
	for _, each := range p.block.Instances {
		for _, l := range each.Leaves {
			if l.Kind.IsEdit() {
				edits = append(edits, l)
			}
			if l.MayBeTaken() {
				outside = append(outside, l)
			} else if !l.Unlisted {
				others = append(others, l)
			}
		}
	}
	index := indexEdits(plan.GroupByPath(edits))
	for _, c := range plan.GroupByPath(outside) {
		d, refusal := p.judge(c, index)
		if p.decisions = append(p.decisions, d); refusal != nil {
			refusals.Report(p.r.Place(), refusal)
		}
	}
	for _, c := range plan.GroupAlike(others) {
		p.decisions = append(p.decisions, p.leave(c))
	}
	return refusals
}

// describe starts a decision with what holds whichever way it goes.
func (p *proposer) describe(c plan.Group) (d *decision, secret bool) {
	name, secret := p.NameOf(c)
	d = &decision{Group: c, known: p.PresetsAt(c.Path), left: c.Remaining(p.r.Place(), name)}
	d.taken = outcome.Taken{Place: d.left.Place, Path: name, Instances: d.left.Instances,
		Spared: len(p.block.Instances) - len(d.left.Instances), Environments: d.left.Environments}
	if l, found := lists.Find(c.Leaves, func(l plan.Leaf) bool { return l.Told != nil }); found && !secret {
		d.isTold, d.left.Reason, d.left.Detail = true, outcome.ToldByProvider, *l.Told
	}
	for i, l := range c.Leaves {
		if i == 0 || l.Instance != c.Leaves[i-1].Instance {
			d.taken.Values = append(d.taken.Values, l.Shown)
		}
	}
	if d.known.All != nil && d.left.MayBeDrift() {
		d.left.Preset = d.known.All[0]
	}
	return d, secret
}

// judge decides on an outside change.
func (p *proposer) judge(c plan.Group, edits editIndex) (_ *decision, refusal error) {
	d, secret := p.describe(c)
	explainDrift := provider.PlanHooksOf(p.r).ExplainDrift
	edit, hidesEdit := edits.overlapping(c.Path)
	switch {
	case d.isTold:
	case secret:
		d.left.Reason = outcome.SecretKey
	case c.Leaves[0].Instance.LacksSchema:
		d.left.Reason = outcome.NoSchema
	case explainDrift != nil && c.Leaves[0].Inner != nil:
		p.judgeManifest(d)
	case c.Has(plan.DeletedDefault):
		d.left.Reason, d.left.Other.Name = outcome.DefaultDeleted, provider.DefaultsOf(p.r).Block
	case c.Leaves[0].InKeyedSet:
		p.judgeKeyInSet(d)
	case hidesEdit:
		refusal = p.holdForEdit(d, edit)
	case plan.IsIgnored(p.r, c.Path):
		d.left.Reason = outcome.AlreadyIgnored
	default:
		// The plan's values may have a shape that the source cannot take.
		if _, err := p.block.Spell(p.r, c.Path); err != nil {
			refusal, _ := outcome.RefusalIn(err)
			d.left.Reason, d.left.Detail = outcome.NoEntry, cmp.Or(refusal, outcome.Remark{Text: err.Error()})
			break
		}
		d.mayTake, d.left.Command = true, EntryCommand("add", p.r, p.block, c.Path)
		p.weigh(d, p.setterOf(c))
		if d.left.NullIn = p.nullIn(c); d.left.IsFromText {
			p.holdText(d)
		}
	}
	return d, refusal
}

// holdForEdit needs a person only if the change would otherwise be taken.
func (p *proposer) holdForEdit(d *decision, edit plan.Group) error {
	name, _ := p.NameOf(edit)
	if p.weigh(d, outcome.Other{}); d.left.IsFromText {
		p.holdText(d)
	}
	d.left.Reason, d.left.Other = outcome.HidesEdit, outcome.Other{Name: name, Instances: plan.Labels(edit.Instances())}
	if !d.take {
		return nil
	}
	d.take, d.left.Reason = false, outcome.EntryRefused
	return outcome.Refuse(
		fmt.Sprintf("not ignored: %s changed outside, but an entry would also hide the edit to %s in %s", d.left.Path,
			name, plan.FewLabels(edit.Instances())),
		"apply the edit first, or give that instance a resource block of its own")
}

// weigh lets a change pass only if every instance's kind of change does, since
// ignoring one can hide an intrusion.
func (p *proposer) weigh(d *decision, sibling outcome.Other) {
	known := d.known
	rule, isRequired := lists.Find(p.rules, func(r policy.Rule) bool { return r.AsksFor(p.r.Type, p.r.Name, d.Path) })
	asked := cmp.Or(known.FirstAmong(p.Presets), rule.Preset)
	isAsked := asked != "" || isRequired
	isKnown := isAsked || known.Routine != ""
	d.taken.Grounds, d.taken.Preset = outcome.ChangedOutside, cmp.Or(asked, known.Routine)
	switch rivals := d.Rivals(); {
	case rivals != nil:
		d.blameRivals(rivals)
	case d.Has(plan.Inexact):
		d.left.Reason, d.take = outcome.NoExactEntry, isAsked
	case d.Has(plan.SavedKey) && known.Machine == "" && !isAsked && !p.DeletedKeys:
		d.left.Reason = outcome.KeyInState
	case sibling.Instances != nil:
		d.left.Reason, d.left.Other, d.taken.Sibling, d.take = outcome.KeyOfSibling, sibling, sibling, p.AnyValue
		d.left.Other.Name = plan.FewLabels(d.Instances(plan.AddedKey, plan.SavedKey))
	case !isKnown && d.Has(plan.AddedBlock):
		d.left.Reason, d.taken.Grounds, d.take = outcome.UnwrittenBlock, outcome.AddedOutside, p.AnyValue
	case !isKnown &&
		(d.Has(plan.Changed) || d.Has(plan.AddedKey) && !provider.HoldsMetadata(p.r, d.Path.Parent())):
		d.left.Reason, d.take = outcome.CouldHideIntrusion, p.AnyValue
	case !isAsked && d.Has(plan.Changed) && !p.r.IsUnset(d.Path):
		d.left.Reason, d.left.Preset, d.take = outcome.ConfiguredValue, known.Routine, p.AnyValue
	case d.Has(plan.SavedKey) && known.Machine != "":
		d.taken.Grounds, d.taken.Preset, d.take = outcome.MachineKeyInState, known.Machine, true
	case d.Has(plan.SavedKey):
		d.taken.Grounds, d.take = outcome.AnyKeyInState, true
	case isKnown:
		d.take = true
	default:
		d.taken.Grounds, d.take = outcome.AddedOutside, true
	}
}

// nullIn names the environments in which a configured value has changed, if there are others and null is the cure:
// the provider then keeps the live value of an argument that is optional and computed.
func (p *proposer) nullIn(c plan.Group) (titles []string) {
	if _, isKey := c.Path.FinalKey(); isKey || !c.Has(plan.Changed) || p.r.IsUnset(c.Path) {
		return nil
	}
	if node := p.r.Judge(c.Path).Node; node == nil || !node.Computed() {
		return nil
	}
	drifted := map[*plan.Plan]bool{}
	for _, each := range c.Instances() {
		if !drifted[each.Plan] {
			drifted[each.Plan], titles = true, append(titles, each.Plan.Title())
		}
	}
	if len(p.hearing().unheard) == 0 &&
		!slices.ContainsFunc(p.block.Instances, func(each *plan.Instance) bool { return !drifted[each.Plan] }) {
		return nil
	}
	return slices.Compact(titles)
}

// blameRivals keeps the command only for one key, or for blocks that the source never writes. An entry for a whole
// set would stop the user's inline rules from applying.
func (d *decision) blameRivals(rivals []string) {
	d.left.Reason, d.left.Other.Instances = outcome.UndoneByRival, rivals
	if _, isKey := d.Path.FinalKey(); !isKey && !d.Has(plan.AddedBlock) {
		d.mayTake, d.left.Command = false, ""
	}
}

// leave describes a difference that is never taken unasked.
func (p *proposer) leave(c plan.Group) *decision {
	d, secret := p.describe(c)
	first := c.Leaves[0]
	switch {
	case first.Kind == plan.Described && first.Path != nil && p.r.Module.Installed == nil:
		d.left.Command = EntryCommand("add", p.r, p.block, first.Path, "--reuse-values")
	case first.Kind == plan.Described, secret, d.isTold, first.IsIdentity, d.left.Reason == outcome.EditedOnTop,
		!first.Kind.IsEdit() && !d.left.Replaces:
	case first.Instance.LacksSchema:
		d.left.Command = EntryCommand("add", p.r, p.block, c.Path, "--unverified")
	case p.canIgnore(c):
		d.left.Command = EntryCommand("add", p.r, p.block, c.Path)
	}
	// A plain edit is meant to apply, so nobody is asked about it.
	isPlainEdit := first.Kind == plan.Edited && first.MovesBy == "" && !d.left.Replaces
	if _, isKey := c.Path.FinalKey(); isKey && d.left.Reason == outcome.Edited &&
		provider.HoldsMetadata(p.r, c.Path.Parent()) {
		// An API hardly rewrites a tag or a label, so an entry would be the wrong cure.
		d.left.Detail.Advice = outcome.CheckAdvice
	}
	d.mayTake = d.left.Command != "" && first.Kind != plan.Described && !isPlainEdit
	if rivals := c.Rivals(); rivals != nil {
		d.blameRivals(rivals)
	}
	return d
}

// canIgnore reports whether a new entry for the path would work.
func (p *proposer) canIgnore(c plan.Group) bool {
	_, isMerged := provider.OwnMapOf(p.r, c.Path)
	if isMerged || c.Leaves[0].InKeyedSet || p.r.Judge(c.Path).ReadOnly || plan.IsIgnored(p.r, c.Path) {
		return false
	}
	_, err := p.block.Spell(p.r, c.Path)
	return err == nil
}

// setterOf finds a sibling that configures what is an outsider's key elsewhere.
func (p *proposer) setterOf(c plan.Group) outcome.Other {
	if !c.Has(plan.AddedKey) && !c.Has(plan.SavedKey) {
		return outcome.Other{}
	}
	return p.SetterOf(c.Path)
}

// editIndex finds an edit that overlaps a path without visiting them all.
type editIndex struct {
	at, below map[string]plan.Group
}

func indexEdits(edits []plan.Group) editIndex {
	index := editIndex{map[string]plan.Group{}, map[string]plan.Group{}}
	for _, edit := range slices.Backward(edits) {
		index.at[edit.Path.String()] = edit
		for steps := range edit.Path {
			index.below[edit.Path[:steps].String()] = edit
		}
	}
	return index
}

// overlapping returns an edit that an entry for the path would hide, in whole or in part.
func (x editIndex) overlapping(path schema.Path) (plan.Group, bool) {
	for steps := 0; len(x.at) > 0 && steps <= len(path); steps++ {
		if edit, ok := x.at[path[:steps].String()]; ok {
			return edit, true
		}
	}
	edit, ok := x.below[path.String()]
	return edit, ok
}

// judgeManifest decides on the changed fields of an object, which only the resource's list of fields can keep.
func (p *proposer) judgeManifest(d *decision) {
	d.left.Inner = lists.Map(d.Leaves, func(l plan.Leaf) schema.Path { return l.Inner })
	d.left.Reason, d.left.Detail = outcome.ToldByProvider,
		*provider.PlanHooksOf(p.r).ExplainDrift(p.block.Keys(), p.r, d.left.Inner)
	var rules []policy.Rule
	if !d.left.IsFromText {
		rules = slices.Clone(p.block.Module.Rules())
	}
	for _, preset := range policy.NarrowestPresets() {
		for _, rule := range preset.Rules {
			if preset.Routine && rule.MachineWritten && !d.left.IsFromText ||
				slices.Contains(p.Presets, preset.Name) {
				rules = append(rules, rule)
			}
		}
	}
	fields, isAsked := p.block.Keys().FieldsAt(p.r, d.left.Inner, rules)
	if len(fields) == 0 || p.r.Module.Installed != nil {
		return
	}
	d.left.Command = outcome.Command{Name: "add", Flags: []string{"--on-manifest"}, Write: true,
		Resource: p.r.Address(), Entries: fields, Paths: []string{p.r.Parts[0].File.Name}}.String()
	if p.OnManifest {
		d.fields, d.mayTake, d.take = fields, true, (isAsked || p.AnyValue) && !isCut(d)
		d.taken.Path, d.taken.Grounds, d.taken.Setting = strings.Join(fields, ", "), outcome.ChangedOutside,
			provider.For(p.r).Fields.Argument
	}
}

// proposeFields returns nil unless fields of a manifest are taken.
func (p *proposer) proposeFields() (*edit.Proposal, error) {
	for _, d := range p.decisions {
		if d.take && d.fields != nil {
			proposal, err := provider.For(p.r).Fields.Propose(p.block.Keys(), p.r, outcome.Add, d.fields, p.Comment)
			if proposal != nil {
				d.change = proposal.Changes[0]
			}
			return proposal, err
		}
	}
	return nil, nil
}
