package form

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/tfignore/tfignore/internal/lists"
)

// document is a text in JSON or YAML, and the file that holds it, or "".
type document struct {
	function, file string
	text           digest
}

func (b *Builder) decode(function string, text *Form) *Form {
	switch {
	case text.kind == choice:
		return b.inEach(text, func(member *Form) *Form { return b.decode(function, member) })
	case text.kind == encoding && text.label == strings.Replace(function, "decode", "encode", 1):
		return text.elements[0]
	case text.kind != primitive:
		return b.Unknown(function, text)
	}
	key := document{function: function, text: text.digest}
	if text.isFile {
		key.file = text.Origin().Filename
	}
	if b.documents[key] == nil {
		var root yaml.Node
		switch {
		case !b.Spend(len(text.label) / bytesPerUnit):
			return cutOff
		case function == "jsondecode" && json.Valid([]byte(text.label)):
			b.documents[key] = b.ofJSON(gjson.Parse(text.label), key.file)
		case function == "yamldecode" && yaml.Unmarshal([]byte(text.label), &root) == nil && len(root.Content) == 1:
			reader := &yamlReader{b, key.file, LineStarts(text.label), map[*yaml.Node]*Form{}}
			b.documents[key] = reader.node(root.Content[0])
		default:
			b.documents[key] = b.Unknown(function, text)
		}
	}
	return b.documents[key]
}

func (b *Builder) ofJSON(value gjson.Result, file string) (f *Form) {
	switch {
	case !b.Spend(1 + len(value.Raw)/1024):
		return cutOff
	case value.IsObject() || value.IsArray():
		members, elements := map[string]*Form{}, []*Form(nil)
		value.ForEach(func(key, part gjson.Result) bool {
			if value.IsObject() {
				members[key.String()] = b.ofJSON(part, file)
			} else {
				elements = append(elements, b.ofJSON(part, file))
			}
			return true
		})
		if f = b.List(elements...); value.IsObject() {
			f = b.Object(members)
		}
	case value.Type == gjson.Null:
		f = nothing
	case value.Type == gjson.Number:
		f = b.toPrimitive(b.String(value.Raw), cty.Number)
	case value.IsBool():
		f = b.bool(value.Bool())
	default:
		f = b.String(value.String())
	}
	return f.placed(span(file, value.Index, value.Index+len(value.Raw)))
}

// Terraform takes a word in any other case, such as yEs, for a string.
var (
	yamlTrue  = strings.Fields("true True TRUE yes Yes YES on On ON y Y")
	yamlFalse = strings.Fields("false False FALSE no No NO off Off OFF n N")
)

type yamlReader struct {
	*Builder
	file   string
	starts []int // of each line, and of the end
	read   map[*yaml.Node]*Form
}

func (r *yamlReader) node(node *yaml.Node) *Form {
	if node.Alias != nil {
		node = node.Alias
	}
	if r.read[node] == nil {
		r.read[node] = failed // an anchor may hold its own alias
		line := min(node.Line, len(r.starts)-1)
		lines := 1
		if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			lines += strings.Count(node.Value, "\n")
		}
		end := r.starts[min(line-1+lines, len(r.starts)-1)]
		r.read[node] = r.value(node).placed(span(r.file, min(r.starts[line-1]+node.Column-1, end), end))
	}
	return r.read[node]
}

func (r *yamlReader) value(node *yaml.Node) *Form {
	switch parts := lists.Map(node.Content, r.node); {
	case node.Kind == yaml.SequenceNode:
		return r.List(parts...)
	case node.Kind == yaml.MappingNode:
		members := map[string]*Form{}
		for i := 0; i+1 < len(parts); i += 2 {
			if node.Content[i].Tag == "!!merge" { // unlike YAML, Terraform lets it replace the keys above it
				maps.Copy(members, parts[i+1].members)
				// YAML allows a list here. The tested versions reject it, but its keys must not go unseen.
				for _, merged := range slices.Backward(parts[i+1].elements) {
					maps.Copy(members, merged.members)
				}
			} else {
				members[parts[i].label] = parts[i+1]
			}
		}
		return r.Object(members)
	case node.Tag == "!!null":
		return nothing
	case node.Style == 0 && slices.Contains(yamlTrue, node.Value):
		return r.bool(true)
	case node.Style == 0 && slices.Contains(yamlFalse, node.Value):
		return r.bool(false)
	case node.Tag == "!!timestamp":
		var moment time.Time
		if node.Decode(&moment) == nil {
			return r.String(moment.Format(time.RFC3339))
		}
	case node.Tag == "!!int" || node.Tag == "!!float":
		if number := r.toPrimitive(r.String(node.Value), cty.Number); number.kind == primitive {
			return number
		}
		return r.Unknown("number " + node.Value)
	}
	return r.String(node.Value)
}
