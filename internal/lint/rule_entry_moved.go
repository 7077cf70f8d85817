package lint

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

var entryMoved = &Rule{
	Name: "entry-moved", Severity: outcome.Error, needsBase: true,
	Summary: "A position in an entry now holds another element",
	Detail: "Only `--since` runs it. State keeps the old order, so the next apply gives the new element the live " +
		"value of the old one, and the old one gets the configured value. Renumbering ends the first of these and " +
		"not the second. Adding elements at the end avoids both. The same elements in another order are only a " +
		"warning, since the live object may have that order already.",
	Fix:        "unsafe: renumbers the entry, unless state has a third element at the new position",
	checkEntry: findEntryMoved,
}

func findEntryMoved(e entry) *problem {
	if e.findMove == nil || e.class != working {
		return nil
	}
	found := e.findMove(e.r, e.Path)
	if found == nil {
		return nil
	}
	position, place := e.Path[found.Step].Index, e.Path[:found.Step+1]
	was, is := source.Quote(found.Was[position]), source.Quote(found.Is[position])
	// People put elements in the order that the live object has come to have, and then nothing is swapped.
	if slices.Equal(slices.Sorted(slices.Values(found.Was)), slices.Sorted(slices.Values(found.Is))) {
		p := e.problem(fmt.Sprintf("%s was %s and is now %s; unless the live object has the new order already, "+
			"the next apply gives %[3]s the live value of %[2]s", place, was, is),
			"look at the live order, and keep the old one here if that is what it has")
		p.severity = outcome.Warning
		return p
	}
	p := e.problem(fmt.Sprintf(
		"%s was %s and is now %s, and state keeps the old order, so the next apply gives %[3]s the live value of %[2]s",
		place, was, is), "keep the old order, and add new elements at the end")
	if found.Doubt != "" {
		p.severity = outcome.Warning
	}
	switch moved := slices.Index(found.Is, found.Was[position]); {
	case moved < 0:
		p.Advice = "take the entry out for one apply, then add it again"
	case moved >= len(found.Was):
		renumbered := slices.Clone(e.Path)
		renumbered[found.Step].Index = moved
		p.Text += ", and sets " + was + " back to your configured value"
		p.Advice += "; renumbering spares " + is + ", but " + was + " is still set back once"
		p = e.withFix(p, unsafeFix, renumbered)
	default:
		p.Advice += "; renumbering would give " + was + " the live value of " + source.Quote(found.Was[moved])
	}
	return p
}
