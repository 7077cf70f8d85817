package evaluate

import (
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/workspace"
)

// Calls within calls multiply, so a walk ends after this many module instances.
const maxModuleInstances = 2000

// Call is one instance of a module call.
type Call struct {
	*workspace.ModuleCall
	// Caller is the scope of the call's arguments.
	Caller Scope
	// Module is nil if its source is not at hand, or the tree is too large.
	Module *workspace.Module
	Inside Scope
}

// CallsBelow returns every instance of every call below a root module, whose
// scope this is.
func (s Scope) CallsBelow(root *workspace.Module) []Call {
	tree := workspace.NewTree(root)
	var found []Call
	var walk func(scope Scope, above []*workspace.Module, key string)
	walk = func(scope Scope, above []*workspace.Module, key string) {
		parent := above[len(above)-1]
		calls, _ := parent.Calls()
		for _, call := range calls {
			childKey := strings.TrimPrefix(key+"."+call.Name, ".")
			child, err := tree.Open(parent, call, childKey)
			for _, caller := range scope.Instances(workspace.Argument(call.Parts, "for_each")) {
				if err != nil || slices.Contains(above, child) || len(found) >= maxModuleInstances {
					found = append(found, Call{ModuleCall: call, Caller: caller})
					continue
				}
				inside := caller.enter(child, call)
				found = append(found, Call{call, caller, child, inside})
				walk(inside, append(slices.Clip(above), child), childKey)
			}
		}
	}
	walk(s, []*workspace.Module{root}, "")
	return found
}

// AsCalled returns a module's scope for each instance of each call that the
// repository makes to it. One that nothing calls is a root, and has its Likely scope.
func AsCalled(m *workspace.Module) []Scope {
	budget := maxModuleInstances
	return asCalled(m, nil, &budget)
}

func asCalled(m *workspace.Module, below []*workspace.Module, budget *int) []Scope {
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
			for _, instance := range outer.Instances(workspace.Argument(caller.Call.Parts, "for_each")) {
				if *budget--; *budget < 0 {
					return scopes
				}
				scopes = append(scopes, instance.enter(m, caller.Call))
			}
		}
	}
	return scopes
}
