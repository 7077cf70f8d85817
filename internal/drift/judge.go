package drift

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// judge returns the entry for an outside change, or says why it is left.
func (p proposal) judge(c candidate, edits editIndex) (mend.Want, bool) {
	name, secret := p.nameOf(c)
	leave := func(why, advice string) (mend.Want, bool) {
		p.out.Note(p.r.Place(), "not ignored: "+name+" "+why, advice)
		return mend.Want{}, false
	}
	if secret {
		return leave("differs from the configuration, and its key is not shown because it may come from a sensitive value",
			"if you know it for an outsider's key, name it to tfignore add")
	}
	if c.has(deletedDefault) {
		return leave("is one of the provider's default_tags and was deleted outside, and no entry keeps it deleted", "take it out of default_tags, or let the apply put it back")
	}
	if edit, ok := edits.overlapping(c.path); ok {
		editName, _ := p.nameOf(edit)
		why := fmt.Sprintf("changed outside, but an entry would also hide the edit to %s in %s", editName, addresses(edit.instances()))
		// It needs a person only if the change would otherwise be taken.
		if _, held := p.grounds(c, ""); held != "" {
			return leave(why, "")
		}
		p.out.Report(p.r.Place(), outcome.Refuse("not ignored: "+name+" "+why, "apply the edit first, or give that instance a resource block of its own"))
		return mend.Want{}, false
	}
	// The plan's values may have a shape that the source cannot take.
	if _, _, err := provider.Resolve(p.r, c.path.Pattern()); err != nil {
		return leave("changed outside, but "+err.Error(), "")
	}
	cause, held := p.grounds(c, p.setterOf(c))
	if held != "" {
		return leave(held, "to accept it: "+p.commandFor("add", p.r, c.path))
	}
	if drifted := c.instances(); len(drifted) < len(p.instances) {
		cause += fmt.Sprintf(", in %s; the entry also covers the %d of this block's %d instances that did not change there",
			addresses(drifted), len(p.instances)-len(drifted), len(p.instances))
	}
	remarks := []provider.Remark{{Text: name + " " + cause}}
	if p.differsFromSource(c) {
		remarks = append(remarks, provider.Remark{Text: "the source gives " + name + " another value than the plan does",
			Advice: "if you edited it after making the plan, plan again, since the entry would hide that edit"})
	}
	return mend.Want{Path: c.path, Comment: p.Comment, Remarks: remarks}, true
}

// differsFromSource is no proof of an old plan, since providers respell some values.
func (p proposal) differsFromSource(c candidate) bool {
	expr, _ := p.r.Setting(c.path)
	value, literal := source.Literal(expr)
	if !literal {
		return false
	}
	text, ok := evaluate.Text(value)
	return ok && text != textOf(valueAt(c.leaves[0].instance.state.planned, c.path))
}

// nameOf spells a path for a message, without a key that may be a secret. One
// that an outsider has just added, or that a preset knows, is not.
func (p proposal) nameOf(c candidate) (name string, secret bool) {
	key := slices.IndexFunc(c.path, func(step schema.Step) bool { return step.Kind == schema.KeyStep })
	secret = key >= 0 && slices.ContainsFunc(c.leaves, func(l leaf) bool {
		return (l.kind != addedKey || key < len(c.path)-1) && p.hasSecretKeys(p.r, l.instance, c.path[:key])
	})
	if secret {
		if _, machine := p.presetFor(c.path); machine == "" {
			return c.path[:key].String() + "[(sensitive)]", true
		}
	}
	return c.path.String(), false
}

// grounds returns why a change is taken or else why it is held back. Ignoring a
// change can hide an intrusion, so every instance's kind of change must pass.
func (p proposal) grounds(c candidate, setter string) (cause, held string) {
	if i := slices.IndexFunc(c.leaves, func(l leaf) bool { return l.kind == inexact }); i >= 0 {
		return "", fmt.Sprintf("changed outside, and no exact entry works: %s. The smallest that does is %s, which also hides your own edits to all of it", c.leaves[i].why, c.path)
	}
	routine, machine := p.presetFor(c.path)
	isRisky := routine == "" && (c.has(changed) || c.has(addedKey) && !provider.IsMetadataMap(c.path[:len(c.path)-1]))
	switch {
	case c.has(savedKey) && machine == "" && !p.DeletedKeys:
		return "", "is in state and not in the configuration, so an outsider added it earlier or you deleted its line (--deleted-keys takes all such keys)"
	case setter != "" && !p.AnyValue:
		return "", fmt.Sprintf("is an outsider's key in %s, but %s, and the entry would hide its edits (--any-value takes all such changes)",
			addresses(c.instances(addedKey, savedKey)), setter)
	case isRisky && !p.AnyValue:
		return "", "changed outside, and ignoring that could hide an intrusion (--any-value takes all such changes)"
	case setter != "":
		return "changed outside, although " + setter, ""
	case isRisky:
		return "changed outside", ""
	case c.has(savedKey) && machine != "":
		return "is in state and not in the configuration, and people do not write it (preset " + machine + ")", ""
	case c.has(savedKey):
		return "is in state and not in the configuration", ""
	case routine != "":
		return "changed outside (preset " + routine + ")", ""
	}
	return "was added outside", ""
}

// setterOf describes a sibling that configures what is an outsider's key elsewhere.
func (p proposal) setterOf(c candidate) string {
	if len(p.instances) == 1 || !c.has(addedKey) && !c.has(savedKey) {
		return ""
	}
	key, _ := c.path.FinalKey()
	parent := c.path[:len(c.path)-1]
	found, ok := p.setters[parent.String()]
	if !ok {
		found = findSetters(p.r, p.instances, parent)
		p.setters[parent.String()] = found
	}
	return found.describe(key)
}

// presetFor names the first routine preset that has the path, and the first that
// marks it as written by machines.
func (p proposal) presetFor(path schema.Path) (routine, machine string) {
	for _, preset := range p.presets {
		for _, rule := range preset.Rules {
			if rule.OnProvider || !slices.ContainsFunc(rule.Entries, func(e schema.Pattern) bool { return e.Match(path) }) || !rule.Selects(p.r.Type, p.r.Name) {
				continue
			}
			if routine == "" && preset.Routine {
				routine = preset.Name
			}
			if machine == "" && rule.MachineWritten {
				machine = preset.Name
			}
		}
	}
	return routine, machine
}
