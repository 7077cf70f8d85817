package since

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
)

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
	case is.HasMetUnnamed() &&
		slices.ContainsFunc(r.others, func(path string) bool { return !files.IsVariables(path) }):
		c.found.skip(p.is.Dir, "a file whose name the source does not tell was not compared",
			"tfignore audit shows the values that are not deployed")
	}
	return c.found, append(after.overrides, is.VarFiles...)
}

// compareReading compares an environment as it is here, and then without the variable files and overrides that git
// ignores. Those count as part of both revisions, so they can hide an edit that another checkout has.
func (r *root) compareReading(p pairing) Result {
	found, used := r.compareWithout(p, nil)
	ignored := lists.Filter(lists.Sorted(used), r.isIgnored)
	if ignored == nil {
		return found
	}
	if slices.ContainsFunc(ignored, isOverride) {
		p.then, p.now = r.rootWithout(r.then, p.was, ignored), r.rootWithout(r.now, p.is, ignored)
		if p.then == nil || p.now == nil {
			return found
		}
	}
	p.doubt = "it is edited only without " + source.FirstFew(lists.Map(ignored, r.now.Repository.Display), 3) +
		", which git ignores"
	elsewhere, _ := r.compareWithout(p, ignored)
	found.merge(elsewhere)
	return found
}

func isOverride(path string) bool { return files.IsConfig(filepath.Base(path)) && mayOverride(path) }

// isIgnored leaves out what init and Terragrunt bring, since every checkout gets that.
func (r *revision) isIgnored(path string) bool {
	dir := filepath.Dir(path)
	return r.now.Repository.CacheAround(dir) == config.NoCache && !terragrunt.InStack(dir) &&
		files.RepositoryOf(dir) == r.top && r.now.FS.Exists(path) && r.commit.Ignores(path)
}

// rootWithout opens an environment's root module afresh, so that no module below it loads some files.
func (r *revision) rootWithout(w *workspace.Workspace, e *env.Environment, paths []string) *env.Module {
	repository := w.Over(unlisted{w.FS, paths}, r.top).Repository
	repository.Hurried = true
	return repository.RootOf(e)
}
