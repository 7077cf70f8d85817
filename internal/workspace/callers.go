package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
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
	linkers      func() map[string][]string // the directories that link to a file, by its path
	units        map[string][]*config.Unit  // by the path of their root module
	// unfollowed holds the units whose source only Terragrunt can work out, and
	// overriding those that hold an override of tfignore's.
	unfollowed, overriding []*config.Unit
}

// CallersOf returns the calls to a module from its repository or, outside of one,
// from below the current directory or the target.
func (w *Workspace) CallersOf(m *config.Module) []config.Caller {
	return w.indexFor(m.Path).callersOf(m.Path)
}

// topOf returns the directory below which the callers of a module are looked for.
func (w *Workspace) topOf(dir string) string {
	top := repositoryOf(dir)
	for _, tree := range w.trees {
		if top == "" && config.Within(dir, tree) && filepath.Dir(tree) != tree {
			top = tree
		}
	}
	return cmp.Or(top, dir)
}

// Each module that waits for the rest of the run stays in memory, so only this many do.
const maxWaiting = 200

func (w *Workspace) indexFor(dir string) *callerIndex {
	top := w.topOf(dir)
	// The run reads these directories anyway, so it goes on with them first and no file is read twice.
	if slices.Contains(w.walked, top) && w.visitRest != nil && w.waiting.Add(1) <= maxWaiting {
		w.visitRest()
	}
	found, _ := w.indexes.Get(top, func() (*callerIndex, error) { return w.indexCallers(top), nil })
	return found
}

// A quick run is one on named files in at most fewDirectories. It reads a repository for
// callers only if that has at most smallRepository directories.
const (
	fewDirectories  = 50
	smallRepository = 500
)

// KnowsCallersOf is false if a quick run would have to read a large repository for them.
func (w *Workspace) KnowsCallersOf(m *config.Module) bool {
	if !w.Quick || len(w.walked) > 0 || w.Total.Load() > fewDirectories {
		return true
	}
	top := w.topOf(m.Path)
	isSmall, _ := w.small.Get(top, func() (bool, error) { return hasAtMost(smallRepository, top), nil })
	if !isSmall {
		w.unsearched.Store(m.Dir, true)
	}
	return isSmall
}

func hasAtMost(directories int, top string) bool {
	for queue := []string{top}; len(queue) > 0 && directories >= 0; queue = queue[1:] {
		entries, _ := os.ReadDir(queue[0]) // the search itself passes over such a directory too
		for _, entry := range entries {
			if entry.IsDir() && entry.Name()[0] != '.' {
				queue, directories = append(queue, filepath.Join(queue[0], entry.Name())), directories-1
			}
		}
	}
	return directories >= 0
}

// localAddresses asks a module once, whether the run or the search for callers comes first.
func (w *Workspace) localAddresses(path string, open func() *config.Module) []string {
	found, ok := w.addresses.Load(path)
	if !ok {
		found = open().LocalAddresses()
		w.addresses.Store(path, found)
	}
	return found.([]string)
}

func (w *Workspace) indexCallers(top string) *callerIndex {
	// A run of its own keeps the flags, the progress line and what may be edited apart.
	apart := newAt(Options{Catalog: w.Catalog, FS: w.FS}, w.project.Cwd, top)
	apart.isIndex = true
	found := &callerIndex{project: apart.project, mayCall: map[string][]string{}, units: map[string][]*config.Unit{}}
	found.foreignCalls = sync.OnceValue(found.readForeignCalls)
	_, _ = apart.indexes.Get(top, func() (*callerIndex, error) { return found, nil }) // for the callers' callers
	directories, units := w.directories, w.units
	if !slices.Equal(w.walked, []string{top}) || len(w.Exclude) > 0 || w.Modules != nil || len(w.units) > 0 {
		directories, _, _ = apart.discover(context.Background(), []string{w.project.Display(top)})
		units = apart.units
	}
	named := parallel.Map(directories, func(dir *directory) (paths []string) {
		open := sync.OnceValue(func() *config.Module { return apart.project.Open(dir.Listing) })
		for _, address := range w.localAddresses(dir.Path, open) {
			path := filepath.Join(dir.Path, filepath.FromSlash(address))
			if !w.isListed(path) { // a walk follows no link, so its paths are resolved
				path = open().LocalPath(address)
			}
			paths = append(paths, path)
		}
		return paths
	})
	for i, dir := range directories {
		found.directories = append(found.directories, dir.Path)
		for _, path := range named[i] {
			found.mayCall[path] = append(found.mayCall[path], dir.Path)
		}
	}
	slices.Sort(found.directories)
	found.linkers = sync.OnceValue(func() map[string][]string {
		linkers := map[string][]string{}
		for _, dir := range directories {
			for _, file := range apart.project.Open(dir.Listing).Files {
				if file.IsLink {
					target, _ := w.FS.Resolve(file.Path) // no module reads a link that leads nowhere
					linkers[target] = append(linkers[target], dir.Path)
				}
			}
		}
		return linkers
	})
	for _, unit := range units {
		if found.units[unit.SourceDir] = append(found.units[unit.SourceDir], unit); unit.Kind == config.UnknownSource {
			found.unfollowed = append(found.unfollowed, unit)
		}
		if unit.Overrides() != nil {
			found.overriding = append(found.overriding, unit)
		}
	}
	return found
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

// SharersOf names the other directories of the repository that hold one of the module's files too, through a link.
func (m *Module) SharersOf(file *config.File) (dirs []string) {
	target, err := m.Project.FS.Resolve(file.Path)
	if err != nil || m.Installed != nil {
		return nil
	}
	index := m.workspace.indexFor(m.Path)
	sharers := index.linkers()[target]
	if config.IsLoaded(filepath.Base(target)) {
		sharers = append([]string{filepath.Dir(target)}, sharers...)
	}
	for _, dir := range sharers {
		if dir != m.Path {
			dirs = append(dirs, m.Project.Display(dir))
		}
	}
	return dirs
}

// Roots returns the directories from which a local module is planned: the root
// modules and units of its repository that reach it, less those that are excluded. A module
// that nothing calls is its own root. The paths are absolute, with links resolved.
func (m *Module) Roots(ctx context.Context) []string {
	var roots []string
	seen := map[string]bool{m.Path: true}
	for queue := []*config.Module{m.Module}; len(queue) > 0; queue = queue[1:] {
		callers, units := queue[0].Callers(), m.workspace.unitRoots(ctx, queue[0])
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
