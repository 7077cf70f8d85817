package policy

import (
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/files"
)

// Environment is an environment block: one state that a root's code is applied to.
type Environment struct {
	Name string
	At   hcl.Range
	// Root is absolute, and may hold links.
	Root Text
	// Workspace is empty for the default one.
	Workspace Text
	// VarFiles and BackendConfig start at the root.
	VarFiles, BackendConfig []Text
}

// Text is a string with its place in a policy file.
type Text struct {
	Value string
	At    hcl.Range
}

func (d *decoder) environment(block *hclsyntax.Block) Environment {
	body := block.Body
	d.allow(body, []string{"root", "workspace", "var_files", "backend_config"}, nil)
	// --plan NAME=FILE would be cut in the wrong place.
	if name := block.Labels[0]; name == "" || strings.Contains(name, "=") || CheckComment(name) != nil {
		d.fail(block.LabelRanges[0], `an environment needs a name without an equals sign, as in environment "prod"`)
	}
	one := func(name string) Text {
		if attribute := body.Attributes[name]; attribute != nil {
			return Text{d.text(body, name, checkFilled), attribute.Expr.Range()}
		}
		return Text{At: block.DefRange()}
	}
	many := func(name string) (texts []Text) {
		for _, element := range d.list(body, name) {
			texts = append(texts, Text{d.item(element, name, checkFilled), element.Range()})
		}
		return texts
	}
	found := Environment{Name: block.Labels[0], At: block.DefRange(), Root: one("root"), Workspace: one("workspace"),
		VarFiles: many("var_files"), BackendConfig: many("backend_config")}
	found.Root.Value = files.From(d.dir, found.Root.Value)
	return found
}

func checkFilled(text string) error {
	if text == "" {
		return errors.New("this text is empty; fill it or leave it out")
	}
	return nil
}
