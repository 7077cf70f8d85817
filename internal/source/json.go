package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	hcljson "github.com/hashicorp/hcl/v2/json"
)

var topLevel = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "resource", LabelNames: []string{"type", "name"}},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "module", LabelNames: []string{"name"}},
	{Type: "variable", LabelNames: []string{"name"}},
	{Type: "locals"},
	{Type: "terraform"},
}}

// IsJSON reports whether the file's name says that it uses JSON syntax.
func IsJSON(name string) bool {
	return strings.HasSuffix(name, ".json")
}

func jsonBlocks(name string, src []byte) ([]*Block, error) {
	body, err := parseJSON(name, src)
	if err != nil {
		return nil, err
	}
	content, _, diags := body.PartialContent(topLevel)
	blocks := make([]*Block, len(content.Blocks))
	for i, block := range content.Blocks {
		at := block.TypeRange
		if labels := len(block.LabelRanges); labels > 0 {
			at = block.LabelRanges[labels-1]
		}
		blocks[i] = &Block{Type: block.Type, Labels: block.Labels, Range: at, Text: src, body: block.Body}
	}
	return blocks, FirstError(name, diags)
}

func parseJSON(name string, src []byte) (hcl.Body, error) {
	text := TrimBOM(src)
	start := hcl.Pos{Line: 1, Column: 1, Byte: len(src) - len(text)}
	// Unlike HCL's parser, encoding/json bounds the nesting.
	var syntaxErr *json.SyntaxError
	if err := json.Unmarshal(text, new(json.RawMessage)); errors.As(err, &syntaxErr) {
		at := advance(src, start, start.Byte+int(syntaxErr.Offset))
		return nil, &Error{name, at.Line, at.Column, "not valid JSON: " + err.Error()}
	}
	if 2*bytes.Count(text, []byte(",")) > maxTokens {
		return nil, &Error{File: name, Text: fmt.Sprintf("past the limit of %d tokens in a file; split it, or leave it out", maxTokens)}
	}
	file, diags := hcljson.ParseWithStartPos(text, name, start)
	if err := FirstError(name, diags); err != nil {
		return nil, err
	}
	return file.Body, nil
}
