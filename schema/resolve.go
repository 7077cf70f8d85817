package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/source"
)

// Cause says why a pattern gave no path.
type Cause uint8

// The causes, from the mildest. Where a pattern can be read in several ways, the gravest is reported.
const (
	NoField         Cause = iota // the schema lacks a name
	NotWritten                   // a parent is not in the configuration, so an entry would do nothing
	ProviderOnly                 // only the provider sets the field
	Unreachable                  // no entry can name the field
	Unverifiable                 // the field is inside a dynamic type, or the source contradicts the schema
	UnknownPosition              // the source does not tell which element is meant
)

// Problem is why a pattern does not resolve.
type Problem struct {
	Cause Cause
	// Path is as far as the pattern got.
	Path Path
	// Advice is what to do instead, if anything.
	Advice string

	text string
	near func() []string // costly, and a sweep discards most problems unread
}

func (p *Problem) Error() string {
	if p.near == nil {
		return p.text
	}
	return p.text + source.DidYouMean(p.near())
}

// Resolution is what a pattern means on one resource.
type Resolution struct {
	Paths []Path
	// ByName is set if a position came from an element's name, so that
	// reordering the elements would leave the entry on another one.
	ByName bool
}

// Resolve spells a pattern exactly for a resource, given its body and then those
// of its overrides. Without a body it tells only what the schema alone can.
func (n *Node) Resolve(pattern Pattern, bodies ...hcl.Body) (Resolution, *Problem) {
	r := &resolver{root: n, pattern: pattern}
	start := place{node: n, written: written{bodies: bodies}}
	var problem *Problem
	if pattern.anyDepth {
		problem = r.search(start)
	} else {
		problem = r.walk(start, pattern.steps)
	}
	if problem != nil {
		return Resolution{}, problem
	}
	return r.Resolution, nil
}

type resolver struct {
	Resolution
	root    *Node
	pattern Pattern
	fits    map[*Node]bool
}

// place is a position in a resource, in both its schema and its source.
type place struct {
	node      *Node
	written   written
	path      Path
	readOnly  bool
	unwritten Path // the first parent that the configuration lacks
}

func (p place) step(step Step) place { return p.stepTo(append(slices.Clip(p.path), step)) }

// stepTo takes a path that is one step longer than the place's own.
func (p place) stepTo(path Path) place {
	step, next := path[len(path)-1], place{path: path, unwritten: p.unwritten}
	next.written, next.node = p.written.step(p.node, step)
	next.readOnly = p.readOnly || next.node.ReadOnly()
	// A key may be missing, and so may its map. Nothing else may.
	if next.unwritten == nil && p.written.absent && (step.Kind != KeyStep || p.path[len(p.path)-1].Kind == KeyStep) {
		next.unwritten = p.path
	}
	if next.unwritten == nil && next.written.absent && step.Kind == IndexStep {
		next.unwritten = next.path
	}
	return next
}

func (p place) problem(cause Cause, text, advice string) *Problem {
	return &Problem{Cause: cause, Path: p.path, text: text, Advice: advice}
}

func (r *resolver) walk(at place, steps Path) *Problem {
	if len(steps) == 0 {
		return r.arrive(at)
	}
	if at.written.misfit {
		return at.problem(Unverifiable,
			fmt.Sprintf("the resource writes %s in a form that this schema rejects, so the schema is another version's",
				at.path),
			"get the right one with tfignore schema pull, or pass --unverified to write the entry as typed")
	}
	switch at.node.Kind {
	case Object:
		return r.walkObject(at, steps)
	case List:
		return r.walkList(at, steps)
	case Map:
		return r.walkMap(at, steps)
	case Set:
		if !mayName(at.node.Elem, steps) {
			return r.noField(at.path, at.node.Elem, steps[0])
		}
		advice := fmt.Sprintf("ignore all of %s, which hides your own edits there too", at.path)
		if at.node.Elem.Kind == Primitive && steps[0].Kind != IndexStep {
			advice = "if you meant the map that other types have under this name, select those types; otherwise " +
				advice
		}
		return at.problem(Unreachable, at.path.String()+isASet, advice)
	case Dynamic:
		return at.problem(Unverifiable,
			fmt.Sprintf("%s has no fixed type, so the schema cannot tell the right spelling", at.path),
			`use .name for an object and ["key"] for a map, and pass --unverified to write the entry as typed`)
	}
	advice := fmt.Sprintf("ignore all of %s", at.path)
	if key, ok := at.path.FinalKey(); ok && steps[0].Kind == AttrStep {
		dotted := strings.Join(append([]string{key}, Pattern{steps: steps}.Names()...), ".")
		advice += fmt.Sprintf(", or write a key with dots as %s", at.path.Parent().Key(dotted))
	}
	return at.problem(Unreachable,
		fmt.Sprintf("%s is a single value, and no entry can reach inside it, even if it is JSON or YAML text", at.path),
		advice)
}

