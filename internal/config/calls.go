package config

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// ModuleCall is a module block together with its overrides.
type ModuleCall struct {
	Name string
	// Source is "" if it is an expression that init has not worked out.
	Source string
	Parts  []Declaration
}

// IsLocalSource reports whether a module's source is a directory beside its caller.
func IsLocalSource(address string) bool {
	address = strings.ReplaceAll(address, `\`, "/")
	return strings.HasPrefix(address, "./") || strings.HasPrefix(address, "../")
}

// LocalPath returns the directory that a source names, or "" if there is none.
func (m *Module) LocalPath(address string) string {
	if !IsLocalSource(address) {
		return ""
	}
	path, _ := m.Project.ResolveCalled(filepath.Join(m.Path, filepath.FromSlash(address)))
	return path
}

// ResolveCalled asks the disk once for the path of a module, however many others call it.
func (p *Project) ResolveCalled(path string) (string, error) {
	return p.resolved.Get(path, func() (string, error) { return p.FS.Resolve(path) })
}

// Calls returns the module's module blocks, and the first that cannot be read.
func (m *Module) Calls() ([]*ModuleCall, error) { return m.calls() }

func (m *Module) readCalls() ([]*ModuleCall, error) {
	declarations, firstErr := m.Find("module", "module")
	var calls []*ModuleCall
	for _, declaration := range declarations {
		_, err := declaration.Outline()
		if firstErr = cmp.Or(firstErr, err); err != nil || len(declaration.Labels) != 1 {
			continue
		}
		i := slices.IndexFunc(calls, func(c *ModuleCall) bool { return c.Name == declaration.Labels[0] })
		if i < 0 {
			i, calls = len(calls), append(calls, &ModuleCall{Name: declaration.Labels[0]})
		}
		calls[i].Parts = append(calls[i].Parts, declaration)
		calls[i].Source = cmp.Or(declaration.Literal("source"), calls[i].Source)
	}
	for _, call := range calls {
		// Newer versions allow variables and locals in a source, and init notes the result.
		if call.Source == "" {
			call.Source = m.Project.recordOf(m.Path, call.Name).Source
		}
	}
	return calls, firstErr
}

// PassedProvider returns the caller's provider that the providers argument gives
// for a reference, or "".
func (c *ModuleCall) PassedProvider(reference string) string {
	if expr := Argument(c.Parts, "providers"); expr != nil {
		pairs, _ := hcl.ExprMap(expr)
		for _, pair := range pairs {
			if traversal, diags := hcl.AbsTraversalForExpr(pair.Key); !diags.HasErrors() &&
				schema.PathOf(traversal).String() == reference {
				return ProviderReference(pair.Value)
			}
		}
	}
	return ""
}

// ErrNotInstalled is for a module from a registry or git that init has not fetched.
var ErrNotInstalled = errors.New("the module is not installed")

// RecordedSource returns the address that init noted for a path of calls below the module's root, or "".
func (m *Module) RecordedSource(calls string) string { return m.Project.recordOf(m.root, calls).Source }

// InstallationOf returns what init installed for a path of calls below the module's root.
func (m *Module) InstallationOf(calls string) (Installation, error) {
	installed, err := m.Project.InstalledIn(m.Project.Display(m.root), m.root)
	if i := slices.IndexFunc(installed, func(each Installation) bool { return each.Key == calls }); i >= 0 {
		return installed[i], nil
	}
	return Installation{}, cmp.Or(err, ErrNotInstalled)
}

// ListLocal reads the directory of a local address that the module calls.
func (m *Module) ListLocal(address string) (Listing, error) {
	p, relative := m.Project, filepath.FromSlash(address)
	path, err := p.ResolveCalled(filepath.Join(m.Path, relative))
	switch {
	case err != nil:
		return Listing{}, source.FileError(filepath.Join(m.Dir, relative), err)
	case p.CacheAround(path) == InitCache:
		return Listing{}, ErrNotInstalled
	}
	return p.called.Get(path, func() (Listing, error) {
		listing, _, err := p.List(p.Display(path), path)
		return listing, err
	})
}

// CalledBy returns the listing as part of the root or the unit that a caller belongs to. Where a unit overrides
// the caller, it overrides this module too, and calls returns the paths of calls that lead here.
func (l Listing) CalledBy(caller *Module, calls func() []string) Listing {
	l.root, l.unit = caller.root, caller.unit
	if above := caller.Installed; above != nil && above.Unit != nil && l.Installed == nil {
		l.Installed = installedBy(above.Unit, calls(), above.rootModule, l.Path)
	}
	return l
}
