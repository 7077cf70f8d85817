package provider

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// ComputedListError is the refusal for a list that is not written out.
type ComputedListError struct{ error }

func (e ComputedListError) Unwrap() error { return e.error }

// Locate returns the part of a provider block whose list is in effect, and that
// list's strings, with "" for any that is computed.
func (s Setting) Locate(block *config.ProviderBlock) (config.Declaration, []string, error) {
	computed := ComputedListError{outcome.Refuse(s.Name()+" is built by an expression, so it cannot be edited",
		"put "+source.Quote(s.Value)+" in it yourself, or add exact entries to the resources")}
	for _, part := range slices.Backward(block.Parts) {
		body, err := part.Body()
		if err != nil {
			return part, nil, err
		}
		if s.Block != "" {
			if source.Dynamic(body, s.Block) != nil {
				return part, nil, computed
			}
			nested := source.Nested(body, s.Block, 0)
			if len(nested) == 0 {
				continue
			}
			body = nested[0].Body
		}
		expr := source.Argument(body, s.Argument)
		if expr == nil && s.Block == "" {
			continue
		}
		if source.IsUnset(expr) {
			return part, nil, nil
		}
		elements, diags := hcl.ExprList(expr)
		if diags.HasErrors() {
			return part, nil, computed
		}
		values := make([]string, len(elements))
		for i, element := range elements {
			values[i], _ = source.String(element)
		}
		return part, values, nil
	}
	return block.Parts[0], nil, nil
}

// isNull reports whether a part of a provider block sets the list to null.
func (s Setting) isNull(part config.Declaration) bool {
	body, err := part.Body()
	if err != nil {
		return false
	}
	for _, nested := range source.Nested(body, s.Block, 0) {
		body = nested.Body
	}
	expr := source.Argument(body, s.Argument)
	return expr != nil && source.IsUnset(expr)
}

// IsIn reports whether a provider block holds the setting.
func (s Setting) IsIn(block *config.ProviderBlock) (bool, error) {
	_, values, err := s.Locate(block)
	return slices.Contains(values, s.Value), err
}

// ProposeSettings returns the edit that adds settings to a provider block, or removes them.
func ProposeSettings(block *config.ProviderBlock, settings []Setting, action outcome.Action) (*edit.Proposal, error) {
	p := &edit.Proposal{Place: block.Place()}
	for _, s := range settings {
		part, values, err := s.Locate(block)
		switch {
		case err != nil:
			return nil, err
		case p.Splices != nil && part != p.Block:
			return nil, outcome.Refuse(fmt.Sprintf("the provider's lists are spread over %s and %s", p.Block.File.Name, part.File.Name), "give one entry at a time")
		case action == outcome.Remove && part != block.Parts[0] && len(values) == 1:
			return nil, outcome.Refuse(fmt.Sprintf("without this list, the one in %s would be in effect instead", block.Parts[0].File.Name), "merge the override into the provider block first")
		case action == outcome.Add && s.isNull(part):
			p.Splices = append(p.Splices, edit.Splice{Operation: edit.SetArgument, Parent: s.Block, Name: s.Argument, Text: "[]"})
		}
		if p.Block = part; action == outcome.Add {
			p.Splices = append(p.Splices, edit.Splice{Operation: edit.AppendElement, Parent: s.Block, Name: s.Argument, Text: source.Quote(s.Value), Comment: s.Comment})
		}
		for i, value := range values {
			if value == s.Value {
				p.Splices = append(p.Splices, edit.Splice{Operation: edit.RemoveElement, Parent: s.Block, Name: s.Argument, Position: i})
			}
		}
	}
	return p, nil
}

// WrittenList is an argument that lists patterns or fields.
type WrittenList struct {
	Name string
	Part config.Declaration
	Expr hcl.Expression
}

// SettingLists returns the lists in effect in a provider block that make it ignore keys.
func SettingLists(block *config.ProviderBlock) (lists []WrittenList) {
	for _, s := range []Setting{{Argument: "ignore_annotations"}, {Argument: "ignore_labels"}, {Argument: "ignore_defined_tags"},
		{Block: "ignore_tags", Argument: "keys"}, {Block: "ignore_tags", Argument: "key_prefixes"}} {
		part, _, _ := s.Locate(block) // a computed list is listed as it is written
		body, err := part.Body()
		if err != nil {
			continue
		}
		nested := source.Nested(body, s.Block, 0)
		if dynamic := source.Dynamic(body, s.Block); dynamic != nil {
			nested = source.Nested(dynamic.Body, "content", 0)
		}
		if len(nested) > 0 {
			body = nested[0].Body
		}
		if expr := source.Argument(body, s.Argument); expr != nil {
			lists = append(lists, WrittenList{s.Name(), part, expr})
		}
	}
	return lists
}
