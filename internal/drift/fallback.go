package drift

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/schema"
)

// fallback says how to narrow an entry without evaluating the configuration.
func (n narrowing) fallback(entry mapEntry) string {
	if n.r.Module.Installed != nil {
		return "name the keys to keep to tfignore narrow --modules, or change the module at its source"
	}
	lists := n.injectedUnder(entry.Node, entry.Ignores)
	switch {
	case lists == nil:
		return "to let a plan find the keys: " + n.commandFor("remove", n.r, n.block, entry.Path) + ", plan again, then " + n.fromPlanCommand()
	case slices.Equal(lists[0], entry.Ignores):
		return "keep it: the live list has an element that the configuration lacks, and no smaller entry keeps that"
	}
	verb := "narrow --from-parent"
	for _, list := range lists[1:] {
		verb += " -e " + outcome.ShellWord(list.String())
	}
	return fmt.Sprintf("the live object has an element that the configuration lacks, which only an entry for the whole list keeps: %s, plan again, then %s",
		n.commandWith(verb, "-e", n.r, n.block, lists[0]), n.fromPlanCommand())
}

// injectedUnder returns the lists at or below a path that have more live elements
// than the source writes.
func (n narrowing) injectedUnder(node *schema.Node, path schema.Path) (lists []schema.Path) {
	if node.ReadOnly() {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(node.Fields)) {
		lists = append(lists, n.injectedUnder(node.Fields[name], path.Attr(name))...)
	}
	// The provider may fill in a block that is not written at all.
	if _, unset := n.r.Written(path); node.Kind != schema.List || unset {
		return lists
	}
	longest := 0
	for _, each := range n.instances {
		longest = max(longest, len(planfile.At(each.State.Live, path).Array()))
	}
	for i := range longest {
		if _, unset := n.r.Written(path.Index(i)); unset && node.Elem.Kind == schema.Object {
			return []schema.Path{path}
		}
		lists = append(lists, n.injectedUnder(node.Elem, path.Index(i))...)
	}
	return lists
}

// fromPlanCommand spells the command that reads the same plans, made again.
func (m *Mapping) fromPlanCommand() string {
	words := []string{"tfignore from-plan --deleted-keys -w"}
	for _, plan := range m.plans {
		name := plan.Name
		if name == planfile.Stdin {
			name = "plan.json"
		}
		if m.several {
			words = append(words, "--plan", outcome.ShellPath(plan.root+"="+name))
		} else {
			words = append(words, outcome.ShellPath(name), outcome.ShellPath(plan.root))
		}
	}
	return strings.Join(words, " ")
}
