// Package form works out a value far enough to compare two revisions of it. Layout, comments and the way through
// locals and variables are taken out. Unlike the package evaluate, it keeps what an unknown value is made from and
// where each part is written, and it reads files and secrets. So no form is ever printed.
package form

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfignore/tfignore/internal/functions"
	"github.com/tfignore/tfignore/internal/lists"
)

type kind byte

const (
	null kind = iota
	primitive
	list
	set
	object
	// A template is a string with unknown parts, which are its elements.
	template
	// An encoding is the result of a function, such as sha256, that changes whenever its one element does.
	encoding
	// A choice is one of its members. Its one element decides which.
	choice
	// An unknown value depends on nothing but its label and its elements.
	unknown
	// Terraform is certain to fail on a failure.
	failure
)

type digest [sha256.Size]byte

// Form is a value, as far as the source tells. It never changes once it is built.
type Form struct {
	kind     kind
	value    cty.Value // of a primitive
	label    string    // a primitive's text, or the name of an encoding or of an unknown value
	members  map[string]*Form
	elements []*Form
	// rest holds the unknown parts that add members to an object, or elements to the end of a list.
	rest []*Form
	// An unknown value may know what lies at a key, and what its elements look like.
	get  func(key *Form) *Form
	each func() *Form

	at   hcl.Range
	from []*Form // what it was worked out from, the likeliest place of an edit first
	// IsKnown and isSecret hold for every part, and hasSecret and hasFailure for some. IsFile marks a file's text.
	isKnown, isSecret, hasSecret, hasFailure, isFile bool

	size   int
	digest digest
}

// A builder's work is counted in units, each of which is about one small form.
const (
	maxWork      = 1 << 20
	maxDepth     = 100_000 // of expressions under way, which keeps the stack within its limit
	bytesPerUnit = 64
)

// Builder builds the forms of one environment at one revision. It is not safe for concurrent use.
type Builder struct {
	// Unreadable names a variable file that may set anything since it could not be read, or is "".
	Unreadable string
	// VarFiles holds the paths of the variable files that have been read. Those in Omitted count as empty.
	VarFiles, Omitted []string

	files       *Files
	work, depth int
	looked      []string // the globs of the files that its values depend on
	// hasUnlistedEdit is set once a fileset that could not be listed may hold an edited file.
	hasUnlistedEdit bool
	hasMetUnnamed   bool
	contents        map[string]*Form // by path
	documents       map[document]*Form
}

// Spend counts work, and reports whether the builder may go on.
func (b *Builder) Spend(units int) bool {
	b.work += min(units, maxWork+1)
	return !b.IsSpent()
}

// IsSpent reports whether the work has passed its limit. The forms that were built since then mean nothing.
func (b *Builder) IsSpent() bool { return b.work > maxWork }

var (
	nothing = &Form{kind: null, isKnown: true, size: 1}
	failed  = &Form{kind: failure, digest: digest{1}, size: 1}
	cutOff  = &Form{kind: unknown, digest: digest{2}, size: 1}
)

// Null returns the form of null, and of an argument that is not set.
func Null() *Form { return nothing }

// Failure returns the form of a value that Terraform is certain to fail on.
func Failure() *Form { return failed }

// seal works out what follows from a new form's parts.
func (b *Builder) seal(f *Form) *Form {
	if !b.Spend(1 + len(f.label)/bytesPerUnit + (len(f.members)+len(f.elements)+len(f.rest))/4) {
		return cutOff
	}
	f.isKnown, f.size = f.kind <= object && len(f.rest) == 0, 1+len(f.label)/bytesPerUnit
	f.hasSecret = f.isSecret
	text := appendText([]byte{byte(f.kind)}, f.label)
	add := func(role byte, part *Form) {
		text = append(append(text, role), part.digest[:]...)
		f.isKnown, f.hasSecret = f.isKnown && part.isKnown, f.hasSecret || part.hasSecret
		f.hasFailure = f.hasFailure || f.isCollection() && part.fails()
		f.size = min(f.size+part.size, maxWork+1)
	}
	for _, name := range f.Keys() {
		text = appendText(text, name)
		add('m', f.members[name])
	}
	for _, part := range f.elements {
		add('e', part)
	}
	for _, part := range f.rest {
		add('r', part)
	}
	f.digest = sha256.Sum256(text)
	return f
}

func appendText(to []byte, text string) []byte {
	return append(binary.AppendUvarint(to, uint64(len(text))), text...)
}

// String returns the form of a text.
func (b *Builder) String(text string) *Form { return b.primitive(cty.StringVal(text)) }

