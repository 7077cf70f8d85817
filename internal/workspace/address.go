package workspace

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// Calls within calls multiply, and may go round in a circle. These bound the search for a module's addresses.
const maxCalls, maxCallDepth = 100_000, 32

// Selects reports whether -t and -r choose a resource of the module.
func (m *Module) Selects(resourceType, name string) bool {
	return m.Selector.SelectsIn(m.calls, resourceType, name)
}

// calledFor returns the globs for calls in the values of -r, as app.db in module.app.module.db.type.name.
func (w *Workspace) calledFor() (globs []string) {
	for _, glob := range w.Selector.Resources {
		if call, _ := policy.SplitAddress(glob); call != "" {
			globs = append(globs, call)
		}
	}
	return globs
}

// callsTo returns the paths of calls that lead to a module. For a local one that takes a search of the repository,
// which is made only if -r names a call.
func (w *Workspace) callsTo(module *env.Module) (paths []string) {
	if module.Installed != nil || w.calledFor() == nil {
		return module.Installed.CallPaths()
	}
	budget := maxCalls
	var climb func(m *env.Module, below string)
	climb = func(m *env.Module, below string) {
		for _, caller := range m.Callers() {
			if budget--; budget < 0 || strings.Count(below, ".") > maxCallDepth {
				return
			}
			if path := caller.Call.Name + below; w.mayBePlanned(caller.Module) {
				paths = append(paths, path)
			} else {
				climb(caller.Module, "."+path)
			}
		}
	}
	climb(module, "")
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// mayBePlanned reports whether a plan's addresses may start at a module. An example may call a root too.
func (w *Workspace) mayBePlanned(m *env.Module) bool {
	return len(m.Callers()) == 0 || m.Path == w.Repository.Cwd || m.HasBackend()
}

// addCalled reaches the local modules that -r names, which may lie outside the directories that were walked.
func (d *discovery) addCalled() {
	globs := d.calledFor()
	if globs == nil {
		return
	}
	for _, root := range slices.Collect(maps.Values(d.found)) {
		if !d.isWalked(root.Path) {
			continue
		}
		for _, node := range d.Repository.Open(root.Listing).Tree().Descendants() {
			if node.Err == nil && !node.IsForeign() && policy.MatchCall(globs, node.Key) &&
				!d.isWalked(node.Module.Path) {
				d.sources = append(d.sources, node.Module.Path)
				d.reach(node.Module.Path)
				d.add(&directory{Listing: node.Module.Listing, named: node.Module.FileNames()})
			}
		}
	}
}

// checkOtherCalls refuses to edit a local module for the call that -r singles out, if others lead there too.
func (m *Module) checkOtherCalls(p *edit.Proposal) error {
	if p == nil || p.Changes == nil || p.Resource == nil || m.Installed != nil {
		return nil
	}
	var others []string
	for _, call := range m.calls {
		if address := p.Resource.Local().In(call); !m.Selector.SelectsIn([]string{call}, address.Type, address.Name) {
			others = append(others, address.String())
		}
	}
	if others == nil {
		return nil
	}
	return outcome.Refuse("this is a local module, so the edit would also reach "+source.FirstFew(others, 3),
		fmt.Sprintf("to edit it for every caller, pass -r %s and the target %s; "+
			"docs/conditional.md shows how to ignore for one",
			p.Resource.Address(), outcome.ShellPath(m.Dir)))
}
