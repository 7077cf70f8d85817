package workspace

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
)

// survey holds the module calls of a whole repository, whatever the run's
// targets are, so that no finding depends on which files were named.
type survey struct {
	modules      []*Module           // those that make calls
	callers      map[string][]Caller // by the path of a local module
	foreignCalls func() []foreignCall
}

// Caller is a module block with a local source, and the module that holds it.
type Caller struct {
	Module *Module
	Call   *ModuleCall
}

// Callers returns the calls to the module from its repository or, outside of
// one, from below the current directory or the target. The first use reads all of that.
func (m *Module) Callers() []Caller { return m.survey().callers[m.path] }

func (m *Module) survey() *survey {
	w, top := m.workspace, repositoryOf(m.path)
	for _, tree := range w.trees {
		if top == "" && within(m.path, tree) && filepath.Dir(tree) != tree {
			top = tree
		}
	}
	top = cmp.Or(top, m.path)
	found, _ := w.surveys.Get(top, func() (*survey, error) { return w.survey(top), nil })
	return found
}

func (w *Workspace) survey(top string) *survey {
	found := &survey{callers: map[string][]Caller{}}
	// A run of its own keeps the flags, the progress line and what may be edited apart.
	apart := &Workspace{Options: Options{Catalog: w.Catalog}, cwd: w.cwd, trees: []string{top}}
	_, _ = apart.surveys.Get(top, func() (*survey, error) { return found, nil }) // for the callers' callers
	var mutex sync.Mutex
	_, _ = apart.Run([]string{w.display(top)}, func(m *Module, _ *outcome.Outcome) {
		if blocks, _ := m.Find("module", "module"); len(blocks) > 0 {
			mutex.Lock()
			defer mutex.Unlock()
			found.modules = append(found.modules, m)
		}
	})
	found.foreignCalls = sync.OnceValue(found.readForeignCalls)
	slices.SortFunc(found.modules, func(a, b *Module) int { return cmp.Compare(a.path, b.path) })
	for i, calls := range parallel.Map(found.modules, (*Module).localCalls) {
		for _, call := range calls {
			m := found.modules[i]
			if path, err := filepath.EvalSymlinks(filepath.Join(m.path, filepath.FromSlash(call.Source))); err == nil {
				found.callers[path] = append(found.callers[path], Caller{m, call})
			}
		}
	}
	return found
}

func (s *survey) readForeignCalls() []foreignCall {
	roots := slices.DeleteFunc(slices.Clone(s.modules), func(m *Module) bool { return s.callers[m.path] != nil })
	return slices.Concat(parallel.Map(roots, (*Module).foreignCalls)...)
}

func (m *Module) localCalls() []*ModuleCall {
	if blocks, _ := m.Find("module", "./"); len(blocks) == 0 {
		return nil // spares the parse
	}
	calls, _ := m.Calls()
	return slices.DeleteFunc(slices.Clone(calls), func(call *ModuleCall) bool { return !call.IsLocal() })
}
