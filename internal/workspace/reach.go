package workspace

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// foreignCall is a call to a module that init installs.
type foreignCall struct {
	key  string
	call *ModuleCall
	// module is nil if err says why it cannot be opened.
	module *Module
	err    error
}

func (c foreignCall) isSelectedBy(globs []string) bool {
	return policy.MatchCall(globs, c.key) ||
		c.module == nil && slices.ContainsFunc(globs, func(glob string) bool { return policy.MayMatchBelow(glob, c.key) })
}

// foreignCalls lists those below a root module, at any depth.
func (m *Module) foreignCalls() []foreignCall {
	tree := NewTree(m)
	var found []foreignCall
	var walk func(above []*Module, prefix string)
	walk = func(above []*Module, prefix string) {
		parent := above[len(above)-1]
		calls, _ := parent.Calls()
		for _, call := range calls {
			child, err := tree.Open(parent, call, prefix+call.Name)
			if !call.IsLocal() || parent.Call != "" {
				found = append(found, foreignCall{prefix + call.Name, call, child, err})
			}
			if err == nil && !slices.Contains(above, child) {
				walk(append(slices.Clip(above), child), prefix+call.Name+".")
			}
		}
	}
	walk([]*Module{m}, "")
	return found
}

// CheckPolicyReach refuses, under --modules, a policy block that cannot do its
// work in the modules it names: they are not installed, or there are none such.
func (m *Module) CheckPolicyReach(out *outcome.Outcome) {
	if m.workspace.Modules == nil || m.Call != "" || !m.hasTarget() ||
		!slices.ContainsFunc(m.policy.Rules, func(rule policy.Rule) bool { return namedBy(rule) != nil }) {
		return
	}
	calls := m.foreignCalls()
	for _, rule := range m.policy.Rules {
		for _, c := range calls {
			// Only a root module is initialised.
			if errors.Is(c.err, ErrNotInstalled) && c.isSelectedBy(rule.Modules) && c.isSelectedBy(m.workspace.Modules) && len(m.Callers()) == 0 {
				out.Report(outcome.At(c.call.Parts[0].Range, ""), outcome.Refuse(
					fmt.Sprintf("the policy %s covers the module %s, which is not installed", source.Quote(rule.Label), c.key),
					"run terraform init in "+outcome.ShellPath(m.Dir)+" first"))
			}
		}
		for _, name := range namedBy(rule) {
			// A policy may serve several root modules, and the name be meant for another.
			if name.text != "*" && !slices.ContainsFunc(calls, name.isIn) && !slices.ContainsFunc(m.survey().foreignCalls(), name.isIn) {
				out.Report(outcome.At(rule.At, ""), name.refusal(m.survey().foreignCalls()))
			}
		}
	}
}

// moduleName is a glob for calls in a policy block, and for a resource in them
// if it comes from resources.
type moduleName struct {
	rule                 policy.Rule
	text, call, resource string
}

func namedBy(rule policy.Rule) []moduleName {
	var names []moduleName
	for _, glob := range rule.Modules {
		names = append(names, moduleName{rule: rule, text: glob, call: glob})
	}
	for _, glob := range rule.Selectors[0].Resources {
		if call, resource := policy.SplitAddress(glob); call != "" {
			names = append(names, moduleName{rule, glob, call, resource})
		}
	}
	return names
}

func (n moduleName) isIn(c foreignCall) bool {
	if !c.isSelectedBy([]string{n.call}) || !c.isSelectedBy(n.rule.Modules) {
		return false
	}
	if n.resource == "" || c.module == nil {
		return true
	}
	resources, _ := c.module.Find("resource", "resource")
	return slices.ContainsFunc(resources, func(d Declaration) bool {
		return len(d.Labels) == 2 && policy.Selector{Resources: []string{n.text}}.SelectsIn([]string{c.key}, d.Labels[0], d.Labels[1])
	})
}

func (n moduleName) refusal(calls []foreignCall) error {
	if n.resource != "" {
		return outcome.Refuse(fmt.Sprintf("%s matches no resource in the modules that this block covers", source.Quote(n.text)),
			"correct the address, and check that modules = [...] names its module")
	}
	var keys []string
	for _, c := range calls {
		keys = append(keys, c.key)
	}
	return outcome.Refuse(fmt.Sprintf("%s in modules matches no module from a registry or git%s", source.Quote(n.text),
		source.DidYouMean(source.Nearest(strings.TrimPrefix(n.text, "module."), keys))),
		"write the call's name, or its path as in app.db; your own modules are covered without it")
}
