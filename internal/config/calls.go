package workspace

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// OpenTree opens one directory as a root module. The targets are the files of
// every module that it calls or, if only is given, those at or below one of these.
func (w *Workspace) OpenTree(name string, only []string) (*Tree, error) {
	tree := &Tree{}
	for _, target := range only {
		path, err := w.resolve(target)
		if err != nil {
			return nil, source.FileError(target, err)
		}
		tree.only = append(tree.only, path)
	}
	path, err := w.resolve(name)
	if err != nil {
		return nil, source.FileError(name, err)
	}
	if inDataDir(path) {
		return nil, &source.Error{File: name, Text: "init owns everything under .terraform; name the root module and pass --modules"}
	}
	w.trees = append(w.trees, cmp.Or(repositoryOf(path), path))
	dir, err := listWhole(filepath.Clean(name), path)
	if err != nil {
		return nil, err
	}
	tree.Root, err = tree.open(w, dir)
	return tree, err
}

func (t *Tree) open(w *Workspace, dir *directory) (*Module, error) {
	for i, file := range dir.files {
		path := filepath.Join(dir.path, file.name)
		dir.files[i].target = t.only == nil || dir.call != "" || slices.ContainsFunc(t.only, func(target string) bool { return within(path, target) })
	}
	module, err := w.open(dir)
	if err == nil {
		t.Modules = append(t.Modules, module)
	}
	return module, err
}

// Collect adds the edited files of every module to the outcome.
func (t *Tree) Collect(out *outcome.Outcome) {
	for _, module := range t.Modules {
		module.collect(out)
	}
	mergeLinked(out)
}

func listWhole(name, path string) (*directory, error) {
	dir, _, err := list(name, path)
	if err != nil {
		return nil, err
	}
	for i := range dir.files {
		dir.files[i].target = true
	}
	return dir, nil
}

// ModuleCall is a module block together with its overrides.
type ModuleCall struct {
	Name, Source string
	Parts        []Declaration
}

// IsLocal reports whether the module's source is a directory beside the caller.
func (c *ModuleCall) IsLocal() bool { return isLocal(c.Source) }

func isLocal(address string) bool {
	address = strings.ReplaceAll(address, `\`, "/")
	return strings.HasPrefix(address, "./") || strings.HasPrefix(address, "../")
}

// Calls returns the module's module blocks, and the first that cannot be read.
func (m *Module) Calls() ([]*ModuleCall, error) {
	return m.calls()
}

func (m *Module) readCalls() ([]*ModuleCall, error) {
	declarations, firstErr := m.Find("module", "module")
	var calls []*ModuleCall
	for _, declaration := range declarations {
		_, err := declaration.Body()
		if firstErr = cmp.Or(firstErr, err); err != nil || len(declaration.Labels) != 1 {
			continue
		}
		i := slices.IndexFunc(calls, func(c *ModuleCall) bool { return c.Name == declaration.Labels[0] })
		if i < 0 {
			i, calls = len(calls), append(calls, &ModuleCall{Name: declaration.Labels[0]})
		}
		calls[i].Parts = append(calls[i].Parts, declaration)
		calls[i].Source = cmp.Or(declaration.text("source"), calls[i].Source)
	}
	return calls, firstErr
}

// Tree opens the modules below a root module, each directory once. It is not
// safe for concurrent use.
type Tree struct {
	Root *Module
	// Modules holds every module opened so far, the root first.
	Modules []*Module

	only []string
}

// NewTree starts at a root module.
func NewTree(root *Module) *Tree { return &Tree{Root: root, Modules: []*Module{root}} }

// ErrNotInstalled is for a module from a registry or git that init has not fetched.
var ErrNotInstalled = errors.New("the module is not installed")

// Open returns the module that a call in parent leads to. The key is the call's
// path from the root, as in "app.db".
func (t *Tree) Open(parent *Module, call *ModuleCall, key string) (*Module, error) {
	w := parent.workspace
	var dir *directory
	if call.IsLocal() && parent.Call == "" {
		name := filepath.Join(parent.Dir, filepath.FromSlash(call.Source))
		path, err := filepath.EvalSymlinks(filepath.Join(parent.path, filepath.FromSlash(call.Source)))
		if err != nil {
			return nil, source.FileError(name, err)
		}
		if inDataDir(path) {
			return nil, ErrNotInstalled
		}
		if dir, err = listWhole(w.display(path), path); err != nil {
			return nil, err
		}
	} else {
		installed, err := readManifest(t.Root.Dir, t.Root.path)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(installed, func(record installedModule) bool { return record.Key == key })
		if i < 0 {
			return nil, ErrNotInstalled
		}
		if dir, err = w.listInstalled(t.Root.path, w.namesake(t.Root.path, installed, installed[i])); err != nil {
			return nil, err
		}
	}
	if i := slices.IndexFunc(t.Modules, func(m *Module) bool { return m.path == dir.path }); i >= 0 {
		return t.Modules[i], nil
	}
	dir.root = t.Root.path
	return t.open(w, dir)
}

// Reaches reports whether the run may edit the module: it is the user's own, or
// --modules selects it.
func (m *Module) Reaches() bool {
	return m.Call == "" || m.isSelectedBy(m.workspace.Modules)
}

// SharedBy returns every call that leads to an installed module. There are
// several if the module above it calls one of its own directories more than once.
func (m *Module) SharedBy() []string {
	if m.generated == nil {
		return nil
	}
	return m.generated.calls()
}

func (m *Module) isSelectedBy(globs []string) bool {
	return len(globs) > 0 && slices.ContainsFunc(m.SharedBy(), func(call string) bool { return policy.MatchCall(globs, call) })
}

// Selects reports whether a resource of the module passes every selector.
func (m *Module) Selects(selectors []policy.Selector, resourceType, name string) bool {
	return !slices.ContainsFunc(selectors, func(s policy.Selector) bool { return !s.SelectsIn(m.SharedBy(), resourceType, name) })
}

func (m *Module) addressPrefix() string {
	if m.Call == "" {
		return ""
	}
	return "module." + strings.ReplaceAll(m.Call, ".", ".module.") + "."
}

// HasTarget reports whether any module opened so far has a file to edit.
func (t *Tree) HasTarget() bool { return slices.ContainsFunc(t.Modules, (*Module).hasTarget) }
