package env

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/internal/walk"
)

// index is what is known of one repository as a whole. Each part is read on first use. It keeps paths and opens a
// module again when asked, since a monorepo's are too many to hold.
type index struct {
	*Repository
	tree *walk.Tree
	// mayCall holds the directories that name a local module, by its path.
	mayCall func() map[string][]string
	// These hold the directories that mention ignore_changes, and those that may read files.
	withEntries, fileReaders func() []string
	// linkers holds the directories that link to a file, by its path.
	linkers      func() map[string][]string
	foreignCalls func() []*Node
	units        func() units
	components   func() map[string][]*Environment // by the path of their module
	declared     func() declarations
	settings     func() map[string][]string  // by the nearest directory with code or a unit, or by ""
	listed       func() map[string]*walk.Dir // by path
	callers      parallel.Memo[string, []Caller]
	calls        parallel.Memo[string, map[string][]Caller]
	unitReads    parallel.Memo[string, *form.Builder] // which has read the inputs of the unit at a path
	own, roots   parallel.Memo[string, []*Environment]
}

// units sorts a repository's Terragrunt units.
type units struct {
	bySource map[string][]*terragrunt.Unit
	// unfollowed holds those whose source only Terragrunt can work out.
	all, unfollowed []*terragrunt.Unit
}

// indexAround returns the index of a directory's git repository or, outside of one, of the tree that holds it.
// That takes in the repository's hidden directories, and one that git ignores if the directory lies in it.
func (r *Repository) indexAround(dir string) *index {
	top := r.tops.Value(dir, func() string { return files.RepositoryOf(dir) })
	isInGit := top != ""
	for _, tree := range r.Trees {
		if top == "" && files.Within(dir, tree) && filepath.Dir(tree) != tree {
			top = tree
		}
	}
	top = cmp.Or(top, dir)
	x := r.indexAt(top, func() *walk.Tree {
		if r.Hurried {
			return &walk.Tree{}
		}
		return r.Walk(r.Display(top), top).Entering(r.Project,
			func(_ string, isIgnored bool) bool { return isInGit && !isIgnored })
	})
	for passed := x.tree.PassedAround(dir); passed != ""; passed = x.tree.PassedAround(dir) {
		x = r.indexAt(top+"\x00"+passed, func() *walk.Tree {
			return x.tree.Entering(r.Project, func(path string, _ bool) bool { return path == passed })
		})
	}
	return x
}

func (r *Repository) indexAt(key string, list func() *walk.Tree) *index {
	found, _ := r.indexes.Get(key, func() (*index, error) {
		x := &index{Repository: r, tree: list()}
		x.mayCall, x.linkers = sync.OnceValue(x.readCalls), sync.OnceValue(x.readLinks)
		x.foreignCalls, x.units = sync.OnceValue(x.readForeignCalls), sync.OnceValue(x.readUnits)
		x.components, x.declared = sync.OnceValue(x.readComponents), sync.OnceValue(x.readDeclarations)
		x.settings, x.listed = sync.OnceValue(x.listSettings), sync.OnceValue(x.listPaths)
		x.withEntries = x.where(func(m *Module) bool { return m.Mentions("ignore_changes") })
		x.fileReaders = x.where((*Module).mayReadFiles)
		return x, nil
	})
	return found
}

func (m *Module) index() *index { return m.Repository.indexAround(m.Path) }

func (x *index) readCalls() map[string][]string {
	named := parallel.Map(x.tree.Dirs, func(dir *walk.Dir) []string {
		addresses := x.addresses.Value(dir.Path, func() []string { return x.openAhead(dir.Listing).readAddresses() })
		return lists.Map(addresses, func(address string) string { return x.pathOf(dir.Path, address) })
	})
	mayCall := map[string][]string{}
	for i, dir := range x.tree.Dirs {
		for _, path := range named[i] {
			mayCall[path] = append(mayCall[path], dir.Path)
		}
	}
	return mayCall
}

// where returns a function that finds, once, the directories of whose module something holds.
func (x *index) where(holds func(*Module) bool) func() []string {
	return sync.OnceValue(func() []string {
		return slices.Concat(parallel.Map(x.tree.Dirs, func(dir *walk.Dir) []string {
			if holds(x.openAhead(dir.Listing)) {
				return []string{dir.Path}
			}
			return nil
		})...)
	})
}

