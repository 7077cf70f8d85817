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

// stringList is an argument that lists strings, directly in a block or in the nested block of the type parent.
type stringList struct {
	parent, name string
	// expr is nil if the argument is not written.
	expr hcl.Expression
}

// values returns the strings, with "" for any that is computed. IsLiteral is false if the whole list is computed.
func (l stringList) values() (values []string, isLiteral bool) {
	if source.IsUnset(l.expr) {
		return nil, true
	}
	elements, diags := hcl.ExprList(l.expr)
	for _, element := range elements {
		text, _ := source.String(element)
		values = append(values, text)
	}
	return values, !diags.HasErrors()
}

// add appends strings. A list that is unset gets the defaults first, since setting it replaces them.
func (l stringList) add(defaults []string, comment string, values ...string) (splices []edit.Splice) {
	if source.IsUnset(l.expr) && (l.expr != nil || defaults != nil) {
		splices = append(splices, edit.Splice{Operation: edit.SetArgument, Parent: l.parent, Name: l.name,
			Text: source.QuoteList(defaults)})
	}
	for _, value := range values {
		splices = append(splices, edit.Splice{Operation: edit.AppendElement, Parent: l.parent, Name: l.name,
			Text: source.Quote(value), Comment: comment})
	}
	return splices
}

func (l stringList) remove(unwanted ...string) (splices []edit.Splice) {
	values, _ := l.values()
	for i, value := range values {
		if slices.Contains(unwanted, value) {
			splices = append(splices,
				edit.Splice{Operation: edit.RemoveElement, Parent: l.parent, Name: l.name, Position: i})
		}
	}
	return splices
}

// ComputedListError is the refusal for a list that is not written out.
type ComputedListError struct{ error }

func (e ComputedListError) Unwrap() error { return e.error }

// locate returns the part of a provider block whose list is in effect, and that list. A computed list comes
// with a ComputedListError.
func (s Setting) locate(block *config.ProviderBlock) (part config.Declaration, list stringList, err error) {
	list = stringList{parent: s.Block, name: s.Argument}
	for _, part := range slices.Backward(block.Parts) {
		body, err := part.Body()
		if err != nil {
			return part, list, err
		}
		nested, dynamic := source.Nested(body, s.Block, 0), source.Dynamic(body, s.Block)
		if dynamic != nil {
			nested = source.Nested(dynamic.Body, "content", 0)
		}
		if len(nested) > 0 {
			list.expr = source.Argument(nested[0].Body, s.Argument)
		} else if s.Block == "" {
			list.expr = source.Argument(body, s.Argument)
		}
		if _, isLiteral := list.values(); !isLiteral || dynamic != nil {
			return part, list,
				ComputedListError{outcome.Refuse(s.Name()+" is built by an expression, so it cannot be edited",
					"put "+source.Quote(s.Value)+" in it yourself, or add exact entries to the resources")}
		}
		if list.expr != nil || len(nested) > 0 {
			return part, list, nil
		}
	}
	return block.Parts[0], list, nil
}

// ValuesIn returns the strings of the setting's list in a provider block, with "" for any that is computed.
func (s Setting) ValuesIn(block *config.ProviderBlock) ([]string, error) {
	_, list, err := s.locate(block)
	if err != nil {
		return nil, err
	}
	values, _ := list.values()
	return values, nil
}

// IsIn reports whether a provider block holds the setting.
func (s Setting) IsIn(block *config.ProviderBlock) (bool, error) {
	values, err := s.ValuesIn(block)
	return slices.Contains(values, s.Value) || s.isCaseBlind && slices.ContainsFunc(values, s.Matches), err
}

// ProposeSettings returns the edit that adds settings to a provider block, or removes them.
func ProposeSettings(block *config.ProviderBlock, settings []Setting, action outcome.Action) (*edit.Proposal, error) {
	p := &edit.Proposal{Place: block.Place()}
	for _, s := range settings {
		part, list, err := s.locate(block)
		values, _ := list.values()
		switch {
		case err != nil:
			return nil, err
		case p.Splices != nil && part != p.Block:
			return nil, outcome.Refuse(fmt.Sprintf("the provider's lists are spread over %s and %s", p.Block.File.Name,
				part.File.Name), "give one entry at a time")
		case action == outcome.Remove && part != block.Parts[0] && len(values) == 1:
			return nil, outcome.Refuse(fmt.Sprintf("without this list, the one in %s would be in effect instead",
				block.Parts[0].File.Name), "merge the override into the provider block first")
		case action == outcome.Add:
			p.Splices = append(p.Splices, list.add(nil, s.Comment, s.Value)...)
		}
		p.Block, p.Splices = part, append(p.Splices, list.remove(s.Value)...)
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
	for _, s := range []Setting{{Argument: "ignore_annotations"}, {Argument: "ignore_labels"},
		{Argument: "ignore_defined_tags"},
		{Block: "ignore_tags", Argument: "keys"}, {Block: "ignore_tags", Argument: "key_prefixes"}} {
		// A computed list is listed as it is written.
		if part, list, _ := s.locate(block); list.expr != nil {
			lists = append(lists, WrittenList{s.Name(), part, list.expr})
		}
	}
	return lists
}
