package schema

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/source"
)

// search resolves a pattern that starts with **. at every depth.
func (r *resolver) search(at place) *Problem {
	if !r.mayHold(at.node) {
		return r.noField(nil, at.node, r.pattern.steps[0])
	}
	switch at.node.Kind {
	case List:
		return r.each(at, r.search)
	case Object:
		var outcome alternatives
		if at.node.Fields[r.pattern.steps[0].Name] != nil {
			outcome.add(r.walk(at, r.pattern.steps))
		}
		for _, name := range at.node.fieldNames() {
			if r.mayHold(at.node.Fields[name]) {
				outcome.add(r.search(at.step(Step{Name: name})))
			}
		}
		return outcome.result()
	}
	if at.written.absent {
		return notWritten(at.path)
	}
	return at.problem(Unreachable, fmt.Sprintf("%s has no positions, so **. cannot look inside it", at.path),
		fmt.Sprintf("ignore all of %s, which hides your own edits there too", at.path))
}

// mayHold reports whether the schema has the pattern's names at or below node.
func (r *resolver) mayHold(node *Node) bool {
	if node.Kind != Object {
		return node.Elem != nil && r.mayHold(node.Elem)
	}
	if fits, ok := r.fits[node]; ok {
		return fits
	}
	fits := false
	if node.Fields[r.pattern.steps[0].Name] != nil {
		problem := (&resolver{}).walk(place{node: node}, r.pattern.steps)
		fits = problem == nil || problem.Cause != NoField
	}
	for _, field := range node.Fields {
		fits = fits || r.mayHold(field)
	}
	if r.fits == nil {
		r.fits = map[*Node]bool{}
	}
	r.fits[node] = fits
	return fits
}

func (r *resolver) noField(parent Path, node *Node, step Step) *Problem {
	missing := append(slices.Clip(parent), step)
	problem := &Problem{Cause: NoField, Path: parent, text: fmt.Sprintf("the schema has no %s", missing)}
	if r.pattern.anyDepth {
		problem.text = fmt.Sprintf("the schema has no %s", r.pattern)
	}
	problem.near = func() []string {
		if near := node.fieldsNear(parent, step); near != nil {
			return near
		}
		return r.root.pathsLike(r.pattern)
	}
	return problem
}

// fieldsNear spells the fields that a step may be a typo of. The node lies at parent.
func (n *Node) fieldsNear(parent Path, step Step) []string {
	return lists.Map(source.Nearest(step.Name, n.fieldNames()),
		func(name string) string { return parent.Attr(name).String() })
}

// pathsLike returns the shortest paths that end much as the pattern does.
func (n *Node) pathsLike(pattern Pattern) []string {
	last := ""
	for _, step := range pattern.steps {
		if step.Kind == AttrStep {
			last = step.Name
		}
	}
	paths := slices.DeleteFunc(n.Paths(), func(path Path) bool {
		final := path[len(path)-1]
		return final.Kind != AttrStep || len(source.Nearest(last, []string{final.Name})) == 0
	})
	if exact := lists.Filter(paths, func(path Path) bool { return path[len(path)-1].Name == last }); exact != nil {
		paths = exact
	}
	slices.SortStableFunc(paths, func(a, b Path) int { return len(a) - len(b) })
	return lists.Map(paths[:min(3, len(paths))], Path.String)
}
