package evaluate

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
)

// Calls within calls multiply, so a walk ends after this many module instances.
const maxModuleInstances = 2000

// Call is one instance of a module call.
type Call struct {
	*config.ModuleCall
	// Caller is the scope of the call's arguments. In it, those that the module
	// declares sensitive or ephemeral are unknown.
	Caller Scope
	// Module is nil if its source is not at hand, or the tree is too large.
	Module *config.Module
	Inside Scope
}

// CallsBelow returns every instance of every call below the scope's module.
func (s Scope) CallsBelow() []Call { return s.appendCalls(nil, config.NewTree(s.config)) }

// CallsThrough is CallsBelow for the one call that leads to a node, with the arguments
// of another version of that call. It leaves out the modules that are not at hand.
func (s Scope) CallsThrough(call *config.ModuleCall, node *config.Node) []Call {
	return slices.DeleteFunc(s.appendCall(nil, call, node, 1), func(c Call) bool { return c.Module == nil })
}

func (s Scope) appendCalls(found []Call, node *config.Node) []Call {
	children, callsTo := node.Children(), map[*config.Module]int{}
	for _, child := range children {
		callsTo[child.Module]++
	}
	for _, child := range children {
		found = s.appendCall(found, child.Call, child, callsTo[child.Module])
	}
	return found
}

// appendCall takes the number of calls that share the module's budget.
func (s Scope) appendCall(found []Call, call *config.ModuleCall, child *config.Node, calls int) []Call {
	inner := newDefinitions(child.Module, s.asker)
	if child.Module != nil {
		s.secrets = secretArguments(call, child.Module)
	}
	for _, caller := range s.Instances(argument(call.Parts, "for_each")) {
		if child.IsDeadEnd() || len(found) >= maxModuleInstances {
			if !child.IsDeadEnd() {
				s.asker.NoteCutOff(call.Parts[0].Range)
			}
			found = append(found, Call{ModuleCall: call, Caller: caller})
			continue
		}
		inside := caller.sharedBy(calls).enter(inner, call)
		found = inside.appendCalls(append(found, Call{call, caller, child.Module, inside}), child)
	}
	return found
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

// AsCalled returns a module's scope for each instance of each call that the
// repository makes to it. One that nothing calls is a root, and has its Likely scope.
// If there are too many, a last scope that knows no variable stands for the rest.
func AsCalled(m *config.Module) []Scope {
	if !m.CallersAreKnown() {
		return []Scope{Certain(m)}
	}
	w := &callerWalk{asker: m, left: maxModuleInstances}
	scopes := w.scopes(m, nil)
	if w.left < 0 {
		scopes = append(scopes, Certain(m))
	}
	return scopes
}

type callerWalk struct {
	asker *config.Module
	left  int
}

// admits counts one step through a call. Only the first that is refused is noted.
func (w *callerWalk) admits(caller config.Caller) bool {
	if w.left--; w.left == -1 {
		w.asker.NoteCutOff(caller.Call.Parts[0].Range)
	}
	return w.left >= 0
}

func (w *callerWalk) scopes(m *config.Module, below []*config.Module) []Scope {
	callers := m.Callers()
	scopes := rootScopes(m, len(callers) > 0)
	for _, root := range scopes {
		root.asker = w.asker
	}
	shared := newDefinitions(m, w.asker)
	for _, caller := range callers {
		if slices.Contains(below, caller.Module) || !w.admits(caller) {
			continue
		}
		for _, outer := range w.scopes(caller.Module, append(slices.Clip(below), caller.Module)) {
			for _, instance := range outer.Instances(argument(caller.Call.Parts, "for_each")) {
				if !w.admits(caller) {
					return scopes
				}
				scopes = append(scopes, instance.sharedBy(len(callers)).enter(shared, caller.Call))
			}
		}
	}
	return scopes
}

// rootScopes returns the scopes in which a module is planned directly.
func rootScopes(m *config.Module, isCalled bool) (scopes []Scope) {
	units, complete := m.Units()
	for _, unit := range units {
		scopes = append(scopes, inUnit(m, unit).sharedBy(len(units)))
	}
	switch {
	case isCalled || scopes != nil:
		return scopes
	case complete || m.IsRoot():
		return []Scope{Likely(m)}
	}
	return []Scope{Certain(m)} // a unit that was not followed may give it anything
}
