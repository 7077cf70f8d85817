package evaluate

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/source"
)

// Past this many, the instances of a block count as unknown.
const maxInstances = 256

// Instance adds count.index for a number, or each for a string.
func (s Scope) Instance(forEach hcl.Expression, key cty.Value) Scope {
	switch {
	case key == cty.NilVal:
		return s
	case key.Type() == cty.Number:
		return Scope{module: s.module, repetition: map[string]cty.Value{"count": cty.ObjectVal(map[string]cty.Value{"index": key})}}
	}
	value := key
	if collection := s.collection(forEach); !collection.Type().IsSetType() {
		value, _ = hcl.Index(collection, key, nil)
	}
	return Scope{module: s.module, forEach: forEach}.with("each", key, value)
}

// collection evaluates a for_each once for all of its instances.
func (s Scope) collection(forEach hcl.Expression) cty.Value {
	if forEach == nil {
		return cty.DynamicVal
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.remember(reference{"for_each", forEach.Range().String()}, func() cty.Value { return s.value(forEach) })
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
	collection, complete := s.Value(forEach), true
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() {
		collection, complete = cty.ObjectVal(s.Map(forEach).Values), false
	}
	var scopes []Scope
	stopped := collection.ForEachElement(func(key, value cty.Value) bool {
		scopes = append(scopes, s.with(iterator, key, value))
		return len(scopes) == maxInstances
	})
	if stopped || !complete {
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
		if named := source.Argument(dynamic.Body, "iterator"); named != nil && isCheap(named) {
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
		body, err := part.Body()
		if err == nil && (len(source.Nested(body, blockType, 0)) > 0 || source.Dynamic(body, blockType) != nil) {
			return s.Blocks(body, blockType)
		}
	}
	return nil
}
