package evaluate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/schema"
)

// Change is how a value differs between two revisions.
type Change int

// The changes, from the least certain to the most.
const (
	Unchanged Change = iota
	MayBeEdited
	Edited
)

// Edit is the most certain change inside a value.
type Edit struct {
	Change
	// Path leads to it from the values that were compared.
	Path schema.Path
	// At is the nearest place in the newer one, or empty if there is none.
	At hcl.Range
}

// Follow returns the part of a form at a path.
func (f *Form) Follow(path schema.Path) *Form {
	for _, step := range path {
		switch {
		case f == nil:
			return nil
		case f.text != "":
			return (&Form{At: f.At, text: hole, unknown: f.digest}).sealed()
		case step.Kind != schema.IndexStep && f.members[step.Name] == nil && f.unknown != "", step.Kind == schema.IndexStep && f.unknown != "":
			return (&Form{At: f.At, text: hole, unknown: f.unknown + f.elementsSum(step)}).sealed()
		case step.Kind != schema.IndexStep:
			f = f.members[step.Name].within(f.At)
		case f.elements == nil && step.Index == 0: // JSON writes a single block as an object
		case step.Index < len(f.elements):
			f = f.elements[step.Index].within(f.At)
		default:
			return nil
		}
	}
	return f
}

func (f *Form) elementsSum(step schema.Step) string {
	if step.Kind == schema.IndexStep {
		return f.digest
	}
	return ""
}

func (f *Form) within(at hcl.Range) *Form {
	if f != nil && f.At.Filename == "" {
		f.At = at
	}
	return f
}

// Names returns the name of each element of a list, with "" where that is not known, or nil
// if its length is not.
func (f *Form) Names() (names []string) {
	for i := 0; f != nil && f.unknown == "" && i < len(f.elements); i++ {
		name := f.elements[i].Follow(schema.Path{}.Attr("name"))
		if names = append(names, ""); name != nil && name.unknown == "" {
			names[i] = strings.TrimPrefix(name.text, `"`)
		}
	}
	return names
}

// Compare calls a value edited only if it differs whatever its unknown parts turn out to be.
func Compare(before, after *Form) Edit {
	found := Edit{Change: MayBeEdited}
	was, is := cmp.Or(before, &Form{}), cmp.Or(after, &Form{})
	switch found.At = is.At; {
	case was.digest == is.digest:
		found.Change = Unchanged
	case was.text == hole && is.text == hole && was.unknown == is.unknown: // one encoding of two values
		found.Change = Compare(was.elements[0], is.elements[0]).Change
	case was.text == hole && after != nil, is.text == hole && before != nil:
	case was.text == hole || is.text == hole:
		if len(was.elements)+len(is.elements) > 0 { // an encoding is never null
			found.Change = Edited
		}
	case was.text != "" || is.text != "":
		if before == nil || after == nil || was.text != "" && is.text != "" && was.unknown == is.unknown {
			found.Change = Edited
		}
	case len(was.elements)+len(is.elements) == 0:
		found = compareMembers(was, is)
	case len(was.members)+len(is.members) == 0 && was.unknown == is.unknown:
		found = compareElements(was, is)
	}
	if found.At.Filename == "" {
		found.At = is.At
	}
	return found
}

func compareMembers(was, is *Form) (found Edit) {
	if was.unknown != is.unknown {
		found.Change = MayBeEdited
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(was.members)), maps.Keys(is.members))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		edit := Compare(was.members[name], is.members[name])
		// The key may have moved into the part that is not known, or out of it.
		if was.unknown != is.unknown {
			edit.Change = min(edit.Change, MayBeEdited)
		}
		if edit.Change > found.Change {
			found, found.Path = edit, slices.Concat(schema.Path{}.Attr(name), edit.Path)
		}
	}
	return found
}

// compareElements passes over the order, since many lists of blocks are sets.
func compareElements(was, is *Form) (found Edit) {
	left := map[string]int{}
	for _, element := range was.elements {
		left[element.sum()]++
	}
	var added []int
	for position, element := range is.elements {
		if left[element.sum()]--; left[element.sum()] < 0 {
			added = append(added, position)
		}
	}
	if len(was.elements) != len(is.elements) {
		if found.Change = Edited; was.unknown != "" {
			found.Change = MayBeEdited
		}
		return found
	}
	for _, element := range was.elements {
		if left[element.sum()]--; left[element.sum()] < 0 {
			continue
		}
		if edit := Compare(element, is.elements[added[0]]); edit.Change > found.Change {
			found, found.Path = edit, slices.Concat(schema.Path{}.Index(added[0]), edit.Path)
		}
		added = added[1:]
	}
	return found
}
