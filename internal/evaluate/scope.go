// Package evaluate works out as much of an expression's value as the source
// tells. Whatever it cannot tell is unknown, never an error or a guess. So is a
// sensitive or ephemeral variable, and whatever would take too long. The last is
// noted with config.Module.NoteCutOff.
package evaluate

import (
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/parallel"
)

// Scope evaluates expressions in one instance of a module, or of a resource in
// it. It is safe for concurrent use.
type Scope struct {
	*module
	repetition map[string]cty.Value // each, count and the iterators of dynamic blocks
	forEach    hcl.Expression       // what each comes from
	// copies is how many scopes like this one share the budget.
	copies int
	// secrets are the arguments that a module call gives to secret variables.
	secrets []hcl.Range
}

// input returns the value given for a variable, and false to use its default.
type input func(name string) (cty.Value, bool)

type module struct {
	*definitions
	// caller and call are nil in a root module.
	caller *Scope
	call   *config.ModuleCall
	input  input // nil if no variable is known
	// given returns the expression behind an input, or none for the default. It
	// is nil where the inputs do not come from the source.
	given     func(name string) written
	instances int // how many instances of the module share the budget

	mutex       sync.Mutex
	values      map[reference]cty.Value
	cyclic      map[reference]bool
	collections parallel.Memo[hcl.Range, cty.Value]
	costlyMaps  sync.Map // from an expression to its Map
}

// top returns the scope of the module's locals, outside any block.
func (m *module) top() Scope { return Scope{module: m, copies: m.instances} }

func newScope(m *config.Module, input input) Scope {
	return (&module{definitions: newDefinitions(m, m), input: input, instances: 1}).top()
}

// Certain knows only what holds for every caller, so no variable.
func Certain(m *config.Module) Scope { return newScope(m, nil) }

// Likely takes variables from the files that Terraform loads by itself, and
// then from their defaults. It cannot see -var, -var-file or TF_VAR_ settings.
func Likely(m *config.Module) Scope {
	s, tfvars := newScope(m, nil), sync.OnceValue(m.Variables)
	s.input = func(name string) (cty.Value, bool) {
		expr, ok := tfvars()[name]
		return s.constant(expr), ok
	}
	s.given = func(name string) written { return written{s, tfvars()[name]} }
	return s
}

// inUnit is Likely with a Terragrunt unit's inputs, which yield to variable files.
func inUnit(m *config.Module, unit *config.Unit) Scope {
	s := Likely(m)
	fromFiles := s.input
	s.input = func(name string) (cty.Value, bool) {
		if value, ok := fromFiles(name); ok {
			return value, true
		}
		expr, known := unit.Input(name)
		if !known {
			return cty.DynamicVal, true
		}
		return s.constant(expr), expr != nil
	}
	s.given = nil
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
	return s.Instance(argument(call.Parts, "for_each"), key).enter(newDefinitions(child, s.asker), call)
}

// enter is Child for a scope that is already one instance of the call.
func (s Scope) enter(child *definitions, call *config.ModuleCall) Scope {
	return (&module{definitions: child, caller: &s, call: call, instances: s.copies,
		input: func(name string) (cty.Value, bool) {
			expr := argument(call.Parts, name)
			return s.Value(expr), expr != nil
		},
		given: func(name string) written { return written{s, argument(call.Parts, name)} },
	}).top()
}

// hides reports whether an expression is part of what is given to a secret variable.
func (s Scope) hides(expr hcl.Expression) bool {
	return slices.ContainsFunc(s.secrets, func(secret hcl.Range) bool { return secret.Overlaps(expr.Range()) })
}
