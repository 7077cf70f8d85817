package evaluate

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

type reference struct{ kind, name string }

func referenceOf(traversal hcl.Traversal) (reference, bool) {
	if root := traversal.RootName(); len(traversal) > 1 && (root == "var" || root == "local") {
		switch step := traversal[1].(type) {
		case hcl.TraverseAttr:
			return reference{root, step.Name}, true
		case hcl.TraverseIndex:
			if step.Key.Type() == cty.String {
				return reference{root, step.Key.AsString()}, true
			}
		}
	}
	return reference{}, false
}

// lookUp returns the value of a local or a variable, which is worked out once.
func (m *module) lookUp(ref reference) cty.Value {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.values == nil {
		m.values, m.cyclic = map[reference]cty.Value{}, map[reference]bool{}
	}
	if _, ok := m.values[ref]; !ok {
		m.resolve(ref)
	}
	return m.values[ref]
}

// pending is a local that waits for those that it refers to.
type pending struct {
	reference
	expr   hclsyntax.Expression
	budget *budget
	needs  []hcl.Traversal
}

// resolve works out a value after all that it refers to. It keeps its own stack,
// so a chain may be of any length. Whatever leads to a cycle is unknown, wherever
// the cycle is entered, so no value depends on which was asked for first.
func (m *module) resolve(ref reference) {
	stack := m.begin(nil, ref)
	for len(stack) > 0 {
		local := &stack[len(stack)-1]
		if len(local.needs) == 0 {
			m.cyclic[local.reference] = false
			e := &evaluation{budget: local.budget, lookUp: m.resolved}
			m.values[local.reference], stack = e.run(local.expr), stack[:len(stack)-1]
			continue
		}
		needed, ok := referenceOf(local.needs[0])
		switch _, isBegun := m.values[needed]; {
		case ok && !isBegun:
			stack = m.begin(stack, needed)
		case m.cyclic[needed]:
			return // and all on the stack stay unknown
		default:
			local.needs = local.needs[1:]
		}
	}
}

// begin counts a local as cyclic until it is worked out.
func (m *module) begin(stack []pending, ref reference) []pending {
	m.values[ref] = cty.DynamicVal
	if ref.kind == "var" {
		m.values[ref] = m.variable(ref.name)
	} else if expr := m.Local(ref.name); expr != nil {
		b := m.top().budgetFor(expr)
		native := b.native(expr)
		m.cyclic[ref] = true
		return append(stack, pending{ref, native, b, native.Variables()})
	}
	return stack
}

func (m *module) resolved(ref reference) cty.Value {
	if value, ok := m.values[ref]; ok {
		return value
	}
	return cty.DynamicVal
}
