package evaluate

import (
	"bytes"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/source"
)

// Code is what all instances of a module share. It is read on first use.
type Code struct {
	config    *config.Module
	cutOffs   *CutOffs
	locals    func() map[string]hcl.Expression
	variables func() map[string][]config.Declaration
	extent    func() extent
}

// extent is how much there is in a module to share its budget.
type extent struct{ bytes, forEaches int }

// Read prepares a module for evaluation. CutOffs may be nil.
func Read(m *config.Module, cutOffs *CutOffs) *Code {
	return &Code{
		config:    m,
		cutOffs:   cutOffs,
		locals:    sync.OnceValue(func() map[string]hcl.Expression { return readLocals(m) }),
		variables: sync.OnceValue(func() map[string][]config.Declaration { return readVariables(m) }),
		extent: sync.OnceValue(func() (total extent) {
			for _, file := range m.Files {
				total.bytes += len(file.Source())
				total.forEaches += bytes.Count(file.Source(), []byte("for_each"))
			}
			return total
		}),
	}
}

// Local parses a local's value on first use. It returns nil if there is no such local.
func (c *Code) Local(name string) hcl.Expression { return source.Parsed(c.locals()[name]) }

// declared returns a module's blocks of a type, or none if an override that
// cannot be read may change them.
func declared(m *config.Module, blockType string) []config.Declaration {
	blocks, err := m.Find(blockType, blockType)
	if err != nil && m.HasOverrides {
		return nil
	}
	return blocks
}

func readLocals(m *config.Module) map[string]hcl.Expression {
	settings := map[string][]setting{}
	for _, block := range declared(m, "locals") {
		body, err := block.Outline()
		if err != nil {
			if block.File.IsOverride {
				return nil
			}
			continue
		}
		attributes, _ := body.JustAttributes()
		for name, attribute := range attributes {
			settings[name] = append(settings[name], setting{block.File, attribute.Expr})
		}
	}
	locals := make(map[string]hcl.Expression, len(settings))
	for name := range settings {
		locals[name] = agreed(settings[name])
	}
	return locals
}

func readVariables(m *config.Module) map[string][]config.Declaration {
	variables := map[string][]config.Declaration{}
	for _, block := range declared(m, "variable") {
		if len(block.Labels) == 1 {
			variables[block.Labels[0]] = append(variables[block.Labels[0]], block)
		}
	}
	return variables
}

// setting is what one block gives an argument. The expression is nil if it gives nothing.
type setting struct {
	file *config.File
	expr hcl.Expression
}

func (s setting) text() []byte {
	if s.expr == nil {
		return nil
	}
	return s.expr.Range().SliceBytes(s.file.Source())
}

// argument is config.Argument, but unknown if Terraform and OpenTofu read different ones.
func argument(parts []config.Declaration, name string) hcl.Expression {
	settings := make([]setting, 0, len(parts))
	for _, part := range parts {
		if body, err := part.Outline(); err == nil {
			settings = append(settings, setting{part.File, source.Argument(body, name)})
		}
	}
	return agreed(settings)
}

// agreed returns the last expression, or an unknown one if that depends on the CLI.
func agreed(settings []setting) hcl.Expression {
	if len(settings) == 1 {
		return settings[0].expr
	}
	var terraform, tofu setting
	for _, each := range settings {
		reader := each.file.OnlyReader()
		if reader != "OpenTofu" && (each.expr != nil || terraform.file == nil) {
			terraform = each
		}
		if reader != "Terraform" && (each.expr != nil || tofu.file == nil) {
			tofu = each
		}
	}
	switch {
	case terraform.file == nil:
		return tofu.expr
	case tofu.file == nil || bytes.Equal(terraform.text(), tofu.text()):
		return terraform.expr
	case tofu.expr == nil:
		tofu = terraform
	}
	return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: tofu.expr.Range()}
}

// Declares reports whether the module has a variable of this name.
func (c *Code) Declares(variable string) bool { return c.variables()[variable] != nil }

// Required returns the variables that have no default, in no order.
func (c *Code) Required() (names []string) {
	for name, parts := range c.variables() {
		if len(parts) == 1 && parts[0].Sets("default") { // that spares parsing it
			continue
		}
		if argument(parts, "default") == nil {
			names = append(names, name)
		}
	}
	return names
}

// Variable returns an argument of a variable's block, such as its default, or nil.
func (c *Code) Variable(name, argumentName string) hcl.Expression {
	return argument(c.variables()[name], argumentName)
}

// IsSecret reports whether a variable may be sensitive or ephemeral.
func (c *Code) IsSecret(variable string) bool { return isSecret(c.variables()[variable]) }
