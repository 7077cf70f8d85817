package since

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/walk"
)

// Compare returns what the entries keep from being applied. It covers the changes in some files and directories,
// together with the environments in them. Without any name, that is the current directory.
func (b *Base) Compare(ctx context.Context, named []string) Result {
	within := b.newSelection(named)
	result := b.revisions[0].compare(ctx, within)
	// In a merge, what one parent has already is no edit of this commit.
	for _, r := range b.revisions[1:] {
		result.keepShared(r.compare(ctx, within))
	}
	if b.alone != "" {
		return result.forAnyEnvironment()
	}
	return result
}

// selection holds the paths that a run was asked about. A file of code stands for its directory, without those below.
type selection struct {
	paths, dirs map[string]bool
	fs          files.FS
}

func (b *Base) newSelection(named []string) selection {
	s := selection{map[string]bool{}, map[string]bool{}, b.now.FS}
	if len(named) == 0 {
		named = []string{"."}
	}
	for _, name := range named {
		path, _ := b.now.Repository.Locate(name) // the run reports a missing target
		dir, _ := b.now.Repository.Locate(filepath.Dir(name))
		s.paths[path], s.paths[filepath.Join(dir, filepath.Base(name))] = true, true
		if base := filepath.Base(name); files.IsLoaded(base) || strings.HasSuffix(base, ".hcl") {
			s.dirs[dir] = true
		}
	}
	delete(s.paths, "")
	return s
}

func (s selection) holds(path string) bool {
	if s.dirs[path] || s.dirs[filepath.Dir(path)] && !s.fs.IsDir(path) {
		return true
	}
	for ; !s.paths[path]; path = filepath.Dir(path) {
		if filepath.Dir(path) == path {
			return false
		}
	}
	return true
}

func (r *revision) compare(ctx context.Context, within selection) Result {
	repository := r.now.Repository
	s := &search{revision: r, within: within, edited: map[string]bool{}, readers: map[string]bool{}}
	for path := range r.changed {
		if r.coversDeleted && !r.now.FS.Exists(path) {
			within.paths[path] = true
		}
		for _, dir := range repository.ModulesWith(r.top, path) {
			s.edited[dir], within.dirs[dir] = true, within.dirs[dir] || within.paths[path]
		}
	}
	s.selectsOther = slices.ContainsFunc(r.others, within.holds)
	edited := slices.Sorted(maps.Keys(s.edited))
	readers := s.codeReaders(edited)
	for _, dir := range readers {
		s.readers[dir] = true
	}
	result := s.compareAll(ctx, s.reached(slices.Concat(edited, readers)))
	s.countOverridden(ctx, edited, &result)
	for _, path := range r.commit.Submodules {
		if within.holds(path) && slices.ContainsFunc(repository.Walk(repository.Display(path), path).Dirs, hasCode) {
			result.skip(repository.Display(path),
				"a submodule has moved to another commit, and its code was not compared",
				"run tfignore check --since in the submodule")
		}
	}
	result.finish()
	return result
}

func isElsewhere(e *env.Environment) bool { return e.Unit != nil || e.Component != nil }

func hasCode(dir *walk.Dir) bool { return dir.Len() > 0 }

// search is what one run has been asked about one revision.
type search struct {
	*revision
	within selection
	// selectsOther is set if the run was asked about a changed file that is not code, which any module may read.
	selectsOther bool
	edited       map[string]bool // the directories whose code has changed
	readers      map[string]bool // those that may read that code as text, as with filemd5
}

// reached returns the environments that run the code in some directories, or may read another file that has changed.
func (s *search) reached(dirs []string) []*env.Environment {
	all := s.now.Repository.EnvironmentsOf(dirs)
	if len(s.others) > 0 {
		all = append(all, s.now.Repository.MayRead(s.top, s.others)...)
	}
	// A root may have lost its only sign of being one.
	isLost := func(path string) bool { return files.IsAutomatic(filepath.Base(path)) && !s.now.FS.Exists(path) }
	return append(all, s.appliedAlone(lists.Map(lists.Filter(s.others, isLost), filepath.Dir))...)
}

// appliedAlone takes for roots those of some directories that are only known to be called.
func (s *search) appliedAlone(dirs []string) (all []*env.Environment) {
	for _, dir := range dirs {
		if m, err := s.now.Repository.ModuleAt(dir); err == nil && len(m.Files) > 0 {
			all = append(all, m.IfAppliedAlone()...)
		}
	}
	return all
}

