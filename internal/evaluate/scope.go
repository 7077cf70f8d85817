// Package evaluate works out as much of an expression's value as the source
// tells. Whatever it cannot tell is unknown, never an error or a guess. So is a
// sensitive or ephemeral variable, and whatever would take too long. The last is
// noted in CutOffs. Which values a root's variables have is for the package env to say.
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

// Input is what a variable is given. With neither field set, it has its default.
type Input struct {
	// Expr is a constant, as in a variable file.
	Expr hcl.Expression
	// Value serves where there is no text. It may be unknown.
	Value cty.Value
}

// given is an Input, or an argument of a module call.
type given struct {
	written
	value cty.Value
}

type module struct {
	*Code
	// caller and call are nil in a root module.
	caller    *Scope
	call      *config.ModuleCall
	input     func(name string) given // nil if no variable is known
	instances int                     // how many instances of the module share the budget

	mutex       sync.Mutex
	values      map[reference]cty.Value
	cyclic      map[reference]bool
	collections parallel.Memo[hcl.Range, cty.Value]
	costlyMaps  sync.Map // from an expression to its Map
}

// WithoutInputs knows only what holds for every caller, so no variable.
func (c *Code) WithoutInputs() Scope { return (&module{Code: c, instances: 1}).top() }

// WithInputs returns the scope of a root module.
func (c *Code) WithInputs(inputOf func(variable string) Input) Scope {
	s := c.WithoutInputs()
	s.input = func(name string) given {
		input := inputOf(name)
		// A reference there, as in a unit's inputs, does not mean anything of this module.
		if input.Expr != nil && len(input.Expr.Variables()) > 0 {
			return given{value: s.constant(input.Expr)}
		}
		return given{written{s, input.Expr}, input.Value}
	}
	return s
}

// CallInstances returns the scope of a call's arguments in each of its instances, as Instances does. In them, the
// arguments that the called module declares sensitive or ephemeral are unknown. Called is nil if it is not at hand.
func (s Scope) CallInstances(call *config.ModuleCall, called *Code) []Scope {
	if called != nil {
		s.secrets = secretArguments(call, called.config)
	}
	return s.Instances(argument(call.Parts, "for_each"))
}

// Enter returns the scope inside a called module, for a scope that is one instance of the call.
func (s Scope) Enter(called *Code, call *config.ModuleCall) Scope {
	input := func(name string) given { return given{written: written{s, argument(call.Parts, name)}} }
	return (&module{Code: called, caller: &s, call: call, instances: s.copies, input: input}).top()
}

// Child is Enter for the instance of a call that has a key, which is cty.NilVal if the call has only one.
func (s Scope) Child(called *Code, call *config.ModuleCall, key cty.Value) Scope {
	return s.Instance(argument(call.Parts, "for_each"), key).Enter(called, call)
}

// top returns the scope of the module's locals, outside any block.
func (m *module) top() Scope { return Scope{module: m, copies: m.instances} }

// hides reports whether an expression is part of what is given to a secret variable.
func (s Scope) hides(expr hcl.Expression) bool {
	return slices.ContainsFunc(s.secrets, func(secret hcl.Range) bool { return secret.Overlaps(expr.Range()) })
}

func secretArguments(call *config.ModuleCall, child *config.Module) (ranges []hcl.Range) {
	for _, word := range []string{"sensitive", "ephemeral"} {
		variables, _ := child.Find("variable", word)
		for _, variable := range variables {
			if len(variable.Labels) != 1 || !isSecret([]config.Declaration{variable}) {
				continue
			}
			for i := range call.Parts {
				if expr := config.Argument(call.Parts[i:i+1], variable.Labels[0]); expr != nil {
					ranges = append(ranges, expr.Range())
				}
			}
		}
	}
	return ranges
}
