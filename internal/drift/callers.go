package drift

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
)

// callers is what is known of the roots that reach a module and have no plan.
type callers struct {
	roots []string
	// unsearched is set if even the plans' own calls lie outside what was searched.
	unsearched bool
	// isTrial is set if the run makes its own plans.
	isTrial bool
}

func (m *Mapping) findUnplanned(of *workspace.Module) (found callers) {
	found.isTrial = m.isTrial()
	if of.Installed != nil {
		return found // each root has its own copy
	}
	for _, served := range slices.CompactFunc(of.Served(m.ctx), func(a, b *env.Environment) bool { return a.Path == b.Path }) {
		root := served.Path
		isOf := func(p *rootPlan) bool { return p.rootPath == root }
		switch {
		case slices.ContainsFunc(m.plans, func(p *rootPlan) bool { return isOf(p) && !p.Destroys() }):
		case m.byID[root] != nil && !slices.ContainsFunc(m.plans, isOf):
			found.unsearched = true // a plan calls this one, so it is no root
		default:
			found.roots = append(found.roots, of.Project.Display(root))
		}
	}
	return found
}

func (c callers) String() string { return source.FirstFew(c.roots, 8) }

func (c callers) planAdvice() string {
	if c.isTrial {
		return "name each root as an argument, such as " + outcome.ShellPath(c.roots[0])
	}
	return "pass --plan ROOT=FILE for each root, such as " + outcome.ShellPath(c.roots[0])
}

// noteCallers names, for each module that is edited, who else gets the edit.
func (m *Mapping) noteCallers(accepted []*edit.Proposal) (notes outcome.Messages) {
	edited := map[string]bool{}
	for _, p := range accepted {
		if len(p.Changes) > 0 {
			edited[p.Block.File.Module.ID()] = true
		}
	}
	for _, in := range m.modules {
		if !edited[in.ID()] {
			continue
		}
		at, others := outcome.Place{File: in.Dir}, in.unplanned()
		if others.roots != nil {
			notes.Note(at, fmt.Sprintf("the edit to this module also applies to %s, for which no plan was given", others), others.planAdvice())
		}
		if others.unsearched {
			notes.Note(at, "this module's other callers are not known, since it lies outside the current directory and in no git repository",
				"run tfignore from a directory that holds all of them")
		}
	}
	return notes
}

// checkAgreement rejects a plan that cannot be true beside an earlier one.
func (m *Mapping) checkAgreement(added *rootPlan) error {
	if added.state, added.result, added.hasState = added.Digests(); !added.hasState {
		return nil
	}
	for _, other := range m.plans {
		sameRoot, sameResult := other.rootPath == added.rootPath, other.result == added.result
		switch {
		case other == added || other.state != added.state:
		case sameRoot && !sameResult:
			return &source.Error{File: added.Name, Text: fmt.Sprintf(
				"it contradicts %s: both plan the same state of %s, with different results; give only the newer one", other.Name, added.root)}
		case !sameRoot && sameResult:
			return &source.Error{File: added.Name, Text: fmt.Sprintf(
				"it is given for %s, but is the same plan as %s for %s; give each root its own plan", added.root, other.Name, other.root)}
		}
	}
	return nil
}

// checkUnshared refuses to take protection from a list that other directories read through links,
// since each directory is judged by its own instances.
func (in *module) checkUnshared(r *config.Resource, stays string) error {
	if others := in.SharersOf(r.Home().File); others != nil {
		return outcome.Refuse(stays+"its file is shared through a link with "+source.FirstFew(others, 8)+", which may need other entries",
			"name the entries for all of them to tfignore narrow; --allow-unplanned goes by this directory alone")
	}
	return nil
}
