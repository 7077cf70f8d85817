package env

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
)

// ReadAll searches the repository around a directory now, where the first question about callers would.
func (r *Repository) ReadAll(dir string) { r.indexAround(dir).mayCall() }

// ModulesWith returns the directories that load a file as code, be it through a link.
func (r *Repository) ModulesWith(top, path string) []string {
	dirs := r.indexAround(top).linkers()[path]
	if files.IsConfig(filepath.Base(path)) {
		return append([]string{filepath.Dir(path)}, dirs...)
	}
	return dirs
}

// MayRead returns the environments in which some files that are not code might feed an entry: the units, those that
// run a module with entries, and those that run the code nearest above a file, which may call installed modules.
func (r *Repository) MayRead(top string, paths []string) (all []*Environment) {
	x := r.indexAround(top)
	dirs := slices.Clone(x.withEntries())
	for _, path := range paths {
		dirs = append(dirs, r.HomeOf(top, path))
	}
	for _, unit := range x.units().all {
		all = append(all, x.ofUnit(unit)...)
	}
	return append(all, r.EnvironmentsOf(lists.Sorted(dirs))...)
}

// HomeOf returns the nearest directory above a file that has code, or else the repository's top.
func (r *Repository) HomeOf(top, path string) string {
	listed := r.indexAround(top).listed()
	for (listed[path] == nil || listed[path].Len() == 0) && path != top && files.Within(path, top) {
		path = filepath.Dir(path)
	}
	return path
}

// EnvironmentsOf returns those that run any of the modules in some directories, or may. It leaves out a directory
// without code.
func (r *Repository) EnvironmentsOf(dirs []string) []*Environment {
	return slices.Concat(parallel.Map(dirs, func(dir string) (all []*Environment) {
		if terragrunt.IsUnit(r.FS, dir) { // Terragrunt lays the unit's files over its source
			all = r.EnvironmentsLike(&Environment{}, dir)
		}
		if m, err := r.ModuleAt(dir); err == nil && len(m.Files) > 0 {
			all = append(all, m.Environments()...)
			for _, above := range m.withCallers() {
				if alone := above.IfAppliedAlone(); alone != nil && above.mayBeRoot() {
					all = append(all, alone...)
				}
			}
		}
		return all
	})...)
}

// IfAppliedAlone returns the environment that a module would have as a root, or nil if it is known to be one.
func (m *Module) IfAppliedAlone() []*Environment {
	if slices.ContainsFunc(m.ownEnvironments(), func(e *Environment) bool { return e.Path == m.Path }) {
		return nil
	}
	alone := m.index().plainAt(m.Path)
	alone.MayBeModule = true
	return []*Environment{&alone}
}

// mayBeRoot takes no backend or provider block for a sign under Terragrunt, where many modules have one.
func (m *Module) mayBeRoot() bool {
	return len(m.VarFiles) > 0 ||
		m.IsRoot() && !slices.ContainsFunc(m.Environments(), func(e *Environment) bool { return e.Unit != nil })
}

// FileReaders returns the modules whose code may read a file.
func (r *Repository) FileReaders(top string) []*Module {
	return lists.Filter(parallel.Map(r.indexAround(top).fileReaders(), func(dir string) *Module {
		m, _ := r.ModuleAt(dir) // one that cannot be read reads nothing
		return m
	}), func(m *Module) bool { return m != nil })
}

var (
	// upward matches the literal start of a path that leaves its directory, up to the last directory that it names.
	upward = parallel.Regexp(`["}](?:\.?/)?((?:\.\./?)+(?:[^"$*/\\]+[/"\\])*)`)
	// anywhere matches the end of a quoted name of code, and a function that finds a directory without naming it.
	anywhere = parallel.Regexp(`\.t(?:f|ofu)(?:\.json)?\\?"|dirname\(`)
	// A comment leads nowhere, and a module's address is no file that is read.
	inertLine = parallel.Regexp(`^\s*(?:#|//|"?source"?\s*[=:])`)
)

// Leading returns those of some modules and their callers that may work out a path to the code in some directories.
func Leading(modules []*Module, dirs []string) []string {
	all := lists.GroupBy(slices.Concat(parallel.Map(modules, (*Module).withCallers)...),
		func(m *Module) string { return m.Path })
	return slices.Concat(parallel.Map(all, func(same []*Module) []string {
		if same[0].mayLeadTo(dirs) {
			return []string{same[0].Path}
		}
		return nil
	})...)
}

// mayLeadTo holds if a directory lies below the module, or below a path that its code or variable files spell out.
func (m *Module) mayLeadTo(dirs []string) bool {
	holdsAny := func(top string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool { return files.Within(dir, top) })
	}
	if holdsAny(m.Path) || m.index().units().bySource[m.Path] != nil { // Terragrunt has many ways to make a path
		return true
	}
	starts := m.withCallers()
	for line := range bytes.Lines(m.textWithVariables()) {
		mayLead := bytes.Contains(line, []byte("..")) || bytes.Contains(line, []byte(".t")) ||
			bytes.Contains(line, []byte("dirname")) // this is much faster than the patterns
		if !mayLead || inertLine().Match(line) {
			continue
		}
		if anywhere().Match(line) {
			return true
		}
		for _, match := range upward().FindAllSubmatch(line, -1) {
			way := strings.TrimRight(string(match[1]), `\"`)
			leads := func(start *Module) bool { return holdsAny(filepath.Join(start.Path, way)) }
			if slices.ContainsFunc(starts, leads) {
				return true
			}
		}
	}
	return false
}

// textWithVariables joins the module's code and the variable files in and below its directory.
func (m *Module) textWithVariables() []byte {
	texts := lists.Map(m.Files, (*config.File).Source)
	for _, path := range slices.Concat(m.varFilesIn(&Environment{}), m.index().settings()[m.Path]) {
		text, _ := m.Project.FS.ReadFile(path, source.MaxBytes) // one that cannot be read names no path
		texts = append(texts, text)
	}
	return bytes.Join(texts, []byte("\n"))
}

// RootOf opens the root module of an environment, as its plan sees it. It returns nil for a unit whose source is not
// known or not downloaded, and for a directory that cannot be read.
func (r *Repository) RootOf(e *Environment) *Module {
	if e.Unit == nil {
		m, _ := r.ModuleAt(cmp.Or(e.componentDir, e.Path))
		return m
	}
	listing, err := r.ListUnit(e.Unit, e.Unit.Overrides() != nil)
	if err != nil {
		return nil
	}
	return r.OpenPlanned(listing)
}

// EnvironmentsLike returns those of a directory that are of the same kind as one of another revision: units,
// components, or those of a root module.
func (r *Repository) EnvironmentsLike(other *Environment, path string) (all []*Environment) {
	x := r.indexAround(path)
	switch {
	case other.Component != nil:
		for _, components := range x.components() {
			for _, e := range components {
				if e.Path == path && e.Component.Labels[0] == other.Component.Labels[0] {
					all = append(all, e)
				}
			}
		}
		return all
	case terragrunt.IsUnit(r.FS, path) || other.Unit != nil && other.Unit.IsCopy():
		if i := slices.IndexFunc(x.units().all, func(u *terragrunt.Unit) bool { return u.Path == path }); i >= 0 {
			return x.ofUnit(x.units().all[i])
		}
	}
	if m, err := r.ModuleAt(path); err == nil && len(m.Files) > 0 {
		return x.onceOfRoot(m)
	}
	return nil
}
