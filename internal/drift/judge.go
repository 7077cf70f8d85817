package drift

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
)

// decision is what becomes of one path of a block. It holds both descriptions,
// since a person, a trial or a refused edit may yet turn it round.
type decision struct {
	candidate
	// mayTake is set if an entry or a setting would end the difference.
	take, mayTake bool
	taken         outcome.Taken
	left          outcome.Remaining
	// change is the edit that must be accepted for it to count as taken.
	change outcome.Change
	// fields is set if the edit is to a manifest's list of fields.
	fields []string
}

func (p *proposer) judgeAll() (refusals outcome.Messages) {
	var outside, edits, others []leaf
	for _, each := range p.instances {
		for _, l := range each.leaves {
			if l.kind.isEdit() {
				edits = append(edits, l)
			}
			if l.mayBeTaken() {
				outside = append(outside, l)
			} else if !l.unlisted {
				others = append(others, l)
			}
		}
	}
	index := indexEdits(groupByPath(edits))
	for _, c := range groupByPath(outside) {
		d, refusal := p.judge(c, index)
		if p.decisions = append(p.decisions, d); refusal != nil {
			refusals.Report(p.r.Place(), refusal)
		}
	}
	for _, c := range groupAlike(others) {
		p.decisions = append(p.decisions, p.leave(c))
	}
	return refusals
}

// describe starts a decision with what holds whichever way it goes.
func (p *proposer) describe(c candidate) (d *decision, secret bool) {
	name, secret := p.nameOf(c)
	instances := names(c.instances())
	d = &decision{candidate: c,
		taken: outcome.Taken{Place: p.r.Place(), Path: name, Instances: instances, Spared: len(p.instances) - len(instances)},
		left:  c.remaining(p.r.Place(), name)}
	if known := p.explain(c.path).all; known != nil && d.left.Cause == outcome.Outside {
		d.left.Preset = known[0]
	}
	return d, secret
}

// judge decides on an outside change.
func (p *proposer) judge(c candidate, edits editIndex) (_ *decision, refusal error) {
	d, secret := p.describe(c)
	explainDrift := provider.PlanHooksOf(p.r).ExplainDrift
	edit, hidesEdit := edits.overlapping(c.path)
	switch {
	case secret:
		d.left.Reason = outcome.SecretKey
	case c.leaves[0].instance.blind:
		d.left.Reason = outcome.NoSchema
	case explainDrift != nil && c.leaves[0].inner != nil:
		p.judgeManifest(d)
	case c.has(deletedDefault):
		d.left.Reason, d.left.Other.Name = outcome.DefaultDeleted, provider.DefaultsOf(p.r).Block
	case c.leaves[0].inKeyedSet:
		p.judgeKeyInSet(d)
	case hidesEdit:
		refusal = p.holdForEdit(d, edit)
	case isIgnored(p.r, c.path):
		d.left.Reason = outcome.AlreadyIgnored
	default:
		// The plan's values may have a shape that the source cannot take.
		if _, _, err := provider.Resolve(p.r, c.path.Pattern()); err != nil {
			d.left.Reason, d.left.Detail.Text = outcome.NoEntry, err.Error()
			break
		}
		d.mayTake, d.left.Command = true, p.commandFor("add", p.r, p.block, c.path)
		p.weigh(d, p.setterOf(c))
	}
	return d, refusal
}

// holdForEdit needs a person only if the change would otherwise be taken.
func (p *proposer) holdForEdit(d *decision, edit candidate) error {
	name, _ := p.nameOf(edit)
	p.weigh(d, outcome.Other{})
	d.left.Reason, d.left.Other = outcome.HidesEdit, outcome.Other{Name: name, Instances: names(edit.instances())}
	if !d.take {
		return nil
	}
	d.take, d.left.Reason = false, outcome.EntryRefused
	return outcome.Refuse(
		fmt.Sprintf("not ignored: %s changed outside, but an entry would also hide the edit to %s in %s", d.left.Path, name, addresses(edit.instances())),
		"apply the edit first, or give that instance a resource block of its own")
}

