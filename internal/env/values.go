package env

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/parallel"
)

// Calls within calls multiply, so a walk up or down ends after this many instances.
const maxInstances = 2000

// Bare returns the scope that holds for every caller, so it knows no variable.
func (m *Module) Bare() evaluate.Scope { return m.bare() }

// Alone returns the scope that the module has when it is planned in its own directory with no arguments.
func (m *Module) Alone() evaluate.Scope { return m.In(&Environment{Path: m.Path}) }

// In returns the scope of an environment's root module. It cannot see -var or TF_VAR_ settings.
func (m *Module) In(e *Environment) evaluate.Scope { return m.code.WithInputs(m.inputsIn(e)) }

// Planned is Alone, with the variables that a plan gives.
func (m *Module) Planned(variable func(name string) (cty.Value, bool)) evaluate.Scope {
	others := m.inputsIn(&Environment{Path: m.Path})
	return m.code.WithInputs(func(name string) evaluate.Input {
		if value, ok := variable(name); ok {
			return evaluate.Input{Value: value}
		}
		return others(name)
	})
}

// hasAllValues reports whether the module could be planned with no arguments.
func (m *Module) hasAllValues() bool {
	inputs := m.inputsIn(&Environment{Path: m.Path})
	return !slices.ContainsFunc(m.code.Required(), func(name string) bool { return inputs(name).Expr == nil })
}

// IsRoot reports whether the module shows by itself that it is planned directly: it has variable files or a
// backend, or configures a provider. That takes no search of the repository.
func (m *Module) IsRoot() bool {
	if m.Installed != nil || len(m.VarFiles) > 0 || m.HasBackend() {
		return m.Installed == nil
	}
	providers, _ := m.Providers()
	return slices.ContainsFunc(providers, func(b *config.ProviderBlock) bool { return !b.IsEmpty() })
}

// Instance is one instance of a module in one environment.
type Instance struct {
	// Environment is nil for the instance that stands for those which are not known. It knows no variable.
	Environment *Environment
	evaluate.Scope
}

// Instances returns the module's scope for each instance of each call that leads to it, in each environment. The
// first use reads its whole repository.
func (m *Module) Instances() []Instance { return m.instances() }

// ScopesUnless returns the bare scope if that settles a question, and else the scope of each instance. So the
// repository is searched only where the variables matter.
func (m *Module) ScopesUnless(isSettled func(evaluate.Scope) bool) (scopes []evaluate.Scope) {
	if isSettled(m.Bare()) {
		return []evaluate.Scope{m.Bare()}
	}
	for _, instance := range m.Instances() {
		scopes = append(scopes, instance.Scope)
	}
	return scopes
}

func (m *Module) findInstances() []Instance {
	if m.Repository.Hurried {
		return []Instance{{Scope: m.Bare()}}
	}
	w := &upwardWalk{left: maxInstances}
	instances := lists.Map(w.instancesOf(m, nil), func(i *shared) Instance { return i.Instance })
	if w.left < 0 || len(instances) == 0 {
		instances = append(instances, Instance{Scope: m.Bare()})
	}
	return instances
}

// upwardWalk goes from a module through its callers to the environments.
type upwardWalk struct{ left int }

// admits counts one step through a call. Only the first that is refused is noted.
func (w *upwardWalk) admits(caller Caller) bool {
	if w.left--; w.left == -1 {
		caller.Module.Repository.CutOffs.Note(caller.Call.Parts[0].Range)
	}
	return w.left >= 0
}

// shared is an instance that serves the walk of every module below it, so that its locals are worked out once.
type shared struct {
	Instance
	called parallel.Memo[*config.ModuleCall, []*shared]
}

func (w *upwardWalk) instancesOf(m *Module, below []*Module) []*shared {
	instances, callers := slices.Clip(m.asRoot()), m.Callers()
	for _, caller := range callers {
		if slices.Contains(below, caller.Module) || !w.admits(caller) {
			continue
		}
		for _, outer := range w.instancesOf(caller.Module, append(slices.Clip(below), caller.Module)) {
			for _, inner := range outer.enter(m, caller.Call, len(callers), below != nil) {
				if !w.admits(caller) {
					return instances
				}
				instances = append(instances, inner)
			}
		}
	}
	return instances
}

// enter returns a module's instances under one of its calls. It keeps them only for a module that is a caller too,
// since any other leaves memory with its turn in the run.
func (s *shared) enter(m *Module, call *config.ModuleCall, calls int, isCaller bool) []*shared {
	find := func() []*shared {
		return lists.Map(s.CallInstances(call, m.code), func(each evaluate.Scope) *shared {
			return &shared{Instance: Instance{s.Environment, each.SharedBy(calls).Enter(m.code, call)}}
		})
	}
	if isCaller {
		return s.called.Value(call, find)
	}
	return find()
}

func (m *Module) rootInstances() (instances []*shared) {
	own, unfollowed := m.ownEnvironments(), m.index().units().unfollowed
	for _, unit := range unfollowed {
		m.Repository.noteUnfollowed(m.Project.Display(unit.Path))
	}
	// Nothing is known to call it, but a unit that was not followed may, and give it anything.
	if unfollowed != nil && len(own) == 1 && own[0].IsAssumed {
		return []*shared{{Instance: Instance{Scope: m.Bare()}}}
	}
	for _, e := range own {
		instances = append(instances, &shared{Instance: Instance{e, m.In(e).SharedBy(len(own))}})
	}
	return instances
}

// Call is one instance of a module call.
type Call struct {
	*config.ModuleCall
	// Caller is the scope of the call's arguments. In it, those that the module declares secret are unknown.
	Caller evaluate.Scope
	// Module is nil if its source is not at hand, or the tree is too large.
	Module *Module
	Inside evaluate.Scope
}

// CallsBelow returns every instance of every call below the node, whose module has the given scope.
func (n *Node) CallsBelow(scope evaluate.Scope) []Call { return n.appendCalls(nil, scope) }

func (n *Node) appendCalls(found []Call, scope evaluate.Scope) []Call {
	children, callsTo := n.Children(), map[*Module]int{}
	for _, child := range children {
		callsTo[child.Module]++
	}
	for _, child := range children {
		found = child.appendCall(found, scope, callsTo[child.Module])
	}
	return found
}

// appendCall takes the number of calls that share the module's budget.
func (n *Node) appendCall(found []Call, scope evaluate.Scope, calls int) []Call {
	call := n.Call
	var code *evaluate.Code
	if n.Module != nil {
		code = n.Module.code
	}
	for _, caller := range scope.CallInstances(call, code) {
		if n.IsDeadEnd() || len(found) >= maxInstances {
			if !n.IsDeadEnd() {
				n.Module.Repository.CutOffs.Note(call.Parts[0].Range)
			}
			found = append(found, Call{ModuleCall: call, Caller: caller})
			continue
		}
		inside := caller.SharedBy(calls).Enter(code, call)
		found = n.appendCalls(append(found, Call{call, caller, n.Module, inside}), inside)
	}
	return found
}

// Inside returns the scope of the node's module in the instance of its call that has a key, or cty.NilVal.
func (n *Node) Inside(caller evaluate.Scope, key cty.Value) evaluate.Scope {
	return caller.Child(n.Module.code, n.Call, key)
}
