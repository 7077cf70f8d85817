package form

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/schema"
)

// Edit is one difference between two revisions of a value.
type Edit struct {
	// IsCertain is set if the value differs whatever its unknown parts turn out to be.
	IsCertain bool
	// IsReorder is set for a list that holds the same elements in another order.
	IsReorder bool
	// IsSecret is set if the value, or one around it, is sensitive. Path then stops short of any key in that.
	IsSecret bool
	// Path leads to it from the values that were compared.
	Path schema.Path

	trail []pair // the innermost first
}

type pair struct{ before, after *Form }

// These bound what one comparison returns, and the work on values whose parts are shared many times over.
const (
	maxEdits  = 20
	maxPlaces = 16
	maxVisits = 100_000
)

// Comparer compares forms. Its zero value is ready to use, and it is not safe for concurrent use.
type Comparer struct {
	same   map[[2]digest]bool
	causes map[*Form][]*Form
	visits int
}

// Same reports whether two values are equal whatever their unknown parts turn out to be. A choice stays the same
// when it gains or loses a member, since that one is for another environment or instance.
func (c *Comparer) Same(before, after *Form) bool {
	if before.digest == after.digest {
		return true
	}
	if before.kind != after.kind || before.label != after.label {
		return false
	}
	key := [2]digest{before.digest, after.digest}
	same, isKnown := c.same[key]
	if !isKnown {
		same = slices.EqualFunc(before.elements, after.elements, c.Same) &&
			slices.EqualFunc(before.rest, after.rest, c.Same) &&
			(before.kind == choice || len(before.members) == len(after.members))
		for name, member := range after.members {
			if other := before.members[name]; same {
				same = other == nil && before.kind == choice || other != nil && c.Same(other, member)
			}
		}
		if c.same == nil {
			c.same = map[[2]digest]bool{}
		}
		c.same[key] = same
	}
	return same
}

// Edits returns the certain differences between two values or, if there is none, the first that is possible.
func (c *Comparer) Edits(before, after *Form) []Edit {
	c.visits = 0
	return c.compare(before, after)
}

func (c *Comparer) compare(before, after *Form) []Edit {
	if c.Same(before, after) || before.IsEmpty() && after.IsEmpty() {
		return nil
	}
	edits := []Edit{{}}
	if c.visits++; c.visits <= maxVisits {
		edits = c.compareParts(before, after)
	}
	for i := range edits {
		if len(edits[i].trail) == 0 || !after.isCollection() {
			edits[i].IsSecret = edits[i].IsSecret || before.hasSecret || after.hasSecret
		}
		if edits[i].trail = append(edits[i].trail, pair{before, after}); before.isSecret || after.isSecret {
			edits[i].IsSecret, edits[i].Path = true, nil
		}
	}
	return edits
}

func (c *Comparer) compareParts(before, after *Form) []Edit {
	is := func(kind kind) bool {
		return (before.kind == kind || before.IsEmpty()) && (after.kind == kind || after.IsEmpty())
	}
	switch {
	case is(object):
		return c.compareMembers(before, after)
	case is(list), is(set), before.isSequence() && after.isSequence():
		return c.compareElements(before, after)
	case before.kind == choice && after.kind == choice && c.Same(before.elements[0], after.elements[0]):
		var edits []Edit
		for _, name := range after.Keys() {
			if other := before.members[name]; other != nil && edits == nil {
				edits = doubted(c.compare(other, after.members[name]))
			}
		}
		return edits
	case before.kind == encoding && after.kind == encoding && before.label == after.label:
		edits := c.compare(before.elements[0], after.elements[0])
		for i := range edits {
			edits[i].Path, edits[i].IsReorder = nil, false
		}
		return edits
	case before.isOpaque() || after.isOpaque():
		return []Edit{{}}
	case before.kind == primitive && after.kind == primitive:
		if isSameDocument(before.label, after.label) {
			return nil
		}
		return []Edit{{IsCertain: true}}
	case before.kind == template && after.kind == template:
		return []Edit{{IsCertain: slices.EqualFunc(before.holes(), after.holes(), c.Same)}}
	}
	// Many providers take an empty string for null.
	return []Edit{{IsCertain: (before.IsEmpty() || after.IsEmpty()) && !before.isBlank() && !after.isBlank()}}
}

func (f *Form) holes() []*Form {
	return slices.DeleteFunc(slices.Clone(f.elements), func(part *Form) bool { return part.kind == primitive })
}

// isSameDocument takes the layout of JSON in a string for no part of its value.
func isSameDocument(before, after string) bool {
	read := func(text string) (document any, ok bool) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		ok = json.Valid([]byte(text)) && strings.ContainsAny(text, "{[") && decoder.Decode(&document) == nil
		return document, ok
	}
	was, wasDocument := read(before)
	is, isDocument := read(after)
	return wasDocument && isDocument && reflect.DeepEqual(was, is)
}

