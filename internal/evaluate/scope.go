// Package evaluate works out as much of an expression's value as the source
// tells. Whatever it cannot tell is unknown, never an error.
package evaluate

import (
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/source"
)

// Scope evaluates expressions in one instance of a module, or of a resource in
// it. It is safe for concurrent use.
type Scope struct {
	*module
	repetition map[string]cty.Value // each, count and the iterators of dynamic blocks
	forEach    hcl.Expression       // what each comes from
}

// input returns the value given for a variable, and false to use its default.
type input func(name string) (cty.Value, bool)

type module struct {
	*definitions
	// caller and call are nil in a root module.
	caller *Scope
	call   *config.ModuleCall
	input  input
	// given returns the expression behind an input, or none for the default. It
	// is nil where the inputs do not come from the source.
	given func(name string) written

	mutex  sync.Mutex
	values map[reference]cty.Value
	depth  int
}

// definitions is a module's locals and variables, read on first use.
type definitions struct {
	config    *config.Module
	locals    func() map[string]hcl.Expression
	variables func() map[string][]config.Declaration
}

type reference struct{ kind, name string }

func newScope(m *config.Module, input input) Scope {
	return Scope{module: &module{input: input, definitions: &definitions{
		config:    m,
		locals:    sync.OnceValue(func() map[string]hcl.Expression { return readLocals(m) }),
		variables: sync.OnceValue(func() map[string][]config.Declaration { return readVariables(m) }),
	}}}
}

// Certain knows only what holds for every caller, so no variable.
func Certain(m *config.Module) Scope {
	return newScope(m, func(string) (cty.Value, bool) { return cty.DynamicVal, true })
}

// Likely takes variables from the files that Terraform loads by itself, and
// then from their defaults.
func Likely(m *config.Module) Scope {
	tfvars := sync.OnceValue(m.Variables)
	s := newScope(m, func(name string) (cty.Value, bool) {
		expr, ok := tfvars()[name]
		return constant(expr), ok
	})
	s.given = func(name string) written { return written{s, tfvars()[name]} }
	return s
}

// Planned takes a root module's variables from a plan, and any that it lacks as Likely does.
func Planned(m *config.Module, variable func(name string) (cty.Value, bool)) Scope {
	likely := Likely(m)
	return newScope(m, func(name string) (cty.Value, bool) {
		if value, ok := variable(name); ok {
			return value, true
		}
		return likely.input(name)
	})
}

// Child returns the scope of the module that a call leads to. The key is the
// instance's, or cty.NilVal.
func (s Scope) Child(child *config.Module, call *config.ModuleCall, key cty.Value) Scope {
	return s.Instance(config.Argument(call.Parts, "for_each"), key).enter(child, call)
}

// enter is Child for a scope that is already one instance of the call.
func (s Scope) enter(child *config.Module, call *config.ModuleCall) Scope {
	inner := newScope(child, func(name string) (cty.Value, bool) {
		expr := config.Argument(call.Parts, name)
		return s.Value(expr), expr != nil
	})
	inner.caller, inner.call = &s, call
	inner.given = func(name string) written { return written{s, config.Argument(call.Parts, name)} }
	return inner
}

// readLocals leaves a local unknown if Terraform and OpenTofu read different ones.
func readLocals(m *config.Module) map[string]hcl.Expression {
	locals, texts := map[string]hcl.Expression{}, map[string]string{}
	blocks, _ := m.Find("locals", "locals")
	for _, block := range blocks {
		body, err := block.Body()
		if err != nil {
			continue
		}
		attributes, _ := body.JustAttributes()
		for name, attribute := range attributes {
			text := string(attribute.Expr.Range().SliceBytes(block.File.Source()))
			if other, ok := texts[name]; ok && other != text && block.File.OnlyReader() != "" {
				delete(locals, name)
			} else {
				locals[name], texts[name] = attribute.Expr, text
			}
		}
	}
	return locals
}

func readVariables(m *config.Module) map[string][]config.Declaration {
	variables := map[string][]config.Declaration{}
	blocks, _ := m.Find("variable", "variable")
	for _, block := range blocks {
		if len(block.Labels) == 1 {
			variables[block.Labels[0]] = append(variables[block.Labels[0]], block)
		}
	}
	return variables
}

const maxReferenceDepth = 100

// remember also cuts cycles: a value is unknown while it is being computed.
func (m *module) remember(ref reference, compute func() cty.Value) cty.Value {
	if value, ok := m.values[ref]; ok {
		return value
	}
	if m.values == nil {
		m.values = map[reference]cty.Value{}
	}
	m.values[ref] = cty.DynamicVal
	if m.depth++; m.depth < maxReferenceDepth {
		m.values[ref] = compute()
	}
	m.depth--
	return m.values[ref]
}

func (m *module) lookUp(ref reference) cty.Value {
	return m.remember(ref, func() cty.Value {
		if ref.kind == "local" {
			return Scope{module: m}.value(m.locals()[ref.name])
		}
		return m.variable(ref.name)
	})
}

func (m *module) variable(name string) cty.Value {
	parts := m.variables()[name]
	value, given := m.input(name)
	nullable, _ := source.Literal(config.Argument(parts, "nullable"))
	if !given || value.IsNull() && nullable == cty.False {
		value = constant(config.Argument(parts, "default"))
	}
	// An object type drops the keys that it lacks, and may add defaults.
	declared := config.Argument(parts, "type")
	if declared == nil || !isCheap(declared) || !value.IsKnown() {
		return value
	}
	wanted, defaults, diags := typeexpr.TypeConstraintWithDefaults(declared)
	if diags.HasErrors() {
		return value // the quoted types of Terraform 0.11
	}
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	if converted, err := convert.Convert(value, wanted); err == nil {
		return converted
	}
	return cty.DynamicVal
}

// WithoutSecrets makes the module's sensitive variables unknown, since a value
// can become a key, and keys are printed.
func (s Scope) WithoutSecrets() Scope {
	if marked, _ := s.config.Find("variable", "sensitive"); marked == nil {
		return s
	}
	return Scope{module: &module{definitions: s.definitions, caller: s.caller, call: s.call, input: func(name string) (cty.Value, bool) {
		expr := config.Argument(s.variables()[name], "sensitive")
		if value, _ := source.Literal(expr); expr != nil && value != cty.False {
			return cty.DynamicVal, true
		}
		return s.input(name)
	}}}
}
