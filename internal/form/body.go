package form

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/source"
)

// NamesIn returns the names of a body's arguments and nested blocks, in order.
func NamesIn(body hcl.Body) []string {
	native, isNative := body.(*hclsyntax.Body)
	if !isNative {
		attributes, _ := body.JustAttributes()
		for _, block := range source.Nested(body, "dynamic", 1) {
			delete(attributes, "dynamic")
			attributes[block.Labels[0]] = nil
		}
		return slices.Sorted(maps.Keys(attributes))
	}
	names := slices.Collect(maps.Keys(native.Attributes))
	for _, block := range native.Blocks {
		names = append(names, typeOf(block))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func typeOf(block *hclsyntax.Block) string {
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		return block.Labels[0]
	}
	return block.Type
}

// Argument returns an argument of a body, or the list of its blocks of that name. It returns nil if there is neither.
func (s Scope) Argument(body hcl.Body, name string) *Form {
	if expr := source.Argument(body, name); expr != nil {
		return s.Expr(expr)
	}
	var parts []*Form
	var first hcl.Range
	for _, block := range blocksIn(body, name) {
		if parts == nil {
			first = block.TypeRange
		}
		if block.Type == name {
			parts = append(parts, s.List(s.block(block)))
		} else {
			parts = append(parts, s.dynamic(block, s.Expr(source.Argument(block.Body, "for_each"))))
		}
	}
	if parts == nil {
		return nil
	}
	return s.concat(parts).via(parts...).placed(first)
}

// blocksIn returns the blocks of a name, dynamic ones too. In JSON, any other looks like an argument.
func blocksIn(body hcl.Body, name string) (blocks hcl.Blocks) {
	native, isNative := body.(*hclsyntax.Body)
	if !isNative {
		return slices.DeleteFunc(source.Nested(body, "dynamic", 1),
			func(block *hcl.Block) bool { return block.Labels[0] != name })
	}
	for _, block := range native.Blocks {
		if typeOf(block) == name {
			blocks = append(blocks, block.AsHCLBlock())
		}
	}
	return blocks
}

func (s Scope) block(block *hcl.Block) *Form {
	arguments := map[string]*Form{}
	for _, name := range NamesIn(block.Body) {
		arguments[name] = s.Argument(block.Body, name)
	}
	return s.Object(arguments).placed(block.TypeRange)
}

func (s Scope) dynamic(block *hcl.Block, collection *Form) *Form {
	contents := source.Nested(block.Body, "content", 0)
	if len(contents) == 0 || collection.kind == null {
		return s.List()
	}
	if collection.kind == choice {
		return s.inEach(collection, func(member *Form) *Form { return s.dynamic(block, member) })
	}
	iterator := block.Labels[0]
	if named := source.Argument(block.Body, "iterator"); named != nil {
		iterator = hcl.ExprAsKeyword(named)
	}
	keys, values, complete := s.Items(collection)
	if !complete {
		content := s.WithAnyItem(iterator, collection).block(contents[0])
		return s.Collection("dynamic", func() *Form { return content }, collection, content)
	}
	blocks := make([]*Form, len(keys))
	for i, key := range keys {
		blocks[i] = s.WithItem(iterator, key, values[i]).block(contents[0])
	}
	return s.List(blocks...).via(collection)
}
