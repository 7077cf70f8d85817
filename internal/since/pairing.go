package since

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/rewrite"
)

// earlier returns what an environment was, or nil if it is new. The doubt says why it may be new all the same.
func (r *root) earlier(e *env.Environment) (was *env.Environment, doubt string) {
	then := r.then.Repository
	if r.keepsEnvironments(e) {
		return e, ""
	}
	if e.Unit == nil && e.Component == nil && e.Declared == nil && e.VarFiles == nil && len(r.others) == 0 {
		// Only code has changed, so there is no need to list the environments of the whole repository again.
		if m, err := then.ModuleAt(e.Path); err == nil && len(m.Files) > 0 {
			return e, ""
		}
	}
	candidates := then.EnvironmentsLike(e, e.Path)
	if candidates == nil {
		if dir := r.formerDir(e); dir != "" {
			candidates = then.EnvironmentsLike(e, dir)
		}
	}
	find := func(isMatch func(*env.Environment) bool) bool {
		i := slices.IndexFunc(candidates, isMatch)
		if i >= 0 {
			was = candidates[i]
		}
		return i >= 0
	}
	isPlain := func(other *env.Environment) bool { return other.Declared == nil && other.VarFiles == nil }
	// Git takes a short file that is renamed and edited for another one.
	isGoneNamesake := func(other *env.Environment) bool {
		name := func(e *env.Environment) string { return strings.TrimSuffix(filepath.Base(e.VarFile()), ".json") }
		return other.VarFile() != "" && name(other) == name(e) && !files.IsAutomatic(name(e)) &&
			!r.now.FS.Exists(other.VarFile())
	}
	switch former := r.commit.FormerPath(e.VarFile()); {
	case e.Declared != nil &&
		find(func(other *env.Environment) bool { return other.Declared != nil && other.Name == e.Name }):
	case e.Declared != nil:
		// The block is new, or has a new name. It is for a new environment unless its variable files were there.
		if len(candidates) == 0 || slices.ContainsFunc(e.VarFiles, func(name string) bool {
			return !then.FS.Exists(files.From(e.Path, name))
		}) {
			return nil, ""
		}
		same := *e
		same.Path, same.Unit = candidates[0].Path, candidates[0].Unit
		return &same, "its environment block is new"
	case find(func(other *env.Environment) bool {
		return other.Declared == nil && slices.Equal(other.VarFiles, e.VarFiles)
	}):
	case e.VarFile() != "" && len(candidates) > 0 && candidates[0].Path == e.Path && then.FS.Exists(e.VarFile()) &&
		r.isEdited(e.VarFile()):
		return e, "the variable file did not fit this root before"
	case former != "" && find(func(other *env.Environment) bool { return other.VarFile() == former }),
		find(isGoneNamesake):
		return was, "the variable file was " + then.Display(was.VarFile()) + ", which may have been for another state"
	case e.VarFiles == nil && candidates != nil && !e.MayBeUnused:
		plain := *e
		plain.Path, plain.Unit = candidates[0].Path, candidates[0].Unit
		return &plain, "its environments have changed"
	case len(candidates) == 1 && isPlain(candidates[0]) && slices.ContainsFunc(r.others, func(path string) bool {
		return filepath.Dir(path) == candidates[0].Path && files.IsAutomatic(filepath.Base(path))
	}):
		return candidates[0], "the variable file is new, and may be for a new state"
	}
	return was, ""
}

// lost returns the environments of a root whose variable file has been edited so that it no longer fits, as when its
// last line is deleted.
func (r *root) lost(e *env.Environment) []*env.Environment {
	if isElsewhere(e) || e.Declared != nil || len(r.homes()) == 0 || r.keepsEnvironments(e) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.siblingsOf(r.then.Repository, e)), func(was *env.Environment) bool {
		path := was.VarFile()
		return was.Unit != nil || !r.isEdited(path) || !r.now.FS.Exists(path) || slices.ContainsFunc(
			r.siblingsOf(r.now.Repository, e), func(is *env.Environment) bool { return is.VarFile() == path })
	})
}

// keepsEnvironments reports whether no change can have given a root other environments. That spares most callers of an
// edited module a search of the earlier revision.
func (r *root) keepsEnvironments(e *env.Environment) bool {
	return !isElsewhere(e) && e.Declared == nil && !r.edited[e.Path] && !r.commit.HasChangedLinks() &&
		!slices.ContainsFunc(r.homes(), func(home string) bool { return files.Within(e.Path, home) }) &&
		!slices.ContainsFunc(e.VarFiles, func(name string) bool { return r.isEdited(files.From(e.Path, name)) })
}

func (r *revision) findHomes() (homes []string) {
	for _, path := range r.others {
		switch name := filepath.Base(path); {
		case name == policy.FileName:
			return []string{r.top}
		case files.IsVariables(name) || terragrunt.IsOwnFile(name):
			homes = append(homes, r.now.Repository.HomeOf(r.top, path))
		}
	}
	slices.Sort(homes)
	return slices.Compact(homes)
}

// formerDir returns the directory from which the files of a root or a unit were renamed, or "".
func (r *root) formerDir(e *env.Environment) string {
	entries, _ := r.now.FS.ReadDir(e.Path) // a directory that cannot be read has no files
	for _, entry := range entries {
		former := r.commit.FormerPath(filepath.Join(e.Path, entry.Name()))
		if listing, _, _ := r.now.Repository.List("", filepath.Dir(former)); former != "" && listing.Len() == 0 {
			return filepath.Dir(former)
		}
	}
	return ""
}

