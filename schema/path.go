package schema

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/source"
)

// StepKind tells .name, [0] and ["key"] apart. Terraform never converts one
// into another.
type StepKind uint8

// The kinds of step.
const (
	AttrStep StepKind = iota
	IndexStep
	KeyStep
	oddStep   // [0.5], [true] or [null], which match nothing
	everyStep // [*], in a Pattern only
)

// Step is one step of a Path.
type Step struct {
	Kind  StepKind
	Name  string // of an attribute, or a key
	Index int
}

// Path is an ignore_changes entry, by meaning. The empty Path is the keyword all.
type Path []Step

// PathOf converts a traversal as Terraform reads it.
func PathOf(traversal hcl.Traversal) Path {
	path := make(Path, 0, len(traversal))
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			path = append(path, Step{Name: step.Name})
		case hcl.TraverseAttr:
			path = append(path, Step{Name: step.Name})
		case hcl.TraverseIndex:
			path = append(path, indexStep(step.Key))
		}
	}
	return path
}

func indexStep(key cty.Value) Step {
	switch {
	case key.IsNull():
		return Step{Kind: oddStep, Name: "null"}
	case key.Type() == cty.String:
		return Step{Kind: KeyStep, Name: key.AsString()}
	case key.Type() == cty.Bool:
		return Step{Kind: oddStep, Name: strconv.FormatBool(key.True())}
	}
	if index, accuracy := key.AsBigFloat().Int64(); accuracy == big.Exact {
		return Step{Kind: IndexStep, Index: int(index)}
	}
	number, _ := key.AsBigFloat().Float64()
	return Step{Kind: oddStep, Name: strconv.FormatFloat(number, 'g', -1, 64)}
}

// Attr returns a copy of p with .name added.
func (p Path) Attr(name string) Path { return append(slices.Clip(p), Step{Name: name}) }

// Index returns a copy of p with [index] added.
func (p Path) Index(index int) Path {
	return append(slices.Clip(p), Step{Kind: IndexStep, Index: index})
}

// Key returns a copy of p with ["key"] added.
func (p Path) Key(key string) Path {
	return append(slices.Clip(p), Step{Kind: KeyStep, Name: cty.NormalizeString(key)})
}

// Parent returns p without its last step. It must have one.
func (p Path) Parent() Path { return p[:len(p)-1] }

// Covers reports whether other is p or lies inside it.
func (p Path) Covers(other Path) bool {
	return len(p) <= len(other) && slices.Equal(p, other[:len(p)])
}

// FinalKey returns the key that p ends in, if it ends in one.
func (p Path) FinalKey() (string, bool) {
	if len(p) == 0 || p[len(p)-1].Kind != KeyStep {
		return "", false
	}
	return p[len(p)-1].Name, true
}

// String spells the path as HCL.
func (p Path) String() string {
	if len(p) == 0 {
		return "all"
	}
	var text strings.Builder
	for i, step := range p {
		switch step.Kind {
		case AttrStep:
			if i > 0 {
				text.WriteByte('.')
			}
			text.WriteString(step.Name)
		case IndexStep:
			text.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case KeyStep:
			text.WriteString("[" + source.Quote(step.Name) + "]")
		case oddStep:
			text.WriteString("[" + step.Name + "]")
		case everyStep:
			text.WriteString("[*]")
		}
	}
	return text.String()
}
