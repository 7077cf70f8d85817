package workspace

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/trial"
)

// askTerragrunt returns a unit with the source that Terragrunt works out. That runs
// the unit's run_cmd calls, so it is never done for a file that a hook passes.
func (w *Workspace) askTerragrunt(ctx context.Context, unit *config.Unit) (*config.Unit, error) {
	if unit.IsFollowed() || unit.Err != nil {
		return unit, unit.Err
	}
	return w.rendered.Get(unit.Path, func() (*config.Unit, error) {
		if ctx.Err() != nil {
			return unit, context.Canceled
		}
		rendered, err := trial.Render(ctx, unit.Dir)
		switch {
		case ctx.Err() != nil:
			return unit, context.Canceled
		case errors.Is(err, trial.ErrNoTerragrunt):
			return unit, outcome.Refuse("the unit's source is an expression, and Terragrunt is not at hand to work it out",
				"put terragrunt on the PATH, or name the module's own directory")
		case err != nil:
			return unit, err
		}
		unit = unit.WithSource(rendered.Source)
		return unit, unit.Err
	})
}

// ErrInterrupted ends a run, since an interrupt that stops Terragrunt or a plan is meant for all of it.
var ErrInterrupted = errors.New("the run was interrupted, and nothing was written")

// readUnits leaves out the files that only hold what other units include.
func (w *Workspace) readUnits(found []visit) []*config.Unit {
	slices.SortStableFunc(found, func(a, b visit) int { return cmp.Compare(a.path, b.path) })
	found = slices.CompactFunc(found, func(a, b visit) bool { return a.path == b.path })
	units := parallel.Map(found, func(at visit) *config.Unit { return w.project.ReadUnit(at.name, at.path) })
	included := map[string]bool{}
	for _, unit := range units {
		for _, path := range unit.Includes {
			included[path] = true
		}
	}
	return slices.DeleteFunc(units, func(unit *config.Unit) bool {
		governing, err := w.policyFor(unit.Path)
		return included[unit.File.Path] || w.excludedByFlag(unit.File.Name, unit.File.Path) || err == nil && governing.excludes(unit.File.Path)
	})
}

// addSources reaches the code of the units that are targets and, under --modules, of all that were found.
func (d *discovery) addSources(ctx context.Context) (overridden []*directory) {
	for _, unit := range d.units {
		isTarget := slices.Contains(d.aimedAt, unit.Path)
		var err error
		if slices.Contains(d.walked, unit.Path) || d.Modules != nil && !d.namesUnitFiles {
			unit, err = d.askTerragrunt(ctx, unit)
		}
		switch isInside := d.isWalked(unit.SourceDir); {
		case err != nil:
			d.messages.Report(outcome.Place{File: unit.File.Name}, err)
		case unit.Kind == config.OwnCode:
		case unit.Kind == config.UnknownSource || !unit.IsFollowed() && (isTarget || d.Modules != nil) || unit.Err != nil:
			d.unfollowed.Store(unit.Dir, true)
		case d.Modules != nil && (!isInside || unit.Overrides() != nil):
			overridden = append(overridden, d.modulesOf(unit, true)...)
		case isTarget && unit.Kind == config.RemoteSource:
			d.messages.Note(outcome.Place{File: unit.File.Name}, "the unit's source is remote, so it was not read", "--modules reaches it, through a generate block in this file")
			d.unread.Called = append(d.unread.Called, "the source of "+unit.Dir)
		case isTarget:
			for _, dir := range d.modulesOf(unit, false) {
				d.trees, d.sources = append(d.trees, dir.Path), append(d.sources, dir.Path)
				d.add(dir)
			}
		case unit.Kind == config.LocalSource && !isInside:
			d.unread.Called = append(d.unread.Called, d.project.Display(unit.SourceDir))
		}
	}
	return overridden
}

// modulesOf lists a unit's root module and the modules below it.
func (d *discovery) modulesOf(unit *config.Unit, overridden bool) (found []*directory) {
	listing, err := unit.List(overridden)
	if err != nil {
		d.messages.Report(outcome.Place{File: unit.File.Name}, err)
		return nil
	}
	root := config.NewTree(d.project.OpenPlanned(listing))
	seen := map[*config.Module]bool{}
	var foreign []string
	for _, node := range append([]*config.Node{root}, root.Descendants()...) {
		switch selected := !overridden || policy.MatchCall(d.Modules, node.Key); {
		case node.IsForeign():
			if overridden && selected && !node.Parent.IsForeign() {
				foreign = append(foreign, "module."+node.Key)
			}
		case node.Err == nil && selected && !seen[node.Module]:
			seen[node.Module] = true
			found = append(found, &directory{Listing: node.Module.Listing, named: node.Module.FileNames()})
		}
	}
	if foreign != nil {
		d.messages.Note(outcome.Place{File: unit.File.Name}, "left out "+source.FirstFew(foreign, 3)+", which init installs after Terragrunt has generated its files",
			"to reach such a module, make it the source of a unit, or copy it into your repository")
	}
	return found
}

// UnitsOf returns the units of a module's repository that have it as their root module.
func (w *Workspace) UnitsOf(m *config.Module) (units []*config.Unit, complete bool) {
	index := w.indexFor(m.Path)
	for _, unit := range index.unfollowed {
		w.unfollowed.Store(w.project.Display(unit.Path), true)
	}
	return index.units[m.Path], index.unfollowed == nil
}

// unitRoots is UnitsOf with Terragrunt's help. A unit that it cannot work out either may be a caller.
func (w *Workspace) unitRoots(ctx context.Context, m *config.Module) (roots []string) {
	index := w.indexFor(m.Path)
	units := index.units[m.Path]
	if !slices.ContainsFunc(units, func(u *config.Unit) bool { return u.Kind == config.OwnCode }) {
		units = slices.Concat(units, parallel.Map(index.unfollowed, func(unit *config.Unit) *config.Unit {
			unit, _ = w.askTerragrunt(ctx, unit)
			return unit
		}))
	}
	for _, unit := range units {
		if (unit.Kind == config.UnknownSource || unit.SourceDir == m.Path) && !w.excludedByFlag(w.project.Display(unit.File.Path), unit.File.Path) {
			roots = append(roots, unit.Path)
		}
	}
	return roots
}

// checkOverridingUnits looks for units in which a generate block replaces the list that
// a proposal changes. It refuses if the run is about such a unit, and otherwise adds a note.
func (m *Module) checkOverridingUnits(p *edit.Proposal) error {
	if p == nil || p.List == nil || !p.List.Changed() || m.Installed != nil || !m.workspace.metUnits.Load() {
		return nil
	}
	for _, unit := range m.workspace.indexFor(m.Path).overriding {
		for _, block := range unit.Overrides() {
			mayBeHere := unit.Kind == config.UnknownSource || filepath.Join(unit.SourceDir, filepath.Dir(block.Path)) == m.Path
			if !mayBeHere || !block.Declares(p.Resource.Type, p.Resource.Name) {
				continue
			}
			dir := m.Project.Display(unit.Path)
			text, advice := "a generate block replaces this list in the unit "+dir, "to change that one, run the same command on "+outcome.ShellPath(dir)+" with --modules"
			if slices.Contains(m.workspace.aimedAt, unit.Path) {
				return outcome.Refuse(text+", so the edit would do nothing there", advice)
			}
			p.Note(p.Place, text+", so the edit does not reach it", advice)
		}
	}
	return nil
}
