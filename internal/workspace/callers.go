package workspace

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
)

// callerIndex holds the module calls of a whole repository, whatever the run's
// targets are, so that no finding depends on which files were named. It keeps
// paths and opens a module again when asked, since a monorepo's are too many to hold.
type callerIndex struct {
	project      *config.Project
	directories  []string
	mayCall      map[string][]string // the directories that name a local module, by its path
	modules      parallel.Memo[string, *config.Module]
	callers      parallel.Memo[string, []config.Caller]
	foreignCalls func() []*config.Node
	units        map[string][]*config.Unit // by the path of their root module
	// unfollowed holds the units whose source only Terragrunt can work out, and
	// overriding those that hold an override of tfignore's.
	unfollowed, overriding []*config.Unit
}

// CallersOf returns the calls to a module from its repository or, outside of one,
// from below the current directory or the target.
func (w *Workspace) CallersOf(m *config.Module) []config.Caller {
	return w.indexFor(m.Path).callersOf(m.Path)
}

func (w *Workspace) indexFor(dir string) *callerIndex {
	top := repositoryOf(dir)
	for _, tree := range w.trees {
		if top == "" && config.Within(dir, tree) && filepath.Dir(tree) != tree {
			top = tree
		}
	}
	top = cmp.Or(top, dir)
	found, _ := w.indexes.Get(top, func() (*callerIndex, error) { return w.indexCallers(top), nil })
	return found
}

func (w *Workspace) indexCallers(top string) *callerIndex {
	// A run of its own keeps the flags, the progress line and what may be edited apart.
	apart := newAt(Options{Catalog: w.Catalog, FS: w.FS}, w.project.Cwd, top)
	apart.isIndex = true
	found := &callerIndex{project: apart.project, mayCall: map[string][]string{}, units: map[string][]*config.Unit{}}
	found.foreignCalls = sync.OnceValue(found.readForeignCalls)
	_, _ = apart.indexes.Get(top, func() (*callerIndex, error) { return found, nil }) // for the callers' callers
	var mutex sync.Mutex
	_, _ = apart.Run([]string{w.project.Display(top)}, func(m *Module, _ *outcome.Outcome) {
		var named []string
		for _, address := range sourceCandidates(m.Module, "./") {
			named = append(named, m.LocalPath(address))
		}
		mutex.Lock()
		defer mutex.Unlock()
		found.directories = append(found.directories, m.Path)
		for _, path := range named {
			found.mayCall[path] = append(found.mayCall[path], m.Path)
		}
	})
	slices.Sort(found.directories)
	for _, unit := range apart.units {
		if found.units[unit.SourceDir] = append(found.units[unit.SourceDir], unit); unit.Kind == config.UnknownSource {
			found.unfollowed = append(found.unfollowed, unit)
		}
		if unit.Overrides() != nil {
			found.overriding = append(found.overriding, unit)
		}
	}
	return found
}

// sourceCandidates returns every local address that a string in a module block
// spells. Most blocks need no parse for that, and the real calls are sorted out later.
func sourceCandidates(m *config.Module, word string) []string {
	blocks, _ := m.Find("module", word)
	var texts []string
	for _, block := range blocks {
		if block.Mentions(`\`) || block.Mentions("<<") { // JSON, an escape or a heredoc
			texts = append(texts, block.Literal("source"))
		} else {
			texts = append(texts, strings.Split(string(block.Text), `"`)...)
		}
	}
	if slices.ContainsFunc(m.Files, mayComputeSource) {
		calls, _ := m.Calls()
		for _, call := range calls {
			texts = append(texts, call.Source)
		}
	}
	texts = slices.DeleteFunc(texts, func(text string) bool { return !config.IsLocalSource(text) })
	slices.Sort(texts)
	return slices.Compact(texts)
}

// mayComputeSource looks for a line such as source = local.x or source = "${var.x}/y".
func mayComputeSource(file *config.File) bool {
	for rest, calls := file.Source(), bytes.Contains(file.Source(), []byte("module")); calls; {
		before, after, found := bytes.Cut(rest, []byte("source"))
		if !found {
			break
		}
		rest = after
		line, _, _ := bytes.Cut(after, []byte("\n"))
		value, assigned := bytes.CutPrefix(bytes.TrimSpace(line), []byte("="))
		if assigned && !bytes.HasSuffix(before, []byte("re")) && !bytes.HasSuffix(before, []byte("_")) &&
			(bytes.Contains(value, []byte("var.")) || bytes.Contains(value, []byte("local."))) {
			return true
		}
	}
	return false
}

// TextOf works out a string from variables and locals, or returns "".
func (w *Workspace) TextOf(m *config.Module, expr hcl.Expression) string {
	text, _ := evaluate.Text(evaluate.Likely(m).Value(expr))
	return text
}

func (s *callerIndex) callersOf(path string) []config.Caller {
	found, _ := s.callers.Get(path, func() (callers []config.Caller, _ error) {
		for _, dir := range slices.Compact(slices.Sorted(slices.Values(s.mayCall[path]))) {
			m, err := s.modules.Get(dir, func() (*config.Module, error) { return s.project.OpenDir(s.project.Display(dir), dir) })
			if err != nil {
				continue
			}
			calls, _ := m.Calls()
			for _, call := range calls {
				if m.LocalPath(call.Source) == path {
					callers = append(callers, config.Caller{Module: m, Call: call})
				}
			}
		}
		return callers, nil
	})
	return found
}

func (s *callerIndex) readForeignCalls() []*config.Node {
	return slices.Concat(parallel.Map(s.directories, func(path string) []*config.Node {
		if s.callersOf(path) != nil {
			return nil // only a root module is initialised
		}
		m, err := s.project.OpenDir(s.project.Display(path), path)
		if err != nil {
			return nil
		}
		return foreignCalls(m)
	})...)
}

// Roots returns the directories from which a local module is planned: the root
// modules and units of its repository that reach it, less those that are excluded. A module
// that nothing calls is its own root. The paths are absolute, with links resolved.
func (m *Module) Roots() []string {
	var roots []string
	seen := map[string]bool{m.Path: true}
	for queue := []*config.Module{m.Module}; len(queue) > 0; queue = queue[1:] {
		callers, units := queue[0].Callers(), m.workspace.unitRoots(queue[0])
		if roots = append(roots, units...); len(callers)+len(units) == 0 && !m.workspace.excludesModule(queue[0]) {
			roots = append(roots, queue[0].Path)
		}
		for _, caller := range callers {
			if !seen[caller.Module.Path] {
				seen[caller.Module.Path], queue = true, append(queue, caller.Module)
			}
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

func (w *Workspace) excludesModule(module *config.Module) bool {
	m, err := w.admit(module, func(*config.File) bool { return true })
	return err == nil && !m.HasTarget()
}
