package form

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/schema"
)

// Attr returns the member of a name.
func (b *Builder) Attr(f *Form, name string) *Form { return b.index(f, b.String(name)) }

func (b *Builder) index(f, key *Form) *Form {
	return b.reach(f, key).SecretIf(f.isSecret || key.isSecret)
}

func (b *Builder) reach(f, key *Form) *Form {
	switch {
	case !b.Spend(1):
		return cutOff
	case key.kind == failure:
		return failed
	case f.kind == choice:
		return b.inEach(f, func(member *Form) *Form { return b.index(member, key) })
	case f.get != nil && key.kind == primitive:
		return f.get(key)
	case f.each != nil:
		return b.choice(key, map[string]*Form{"": f.each()})
	case f.kind == unknown:
		return b.Unknown("get", f, key)
	case f.kind != object && f.kind != list:
		return failed
	case key.kind != primitive:
		return b.choice(key, b.candidates(f))
	case f.kind == object && f.members[key.label] != nil:
		return f.members[key.label]
	case f.kind == object:
		return b.inRest(f.rest, key, failed)
	}
	switch position, err := strconv.Atoi(key.label); {
	case err == nil && position >= 0 && position < len(f.elements):
		return f.elements[position]
	case err == nil && f.rest != nil:
		return b.choice(key, b.candidates(&Form{rest: f.rest}))
	}
	return failed
}

// inRest returns what the unknown parts of an object may have at a key, or else the fallback.
func (b *Builder) inRest(rest []*Form, key, fallback *Form) *Form {
	for _, part := range rest {
		fallback = b.lookUp(part, key, fallback)
	}
	return fallback
}

// candidates names every value in a collection in a way that holds from one revision to the next.
func (b *Builder) candidates(f *Form) map[string]*Form {
	found := map[string]*Form{}
	maps.Copy(found, f.members)
	for i, element := range f.elements {
		if f.kind == set {
			found[string(element.WithoutDefaults().digest[:])] = element
		} else {
			found[strconv.Itoa(i)] = element
		}
	}
	for i, part := range f.rest {
		found["\x00"+strconv.Itoa(i)] = b.anyElement(part)
	}
	return found
}

// anyElement stands for each element of a collection. A new element does not change it.
func (b *Builder) anyElement(f *Form) (found *Form) {
	switch {
	case f.kind == choice:
		found = b.inEach(f, b.anyElement)
	case f.each != nil:
		found = f.each()
	case f.isCollection() || f.kind == null:
		found = b.choice(nothing, b.candidates(f))
	default:
		found = b.Unknown("element", f)
	}
	return found.SecretIf(f.isSecret)
}

// Lookup returns the member of a name, or the fallback where the object has none.
func (b *Builder) Lookup(f *Form, name string, fallback *Form) *Form {
	return b.lookUp(f, b.String(name), fallback)
}

func (b *Builder) lookUp(f, key, fallback *Form) (found *Form) {
	switch {
	case f.kind == choice:
		found = b.inEach(f, func(member *Form) *Form { return b.lookUp(member, key, fallback) })
	case f.kind == null:
		found = fallback
	case f.kind != object:
		found = b.either(b.index(f, key), fallback)
	case key.kind != primitive: // a new key may take the place of the fallback
		keys, _, _ := b.Items(f)
		found = b.choice(b.List(keys...), map[string]*Form{"member": b.index(f, key), "fallback": fallback})
	case f.members[key.label] != nil:
		found = f.members[key.label]
	default:
		found = b.inRest(f.rest, key, fallback)
	}
	return found.SecretIf(f.isSecret)
}

// Merge lays each object over those before it.
func (b *Builder) Merge(parts ...*Form) *Form {
	merged := &Form{kind: object, members: map[string]*Form{}}
	for _, part := range parts {
		rest := part.rest
		switch {
		case !b.Spend(len(part.members)) || part.kind == failure:
			return failed
		case part.kind != object && part.kind != null:
			rest = []*Form{part}
		}
		for name, member := range merged.members {
			if rest == nil || !b.Spend(1) {
				break
			}
			merged.members[name] = b.inRest(rest, b.String(name), member)
		}
		if merged.rest = append(merged.rest, rest...); part.kind == object {
			maps.Copy(merged.members, part.members)
		}
		merged.isSecret = merged.isSecret || part.isSecret && part.kind == object
	}
	return b.seal(merged)
}

// MergeDeeply is Merge for two values, whose objects it merges and whose lists it joins at every depth.
func (b *Builder) MergeDeeply(below, above *Form) *Form {
	switch {
	case below.kind == list && above.kind == list:
		return b.concat([]*Form{below, above})
	case below.isOpaque() && (above.isOpaque() || above.isCollection()), above.isOpaque() && below.isCollection():
		if below.kind != object && above.kind != object {
			return b.Unknown("merge deeply", below, above)
		}
		return b.Merge(below, above)
	case below.kind != object || above.kind != object || !b.Spend(len(above.members)):
		return above
	}
	both := map[string]*Form{}
	for name, member := range above.members {
		if other := below.members[name]; other != nil {
			both[name] = b.MergeDeeply(other, member)
		}
	}
	return b.Merge(below, above, b.Object(both))
}

func (b *Builder) concat(parts []*Form) *Form {
	joined := &Form{kind: list}
	for _, part := range parts {
		switch {
		case !b.Spend(len(part.elements) + len(part.rest)):
			return cutOff
		case part.isSequence() && joined.rest == nil:
			joined.elements, joined.rest = append(joined.elements, part.elements...), slices.Clone(part.rest)
		default: // no position is known after a part of unknown length
			joined.rest = append(joined.rest, part)
		}
		joined.isSecret = joined.isSecret || part.isSecret
	}
	return b.seal(joined)
}

func (b *Builder) flatten(f *Form) *Form {
	switch {
	case !b.Spend(1):
		return cutOff
	case f.kind == choice:
		return b.inEach(f, b.flatten)
	case f.kind == unknown && f.each != nil:
		return b.Collection("flatten", func() *Form { return b.anyElement(b.flatten(f.each())) }, f)
	case f.kind == unknown:
		return b.Collection("flatten", func() *Form { return f }, f)
	case !f.isSequence():
		return b.List(f)
	}
	return b.concat(lists.Map(slices.Concat(f.elements, f.rest), b.flatten))
}

func (b *Builder) toSet(f *Form) *Form {
	switch {
	case f.kind == choice:
		return b.inEach(f, b.toSet)
	case f.kind == null:
		return f
	case f.isSequence() && f.rest == nil:
		return b.setOf(f.elements)
	}
	// An element of a set is its own key, so one that changes is another element.
	return b.Collection("toset", func() *Form { return b.anyElement(b.setOf([]*Form{b.anyElement(f)})) }, f)
}

// Follow returns the part of a value at an entry's path, which is null where there is none.
func (b *Builder) Follow(f *Form, path schema.Path) *Form {
	for _, step := range path {
		switch {
		case step.Kind != schema.IndexStep:
			f = b.Attr(f, step.Name)
		case f.kind == object && step.Index == 0: // JSON writes a single block as an object
		case f.kind == set && step.Index < len(f.elements):
			f = f.elements[step.Index]
		default:
			f = b.index(f, b.Number(step.Index))
		}
		if f.kind == failure {
			return nothing
		}
	}
	return f
}
