// Package env knows who calls a module, which environments run it, and which values its variables have in each.
// No other package works out any of these.
package env

import (
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/internal/walk"
)

// Repository is the code of one run, at one revision. It looks at a whole git repository whatever the run's targets
// are, so that no result depends on which files were named. It is safe for concurrent use once the run has begun.
type Repository struct {
	*config.Project
	Policies *policy.Finder
	Units    *terragrunt.Reader
	// CutOffs gathers the expressions that took too much work.
	CutOffs evaluate.CutOffs
	// Trees holds the directories below which callers are looked for outside of a git repository. The last wins.
	Trees []string
	// Preferred holds lists of globs that pick the name of an installed module which several calls share.
	Preferred [][]string
	// Hurried keeps a run from searching the repository. What callers and environments give a module is then unknown.
	Hurried bool

	// plannedFiles holds the paths of the variable files that plans were given, by their root.
	plannedFiles map[string][]string

	// These three are set by Precede.
	hasOtherFiles bool
	later         *Repository
	differs       func(*config.File) bool

	tops      parallel.Memo[string, string] // of the git repository around each directory
	walks     parallel.Memo[string, *walk.Tree]
	indexes   parallel.Memo[string, *index]
	addresses parallel.Memo[string, []string] // the local ones that each directory may call
	modules   parallel.Memo[string, *Module]
	values    parallel.Memo[string, map[string]hcl.Expression]

	mutex      sync.Mutex
	readAhead  map[string]*Module // by path
	aheadBytes int
	unfollowed map[string]bool
}

// New reads nothing yet.
func New(project *config.Project) *Repository {
	return &Repository{Project: project, Policies: &policy.Finder{View: project.View},
		Units: &terragrunt.Reader{Files: form.Files{View: project.View}}, Trees: []string{project.Cwd},
		readAhead: map[string]*Module{}, unfollowed: map[string]bool{}, plannedFiles: map[string][]string{}}
}

// Walk lists the tree at a path once, for the run and for the search for callers.
func (r *Repository) Walk(name, path string) *walk.Tree {
	if r.later != nil && !r.hasOtherFiles {
		return r.later.Walk(name, path)
	}
	tree, _ := r.walks.Get(name+"\x00"+path, func() (*walk.Tree, error) {
		return walk.From(r.Project, name, path, nil), nil
	})
	return tree
}

// Module is a module together with what lies around it.
type Module struct {
	*config.Module
	Repository *Repository
	code       *evaluate.Code
	bare       func() evaluate.Scope
	instances  func() []Instance
	asRoot     func() []*shared
}

func (r *Repository) wrap(opened *config.Module) *Module {
	m := &Module{Module: opened, Repository: r, code: evaluate.Read(opened, &r.CutOffs)}
	m.bare, m.instances = sync.OnceValue(m.code.WithoutInputs), sync.OnceValue(m.findInstances)
	m.asRoot = sync.OnceValue(m.rootInstances)
	return m
}

// Open returns the module of a directory. It has Terragrunt's files laid over it if it was reached through a unit
// that overrides it.
func (r *Repository) Open(listing config.Listing) *Module {
	if listing.Installed != nil {
		return r.OpenPlanned(listing)
	}
	r.mutex.Lock()
	ahead := r.readAhead[listing.Path]
	delete(r.readAhead, listing.Path)
	r.mutex.Unlock()
	if ahead != nil && ahead.Dir == listing.Dir {
		return ahead
	}
	return r.wrap(r.Project.Open(listing))
}

// OpenPlanned returns the module as a plan sees it, with the files that Terragrunt lays over a unit's code.
func (r *Repository) OpenPlanned(listing config.Listing) *Module {
	return r.wrap(r.Project.OpenPlanned(listing))
}

// ModuleAt returns the module of a directory, the same one each time. It stays in memory, so a run over many
// directories uses Open.
func (r *Repository) ModuleAt(path string) (*Module, error) {
	return r.modules.Get(path, func() (*Module, error) {
		listing, _, err := r.List(r.Display(path), path)
		if err != nil {
			return nil, err
		}
		opened := r.Project.Open(listing)
		if ahead := r.ahead(path); ahead != nil {
			opened.Share(ahead.Module, nil)
		} else if r.later != nil {
			if later, err := r.later.ModuleAt(path); err == nil {
				opened.Share(later.Module, r.differs)
			}
		}
		return r.wrap(opened), nil
	})
}

// Precede makes the repository an earlier revision of another, so that a file which does not differ is read once.
// Unless it has other files, a directory is listed once too.
func (r *Repository) Precede(later *Repository, hasOtherFiles bool, differs func(*config.File) bool) {
	r.later, r.hasOtherFiles, r.differs = later, hasOtherFiles, differs
}

// maxAheadBytes bounds the files that wait in memory between the search for callers and their own turn in the run.
const maxAheadBytes = 32 << 20

// openAhead reads a module for a search of the repository, and saves the run and the next search from doing so again.
func (r *Repository) openAhead(listing config.Listing) *Module {
	if ahead := r.ahead(listing.Path); ahead != nil {
		return ahead
	}
	m := r.wrap(r.Project.Open(listing))
	m.KeepAhead()
	return m
}

// KeepAhead holds the module for the next Open of its directory, and reports whether there was room.
func (m *Module) KeepAhead() bool {
	r, size := m.Repository, 0
	for _, file := range m.Files {
		size += len(file.Source())
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.aheadBytes += size; r.aheadBytes > maxAheadBytes {
		return false
	}
	r.readAhead[m.Path] = m
	return true
}

func (r *Repository) ahead(path string) *Module {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.readAhead[path]
}

// ListInstalled is config.Project.ListInstalled under the name that the flags ask for, or else the policy.
func (r *Repository) ListInstalled(installed config.Installation) (config.Listing, error) {
	candidates, preferred := installed.SharedBy, slices.Clip(r.Preferred)
	if governing, err := r.Policies.For(installed.Root); err == nil {
		for _, rule := range governing.Rules {
			preferred = append(preferred, rule.Modules)
		}
	}
	for _, globs := range preferred {
		isOther := func(call string) bool { return !policy.MatchCall(globs, call) }
		if matching := slices.DeleteFunc(slices.Clone(candidates), isOther); len(matching) > 0 {
			candidates = matching
		}
	}
	if !slices.Contains(candidates, installed.Key) {
		installed.Key = candidates[0]
	}
	return r.Project.ListInstalled(installed)
}

// Unfollowed names the units that may have mattered to an answer, and whose source only Terragrunt can work out.
func (r *Repository) Unfollowed() []string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Sorted(maps.Keys(r.unfollowed))
}
