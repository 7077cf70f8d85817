package source

import (
	"bytes"
	"encoding/json"
	"errors"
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
	return blocks, firstError(name, diags)
}

func parseJSON(name string, src []byte) (hcl.Body, error) {
	text := TrimBOM(src)
	start := hcl.Pos{Line: 1, Column: 1, Byte: len(src) - len(text)}
	if offset, fault := jsonFault(text); fault != "" {
		at := advance(src, start, start.Byte+int(offset))
		return nil, &Error{name, at.Line, at.Column, fault}
	}
	defer takeTurn(text)()
	// The parser counts a tab as two columns. In valid JSON, no string holds one.
	file, diags := hcljson.ParseWithStartPos(bytes.ReplaceAll(text, []byte("\t"), []byte(" ")), name, start)
	if err := firstError(name, diags); err != nil {
		return nil, err
	}
	return file.Body, nil
}

// jsonFault says why text must not reach HCL's parser, which has no bounds.
func jsonFault(text []byte) (offset int64, fault string) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	for tokens, depth := 0, 0; ; tokens += 2 { // the decoder passes over commas and colons
		offset = decoder.InputOffset()
		token, err := decoder.Token()
		if err != nil {
			break
		}
		switch token {
		case json.Delim('['), json.Delim('{'):
			depth++
		case json.Delim(']'), json.Delim('}'):
			depth--
		}
		switch number, _ := token.(json.Number); {
		case depth > maxDepth:
			return offset, pastDepth
		case tokens > maxTokens:
			return offset, pastTokens
		case len(number) > maxWordBytes:
			return offset, pastWordBytes
		}
	}
	var syntaxErr *json.SyntaxError
	if err := json.Unmarshal(text, new(json.RawMessage)); errors.As(err, &syntaxErr) {
		return syntaxErr.Offset, "not valid JSON: " + err.Error()
	}
	return 0, ""
}