func (x *index) readUnits() units {
	found := units{all: x.Units.Units(x.tree.UnitFiles()), bySource: map[string][]*terragrunt.Unit{}}
	for _, unit := range found.all {
		found.bySource[unit.SourceDir] = append(found.bySource[unit.SourceDir], unit)
		if unit.Kind == terragrunt.UnknownSource {
			found.unfollowed = append(found.unfollowed, unit)
		}
	}
	return found
}

// Caller is a module block with a local source, and the module that holds it.
type Caller struct {
	Module *Module
	Call   *config.ModuleCall
}

// Callers returns the calls to the module. The first use reads its whole repository.
func (m *Module) Callers() []Caller { return m.index().callersOf(m.Path) }

func (x *index) callersOf(path string) []Caller {
	found, _ := x.callers.Get(path, func() (callers []Caller, _ error) {
		for _, dir := range slices.Compact(slices.Sorted(slices.Values(x.mayCall()[path]))) {
			callers = append(callers, x.callsIn(dir)[path]...)
		}
		return callers, nil
	})
	return found
}

// callsIn sorts a directory's local calls by the path of their module, once for all of those.
func (x *index) callsIn(dir string) map[string][]Caller {
	return x.calls.Value(dir, func() map[string][]Caller {
		m, err := x.ModuleAt(dir)
		if err != nil {
			return nil
		}
		byPath := map[string][]Caller{}
		calls, _ := m.Calls()
		for _, call := range calls {
			path := x.pathOf(dir, m.SourceOf(call))
			byPath[path] = append(byPath[path], Caller{m, call})
		}
		return byPath
	})
}

// pathOf is config.Module.LocalPath. A walk follows no link, so the paths that it has listed are resolved already.
func (x *index) pathOf(dir, address string) string {
	if !config.IsLocalSource(address) {
		return ""
	}
	path := filepath.Join(dir, filepath.FromSlash(address))
	if x.listed()[path] != nil {
		return path
	}
	resolved, _ := x.ResolveCalled(path)
	return resolved
}

func (x *index) listPaths() map[string]*walk.Dir {
	listed := make(map[string]*walk.Dir, len(x.tree.Dirs))
	for _, dir := range x.tree.Dirs {
		listed[dir.Path] = dir
	}
	return listed
}

// IsProxy reports whether one of the module's provider blocks only stands for a caller's. Anything written into it
// would cut the module off from that one.
func (m *Module) IsProxy(block *config.ProviderBlock) bool {
	return block.IsEmpty() && (m.Repository.Hurried || len(m.Callers()) > 0)
}

// AllUnits returns the Terragrunt units of the module's repository.
func (m *Module) AllUnits() []*terragrunt.Unit { return m.index().units().all }

// AllForeignCalls returns the calls to modules that init installs, below every root of the module's repository.
func (m *Module) AllForeignCalls() []*Node { return m.index().foreignCalls() }

func (x *index) readForeignCalls() []*Node {
	return slices.Concat(parallel.Map(x.tree.Dirs, func(dir *walk.Dir) []*Node {
		if x.callersOf(dir.Path) != nil {
			return nil // only a root module is initialised
		}
		return x.wrap(x.Project.Open(dir.Listing)).ForeignCalls()
	})...)
}

// SharersOf names the other directories of the repository that hold one of the module's files too, through a link.
func (m *Module) SharersOf(file *config.File) (dirs []string) {
	target, err := m.Project.FS.Resolve(file.Path)
	if err != nil || m.Installed != nil {
		return nil
	}
	sharers := m.index().linkers()[target]
	if files.IsLoaded(filepath.Base(target)) {
		sharers = append([]string{filepath.Dir(target)}, sharers...)
	}
	for _, dir := range sharers {
		if dir != m.Path {
			dirs = append(dirs, m.Project.Display(dir))
		}
	}
	return dirs
}

func (x *index) readLinks() map[string][]string {
	linkers := map[string][]string{}
	for _, dir := range x.tree.Dirs {
		for _, name := range dir.Links() {
			target, _ := x.FS.Resolve(filepath.Join(dir.Path, name)) // no module reads a link that leads nowhere
			linkers[target] = append(linkers[target], dir.Path)
		}
	}
	return linkers
}
