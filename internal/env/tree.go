package env

import (
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/schema"
)

// Node is a root module, or a path of calls from one. Its children are opened on first use, each directory once.
// It is safe for concurrent use.
type Node struct {
	// Parent and Call are nil at the root.
	Parent *Node
	Call   *config.ModuleCall
	// Key is the path of calls, as in "app.db".
	Key string
	// Module is nil if Err says why it cannot be opened.
	Module *Module
	Err    error

	tree     *tree
	children parallel.Memo[*config.ModuleCall, *Node]
}

// tree is what the nodes below one root share.
type tree struct {
	root   *Module
	opened parallel.Memo[string, *Module] // by path
	// callsTo holds the paths of calls that lead to each local directory.
	callsTo func() map[string][]string
}

// Tree starts at the module as a root.
func (m *Module) Tree() *Node {
	return &Node{Module: m, tree: &tree{root: m, callsTo: sync.OnceValue(m.localCalls)}}
}

// localCalls goes by a plain copy of the module, since it serves to open those that a unit overrides.
func (m *Module) localCalls() map[string][]string {
	calls := map[string][]string{}
	if plain, err := m.Repository.ModuleAt(m.Path); err == nil {
		for _, node := range plain.Tree().Descendants() {
			if node.Err == nil {
				calls[node.Module.Path] = append(calls[node.Module.Path], node.Key)
			}
		}
	}
	return calls
}

// Child follows one of the module's calls.
func (n *Node) Child(call *config.ModuleCall) *Node {
	found, _ := n.children.Get(call, func() (*Node, error) {
		child := &Node{Parent: n, Call: call, Key: strings.TrimPrefix(n.Key+"."+call.Name, "."), tree: n.tree}
		child.Module, child.Err = child.open()
		return child, nil
	})
	return found
}

func (n *Node) open() (*Module, error) {
	listing, err := n.list()
	switch {
	case err != nil:
		return nil, err
	case listing.Path == n.tree.root.Path:
		return n.tree.root, nil
	}
	return n.tree.opened.Get(listing.Path, func() (*Module, error) {
		r := n.tree.root.Repository
		opened := r.OpenPlanned(listing.CalledBy(n.Parent.Module.Module, func() []string {
			if calls := n.tree.callsTo()[listing.Path]; calls != nil {
				return calls
			}
			return []string{n.Key} // the call is in a file that Terragrunt lays over the source
		}))
		if opened.Installed == nil { // many roots may call it
			if plain, err := r.ModuleAt(listing.Path); err == nil {
				opened.Share(plain.Module, nil)
			}
		}
		return opened, nil
	})
}

func (n *Node) list() (config.Listing, error) {
	caller := n.Parent.Module
	if !n.IsForeign() {
		return caller.ListLocal(n.source())
	}
	installed, err := caller.InstallationOf(n.Key)
	if err != nil {
		return config.Listing{}, err
	}
	return caller.Repository.ListInstalled(installed)
}

// source falls back on init's record, for an address that the caller passes in.
func (n *Node) source() string {
	if address := n.Parent.Module.SourceOf(n.Call); address != "" {
		return address
	}
	return n.Parent.Module.RecordedSource(n.Key)
}

// IsForeign reports whether it is init that installs the module.
func (n *Node) IsForeign() bool {
	if n.Call == nil {
		return false
	}
	above := n.Parent.Module.Installed
	return !config.IsLocalSource(n.source()) || above != nil && above.Unit == nil
}

// IsDeadEnd reports whether the module cannot be opened, or is one of its own callers.
func (n *Node) IsDeadEnd() bool {
	for above := n.Parent; above != nil; above = above.Parent {
		if above.Module == n.Module {
			return true
		}
	}
	return n.Err != nil
}

// Children follows each of the module's calls, unless it is a dead end.
func (n *Node) Children() (children []*Node) {
	if !n.IsDeadEnd() {
		calls, _ := n.Module.Calls()
		for _, call := range calls {
			children = append(children, n.Child(call))
		}
	}
	return children
}

// Descendants returns the nodes below this one, each before its own children. Calls within calls multiply, so
// past maxInstances it goes below each directory only once.
func (n *Node) Descendants() (all []*Node) {
	seen := map[*Module]bool{}
	var visit func(*Node)
	visit = func(parent *Node) {
		for _, child := range parent.Children() {
			if all = append(all, child); len(all) < maxInstances || !seen[child.Module] {
				seen[child.Module] = true
				visit(child)
			}
		}
	}
	visit(n)
	return all
}

// ForeignCalls lists the calls below the module, as a root, to modules that init installs.
func (m *Module) ForeignCalls() []*Node {
	return slices.DeleteFunc(m.Tree().Descendants(), func(n *Node) bool { return !n.IsForeign() })
}

// Definition also follows a variable to the call's argument, and a call's output into its module.
func (n *Node) Definition(reference schema.Path, at hcl.Range) (config.Definer, hcl.Expression) {
	name := reference[1].Name
	if reference[0].Name == "var" && n.Call != nil {
		return n.Parent, config.Argument(n.Call.Parts, name)
	}
	calls, _ := n.Module.Calls()
	i := slices.IndexFunc(calls, func(c *config.ModuleCall) bool { return c.Name == name })
	if reference[0].Name != "module" || i < 0 || n.Child(calls[i]).Err != nil {
		_, local := n.Module.Definition(reference, at)
		return n, local
	}
	child := n.Child(calls[i])
	outputs, _ := child.Module.Find("output", "output")
	wanted := []string{config.AttributeOf(reference)}
	isOther := func(d config.Declaration) bool { return !slices.Equal(d.Labels, wanted) }
	return child, config.Argument(slices.DeleteFunc(slices.Clone(outputs), isOther), "value")
}

// Inputs is as for the node's module.
func (n *Node) Inputs(reference schema.Path) ([]hcl.Expression, bool) {
	return n.Module.Inputs(reference)
}
