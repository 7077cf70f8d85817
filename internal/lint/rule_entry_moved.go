package lint

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

var entryMoved = &Rule{
	Name: "entry-moved", Severity: outcome.Error, needsBase: true,
	Summary: "A position in an entry now holds another element",
	Detail: "Only `--since` runs it. State keeps the old order, so the next apply gives the new element the live value of the old one, " +
		"and the old one gets the configured value. Renumbering ends the first of these and not the second. Adding elements at the end avoids both.",
	Fix:        "unsafe: renumbers the entry, unless state has a third element at the new position",
	checkEntry: findEntryMoved,
}

// move is a position in an entry whose element has another name than in the revision.
type move struct {
	step    int
	was, is []string
}

func findEntryMoved(e entry) *problem {
	if e.before == nil || e.class != working || !slices.ContainsFunc(e.Path, isPosition) {
		return nil
	}
	before, after := e.forms()
	found := findMove(e.Path, before, after)
	if found == nil {
		return nil
	}
	position := e.Path[found.step].Index
	was, is := source.Quote(found.was[position]), source.Quote(found.is[position])
	p := e.problem(fmt.Sprintf("%s was %s and is now %s, and state keeps the old order, so the next apply gives %[3]s the live value of %[2]s", e.Path[:found.step+1], was, is),
		"keep the old order, and add new elements at the end")
	switch moved := slices.Index(found.is, found.was[position]); {
	case moved < 0:
		p.Advice = "take the entry out for one apply, then add it again"
	case moved >= len(found.was):
		renumbered := slices.Clone(e.Path)
		renumbered[found.step].Index = moved
		p.Text += ", and sets " + was + " back to your configured value"
		p.Advice += "; renumbering spares " + is + ", but " + was + " is still set back once"
		p = e.withFix(p, unsafeFix, renumbered)
	default:
		p.Advice += "; renumbering would give " + was + " the live value of " + source.Quote(found.was[moved])
	}
	return p
}

// readForms returns the resource as the revision has it and as it is now, or nothing if it is new.
func (s *subject) readForms() (before, after *evaluate.Form) {
	then := s.before.resource(s.r.Parts[0].Declaration)
	if then == nil {
		return nil, nil
	}
	return formOf(s.before.moduleOf(then).Alone(), then), formOf(s.module.Alone(), s.r)
}

func isPosition(step schema.Step) bool { return step.Kind == schema.IndexStep }

func findMove(path schema.Path, before, after *evaluate.Form) *move {
	for at, step := range path {
		if !isPosition(step) {
			continue
		}
		wasList := before.Follow(path[:at])
		isList := after.Follow(path[:at])
		was, is := wasList.Names(), isList.Names()
		if step.Index >= min(len(was), len(is)) || was[step.Index] == "" || is[step.Index] == "" || was[step.Index] == is[step.Index] {
			continue
		}
		// An element that only has a new name is still the one that the entry is for.
		isRenamed := !slices.Contains(is, was[step.Index]) && !slices.Contains(was, is[step.Index])
		if !isRenamed || path[at-1].Name != "metadata" && differ(before, after, path) {
			return &move{at, was, is}
		}
	}
	return nil
}
