package drift

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// judge returns the entry for an outside change, or says why it is left.
func (p proposer) judge(c candidate, edits editIndex) (mend.Want, bool) {
	name, secret := p.nameOf(c)
	hint := ""
	if known := p.presets.explain(p.r, c.path).all; known != nil {
		hint = " (see preset " + known[0] + ")"
	}
	leave := func(why, advice string) (mend.Want, bool) {
		p.out.Note(p.r.Place(), "not ignored: "+name+" "+why+hint, advice)
		return mend.Want{}, false
	}
	if secret {
		return leave("differs from the configuration, and its key is not shown because it may come from a sensitive value",
			"if you know it for an outsider's key, name it to tfignore add")
	}
	if c.has(deletedDefault) {
		block := provider.DefaultsOf(p.r).Block
		return leave("is one of the provider's "+block+" and was deleted outside, and no entry keeps it deleted", "take it out of "+block+", or let the apply put it back")
	}
	if edit, ok := edits.overlapping(c.path); ok {
		editName, _ := p.nameOf(edit)
		why := fmt.Sprintf("changed outside, but an entry would also hide the edit to %s in %s", editName, addresses(edit.instances()))
		// It needs a person only if the change would otherwise be taken.
		if !p.weigh(c, false).taken {
			return leave(why, "")
		}
		p.out.Report(p.r.Place(), outcome.Refuse("not ignored: "+name+" "+why+hint, "apply the edit first, or give that instance a resource block of its own"))
		return mend.Want{}, false
	}
	if c.leaves[0].inKeyedSet {
		return leave("is a tag that the configuration does not set, and only the provider's setting reaches one tag in a set", "to accept it: "+p.settingCommand(c))
	}
	// The plan's values may have a shape that the source cannot take.
	if _, _, err := provider.Resolve(p.r, c.path.Pattern()); err != nil {
		return leave("changed outside, but "+err.Error(), "")
	}
	setter := p.setterOf(c)
	verdict := p.weigh(c, setter != "")
	cause := verdict.explain(c, setter)
	if !verdict.taken {
		return leave(cause, "to accept it: "+p.commandFor("add", p.r, c.path))
	}
	if drifted := c.instances(); len(drifted) < len(p.instances) {
		cause += fmt.Sprintf(", in %s; the entry also covers the %d of this block's %d instances that did not change there",
			addresses(drifted), len(p.instances)-len(drifted), len(p.instances))
	}
	remarks := []outcome.Remark{{Text: name + " " + cause}}
	if p.differsFromSource(c) {
		remarks = append(remarks, outcome.Remark{Text: "the source gives " + name + " another value than the plan does",
			Advice: "if you edited it after making the plan, plan again, since the entry would hide that edit"})
	}
	return mend.Want{Want: rewrite.Want{Path: c.path, Comment: p.Comment}, Remarks: remarks}, true
}

// differsFromSource is no proof of an old plan, since providers respell some values.
func (p proposer) differsFromSource(c candidate) bool {
	expr, _ := p.r.Written(c.path)
	value, literal := source.Literal(expr)
	if !literal {
		return false
	}
	text, ok := evaluate.Text(value)
	return ok && text != planfile.Text(planfile.At(c.leaves[0].instance.State.Planned, c.path))
}

// nameOf spells a path for a message, without a key that may be a secret.
func (p proposer) nameOf(c candidate) (name string, secret bool) {
	for at, step := range c.path {
		if step.Kind == schema.KeyStep && p.isSecretKey(c, at) && p.presets.explain(p.r, c.path).machine == "" {
			return c.path[:at].String() + "[(sensitive)]", true
		}
	}
	return c.path.String(), false
}

// isSecretKey judges one step of a path. A key that an outsider has just added is
// no secret, unless another instance configures it.
func (p proposer) isSecretKey(c candidate, at int) bool {
	parent, key := c.path[:at], c.path[at].Name
	if slices.ContainsFunc(c.leaves, func(l leaf) bool {
		return (l.kind != addedKey || at < len(c.path)-1) && p.mayBeSecret(p.r, l.instance, parent, key)
	}) {
		return true
	}
	setter := p.settersAt(parent).byKey[key]
	return setter != nil && p.mayBeSecret(p.r, setter, parent, key)
}

// grounds is why an outside change is taken, or why it is held back.
type grounds int

const (
	newMetadataKey grounds = iota
	routinePreset
	machineKeyInState
	keyInState
	riskyChange
	keyOfSibling
	noExactEntry
)

// verdict is what becomes of an outside change.
type verdict struct {
	grounds grounds
	taken   bool
	// preset is the one that the grounds rest on.
	preset string
}

// weigh lets a change pass only if every instance's kind of change does, since
// ignoring one can hide an intrusion.
func (p proposer) weigh(c candidate, siblingSetsKey bool) verdict {
	known := p.presets.explain(p.r, c.path)
	routine, machine := known.routine, known.machine
	switch {
	case c.has(inexact):
		return verdict{grounds: noExactEntry}
	case c.has(savedKey) && machine == "" && !p.DeletedKeys:
		return verdict{grounds: keyInState}
	case siblingSetsKey:
		return verdict{grounds: keyOfSibling, taken: p.AnyValue}
	case routine == "" && (c.has(changed) || c.has(addedKey) && !provider.HoldsMetadata(p.r, c.path[:len(c.path)-1])):
		return verdict{grounds: riskyChange, taken: p.AnyValue}
	case c.has(savedKey) && machine != "":
		return verdict{machineKeyInState, true, machine}
	case c.has(savedKey):
		return verdict{grounds: keyInState, taken: true}
	case routine != "":
		return verdict{routinePreset, true, routine}
	}
	return verdict{grounds: newMetadataKey, taken: true}
}

// setterOf describes a sibling that configures what is an outsider's key elsewhere.
func (p proposer) setterOf(c candidate) string {
	if len(p.instances) == 1 || !c.has(addedKey) && !c.has(savedKey) {
		return ""
	}
	key, _ := c.path.FinalKey()
	return p.settersAt(c.path[:len(c.path)-1]).describe(key)
}

func (p proposer) settersAt(path schema.Path) setters {
	found, ok := p.setters[path.String()]
	if !ok && len(p.instances) > 1 {
		found = findSetters(p.r, p.instances, path)
		p.setters[path.String()] = found
	}
	return found
}
