package plan

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/plantext"
	"github.com/tfignore/tfignore/schema"
)

// maxCandidates is how many positions are worth listing.
const maxCandidates = 16

// amongHidden rebuilds a list whose shown elements lie among at most so many hidden ones. Both sides of such a list
// are printed position by position, so the removed elements come last.
func (b *rebuilder) amongHidden(shown []*plantext.Node, hidden int, list *schema.Node, path schema.Path,
	inSource bool) sides {
	kept := slices.IndexFunc(shown, func(n *plantext.Node) bool { return n.Mark == plantext.Removed })
	if kept < 0 {
		kept = len(shown)
	}
	var names []string
	length := -1
	if inSource {
		names, length = b.writtenElements(list, path)
	}
	possible := possiblePositions(shown[:kept], hidden, names, length)
	if possible == nil {
		return b.hide(path, hiddenByMisfit)
	}
	var spaced []*plantext.Node
	next := 0
	for i, positions := range possible {
		if len(positions) > 1 {
			b.doubts[path.Index(positions[0]).String()] = positions
		}
		spaced = append(spaced, &plantext.Node{Form: plantext.Skipped, Hidden: positions[0] - next}, shown[i])
		next = positions[0] + 1
	}
	return b.inOrder(append(spaced, shown[kept:]...), list.Elem, path, inSource)
}

// writtenElements returns the names of a list's leading elements, with "" where one is not certain, and its length,
// which is -1 if that is not.
func (b *rebuilder) writtenElements(list *schema.Node, path schema.Path) (names []string, length int) {
	r := b.of.Resource
	if !b.plansSource(list, path) {
		return nil, -1
	}
	// Only a list whose length is certain has a position that is certainly not written.
	isAll := r.IsUnset(path.Index(maxFillers))
	for isAll || len(names) < maxCandidates {
		at := path.Index(len(names))
		if r.IsUnset(at) {
			return names, len(names)
		}
		name := ""
		if expr, _ := r.Written(at.Attr("name")); expr != nil && !IsIgnored(r, at.Attr("name")) {
			name, _ = evaluate.Text(b.of.Scope().Value(expr))
		}
		names = append(names, name)
	}
	return names, -1
}

// plansSource reports whether the planned elements of a list are the source's.
func (b *rebuilder) plansSource(list *schema.Node, path schema.Path) bool {
	return (b.of.maySet(path) || !list.Computed()) && !IsIgnored(b.of.Resource, path)
}

// hasOtherLength finds a list that someone has shortened in the text, which would shift its positions.
func (b *rebuilder) hasOtherLength(list *schema.Node, path schema.Path, length int) bool {
	isCertain := !b.of.maySet(path.Index(maxFillers))
	return isCertain && b.plansSource(list, path) &&
		(b.of.maySet(path.Index(length)) || length > 0 && !b.of.maySet(path.Index(length-1)))
}

// possiblePositions returns, for each shown element, the positions that nothing rules out: not the number of hidden
// elements, the list's length, the names, or their order. It returns nil if some element has none.
func possiblePositions(shown []*plantext.Node, hidden int, names []string, length int) [][]int {
	if length >= 0 {
		if length-len(shown) > hidden && len(shown) > 0 {
			return nil
		}
		hidden = length - len(shown)
	}
	fits := func(i, position int) bool {
		name := plannedName(shown[i])
		return name == "" || position >= len(names) || names[position] == "" || names[position] == name
	}
	// An element lies between where it would if all came as early as they can, and where if all came as late.
	latest, limit := make([]int, len(shown)), len(shown)+min(hidden, maxFillers)
	for i := range slices.Backward(shown) {
		for limit--; limit >= 0 && !fits(i, limit); {
			limit--
		}
		latest[i] = limit
	}
	possible, earliest := make([][]int, len(shown)), 0
	for i := range shown {
		for position := earliest; position <= latest[i] && len(possible[i]) <= maxCandidates; position++ {
			if fits(i, position) {
				possible[i] = append(possible[i], position)
			}
		}
		if possible[i] == nil {
			return nil
		}
		earliest = possible[i][0] + 1
	}
	return possible
}

func plannedName(element *plantext.Node) string {
	for _, each := range element.Children {
		if each.Name == "name" && each.Form == plantext.Plain && each.Mark != plantext.Removed && !each.IsSensitive &&
			!each.IsUnknown {
			return gjson.Parse(each.New).Str
		}
	}
	return ""
}

// candidates spells a path that passes through elements whose positions are in doubt, and lists what it may be. It
// returns "" for a path that is proved, and no list if that would be too long to choose from.
func (b *rebuilder) candidates(path schema.Path) (spelled string, all []schema.Path) {
	all = []schema.Path{path}
	done := 0
	for at, step := range path {
		if step.Kind != schema.IndexStep {
			continue
		}
		positions := b.doubts[path[:at+1].String()]
		if positions == nil {
			continue
		}
		spelled += path[:at].String()[done:] + "[?]"
		done = len(path[:at+1].String())
		var more []schema.Path
		for _, each := range all {
			for _, position := range positions {
				more = append(more, slices.Concat(each[:at].Index(position), each[at+1:]))
			}
		}
		if all = more; len(all) > maxCandidates {
			all = nil
		}
	}
	if spelled == "" {
		return "", nil
	}
	return spelled + path.String()[done:], all
}
