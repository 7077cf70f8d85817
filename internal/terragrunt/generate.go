package terragrunt

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/source"
)

// Generate is a generate block that writes tfignore's override.
type Generate struct {
	*source.Block
	// Path is relative to the root module.
	Path, Contents string
	// IsLiteral is false if someone has put an expression or a switch into it.
	IsLiteral bool
}

// Generates returns the blocks that write tfignore's override in the text of a unit.
func Generates(name string, src []byte) (found []Generate) {
	if !bytes.Contains(src, []byte(files.OverrideName)) || source.IsJSON(name) {
		return nil
	}
	blocks, _ := source.Blocks(name, src)
	for _, block := range blocks {
		if block.Type != "generate" || block.Syntax() == nil {
			continue
		}
		body := block.Syntax().Body
		if path, _ := source.String(source.Argument(body, "path")); filepath.Base(path) == files.OverrideName {
			contents, literal := source.String(source.Argument(body, "contents"))
			found = append(found, Generate{block, path, strings.ReplaceAll(contents, "\r\n", "\n"),
				literal && source.Argument(body, "disable") == nil})
		}
	}
	return found
}

// Overrides returns the unit's blocks that write tfignore's override.
func (u *Unit) Overrides() []Generate { return Generates(u.File.Name, u.File.Text) }

// Override returns the one of them that writes to a path.
func (u *Unit) Override(path string) (Generate, bool) {
	return lists.Find(u.Overrides(), func(g Generate) bool { return g.Path == path })
}

// Declares reports whether the override holds a list for a resource.
func (g Generate) Declares(resourceType, name string) bool {
	blocks, _ := source.Blocks(files.OverrideName, []byte(g.Contents))
	return slices.ContainsFunc(blocks, func(b *source.Block) bool {
		return slices.Equal(b.Labels, []string{resourceType, name})
	})
}

// RivalOf returns the place of another generate block that may write tfignore's file or give a resource a list, in
// the unit or in a file that it includes.
func (u *Unit) RivalOf(resourceType, name string) (at hcl.Range, found bool) {
	for i, layer := range u.layers {
		for _, block := range source.Nested(layer, "generate", 1) {
			path, _ := source.String(source.Argument(block.Body, "path"))
			contents, _ := source.String(source.Argument(block.Body, "contents"))
			isOurs := filepath.Base(path) == files.OverrideName
			if isOurs && i > 0 || !isOurs && files.IsOverride(filepath.Base(path)) &&
				strings.Contains(contents, "ignore_changes") &&
				(Generate{Contents: contents}).Declares(resourceType, name) {
				return block.DefRange, true
			}
		}
	}
	return hcl.Range{}, false
}

// Generated returns, for a comparison, what the unit's generate blocks write besides tfignore's override.
func (u *Unit) Generated(b *form.Builder) *form.Form {
	contents := map[string]*form.Form{}
	for _, layer := range slices.Backward(u.config(b).layers()) {
		for _, block := range layer.blocks("generate", 1) {
			if path, _ := layer.text(source.Argument(block.Body, "path")); filepath.Base(path) != files.OverrideName {
				contents[block.Labels[0]] = layer.Expr(source.Argument(block.Body, "contents"))
			}
		}
	}
	return b.Object(contents)
}

// UsesLabelOf reports whether the unit has a generate block of the name that the one for a path would get.
func (u *Unit) UsesLabelOf(path string) bool {
	return bytes.Contains(u.File.Text, []byte("generate "+source.Quote(labelFor(path))))
}

func labelFor(path string) string {
	if dir := strings.TrimSuffix(path, files.OverrideName); dir != "" {
		return "tfignore " + strings.TrimSuffix(dir, "/")
	}
	return "tfignore"
}

// WithGenerate sets the contents of the block that writes to a path in a unit's text, or appends one.
func WithGenerate(src []byte, path, contents string) []byte {
	value := source.Quote(contents)
	// A heredoc reads better, but would make a template of these signs.
	if !strings.Contains(contents, "${") && !strings.Contains(contents, "%{") {
		value = "<<-TFIGNORE\n"
		for line := range strings.Lines(contents) {
			if line != "\n" {
				value += "    "
			}
			value += line
		}
		value += "  TFIGNORE"
	}
	withEndings := func(text string) []byte {
		if bytes.Contains(src, []byte("\r\n")) {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		return []byte(text)
	}
	for _, block := range Generates(UnitFile, src) {
		if block.Path == path {
			at := block.Syntax().Body.Attributes["contents"].Expr.Range()
			end := len(bytes.TrimRight(src[:at.End.Byte], "\r"))
			return slices.Concat(src[:at.Start.Byte], withEndings(value), src[end:])
		}
	}
	gap := "\n\n"
	switch text := strings.ReplaceAll(string(source.TrimBOM(src)), "\r", ""); {
	case text == "" || strings.HasSuffix(text, "\n\n"):
		gap = ""
	case strings.HasSuffix(text, "\n"):
		gap = "\n"
	}
	const block = "%sgenerate %s {\n  path      = %s\n  if_exists = \"overwrite_terragrunt\"\n  contents  = %s\n}\n"
	return slices.Concat(src,
		withEndings(fmt.Sprintf(block, gap, source.Quote(labelFor(path)), source.Quote(path), value)))
}

// ChangesOnlyOverrides reports whether a unit's new text parses, and differs from the old in nothing but
// tfignore's generate blocks.
func ChangesOnlyOverrides(before, after []byte) bool {
	_, err := source.Parse(UnitFile, after)
	return err == nil && bytes.Equal(withoutOverrides(before), withoutOverrides(after))
}

func withoutOverrides(src []byte) []byte {
	for _, block := range slices.Backward(Generates(UnitFile, src)) {
		if _, err := source.Blocks(files.OverrideName, []byte(block.Contents)); block.IsLiteral && err == nil {
			src = slices.Concat(src[:block.Range.Start.Byte], src[block.Range.End.Byte:])
		}
	}
	return bytes.TrimSpace(src)
}
