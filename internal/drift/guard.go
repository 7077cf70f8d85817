package drift

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/source"
)

// callers is what is known of the roots that reach a module and have no plan.
type callers struct {
	roots []string
	// unsearched is set if even the plans' own calls lie outside what was searched.
	unsearched bool
	// isTrial is set if the run makes its own plans.
	isTrial bool
}

func findUnplanned(s *plan.Set, of *plan.Module) (found callers) {
	found.isTrial = s.IsTrial()
	if of.Installed != nil {
		return found // each root has its own copy
	}
	for _, served := range slices.CompactFunc(of.Served(s.Context),
		func(a, b *env.Environment) bool { return a.Path == b.Path }) {
		root := served.Path
		isOf := func(p *plan.Plan) bool { return p.Env.Path == root }
		switch {
		case slices.ContainsFunc(s.Plans, func(p *plan.Plan) bool { return isOf(p) && !p.File.Destroys() }):
		case slices.ContainsFunc(s.Modules, func(m *plan.Module) bool { return m.ID() == root }) &&
			!slices.ContainsFunc(s.Plans, isOf):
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
func (s run) noteCallers(accepted []*edit.Proposal) (notes outcome.Messages) {
	edited := map[string]bool{}
	for _, p := range accepted {
		if len(p.Changes) > 0 {
			edited[p.Block.File.Module.ID()] = true
		}
	}
	for _, in := range s.Modules {
		if !edited[in.ID()] {
			continue
		}
		at, others := outcome.Place{File: in.Dir}, findUnplanned(s.Set, in)
		if others.roots != nil {
			notes.Note(at, fmt.Sprintf("the edit to this module also applies to %s, for which no plan was given",
				others), others.planAdvice())
		}
		if others.unsearched {
			notes.Note(at, "this module's other callers are not known, since it lies outside the current directory "+
				"and in no git repository",
				"run tfignore from a directory that holds all of them")
		}
	}
	return notes
}

// CheckNarrowing refuses to take protection from a list on which something relies that the plans do not show.
// Stays starts the refusal.
func CheckNarrowing(s *plan.Set, r *config.Resource, b plan.Block, stays string) error {
	const anyway = "; --allow-unplanned goes ahead without them"
	if others := findUnplanned(s, b.Module); others.roots != nil {
		why := ", for which no plan was given and which may need other keys"
		if others.isTrial {
			why = ", which was not planned and may need them"
		}
		return outcome.Refuse(stays+"the module is also used by "+others.String()+why, others.planAdvice()+anyway)
	}
	// Each directory that links to the file is judged by its own instances.
	if others := b.Module.SharersOf(r.Home().File); others != nil {
		return outcome.Refuse(
			stays+"its file is shared through a link with "+source.FirstFew(others, 8)+", which may need other entries",
			"name the entries for all of them to tfignore narrow; --allow-unplanned goes by this directory alone")
	}
	for _, each := range b.Instances {
		if trial := each.Plan.Trial; trial != nil && len(trial.OtherWorkspaces) > 0 {
			return outcome.Refuse(
				stays+"other workspaces use this code and may need them: "+source.FirstFew(trial.OtherWorkspaces, 8),
				"audit each of those with TF_WORKSPACE set"+anyway)
		}
	}
	return nil
}