// stateOf returns the settings of a root's backend that name its state, or "" if they are given elsewhere.
func (r *root) stateOf(m *env.Module) (state string) {
	var read func(body hcl.Body)
	read = func(body hcl.Body) {
		for _, name := range []string{"key", "prefix", "path", "address", "name", "secret_suffix"} {
			if text, _ := source.String(source.Argument(body, name)); text != "" {
				state += name + "=" + text + "\n"
			}
		}
		for _, block := range slices.Concat(source.Nested(body, "backend", 1), source.Nested(body, "cloud", 0),
			source.Nested(body, "workspaces", 0)) {
			read(block.Body)
		}
	}
	blocks, _ := m.Find("terraform", "terraform") // the file's fault is reported where it is checked
	for _, block := range blocks {
		if body, err := block.Outline(); err == nil {
			read(body)
		}
	}
	return state
}

// pairing is an environment and its root module, in both revisions.
type pairing struct {
	was, is   *env.Environment
	then, now *env.Module
	// doubt says why an edit may be applied after all, or is "".
	doubt string
}

// needsNewInput reports whether the root module requires a variable that it did not before.
func (p pairing) needsNewInput() bool {
	before := p.then.Code().Required()
	isNew := func(name string) bool { return !slices.Contains(before, name) }
	return slices.ContainsFunc(p.now.Code().Required(), isNew)
}

// maxLayers bounds the variable files that are tried together with an environment's own.
const maxLayers = 16

// layersOf returns the variable files, of either revision, that may be passed together with the environment's own.
func (r *root) layersOf(p pairing) (layers []string) {
	if p.is.VarFile() == "" || p.is.VarFile() != p.was.VarFile() {
		return nil
	}
	mayLayer := map[string]bool{}
	for repository, e := range map[*env.Repository]*env.Environment{r.now.Repository: p.is, r.then.Repository: p.was} {
		for _, other := range r.siblingsOf(repository, e) {
			if may, isSeen := mayLayer[other.VarFile()]; other.VarFile() != "" && (may || !isSeen) {
				mayLayer[other.VarFile()] = repository.MayLayer(e, other.VarFile())
			}
		}
	}
	maps.DeleteFunc(mayLayer, func(_ string, may bool) bool { return !may })
	layers = slices.Sorted(maps.Keys(mayLayer))
	if home := filepath.Dir(p.is.VarFile()); len(layers) > maxLayers {
		layers = slices.DeleteFunc(layers, func(path string) bool { return filepath.Dir(path) != home })
	}
	return layers[:min(len(layers), maxLayers)]
}

// compareReadings compares an environment under each way in which its variable files may be passed. An edit is
// certain only if it is so under all of them.
func (r *root) compareReadings(p pairing) {
	layers, own := r.layersOf(p), []string{p.is.VarFile()}
	var below, beside, above []string
	for _, path := range layers {
		switch isStage := p.is.NamesStage(path); {
		case isStage == p.is.NamesStage(own[0]):
			beside = append(beside, path)
		case isStage:
			above = append(above, path)
		default:
			below = append(below, path)
		}
	}
	var readings []pairing
	if !slices.ContainsFunc(layers,
		func(path string) bool { return p.now.Lacks(p.is, path) || p.then.Lacks(p.was, path) }) {
		readings = append(readings, p)
	}
	for i, paths := range [][]string{slices.Concat(below, beside, own, above),
		slices.Concat(below, own, beside, above)} {
		if layers != nil && (i == 0 || beside != nil) {
			layered := p
			layered.was, layered.is = r.then.Repository.WithVarFiles(p.was, paths),
				r.now.Repository.WithVarFiles(p.is, paths)
			readings = append(readings, layered)
		}
	}
	var results []Result
	for _, reading := range readings {
		results = append(results, r.compareReading(reading))
	}
	agreed := agreeOn(results,
		"it depends on which variable files are passed together, which an environment block can say")
	for i := range agreed.Edits {
		agreed.Edits[i].isInLayer = above != nil
	}
	r.result.merge(agreed)
}

// compareWithout takes some variable files for empty. It also returns the variable files and overrides that it used.
func (r *root) compareWithout(p pairing, varFiles []string) (_ Result, used []string) {
	c := &comparison{root: r, pairing: p, frozen: map[*config.Resource][]rewrite.Effect{}}
	was, is := r.before.NewBuilder(), r.after.NewBuilder()
	was.Omitted, is.Omitted = varFiles, varFiles
	after := r.deploy(is, p.is, r.treeOf(p.now))
	after.earlier = r.deploy(was, p.was, r.treeOf(p.then))
	c.visit(after.root, p.then.Path == p.now.Path && p.was.Workspace == p.is.Workspace &&
		slices.EqualFunc(after.earlier.inputs, after.inputs, c.Same))
	switch {
	case after.isSpent():
		c.found.CutOff = append(c.found.CutOff, CutOff{Environment: p.is, Module: p.now})
	case is.HasMetUnnamed() && slices.ContainsFunc(r.others, func(path string) bool { return !files.IsVariables(path) }):
		c.found.skip(p.is.Dir, "a file whose name the source does not tell was not compared",
			"tfignore audit shows the values that are not deployed")
	}
	return c.found, append(after.overrides, is.VarFiles...)
}