// mayName reports whether steps could be meant for an element of a set.
func mayName(elem *Node, steps Path) bool {
	return elem.Kind != Object || steps[0].Kind != AttrStep || elem.Fields[steps[0].Name] != nil
}

func (r *resolver) arrive(at place) *Problem {
	switch {
	case at.readOnly:
		return at.problem(ProviderOnly,
			fmt.Sprintf("only the provider sets %s, so there is no configured value to ignore", at.path),
			"ignore the argument that changes it; tfignore from-plan finds which")
	case at.unwritten != nil:
		return notWritten(at.unwritten)
	}
	r.Paths = append(r.Paths, at.path)
	return nil
}

func notWritten(path Path) *Problem {
	return &Problem{Cause: NotWritten, Path: path,
		text: path.String() + isNotWritten + ", so the entry would do nothing"}
}

func (r *resolver) walkObject(at place, steps Path) *Problem {
	switch step := steps[0]; {
	case at.node.is(isLiteral) && step.Kind != everyStep && at.node.Fields[step.Name] == nil && step.Name != "0":
		return notWritten(at.path.Attr(step.Name))
	case at.node.is(isLiteral) && at.node.Fields[step.Name] != nil && !hclsyntax.ValidIdentifier(step.Name):
		return at.problem(Unreachable, fmt.Sprintf("%s is written as an object, and no dot can name its attribute %s",
			at.path, source.Quote(step.Name)),
			fmt.Sprintf("write its value as tomap({ … }), and then %s works", at.path.Key(step.Name)))
	case step.Kind == everyStep, step.Kind == IndexStep && step.Index == 0:
		return r.walk(at, steps[1:]) // timeouts[0].create
	case at.node.Fields[step.Name] == nil:
		return r.noField(at.path, at.node, step)
	}
	return r.walk(at.step(Step{Name: steps[0].Name}), steps[1:])
}

func (r *resolver) walkMap(at place, steps Path) *Problem {
	if at.node.Elem.Kind == Object {
		keys, _ := at.written.keys()
		switch step := steps[0]; {
		case step.Kind == everyStep:
			return r.eachKey(at, steps[1:])
		case step.Kind == AttrStep && at.node.Elem.Fields[step.Name] != nil && !slices.Contains(keys, step.Name):
			return r.eachKey(at, steps)
		}
	}
	if steps[0].Kind == everyStep || strings.Contains(steps[0].Name, "*") {
		return at.problem(Unreachable, "lifecycle has no globs: a key with * matches only itself", "name each key")
	}
	problem := r.walk(at.step(Path{}.Key(steps[0].Name)[0]), steps[1:])
	// A sweep for metadata.labels["k"] also meets types whose metadata is a map of strings.
	if problem != nil && at.node.Elem.Kind == Primitive && len(steps) > 1 && steps[0].Kind == AttrStep &&
		steps[1].Kind == KeyStep {
		problem.Cause = NoField
	}
	return problem
}

// eachKey visits every written element of a map of objects.
func (r *resolver) eachKey(at place, steps Path) *Problem {
	keys, complete := at.written.keys()
	switch {
	case !complete:
		return at.problem(UnknownPosition,
			fmt.Sprintf("the keys of %s cannot be known, because a dynamic block or an expression decides them",
				at.path),
			fmt.Sprintf("give the key yourself, as in %s, or ignore all of %s", at.path.Key("KEY"), at.path))
	case len(keys) == 0:
		return notWritten(at.path)
	}
	var outcome alternatives
	for _, key := range keys {
		outcome.add(r.walk(at.step(Step{Kind: KeyStep, Name: key}), steps))
	}
	return outcome.result()
}

