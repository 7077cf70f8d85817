package rewrite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/schema"
)

// Judge says what Terraform does with an entry of one resource, as
// [schema.Node.Check] does.
type Judge func(schema.Path) schema.Verdict

// Effect is an entry that ignores something.
type Effect struct {
	Entry
	// Ignores may be broader than the entry's Path.
	Ignores schema.Path
}

// Effects returns the entries that ignore something.
func (l *List) Effects(judge Judge) []Effect {
	var found []Effect
	for _, entry := range l.entries {
		switch verdict := judge(entry.Path); {
		case entry.Text == `"*"`: // all to old versions, which allow no entry beside it
			found = append(found, Effect{entry, schema.Path{}})
		case entry.Invalid != "":
		case verdict.Works():
			found = append(found, Effect{entry, verdict.Ignores})
		case verdict.Fault == schema.UnknownName: // another version may have the name
			found = append(found, Effect{entry, entry.Path})
		}
	}
	return found
}

// Want is an exact entry that a list should hold or cover.
type Want struct {
	Path    schema.Path
	Comment string
	// Narrow lets it replace a broader entry.
	Narrow bool
}

func (w Want) narrows() bool { return w.Narrow }

// Narrowing replaces a broad entry by some that lie inside it, or by none.
type Narrowing struct {
	Entry Entry
	Into  []Want
}

// Narrow makes the narrowings, which must be in the list's order. A want takes the
// place of the first entry that it is given for, unless one that stays covers it.
// Narrow returns the paths that it wrote for each.
func (l *List) Narrow(judge Judge, narrowings ...Narrowing) [][]schema.Path {
	var kept []schema.Path
	for _, effect := range l.Effects(judge) {
		if !slices.ContainsFunc(narrowings, func(n Narrowing) bool { return n.Entry.is(effect.Entry) }) {
			kept = append(kept, effect.Ignores)
		}
	}
	written := make([][]schema.Path, len(narrowings))
	for i, narrowing := range narrowings {
		comment := ""
		for _, want := range narrowing.Into {
			if !slices.ContainsFunc(kept, func(path schema.Path) bool { return path.Covers(want.Path) }) {
				written[i], kept, comment = append(written[i], want.Path), append(kept, want.Path), want.Comment
			}
		}
		if at := slices.IndexFunc(l.entries, narrowing.Entry.is); at >= 0 {
			l.Replace(at, written[i], comment)
		}
	}
	return written
}

func (e Entry) is(other Entry) bool { return e.Text == other.Text && e.Range == other.Range }

// Action is what became of a want.
type Action string

// The actions.
const (
	Covered  Action = "covered"
	Inserted Action = "inserted"
	Narrowed Action = "narrowed"
	Absent   Action = "absent" // with NarrowOnly, there was nothing to narrow
)

// Result is one thing that Ensure did, or found done.
type Result struct {
	Action Action
	Paths  []schema.Path
	// Effect is the entry that was narrowed, or that covers the want.
	Effect
}

// Edits reports whether the result changed the list.
func (r Result) Edits() bool { return r.Action == Inserted || r.Action == Narrowed }

// Mode adjusts [List.Ensure].
type Mode struct {
	// NarrowOnly inserts nothing where there is nothing to narrow.
	NarrowOnly bool
	// FromParent lets narrowing replace an entry of any breadth.
	FromParent bool
}

// ErrNotAList is for an ignore_changes that is set to an expression.
var ErrNotAList = errors.New("ignore_changes is set to an expression, which Terraform rejects")

// TooBroadError says that narrowing an entry needs FromParent.
type TooBroadError struct {
	Entry Entry
	Want  schema.Path
}

func (e *TooBroadError) Error() string {
	return fmt.Sprintf("%s is broader than the map or block that holds %s, "+
		"and narrowing it would hand everything else in it back to Terraform", e.Entry.Text, e.Want)
}

// Ensure changes the list so that it holds or covers every want. After an error
// the list is as it was.
func (l *List) Ensure(judge Judge, mode Mode, wants ...Want) ([]Result, error) {
	if !l.IsLiteral() {
		return nil, ErrNotAList
	}
	wants = distinct(wants)
	results, err := l.narrowTo(judge, mode, wants)
	if err != nil {
		return nil, err
	}
	narrowed, present, ignored, listed := results, l.Effects(judge), pathIndex{}, map[string]bool{}
	for position, effect := range present {
		ignored.add(effect.Ignores, position)
	}
	for _, entry := range l.entries {
		listed[keyOf(entry.Path)] = listed[keyOf(entry.Path)] || entry.Invalid == ""
	}
	for _, want := range wants {
		result := Result{Paths: []schema.Path{want.Path}}
		switch i := ignored.covering(want.Path); {
		case slices.ContainsFunc(narrowed, func(r Result) bool { return r.Ignores.Covers(want.Path) }):
			continue
		case i >= 0:
			result.Action, result.Effect = Covered, present[i]
		case mode.NarrowOnly:
			result.Action = Absent
		default:
			if result.Action = Inserted; !listed[keyOf(want.Path)] {
				l.append(want.Path, want.Comment)
			}
		}
		results = append(results, result)
	}
	return results, nil
}

func (l *List) narrowTo(judge Judge, mode Mode, wants []Want) (results []Result, err error) {
	if !slices.ContainsFunc(wants, Want.narrows) {
		return nil, nil
	}
	var narrowings []Narrowing
	for _, effect := range l.Effects(judge) {
		narrowing, result, asked := Narrowing{Entry: effect.Entry}, Result{Action: Narrowed, Effect: effect}, false
		for _, want := range wants {
			if !effect.Ignores.Covers(want.Path) {
				continue
			}
			narrowing.Into, result.Paths = append(narrowing.Into, want), append(result.Paths, want.Path)
			if want.Narrow && len(want.Path) > len(effect.Ignores) {
				if asked = true; !mode.FromParent && !judge.IsOwnParent(effect.Ignores, want.Path) {
					return nil, &TooBroadError{effect.Entry, want.Path}
				}
			}
		}
		if asked {
			narrowings, results = append(narrowings, narrowing), append(results, result)
		}
	}
	l.Narrow(judge, narrowings...)
	return results, nil
}

// IsOwnParent reports whether parent is the map or block that directly holds
// path. A block that can occur only once may be named without its position.
func (judge Judge) IsOwnParent(parent, path schema.Path) bool {
	gap, node := len(path)-len(parent), judge(parent).Node
	return len(parent) > 0 && (gap == 1 || gap == 2 && node != nil && node.Single())
}

// distinct drops the wants that a broader one covers. Of equal ones the first stays, and narrows if any does.
func distinct(wants []Want) (kept []Want) {
	index := pathIndex{}
	for position, want := range wants {
		index.add(want.Path, position)
	}
	for _, equal := range lists.GroupBy(wants, func(w Want) string { return keyOf(w.Path) }) {
		if want := equal[0]; len(want.Path) == 0 || index.covering(want.Path.Parent()) < 0 {
			want.Narrow = slices.ContainsFunc(equal, Want.narrows)
			kept = append(kept, want)
		}
	}
	return kept
}