// Number returns the form of a whole number.
func (b *Builder) Number(number int) *Form { return b.primitive(cty.NumberIntVal(int64(number))) }

func (b *Builder) bool(isTrue bool) *Form { return b.primitive(cty.BoolVal(isTrue)) }

// A primitive goes by its text, since providers convert between 1 and "1". Line ends depend on the checkout.
func (b *Builder) primitive(value cty.Value) *Form {
	if value.Type() == cty.Number {
		number := value.AsBigFloat()
		if functions.IsHugeNumber(value) || number.IsInf() {
			return b.Unknown(number.Text('p', 0))
		}
		if number.IsInt() { // this is much faster than cty's way
			whole, _ := number.Int(nil)
			return b.seal(&Form{kind: primitive, value: value, label: whole.String()})
		}
	}
	text, _ := convert.Convert(value, cty.String) // every primitive converts
	return b.seal(&Form{kind: primitive, value: value, label: strings.ReplaceAll(text.AsString(), "\r\n", "\n")})
}

// List returns the form of a list or a tuple.
func (b *Builder) List(elements ...*Form) *Form { return b.seal(&Form{kind: list, elements: elements}) }

// Object returns the form of an object or a map.
func (b *Builder) Object(members map[string]*Form) *Form {
	return b.seal(&Form{kind: object, members: members})
}

// setOf sorts strings as Terraform does. The order of other elements only has to be the same each time.
func (b *Builder) setOf(elements []*Form) *Form {
	elements = slices.Clone(elements)
	slices.SortStableFunc(elements, func(x, y *Form) int {
		switch {
		case x.kind != primitive || y.kind != primitive:
			return slices.Compare(x.digest[:], y.digest[:])
		case x.value.Type() == cty.Number && y.value.Type() == cty.Number:
			return x.value.AsBigFloat().Cmp(y.value.AsBigFloat())
		}
		return strings.Compare(x.label, y.label)
	})
	isSame := func(x, y *Form) bool { return x.digest == y.digest }
	return b.seal(&Form{kind: set, elements: slices.CompactFunc(elements, isSame)})
}

// Unknown returns a value that is the same in two revisions if its label and the forms that it is made from are.
func (b *Builder) Unknown(label string, from ...*Form) *Form {
	return b.seal(&Form{kind: unknown, label: label, elements: from})
}

// Lazy is Unknown for an object whose members are worked out when they are asked for.
func (b *Builder) Lazy(label string, member func(name string) *Form, from ...*Form) *Form {
	get := func(key *Form) *Form { return member(key.label) }
	return b.seal(&Form{kind: unknown, label: label, elements: from, get: get})
}

// Collection is Unknown for a collection whose every element looks like one form.
func (b *Builder) Collection(label string, element func() *Form, from ...*Form) *Form {
	return b.seal(&Form{kind: unknown, label: label, elements: from, each: element})
}

func (b *Builder) choice(by *Form, members map[string]*Form) *Form {
	return b.seal(&Form{kind: choice, elements: []*Form{by}, members: members})
}

// either returns one of two values, where the source does not tell which.
func (b *Builder) either(first, second *Form) *Form {
	return b.choice(nothing, map[string]*Form{"first": first, "second": second})
}

// inEach applies a step to every member of a choice.
func (b *Builder) inEach(f *Form, step func(*Form) *Form) *Form {
	if !b.Spend(len(f.members)) {
		return cutOff
	}
	return b.choice(f.elements[0], mapValues(f.members, step))
}

func mapValues[In, Out any](members map[string]In, step func(In) Out) map[string]Out {
	found := make(map[string]Out, len(members))
	for name, member := range members {
		found[name] = step(member)
	}
	return found
}

// SecretIf returns the form as a sensitive value if a condition holds.
func (f *Form) SecretIf(isSecret bool) *Form {
	if f.isSecret || !isSecret {
		return f
	}
	marked := *f
	marked.isSecret, marked.hasSecret = true, true
	return &marked
}

// via records further forms that had a say in this one, such as the condition that chose it.
func (f *Form) via(others ...*Form) *Form {
	found := *f
	found.at, found.from = hcl.Range{}, append([]*Form{f}, others...)
	return found.SecretIf(slices.ContainsFunc(others, (*Form).IsSecret))
}

// placed records where the form is written or referred to.
func (f *Form) placed(at hcl.Range) *Form {
	found := *f
	if found.at = at; f.at.Filename != "" {
		found.from = []*Form{f}
	}
	return &found
}

