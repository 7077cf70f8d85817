package evaluate

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/source"
)

// Past maxInstances, the instances of a block count as unknown. Where a module
// has so many for_each arguments that they could pass instancePool together, each
// gets its share of that, but no less than minInstances.
const (
	minInstances = 4
	maxInstances = 256
	instancePool = 1 << 15
)

// Instance adds count.index for a number, or each for a string.
func (s Scope) Instance(forEach hcl.Expression, key cty.Value) Scope {
	switch {
	case key == cty.NilVal:
		return s
	case key.Type() == cty.Number:
		s = s.top()
		s.repetition = map[string]cty.Value{"count": cty.ObjectVal(map[string]cty.Value{"index": key})}
		return s
	}
	value := key
	if collection := s.collection(forEach); !collection.Type().IsSetType() {
		value, _ = hcl.Index(collection, key, nil)
	}
	s = s.top()
	s.forEach = forEach
	return s.with("each", key, value)
}

// collection evaluates a for_each once for all of its instances.
func (m *module) collection(forEach hcl.Expression) cty.Value {
	if forEach == nil {
		return cty.DynamicVal
	}
	value, _ := m.collections.Get(forEach.Range(), func() (cty.Value, error) { return m.top().Value(forEach), nil })
	return value
}

// SharedBy divides the scope's budget among that many like it.
func (s Scope) SharedBy(count int) Scope {
	s.copies = min(s.copies*min(count, instancePool), instancePool)
	return s
}

func (s Scope) with(iterator string, key, value cty.Value) Scope {
	repetition := map[string]cty.Value{}
	maps.Copy(repetition, s.repetition)
	repetition[iterator] = cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})
	s.repetition = repetition
	return s
}

// Instances returns a scope for each known element of a for_each, which may be
// nil. One more, in which each is unknown, stands for any other elements.
func (s Scope) Instances(forEach hcl.Expression) []Scope {
	s.forEach = forEach
	return s.iterate("each", forEach)
}

func (s Scope) iterate(iterator string, forEach hcl.Expression) []Scope {
	if forEach == nil {
		return []Scope{s.with(iterator, cty.DynamicVal, cty.DynamicVal)}
	}
	collection, complete := s.Value(forEach), true
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() {
		found := s.readerOf(forEach).mapOf(s, forEach)
		// An empty map is often a default that a variables file fills, so the block is still looked at.
		collection, complete = cty.ObjectVal(found.Values), found.Complete && len(found.Values) > 0
	}
	if !s.budgetFor(forEach).canIterate(collection) {
		collection, complete = cty.EmptyObjectVal, false
	}
	count := collection.LengthInt()
	if count > minInstances {
		share := instancePool / max(s.extent().forEaches, 1) / s.copies
		if limit := min(max(share, minInstances), maxInstances); count > limit {
			s.cutOffs.Note(forEach.Range())
			count, complete = limit, false
		}
	}
	s = s.SharedBy(max(count, 1))
	scopes := make([]Scope, 0, count+1)
	for key, value := range collection.Elements() {
		if len(scopes) == count {
			break
		}
		scopes = append(scopes, s.with(iterator, key, value))
	}
	if !complete {
		scopes = append(scopes, s.with(iterator, cty.DynamicVal, cty.DynamicVal))
	}
	return scopes
}

// Block is a nested block with the scope of its expressions.
type Block struct {
	Scope
	Body hcl.Body
}

// Blocks returns the blocks of a type in a body, and those that its dynamic
// blocks generate.
func (s Scope) Blocks(body hcl.Body, blockType string) []Block {
	var blocks []Block
	for _, block := range source.Nested(body, blockType, 0) {
		blocks = append(blocks, Block{s, block.Body})
	}
	for _, dynamic := range source.Nested(body, "dynamic", 1) {
		if dynamic.Labels[0] != blockType {
			continue
		}
		iterator := blockType
		if named := source.Argument(dynamic.Body, "iterator"); named != nil &&
			source.Size(named) <= source.MaxExpressionBytes {
			iterator = hcl.ExprAsKeyword(named)
		}
		for _, scope := range s.iterate(iterator, source.Argument(dynamic.Body, "for_each")) {
			for _, content := range source.Nested(dynamic.Body, "content", 0) {
				blocks = append(blocks, Block{scope, content.Body})
			}
		}
	}
	return blocks
}

// BlocksOf is Blocks for the last of a block and its overrides that has any.
func (s Scope) BlocksOf(parts []config.Declaration, blockType string) []Block {
	for _, part := range slices.Backward(parts) {
		body, err := part.Outline()
		if err == nil && (len(source.Nested(body, blockType, 0)) > 0 || source.Dynamic(body, blockType) != nil) {
			return s.Blocks(body, blockType)
		}
	}
	return nil
}
