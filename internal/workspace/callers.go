package workspace

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
)

// survey holds the module calls of a whole repository, whatever the run's
// targets are, so that no finding depends on which files were named. It keeps
// paths and opens a module again when asked, since a monorepo's are too many to hold.
type survey struct {
	workspace    *Workspace
	directories  []string
	mayCall      map[string][]string // the directories that name a local module, by its path
	modules      parallel.Memo[string, *Module]
	callers      parallel.Memo[string, []Caller]
	foreignCalls func() []foreignCall
}

// Caller is a module block with a local source, and the module that holds it.
type Caller struct {
	Module *Module
	Call   *ModuleCall
}

// Callers returns the calls to the module from its repository or, outside of
// one, from below the current directory or the target. The first use reads all of that.
func (m *Module) Callers() []Caller { return m.survey().callersOf(m.path) }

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
	// A run of its own keeps the flags, the progress line and what may be edited apart.
	apart := &Workspace{Options: Options{Catalog: w.Catalog}, cwd: w.cwd, trees: []string{top}}
	found := &survey{workspace: apart, mayCall: map[string][]string{}}
	found.foreignCalls = sync.OnceValue(found.readForeignCalls)
	_, _ = apart.surveys.Get(top, func() (*survey, error) { return found, nil }) // for the callers' callers
	var mutex sync.Mutex
	_, _ = apart.Run([]string{w.display(top)}, func(m *Module, _ *outcome.Outcome) {
		named := m.mayCall()
		mutex.Lock()
		defer mutex.Unlock()
		found.directories = append(found.directories, m.path)
		for _, path := range named {
			found.mayCall[path] = append(found.mayCall[path], m.path)
		}
	})
	slices.Sort(found.directories)
	return found
}

// mayCall returns every directory that a string in a module block names. Most
// blocks need no parse for that, and callersOf sorts out the real calls.
func (m *Module) mayCall() []string {
	blocks, _ := m.Find("module", "./")
	var texts, paths []string
	for _, block := range blocks {
		if block.Mentions(`\`) || block.Mentions("<<") { // JSON, an escape or a heredoc
			texts = append(texts, block.text("source"))
		} else {
			texts = append(texts, strings.Split(string(block.Text), `"`)...)
		}
	}
	texts = slices.DeleteFunc(texts, func(text string) bool { return !isLocal(text) })
	slices.Sort(texts)
	for _, text := range slices.Compact(texts) {
		paths = append(paths, m.localPath(text))
	}
	return paths
}

func (s *survey) open(path string) (*Module, error) {
	dir, err := listWhole(s.workspace.display(path), path)
	if err != nil {
		return nil, err
	}
	return s.workspace.open(dir)
}

func (s *survey) callersOf(path string) []Caller {
	found, _ := s.callers.Get(path, func() (callers []Caller, _ error) {
		for _, dir := range slices.Compact(slices.Sorted(slices.Values(s.mayCall[path]))) {
			m, err := s.modules.Get(dir, func() (*Module, error) { return s.open(dir) })
			if err != nil {
				continue
			}
			calls, _ := m.Calls()
			for _, call := range calls {
				if m.localPath(call.Source) == path {
					callers = append(callers, Caller{m, call})
				}
			}
		}
		return callers, nil
	})
	return found
}

func (s *survey) readForeignCalls() []foreignCall {
	return slices.Concat(parallel.Map(s.directories, func(path string) []foreignCall {
		if s.callersOf(path) != nil {
			return nil // only a root module is initialised
		}
		m, err := s.open(path)
		if err != nil {
			return nil
		}
		return m.foreignCalls()
	})...)
}

// localPath returns the directory that a call's source names, or "" for none.
func (m *Module) localPath(address string) string {
	if !isLocal(address) {
		return ""
	}
	path, _ := filepath.EvalSymlinks(filepath.Join(m.path, filepath.FromSlash(address)))
	return path
}
