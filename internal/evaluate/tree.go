package evaluate

import (
	"slices"

	"github.com/tfignore/tfignore/internal/config"
)

// Calls within calls multiply, so a walk ends after this many module instances.
const maxModuleInstances = 2000

// Call is one instance of a module call.
type Call struct {
	*config.ModuleCall
	// Caller is the scope of the call's arguments.
	Caller Scope
	// Module is nil if its source is not at hand, or the tree is too large.
	Module *config.Module
	Inside Scope
}

// CallsBelow returns every instance of every call below the scope's module.
func (s Scope) CallsBelow() []Call { return s.appendCalls(nil, config.NewTree(s.config)) }

func (s Scope) appendCalls(found []Call, node *config.Node) []Call {
	for _, child := range node.Children() {
		for _, caller := range s.Instances(config.Argument(child.Call.Parts, "for_each")) {
			if child.IsDeadEnd() || len(found) >= maxModuleInstances {
				found = append(found, Call{ModuleCall: child.Call, Caller: caller})
				continue
			}
			inside := caller.enter(child.Module, child.Call)
			found = inside.appendCalls(append(found, Call{child.Call, caller, child.Module, inside}), child)
		}
	}
	return found
}

// AsCalled returns a module's scope for each instance of each call that the
// repository makes to it. One that nothing calls is a root, and has its Likely scope.
func AsCalled(m *config.Module) []Scope {
	budget := maxModuleInstances
	return asCalled(m, nil, &budget)
}

func asCalled(m *config.Module, below []*config.Module, budget *int) []Scope {
	callers := m.Callers()
	if len(callers) == 0 {
		return []Scope{Likely(m)}
	}
	var scopes []Scope
	for _, caller := range callers {
		if *budget--; *budget < 0 || slices.Contains(below, caller.Module) {
			continue
		}
		for _, outer := range asCalled(caller.Module, append(slices.Clip(below), caller.Module), budget) {
			for _, instance := range outer.Instances(config.Argument(caller.Call.Parts, "for_each")) {
				if *budget--; *budget < 0 {
					return scopes
				}
				scopes = append(scopes, instance.enter(m, caller.Call))
			}
		}
	}
	return scopes
}
