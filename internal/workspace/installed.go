package workspace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// installedUnder returns the installed modules of the roots that --modules selects.
func (w *Workspace) installedUnder(roots []*directory) (found []*directory, failures outcome.Messages) {
	seen := map[string]bool{}
	for _, root := range roots {
		installed, err := w.Repository.InstalledIn(root.Dir, root.Path)
		if err != nil {
			failures.Report(outcome.Place{}, err)
		}
		for _, each := range installed {
			if !policy.MatchCall(w.Modules, each.Key) || w.excludedByFlag(root.Dir, root.Path) {
				continue
			}
			if listing, err := w.Repository.ListInstalled(each); err != nil {
				failures.Report(outcome.Place{File: root.Dir}, err)
			} else if !seen[listing.Path] {
				found, seen[listing.Path] = append(found, &directory{Listing: listing}), true
			}
		}
	}
	return found, failures
}

// overriddenUnder returns the installed modules of a root that have an override, or that its policy covers.
// Where init has installed none, it costs one look for the manifest.
func (w *Workspace) overriddenUnder(root *directory) (found []*directory) {
	if root.Installed != nil || !root.MayBeInitialised() {
		return nil
	}
	if installed, _ := w.Repository.InstalledIn(root.Dir, root.Path); len(installed) == 0 {
		return nil
	}
	m, err := w.admit(w.Repository.Open(root.Listing), root.isNamed)
	if err != nil || !m.HasTarget() {
		return nil // The root's own turn reports a broken policy.
	}
	// The manifest still lists a module whose call has been deleted, so the calls decide.
	seen := map[string]bool{}
	for _, call := range m.ForeignCalls() {
		if call.Err == nil && !seen[call.Module.Path] &&
			(m.blockFor(call) != nil || slices.Contains(call.Module.FileNames(), files.OverrideName)) {
			found, seen[call.Module.Path] = append(found, &directory{Listing: call.Module.Listing}), true
		}
	}
	return found
}

// blockFor returns a block of a root module's policy that covers an installed module, or nil.
func (m *Module) blockFor(call *env.Node) *policy.Block {
	for i, block := range m.policy.Blocks {
		if mayMatch(block.Modules, call) && block.Files.Hold(m.Path) {
			return &m.policy.Blocks[i]
		}
	}
	return nil
}

// Uninstalled is a module that the policy covers, and that cannot be read.
type Uninstalled struct {
	*env.Node
	Label string
	// First is the root's own call that leads there.
	First *config.ModuleCall
}

// Uninstalled returns those below the module, if that is a root: init runs nowhere else.
func (m *Module) Uninstalled() (found []Uninstalled) {
	if m.Installed != nil || !m.policy.CoversModules() {
		return nil
	}
	runsHere := func(e *env.Environment) bool { return e.Path == m.Path && e.Unit == nil && e.Component == nil }
	for _, call := range m.ForeignCalls() {
		isAsked := m.workspace.Modules == nil || mayMatch(m.workspace.Modules, call)
		if block := m.blockFor(call); block != nil && call.Err != nil && isAsked &&
			slices.ContainsFunc(m.Environments(), runsHere) {
			found = append(found, Uninstalled{call, block.Label, firstCall(call).Call})
		}
	}
	return found
}

func firstCall(n *env.Node) *env.Node {
	for n.Parent.Parent != nil {
		n = n.Parent
	}
	return n
}

func (w *Workspace) installAdvice() string {
	if w.metUnits.Load() {
		return "under Terragrunt it reaches a unit's source, but not the modules that init installs in " +
			"Terragrunt's cache"
	}
	return "run terraform init in the root module first, and check the glob against the module's call name"
}

// barShared keeps --modules=GLOB from editing a local module that the glob seems to
// single out, while calls that it does not match lead to the same files.
func (w *Workspace) barShared(roots []*directory) {
	globs := slices.DeleteFunc(slices.Clone(w.Modules), func(glob string) bool { return glob == "*" })
	idOf := func(call *config.ModuleCall) string { return call.Parts[0].File.Path + ":" + call.Name }
	var selected []*env.Node
	isSelected := map[string]bool{}
	for i := 0; len(globs) > 0 && i < len(roots); i++ {
		for _, node := range w.Repository.Open(roots[i].Listing).Tree().Descendants() {
			if !node.IsForeign() && node.Err == nil && policy.MatchCall(globs, node.Key) {
				selected, isSelected[idOf(node.Call)] = append(selected, node), true
			}
		}
	}
	w.barred = map[string]error{}
	for _, node := range selected {
		var others []string
		for _, caller := range node.Module.Callers() {
			if !isSelected[idOf(caller.Call)] {
				others = append(others,
					fmt.Sprintf("module.%s in %s", caller.Call.Name, caller.Call.Parts[0].File.Name))
			}
		}
		w.barred[node.Module.Path] = w.barred[node.Parent.Module.Path]
		if others != nil {
			w.barred[node.Module.Path] = outcome.Refuse(
				fmt.Sprintf("module.%s is a local module, and an edit to it would also reach %s", node.Key,
					source.FirstFew(others, 3)),
				"leave out --modules to edit it for every caller; docs/conditional.md shows how to ignore for one")
		}
	}
}

// mayMatch also counts a glob that reaches below a module which cannot be opened.
func mayMatch(globs []string, c *env.Node) bool {
	return policy.MatchCall(globs, c.Key) ||
		c.Module == nil && slices.ContainsFunc(globs, func(glob string) bool {
			return policy.MayMatchBelow(glob, c.Key)
		})
}

// CheckPolicyReach refuses, under --modules, a policy block that names a module or a resource which does not exist.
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
		for _, name := range namedBy(rule) {
			// A policy may serve several root modules, and the name be meant for another.
			if name.text != "*" && !slices.ContainsFunc(calls, name.isIn) &&
				!slices.ContainsFunc(m.AllForeignCalls(), name.isIn) {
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
		return len(d.Labels) == 2 &&
			policy.Selector{Resources: []string{n.text}}.SelectsIn([]string{c.Key}, d.Labels[0], d.Labels[1])
	})
}

func (n moduleName) refusal(calls []*env.Node) error {
	if n.resource != "" {
		return outcome.Refuse(
			fmt.Sprintf("%s matches no resource in the modules that this block covers", source.Quote(n.text)),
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
