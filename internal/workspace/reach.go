package workspace

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// mayMatch also counts a glob that reaches below a module which cannot be opened.
func mayMatch(globs []string, c *env.Node) bool {
	return policy.MatchCall(globs, c.Key) ||
		c.Module == nil && slices.ContainsFunc(globs, func(glob string) bool { return policy.MayMatchBelow(glob, c.Key) })
}

// CheckPolicyReach refuses, under --modules, a policy block that cannot do its
// work in the modules it names: they are not installed, or there are none such.
func (m *Module) CheckPolicyReach() (refusals outcome.Messages) {
	if m.workspace.Modules == nil || m.Installed != nil || !m.HasTarget() ||
		!slices.ContainsFunc(m.policy.Rules, func(rule policy.Rule) bool { return namedBy(rule) != nil }) {
		return nil
	}
	calls := m.ForeignCalls()
	for _, rule := range m.policy.Rules {
		if !rule.Files.Hold(m.Path) {
			continue
		}
		for _, c := range calls {
			// Only a root module is initialised.
			if errors.Is(c.Err, config.ErrNotInstalled) && mayMatch(rule.Modules, c) && mayMatch(m.workspace.Modules, c) && len(m.Callers()) == 0 {
				refusals.Report(outcome.At(c.Call.Parts[0].Range, ""), outcome.Refuse(
					fmt.Sprintf("the policy %s covers the module %s, which is not installed", source.Quote(rule.Label), c.Key),
					"run terraform init in "+outcome.ShellPath(m.Dir)+" first"))
			}
		}
		for _, name := range namedBy(rule) {
			// A policy may serve several root modules, and the name be meant for another.
			if name.text != "*" && !slices.ContainsFunc(calls, name.isIn) && !slices.ContainsFunc(m.AllForeignCalls(), name.isIn) {
				refusals.Report(outcome.At(rule.At, ""), name.refusal(m.AllForeignCalls()))
			}
		}
	}
	return refusals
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

func (n moduleName) isIn(c *env.Node) bool {
	if !mayMatch([]string{n.call}, c) || !mayMatch(n.rule.Modules, c) {
		return false
	}
	if n.resource == "" || c.Module == nil {
		return true
	}
	resources, _ := c.Module.Find("resource", "resource")
	return slices.ContainsFunc(resources, func(d config.Declaration) bool {
		return len(d.Labels) == 2 && policy.Selector{Resources: []string{n.text}}.SelectsIn([]string{c.Key}, d.Labels[0], d.Labels[1])
	})
}

func (n moduleName) refusal(calls []*env.Node) error {
	if n.resource != "" {
		return outcome.Refuse(fmt.Sprintf("%s matches no resource in the modules that this block covers", source.Quote(n.text)),
			"correct the address, and check that modules = [...] names its module")
	}
	var keys []string
	for _, c := range calls {
		keys = append(keys, c.Key)
	}
	return outcome.Refuse(fmt.Sprintf("%s in modules matches no module from a registry or git%s", source.Quote(n.text),
		source.DidYouMean(source.Nearest(strings.TrimPrefix(n.text, "module."), keys))),
		"write the call's name, or its path as in app.db; your own modules are covered without it")
}