// weigh lets a change pass only if every instance's kind of change does, since
// ignoring one can hide an intrusion.
func (p *proposer) weigh(d *decision, sibling outcome.Other) {
	known := p.explain(d.path)
	asked := ""
	if i := slices.IndexFunc(known.all, func(name string) bool { return slices.Contains(p.Presets, name) }); i >= 0 {
		asked = known.all[i]
	}
	d.taken.Grounds, d.taken.Preset = outcome.ChangedOutside, cmp.Or(asked, known.routine)
	switch rivals := d.rivals(); {
	case rivals != nil:
		d.blameRivals(rivals)
	case d.has(inexact):
		d.left.Reason, d.take = outcome.NoExactEntry, asked != ""
	case d.has(savedKey) && known.machine == "" && asked == "" && !p.DeletedKeys:
		d.left.Reason = outcome.KeyInState
	case sibling.Instances != nil:
		d.left.Reason, d.left.Other, d.taken.Sibling, d.take = outcome.KeyOfSibling, sibling, sibling, p.AnyValue
		d.left.Other.Name = addresses(d.instances(addedKey, savedKey))
	case d.taken.Preset == "" && d.has(addedBlock):
		d.left.Reason, d.taken.Grounds, d.take = outcome.UnwrittenBlock, outcome.AddedOutside, p.AnyValue
	case d.taken.Preset == "" && (d.has(changed) || d.has(addedKey) && !provider.HoldsMetadata(p.r, d.path[:len(d.path)-1])):
		d.left.Reason, d.take = outcome.CouldHideIntrusion, p.AnyValue
	case d.has(savedKey) && known.machine != "":
		d.taken.Grounds, d.taken.Preset, d.take = outcome.MachineKeyInState, known.machine, true
	case d.has(savedKey):
		d.taken.Grounds, d.take = outcome.AnyKeyInState, true
	case d.taken.Preset != "":
		d.take = true
	default:
		d.taken.Grounds, d.take = outcome.AddedOutside, true
	}
}

// blameRivals keeps the command only for one key. An entry for a whole set would
// stop the user's inline rules from applying.
func (d *decision) blameRivals(rivals []string) {
	d.left.Reason, d.left.Other.Instances = outcome.UndoneByRival, rivals
	if _, isKey := d.path.FinalKey(); !isKey {
		d.mayTake, d.left.Command = false, ""
	}
}

// leave describes a difference that is never taken unasked.
func (p *proposer) leave(c candidate) *decision {
	d, secret := p.describe(c)
	first := c.leaves[0]
	switch {
	case first.kind == toldOf && first.path != nil && p.r.Module.Installed == nil:
		d.left.Command = p.commandFor("add --reuse-values", p.r, p.block, first.path)
	case first.kind == toldOf, secret, d.left.Reason == outcome.EditedOnTop, !first.kind.isEdit() && !d.left.Replaces:
	case first.instance.blind:
		d.left.Command = p.commandFor("add --unverified", p.r, p.block, c.path)
	case p.canIgnore(c):
		d.left.Command = p.commandFor("add", p.r, p.block, c.path)
	}
	// A plain edit is meant to apply, so nobody is asked about it.
	isPlainEdit := first.kind == edited && first.movesBy.name == "" && !d.left.Replaces
	d.mayTake = d.left.Command != "" && first.kind != toldOf && !isPlainEdit
	if rivals := c.rivals(); rivals != nil {
		d.blameRivals(rivals)
	}
	return d
}

// canIgnore reports whether a new entry for the path would work.
func (p *proposer) canIgnore(c candidate) bool {
	_, isMerged := provider.OwnMapOf(p.r, c.path)
	if isMerged || c.leaves[0].inKeyedSet || p.r.Judge(c.path).ReadOnly || isIgnored(p.r, c.path) {
		return false
	}
	_, _, err := provider.Resolve(p.r, c.path.Pattern())
	return err == nil
}

// setterOf finds a sibling that configures what is an outsider's key elsewhere.
func (p *proposer) setterOf(c candidate) outcome.Other {
	if !c.has(addedKey) && !c.has(savedKey) {
		return outcome.Other{}
	}
	key, _ := c.path.FinalKey()
	return p.settersAt(c.path[:len(c.path)-1]).of(key)
}