func (r *resolver) walkList(at place, steps Path) *Problem {
	step, elem := steps[0], at.node.Elem
	if position, ok := positionStep(step.Name); ok && position.Kind == IndexStep && step.Kind == KeyStep &&
		len(named(at, step.Name)) == 0 {
		step = position // metadata["0"]
	}
	isField := elem.Fields[step.Name] != nil
	switch {
	case step.Kind == IndexStep && at.node.maxItems > 0 && step.Index >= at.node.maxItems:
		return at.problem(Unreachable,
			fmt.Sprintf("%s holds at most %d, so [%d] matches nothing", at.path, at.node.maxItems, step.Index),
			"positions count from 0")
	case step.Kind == IndexStep:
		return r.walk(at.step(Step{Kind: IndexStep, Index: step.Index}), steps[1:])
	case step.Kind == everyStep:
		return r.each(at, func(element place) *Problem { return r.walk(element, steps[1:]) })
	case step.Kind == KeyStep && elem.Fields["name"] != nil && !isField:
		return r.walkNamed(at, steps)
	case step.Kind == KeyStep && isField && len(named(at, step.Name)) > 0:
		return at.problem(UnknownPosition,
			fmt.Sprintf("%s is both an argument of %s and the name of one element", source.Quote(step.Name), at.path),
			fmt.Sprintf("write .%s for the argument, or [%d] for the element", step.Name, named(at, step.Name)[0]))
	case elem.Kind == Primitive:
		return at.problem(Unreachable,
			fmt.Sprintf("%s is a list of plain values, which have positions and no keys", at.path),
			fmt.Sprintf("ignore %s or all of %s", at.path.Index(0), at.path))
	}
	return r.each(at, func(element place) *Problem { return r.walk(element, steps) })
}

// each visits every written element of a list.
func (r *resolver) each(at place, visit func(place) *Problem) *Problem {
	known, complete := at.written.elements()
	var outcome alternatives
	for position := range max(1, len(known)) {
		outcome.add(visit(at.step(Step{Kind: IndexStep, Index: position})))
	}
	problem := outcome.result()
	if complete || at.node.Single() || problem != nil && problem.Cause != NotWritten {
		return problem
	}
	return unknownPositions(at)
}

func unknownPositions(at place) *Problem {
	return at.problem(UnknownPosition,
		fmt.Sprintf("the positions in %s cannot be known, because a dynamic block or an expression decides them",
			at.path),
		fmt.Sprintf("give the position yourself, as in %s, or ignore all of %s", at.path.Index(0), at.path))
}

func (r *resolver) walkNamed(at place, steps Path) *Problem {
	var outcome alternatives
	for _, position := range named(at, steps[0].Name) {
		r.ByName = true
		outcome.add(r.walk(at.step(Step{Kind: IndexStep, Index: position}), steps[1:]))
	}
	if outcome.tried {
		return outcome.result()
	}
	anyElement := place{node: at.node.Elem, path: at.path.Index(0), readOnly: at.readOnly}
	if problem := (&resolver{root: r.root, pattern: r.pattern}).walk(anyElement, steps[1:]); problem != nil &&
		problem.Cause != UnknownPosition {
		return problem
	}
	known, complete := at.written.elements()
	for _, element := range known {
		name := element.field("name", at.node.Elem.Fields["name"])
		_, literal := source.String(name.expr)
		complete = complete && (literal || name.absent)
	}
	if !complete {
		return unknownPositions(at)
	}
	return at.problem(NotWritten, fmt.Sprintf("no %s has the name %s", at.path, source.Quote(steps[0].Name)), "")
}

// named returns the positions of the elements whose name is written as name.
func named(list place, name string) []int {
	var positions []int
	known, _ := list.written.elements()
	for position, element := range known {
		if field := list.node.Elem.Fields["name"]; field != nil {
			if have, ok := source.String(element.field("name", field).expr); ok && have == name {
				positions = append(positions, position)
			}
		}
	}
	return positions
}

// alternatives combines the outcomes of several readings of one pattern. One
// success is enough, unless another reading has positions that cannot be known.
type alternatives struct {
	tried, succeeded bool
	worst            *Problem
}

func (a *alternatives) add(problem *Problem) {
	a.tried = true
	if problem == nil {
		a.succeeded = true
	} else if a.worst == nil || problem.Cause > a.worst.Cause {
		a.worst = problem
	}
}

func (a *alternatives) result() *Problem {
	if a.succeeded && a.worst != nil && a.worst.Cause != UnknownPosition {
		return nil
	}
	return a.worst
}