func doubted(edits []Edit) []Edit {
	if len(edits) == 0 {
		return nil
	}
	edits[0].IsCertain = false
	return edits[:1]
}

// gather adds the edits at a step to those of its collection.
func gather(all, more []Edit, step schema.Path) []Edit {
	for _, edit := range more {
		switch edit.Path = slices.Concat(step, edit.Path); {
		case all == nil || edit.IsCertain && !all[0].IsCertain:
			all = []Edit{edit}
		case edit.IsCertain && len(all) < maxEdits:
			all = append(all, edit)
		}
	}
	return all
}

func (c *Comparer) compareMembers(before, after *Form) (edits []Edit) {
	for _, name := range lists.Sorted(append(before.Keys(), after.Keys()...)) {
		was, is := before.members[name], after.members[name]
		more := c.compare(cmp.Or(was, nothing), cmp.Or(is, nothing))
		// The key may have moved into a part that is not known, or out of one.
		if was == nil && before.rest != nil || is == nil && after.rest != nil {
			more = doubted(more)
		}
		edits = gather(edits, more, schema.Path{}.Attr(name))
	}
	if edits == nil && !slices.EqualFunc(before.rest, after.rest, c.Same) {
		return []Edit{{}}
	}
	return edits
}

// compareElements first sets aside the elements that both sides have, since many lists of blocks are sets.
func (c *Comparer) compareElements(before, after *Form) (edits []Edit) {
	if !slices.EqualFunc(before.rest, after.rest, c.Same) {
		return []Edit{{}}
	}
	unmatched := func(of, in *Form) (positions []int) {
		counts := lists.CountBy(in.elements, func(element *Form) digest { return element.digest })
		for position, element := range of.elements {
			if counts[element.digest]--; counts[element.digest] < 0 {
				positions = append(positions, position)
			}
		}
		return positions
	}
	lost, gained := unmatched(before, after), unmatched(after, before)
	switch {
	case len(lost) != len(gained):
		// Elements of a set that are not known may be equal.
		edit := Edit{IsCertain: before.kind != set && after.kind != set || before.isKnown && after.isKnown}
		if len(gained) > 0 {
			edit.trail, edit.IsSecret = []pair{{nothing, after.elements[gained[0]]}}, after.hasSecret
		}
		return []Edit{edit}
	case lost == nil && before.kind != set && after.kind != set:
		return []Edit{{IsReorder: true}}
	}
	for i, position := range gained {
		more := c.compare(before.elements[lost[i]], after.elements[position])
		// Among several, one that cannot be told from the others may have only moved.
		if len(gained) > 1 && slices.ContainsFunc(more, func(edit Edit) bool { return !edit.IsCertain }) {
			return gather(nil, more, schema.Path{}.Index(position))
		}
		edits = gather(edits, more, schema.Path{}.Index(position))
	}
	return edits
}

// Places returns where an edit may have been made in the newer revision, the likeliest first. A range in a file that
// is not HCL has bytes, and no lines.
func (c *Comparer) Places(edit Edit) (places []hcl.Range) {
	for _, step := range edit.trail {
		// A function hides which of its arguments' parts it has passed on, but the part's value tells.
		for _, isAlike := range []bool{true, false} {
			for _, cause := range c.causesOf(step.before, step.after) {
				if isAlike == (cause.digest == edit.trail[0].after.digest) {
					places = append(places, cause.at)
				}
			}
		}
	}
	return places
}

func (f *Form) sources() []*Form {
	if f.from != nil {
		return f.from
	}
	all := slices.Concat(f.elements, f.rest)
	for _, name := range f.Keys() {
		all = append(all, f.members[name])
	}
	return all
}

// causesOf follows the sources that differ, and returns those that have a place, the deepest first.
func (c *Comparer) causesOf(before, after *Form) []*Form {
	if found, isDone := c.causes[after]; isDone {
		return found
	}
	was, is := before.sources(), after.sources()
	lost, gained := without(was, is), without(is, was)
	var found []*Form
	for i := 0; i < len(gained) && len(found) < maxPlaces; i++ {
		other := before
		if i < len(lost) {
			other = lost[i]
		}
		found = append(found, c.causesOf(other, gained[i])...)
	}
	if found = slices.Clip(found[:min(len(found), maxPlaces)]); after.at.Filename != "" {
		found = append(found, after)
	}
	if c.causes == nil {
		c.causes = map[*Form][]*Form{}
	}
	c.causes[after] = found
	return found
}

// without returns the forms that differ from the other one at their position or, if the counts differ, from all.
func without(forms, others []*Form) (left []*Form) {
	isOther := map[digest]bool{}
	for _, other := range others {
		isOther[other.digest] = len(forms) != len(others)
	}
	for i, f := range forms {
		if !isOther[f.digest] && (len(forms) != len(others) || f.digest != others[i].digest) {
			left = append(left, f)
		}
	}
	return left
}
