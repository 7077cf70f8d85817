package provider

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/schema"
)

// fieldSearch spells an entry as computed_fields takes it, going by the
// manifest's value as far as that is known and by convention from there on.
type fieldSearch struct {
	// typed is set if the steps may be in the spelling of the typed resources.
	typed       bool
	onlyWritten bool

	found   []schema.Path
	guessed bool
}

var (
	fieldName  = parallel.Regexp(`^[A-Za-z]\w*$`)
	underscore = parallel.Regexp(`_[a-z]`)

	stringMaps = []string{"annotations", "labels", "data", "binaryData", "stringData", "matchLabels", "nodeSelector",
		"limits", "requests"}
	// The typed resources have a block for each element of these lists.
	blockLists = []string{"containers", "initContainers", "volumes", "volumeMounts", "ports", "tolerations", "webhooks",
		"rules", "env", "envFrom"}
)

func member(object cty.Value, name string) cty.Value {
	if value, ok := members(object)[name]; ok {
		return value
	}
	return cty.DynamicVal
}

func members(value cty.Value) map[string]cty.Value {
	if !value.IsKnown() || value.IsNull() || !value.Type().IsObjectType() && !value.Type().IsMapType() {
		return nil
	}
	return value.AsValueMap()
}

func elements(value cty.Value) []cty.Value {
	if !value.IsKnown() || value.IsNull() || !value.CanIterateElements() || members(value) != nil {
		return nil
	}
	return value.AsValueSlice()
}

func isName(step schema.Step) bool {
	return step.Kind == schema.AttrStep || step.Kind == schema.KeyStep
}

func lastName(field schema.Path) string {
	if len(field) == 0 {
		return ""
	}
	return field[len(field)-1].Name
}

func (s *fieldSearch) walk(at cty.Value, field, steps schema.Path) {
	switch {
	case len(steps) == 0 || isStringMap(field, steps[0]):
		s.found = append(s.found, field)
	case elements(at) != nil:
		s.walkList(elements(at), field, steps)
	case members(at) == nil && isList(field, steps):
		s.walkUnknownList(field, steps)
	case !isName(steps[0]):
		s.walk(at, field, steps[1:]) // only the typed resources have a list here
	case !fieldName().MatchString(steps[0].Name):
		s.found = append(s.found, field) // a key, so this is a map too
	default:
		name := s.spell(steps[0].Name, members(at))
		if _, written := members(at)[name]; written || !s.onlyWritten || !at.IsKnown() {
			s.walk(member(at, name), field.Attr(name), steps[1:])
		}
	}
}

// isStringMap finds the maps that have to be named whole: a key after a dot has
// no effect, and one in brackets can make the apply fail.
func isStringMap(field schema.Path, next schema.Step) bool {
	last := lastName(field)
	return isName(next) &&
		(slices.Contains(stringMaps, last) || last == "selector" && !strings.HasPrefix(next.Name, "match"))
}

// isList goes by name, for a part of the manifest that is not known.
func isList(field, steps schema.Path) bool {
	last := lastName(field)
	if isName(steps[0]) {
		return slices.Contains(blockLists, last)
	}
	return !slices.Contains([]string{"spec", "template", "jobTemplate", "metadata", "strategy", "selector"}, last) &&
		(last != "resources" || len(steps) == 1)
}

func (s *fieldSearch) walkList(list []cty.Value, field, steps schema.Path) {
	step, before := steps[0], len(s.found)
	if step.Kind == schema.IndexStep && step.Index >= len(list) && !s.onlyWritten {
		s.walk(cty.DynamicVal, field.Index(step.Index), steps[1:])
	}
	for position, element := range list {
		name, _ := evaluate.Text(member(element, "name"))
		switch {
		case step.Kind == schema.IndexStep && step.Index != position:
		case !isName(step), step.Kind == schema.KeyStep && step.Name == name:
			s.walk(element, field.Index(position), steps[1:])
		case step.Kind == schema.AttrStep:
			s.walk(element, field.Index(position), steps)
		}
	}
	if len(s.found) == before && step.Kind == schema.KeyStep && !s.onlyWritten {
		s.walkUnknownList(field, steps)
	}
}

func (s *fieldSearch) walkUnknownList(field, steps schema.Path) {
	step := steps[0]
	s.guessed = s.guessed || step.Kind != schema.IndexStep
	if step.Kind != schema.AttrStep {
		steps = steps[1:]
	}
	s.walk(cty.DynamicVal, field.Index(step.Index), steps)
}

// spell turns init_container into initContainers.
func (s *fieldSearch) spell(name string, written map[string]cty.Value) string {
	if _, ok := written[name]; ok || !s.typed {
		return name
	}
	camel := underscore().ReplaceAllStringFunc(name, func(match string) string { return strings.ToUpper(match[1:]) })
	if _, ok := written[camel]; ok {
		return camel
	}
	if _, ok := written[camel+"s"]; ok || slices.Contains(blockLists, camel+"s") {
		return camel + "s"
	}
	return camel
}

// everywhere walks from each known object, for a pattern that starts with **.
func (s *fieldSearch) everywhere(at cty.Value, field, steps schema.Path) {
	written := members(at)
	if written != nil {
		s.walk(at, field, steps)
	}
	for name, inner := range lists.InOrder(written) {
		if fieldName().MatchString(name) && !slices.Contains(stringMaps, name) && name != "selector" {
			s.everywhere(inner, field.Attr(name), steps)
		}
	}
	for position, element := range elements(at) {
		s.everywhere(element, field.Index(position), steps)
	}
}