// compareAll takes the environments of one directory one after another, since they share its code.
func (s *search) compareAll(ctx context.Context, environments []*env.Environment) (result Result) {
	byDir, seen := map[string][]*env.Environment{}, map[[2]string]bool{}
	for _, e := range environments {
		if key := [2]string{e.Path, e.Name}; !seen[key] {
			seen[key], byDir[e.Path] = true, append(byDir[e.Path], e)
		}
	}
	for _, found := range parallel.Map(slices.Sorted(maps.Keys(byDir)), func(dir string) Result {
		r := &root{search: s, dir: dir, runsElsewhere: slices.ContainsFunc(byDir[dir], isElsewhere),
			trees: map[*env.Module]*env.Node{}, reaches: map[*env.Module]reach{},
			siblings: map[*env.Repository][]*env.Environment{}, isCounted: map[string]bool{}}
		for _, e := range append(byDir[dir], r.lost(byDir[dir][0])...) {
			if ctx.Err() == nil {
				r.compare(e)
			}
		}
		return r.result
	}) {
		result.merge(found)
	}
	return result
}

// root compares the environments of one directory.
type root struct {
	*search
	dir string
	// runsElsewhere is set where Terragrunt or a stack runs the code in another directory.
	runsElsewhere bool
	trees         map[*env.Module]*env.Node
	reaches       map[*env.Module]reach
	// isCounted holds the places of the calls that have been skipped.
	isCounted map[string]bool
	// siblings holds the environments of the directory, by the revision that has them.
	siblings map[*env.Repository][]*env.Environment
	result   Result
}

func (r *root) treeOf(m *env.Module) *env.Node {
	if r.trees[m] == nil {
		r.trees[m] = m.Tree()
	}
	return r.trees[m]
}

func (r *root) compare(e *env.Environment) {
	if r.now.ExcludesEnvironment(e) {
		return
	}
	now := r.now.Repository.RootOf(e)
	probe := r.after.NewBuilder()
	given(probe, e, now)
	if now == nil {
		if probe.HasMetEdit() && (r.within.holds(e.Path) || r.selectsOther) {
			r.compareUnread(e)
		}
		return
	}
	below := r.reachOf(r.treeOf(now))
	// A variable file that is gone or is a layer, and a new policy, do not show in today's inputs.
	isHidden := func(path string) bool {
		name := filepath.Base(path)
		return name == policy.FileName || files.IsVariables(name) && (!r.now.FS.Exists(path) ||
			e.VarFile() != "" && r.hasSibling(e, path))
	}
	if !below.hasAny(hasEntries|hasUnread) ||
		!below.hasAny(mayDiffer) && !probe.HasMetEdit() && !slices.ContainsFunc(r.others, isHidden) ||
		!below.hasAny(isSelected) && !r.within.holds(e.Path) && !r.selectsOther {
		return
	}
	r.compareWithEarlier(e, now)
}

func (r *root) compareWithEarlier(e *env.Environment, now *env.Module) {
	was, doubt := r.earlier(e)
	if was == nil {
		return
	}
	then := r.then.Repository.RootOf(was)
	if then == nil {
		r.compareUnread(e)
		return
	}
	if was.Unit != nil && e.Unit != nil && was.Path == e.Path &&
		!new(form.Comparer).Same(was.Unit.Generated(r.before.NewBuilder()), e.Unit.Generated(r.after.NewBuilder())) {
		r.result.skip(e.Dir, "a generate block writes other code than before, which was not compared",
			"tfignore audit shows the values that are not in force")
	}
	switch before, after := then.State(), now.State(); {
	case before != after && was.Path != e.Path:
		return // a directory that looks like one which is gone
	case before != after:
		doubt = "its backend now names another state"
	case was.Path != e.Path && (after == "" || e.Unit != nil):
		doubt = "the directory was " + was.Dir + ", which may have had another state"
	}
	switch {
	case doubt != "":
	case e.MayBeUnused:
		doubt = "it is edited only where none of the variable files is passed"
	case e.MayBeModule:
		doubt = "it is edited only if " + e.Dir + " is also applied by itself, which an environment block can say"
	case e.IsExample():
		doubt = "the variable file may only be an example"
	}
	r.compareReadings(pairing{was, e, then, now, doubt})
}

// given returns all that an environment adds to its root module's code: the inputs, and a unit's source and
// generated files.
func given(b *form.Builder, e *env.Environment, root *env.Module) *form.Form {
	parts := env.InputsIn(b, e, root)
	if e.Unit != nil {
		parts = append(parts, e.Unit.Source(b), e.Unit.Generated(b))
	}
	return b.List(parts...)
}

// compareUnread counts a unit whose inputs or source have changed, and whose code is not at hand.
func (r *root) compareUnread(e *env.Environment) {
	was, _ := r.earlier(e)
	if was == nil || e.Unit == nil {
		return
	}
	if !new(form.Comparer).Same(given(r.before.NewBuilder(), was, nil), given(r.after.NewBuilder(), e, nil)) {
		r.result.skip(e.Dir, "an edited Terragrunt unit was not compared, since the code of its source is not at hand",
			"run terragrunt init there first")
	}
}
