package config

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/source"
)

// ErrNotInstalled is for a module from a registry or git that init has not fetched.
var ErrNotInstalled = errors.New("the module is not installed")

// Node is a root module, or a path of calls from one. Its children are opened
// on first use, each directory once. A tree is not safe for concurrent use.
type Node struct {
	// Parent and Call are nil at the root.
	Parent *Node
	Call   *ModuleCall
	// Key is the path of calls, as in "app.db".
	Key string
	// Module is nil if Err says why it cannot be opened.
	Module *Module
	Err    error

	opened   map[string]*Module // by path, for the whole tree
	children map[*ModuleCall]*Node
}

// NewTree starts at a root module.
func NewTree(root *Module) *Node {
	return &Node{Module: root, opened: map[string]*Module{root.Path: root}}
}

// Child follows one of the module's calls.
func (n *Node) Child(call *ModuleCall) *Node {
	if child := n.children[call]; child != nil {
		return child
	}
	child := &Node{Parent: n, Call: call, Key: strings.TrimPrefix(n.Key+"."+call.Name, "."), opened: n.opened}
	var listing Listing
	if listing, child.Err = child.list(); child.Err == nil {
		if known := n.opened[listing.Path]; known == nil {
			listing.root, listing.unit = n.Module.root, n.Module.unit
			n.opened[listing.Path] = n.Module.Project.OpenPlanned(listing)
		} else if known.Installed != nil && known.Installed.Unit != nil {
			known.Installed.SharedBy = append(known.Installed.SharedBy, child.Key)
		}
		child.Module = n.opened[listing.Path]
	}
	if n.children == nil {
		n.children = map[*ModuleCall]*Node{}
	}
	n.children[call] = child
	return child
}

func (n *Node) list() (Listing, error) {
	caller := n.Parent.Module
	p := caller.Project
	if n.IsForeign() {
		installed, err := p.InstalledIn(p.Display(caller.root), caller.root)
		if i := slices.IndexFunc(installed, func(each Installation) bool { return each.Key == n.Key }); i >= 0 {
			return p.ListInstalled(installed[i])
		}
		return Listing{}, cmp.Or(err, ErrNotInstalled)
	}
	relative := filepath.FromSlash(n.source())
	path, err := p.FS.Resolve(filepath.Join(caller.Path, relative))
	switch {
	case err != nil:
		return Listing{}, source.FileError(filepath.Join(caller.Dir, relative), err)
	case p.CacheAround(path) == InitCache:
		return Listing{}, ErrNotInstalled
	}
	listing, _, err := p.List(p.Display(path), path)
	if above := caller.Installed; above != nil {
		listing.Installed = above.Unit.installation(n.Key, above.rootModule, path)
	}
	return listing, err
}

// source falls back on init's record, for an address that the caller passes in.
func (n *Node) source() string {
	if n.Call.Source != "" {
		return n.Call.Source
	}
	record := n.Parent.Module.Project.recordOf(n.Parent.Module.root, n.Key)
	return record.Source
}

// IsForeign reports whether it is init that installs the module.
func (n *Node) IsForeign() bool {
	if n.Call == nil {
		return false
	}
	above := n.Parent.Module.Installed
	return !IsLocalSource(n.source()) || above != nil && above.Unit == nil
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

// Descendants returns the nodes below this one, each before its own children.
func (n *Node) Descendants() (all []*Node) {
	for _, child := range n.Children() {
		all = append(append(all, child), child.Descendants()...)
	}
	return all
}
