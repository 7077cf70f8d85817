package form

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/lists"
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
	return lists.Sorted(slices.AppendSeq(lists.Map(native.Blocks, typeOf), maps.Keys(native.Attributes)))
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
	blocks := blocksIn(body, name)
	if len(blocks) == 0 {
		return nil
	}
	parts := lists.Map(blocks, func(block *hcl.Block) *Form {
		if block.Type == name {
			return s.List(s.block(block))
		}
		return s.dynamicBlock(block)
	})
	return s.concat(parts).via(parts...).placed(blocks[0].TypeRange)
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

// jsonBlock returns an object in JSON code. It may be a nested block, with comments and dynamic blocks.
func (s Scope) jsonBlock(pairs []hcl.KeyValuePair) *Form {
	var plain []hcl.KeyValuePair
	made := map[string]*Form{}
	for _, pair := range pairs {
		if key := keyOf(pair); key != "//" && (key != "dynamic" || !s.addDynamic(pair.Value, made)) {
			plain = append(plain, pair)
		}
	}
	if len(made) == 0 {
		return s.object(plain)
	}
	return s.MergeDeeply(s.object(plain), s.Object(made))
}

// addDynamic adds the blocks that the value of a "dynamic" key makes, and reports whether it has their shape.
func (s Scope) addDynamic(value hcl.Expression, made map[string]*Form) (isBlock bool) {
	for _, label := range pairsIn(value) {
		for _, body := range objectsIn(label.Value) {
			name, settings := keyOf(label), map[string]hcl.Expression{}
			for _, pair := range pairsIn(body) {
				settings[keyOf(pair)] = pair.Value
			}
			if settings["for_each"] != nil && settings["content"] != nil {
				blocks := s.dynamic(name, settings["iterator"], s.Expr(settings["for_each"]),
					func(s Scope) *Form { return s.jsonBlock(pairsIn(settings["content"])) })
				made[name], isBlock = s.concat([]*Form{cmp.Or(made[name], s.List()), blocks}), true
			}
		}
	}
	return isBlock
}

// objectsIn allows for JSON's two ways to write blocks: one object, or a list of them.
func objectsIn(expr hcl.Expression) []hcl.Expression {
	if list, diags := hcl.ExprList(expr); !diags.HasErrors() {
		return list
	}
	return []hcl.Expression{expr}
}

func pairsIn(expr hcl.Expression) (all []hcl.KeyValuePair) {
	for _, object := range objectsIn(expr) {
		pairs, _ := hcl.ExprMap(object) // anything else has none
		all = append(all, pairs...)
	}
	return all
}

func keyOf(pair hcl.KeyValuePair) string {
	key, _ := pair.Key.Value(nil) // in JSON, it is always a string
	return key.AsString()
}

func (s Scope) dynamicBlock(block *hcl.Block) *Form {
	contents := source.Nested(block.Body, "content", 0)
	if len(contents) == 0 {
		return s.List()
	}
	return s.dynamic(block.Labels[0], source.Argument(block.Body, "iterator"),
		s.Expr(source.Argument(block.Body, "for_each")), func(s Scope) *Form { return s.block(contents[0]) })
}

func (s Scope) dynamic(iterator string, named hcl.Expression, collection *Form, content func(Scope) *Form) *Form {
	if collection.kind == null {
		return s.List()
	}
	if collection.kind == choice {
		return s.inEach(collection, func(member *Form) *Form { return s.dynamic(iterator, named, member, content) })
	}
	if named != nil {
		iterator = hcl.ExprAsKeyword(named)
	}
	keys, values, complete := s.Items(collection)
	if !complete {
		each := content(s.WithAnyItem(iterator, collection))
		return s.Collection("dynamic", func() *Form { return each }, collection.WithoutDefaults(), each)
	}
	blocks := make([]*Form, len(keys))
	for i, key := range keys {
		blocks[i] = content(s.WithItem(iterator, key, values[i]))
	}
	return s.List(blocks...).via(collection)
}