// IsSecret reports whether the whole value is sensitive, its keys too.
func (f *Form) IsSecret() bool { return f.isSecret }

// IsNull reports whether the value is certain to be null.
func (f *Form) IsNull() bool { return f.kind == null }

// IsEmpty reports whether the value is null or an empty collection, which providers take alike.
func (f *Form) IsEmpty() bool {
	return f.kind == null || f.isCollection() && len(f.members)+len(f.elements)+len(f.rest) == 0
}

func (f *Form) isCollection() bool { return f.isSequence() || f.kind == object }
func (f *Form) isSequence() bool   { return f.kind == list || f.kind == set }
func (f *Form) isClosed() bool     { return f.isCollection() && len(f.rest) == 0 }
func (f *Form) isOpaque() bool     { return f.kind >= choice }
func (f *Form) isBlank() bool      { return f.kind == primitive && f.label == "" }
func (f *Form) fails() bool        { return f.kind == failure || f.hasFailure }

// Text returns a known string, number or bool.
func (f *Form) Text() (text string, known bool) {
	if f.kind != primitive {
		return "", false
	}
	return f.label, true
}

// Truth returns a known bool.
func (f *Form) Truth() (isTrue, known bool) {
	text, _ := f.Text()
	return text == "true", text == "true" || text == "false"
}

// Keys returns the known keys of an object, in order.
func (f *Form) Keys() []string {
	if len(f.members) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(f.members))
}

// Items returns the known keys and values of a collection in Terraform's order, and whether it has no others.
func (b *Builder) Items(f *Form) (keys, values []*Form, complete bool) {
	switch {
	case !f.isCollection() || !b.Spend(len(f.members)+len(f.elements)):
		return nil, nil, false
	case f.kind == object:
		for _, name := range f.Keys() {
			keys, values = append(keys, b.String(name)), append(values, f.members[name])
		}
	case f.kind == set:
		keys, values = slices.Clone(f.elements), slices.Clone(f.elements)
	default:
		for i, element := range f.elements {
			keys, values = append(keys, b.Number(i)), append(values, element)
		}
	}
	for i := range keys {
		keys[i], values[i] = keys[i].SecretIf(f.isSecret), values[i].SecretIf(f.isSecret)
	}
	return keys, values, len(f.rest) == 0
}

// Value returns the known parts of a form. It is unknown as a whole if it is too large.
func (b *Builder) Value(f *Form) cty.Value {
	if !b.Spend(f.size) {
		return cty.DynamicVal
	}
	return f.toValue()
}

func (f *Form) toValue() cty.Value {
	switch {
	case f.kind == null:
		return cty.NullVal(cty.DynamicPseudoType)
	case f.kind == primitive:
		return f.value
	case !f.isClosed():
		return cty.DynamicVal
	case f.kind == object:
		return cty.ObjectVal(mapValues(f.members, (*Form).toValue))
	}
	elements := lists.Map(f.elements, (*Form).toValue)
	if f.kind == set && f.isKnown && len(elements) > 0 && cty.CanSetVal(elements) {
		return cty.SetVal(elements)
	}
	return cty.TupleVal(elements)
}

// ofValue returns the form of a function's known result. Every part of it comes from all of the arguments.
func (b *Builder) ofValue(value cty.Value, args []*Form) (f *Form) {
	ofPart := func(part cty.Value) *Form { return b.ofValue(part, args) }
	switch kind := value.Type(); {
	case b.IsSpent():
		return cutOff
	case value.IsNull():
		f = nothing
	case kind.IsPrimitiveType():
		f = b.primitive(value)
	case kind.IsObjectType() || kind.IsMapType():
		f = b.Object(mapValues(value.AsValueMap(), ofPart))
	default:
		elements := lists.Map(value.AsValueSlice(), ofPart)
		if f = b.List(elements...); kind.IsSetType() {
			f = b.setOf(elements)
		}
	}
	return f.madeFrom(args)
}

func (f *Form) madeFrom(parts []*Form) *Form {
	found := *f
	found.from = parts
	return found.SecretIf(slices.ContainsFunc(parts, func(part *Form) bool { return part.hasSecret }))
}

// Origin returns where the value is written, after all references to it.
func (f *Form) Origin() (at hcl.Range) {
	for at = f.at; len(f.from) > 0 && f.from[0].digest == f.digest; {
		if f = f.from[0]; f.at.Filename != "" {
			at = f.at
		}
	}
	return at
}

// WithElements returns an unknown value as a collection whose every element looks like one form.
func (f *Form) WithElements(element func() *Form) *Form {
	found := *f
	found.each = element
	return &found
}
