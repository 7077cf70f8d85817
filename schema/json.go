package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/source"
)

const maxNesting = 200

type jsonBlock struct {
	Attributes map[string]jsonAttribute `json:"attributes"`
	BlockTypes map[string]jsonBlockType `json:"block_types"`
}

type jsonAttribute struct {
	Type       json.RawMessage `json:"type"`
	NestedType *struct {
		jsonBlock
		NestingMode string `json:"nesting_mode"`
	} `json:"nested_type"`
	Optional bool `json:"optional"`
	Computed bool `json:"computed"`
}

type jsonBlockType struct {
	Block       jsonBlock `json:"block"`
	NestingMode string    `json:"nesting_mode"`
	MaxItems    int       `json:"max_items"`
}

// ReadJSON reads the output of "terraform providers schema -json", which does
// not say what versions it describes.
func ReadJSON(data []byte) ([]*Provider, error) {
	var dump struct {
		FormatVersion string `json:"format_version"`
		Providers     map[string]struct {
			Resources map[string]struct {
				Block jsonBlock `json:"block"`
			} `json:"resource_schemas"`
		} `json:"provider_schemas"`
	}
	switch err := json.Unmarshal(source.TrimBOM(data), &dump); {
	case err != nil:
		return nil, fmt.Errorf("not a provider schema: %w", err)
	case len(dump.Providers) == 0:
		return nil, errors.New("it holds no provider schema")
	case !strings.HasPrefix(dump.FormatVersion, "0.") && !strings.HasPrefix(dump.FormatVersion, "1."):
		return nil, fmt.Errorf("schema format %q is unknown", dump.FormatVersion)
	}
	var providers []*Provider
	for address, provider := range lists.InOrder(dump.Providers) {
		types := decodedTypes{}
		for name, resource := range provider.Resources {
			node, err := resource.Block.node(isBlock, 0)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			types[name] = node
		}
		providers = append(providers, &Provider{Source: NormalizeSource(address), Origin: "--schema", types: types})
	}
	return providers, nil
}

func (b jsonBlock) node(own flags, depth int) (*Node, error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("nested deeper than the limit of %d", maxNesting)
	}
	object := &Node{Kind: Object, Fields: map[string]*Node{}, flags: own}
	for name, attribute := range b.Attributes {
		field, err := attribute.node(depth)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		object.Fields[name] = field
	}
	for name, block := range b.BlockTypes {
		field, err := block.Block.nest(block.NestingMode, isBlock, depth)
		if err != nil {
			return nil, err
		}
		field.maxItems = block.MaxItems
		object.Fields[name] = field
	}
	return object, nil
}

func (b jsonBlock) nest(mode string, own flags, depth int) (*Node, error) {
	object, err := b.node(own, depth+1)
	if err != nil {
		return nil, err
	}
	switch mode {
	case "single":
		return object, nil
	case "group":
		object.flags |= isGroup
		return object, nil
	case "list":
		return &Node{Kind: List, Elem: object, flags: own}, nil
	case "set":
		return &Node{Kind: Set, Elem: object, flags: own}, nil
	case "map":
		return &Node{Kind: Map, Elem: object, flags: own}, nil
	}
	return nil, fmt.Errorf("nesting mode %q is unknown", mode)
}

func (a jsonAttribute) node(depth int) (node *Node, err error) {
	if a.NestedType != nil {
		node, err = a.NestedType.nest(a.NestedType.NestingMode, isNested, depth)
	} else {
		node, err = parseType(a.Type)
	}
	if err != nil {
		return nil, err
	}
	if a.Computed {
		node.flags |= isComputed
		if !a.Optional {
			node.flags |= isReadOnly
		}
	}
	return node, nil
}

func parseType(text json.RawMessage) (*Node, error) {
	// cty reads a type in time that grows with the square of its depth.
	depth := 0
	for _, c := range text {
		switch c {
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth > maxNesting {
			return nil, fmt.Errorf("nested deeper than the limit of %d", maxNesting)
		}
	}
	if bytes.Equal(text, []byte(`"string"`)) {
		return &Node{}, nil
	}
	var parsed cty.Type
	if err := parsed.UnmarshalJSON(text); err != nil {
		return nil, fmt.Errorf("its type is missing or unreadable: %w", err)
	}
	return typeNode(parsed), nil
}

func typeNode(t cty.Type) *Node {
	switch {
	case t.IsPrimitiveType():
		return &Node{}
	case t.IsListType():
		return &Node{Kind: List, Elem: typeNode(t.ElementType())}
	case t.IsSetType():
		return &Node{Kind: Set, Elem: typeNode(t.ElementType())}
	case t.IsMapType():
		return &Node{Kind: Map, Elem: typeNode(t.ElementType())}
	case t.IsObjectType():
		object := &Node{Kind: Object, Fields: map[string]*Node{}}
		for name, field := range t.AttributeTypes() {
			object.Fields[name] = typeNode(field)
		}
		return object
	}
	return &Node{Kind: Dynamic}
}

type decodedTypes map[string]*Node

func (d decodedTypes) names() ([]string, error)        { return slices.Sorted(maps.Keys(d)), nil }
func (d decodedTypes) node(name string) (*Node, error) { return d[name], nil }
