package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/internal/trial"
)

// askTerragrunt returns a unit with the source that Terragrunt works out. That runs
// the unit's run_cmd calls, so it is never done for a file that a hook passes.
func (w *Workspace) askTerragrunt(ctx context.Context, unit *terragrunt.Unit) (*terragrunt.Unit, error) {
	if unit.IsFollowed() || unit.Err != nil {
		return unit, unit.Err
	}
	return w.rendered.Get(unit.Path, func() (*terragrunt.Unit, error) {
		if ctx.Err() != nil {
			return unit, context.Canceled
		}
		address, err := trial.SourceOf(ctx, unit.Dir)
		switch {
		case ctx.Err() != nil:
			return unit, context.Canceled
		case errors.Is(err, trial.ErrNoTerragrunt):
			return unit, outcome.Refuse(
				"the unit's source is an expression, and Terragrunt is not at hand to work it out",
				"put terragrunt on the PATH, or name the module's own directory")
		case err != nil:
			return unit, err
		}
		unit = unit.WithSource(address)
		return unit, unit.Err
	})
}

// ErrInterrupted ends a run, since an interrupt that stops Terragrunt or a plan is meant for all of it.
var ErrInterrupted = errors.New("the run was interrupted, and nothing was written")

// addSources reaches the code of the units that are targets and, under --modules, of all that were found.
func (d *discovery) addSources(ctx context.Context) (overridden []*directory) {
	for _, unit := range slices.DeleteFunc(d.Repository.Units.Units(d.unitFiles), d.excludesUnit) {
		d.metUnits.Store(true)
		if terragrunt.InStack(unit.Path) && slices.Contains(d.walked, unit.Path) {
			unit = d.Repository.UnitAt(unit.Dir, unit.Path)
		}
		// A stack that is named stands for its units.
		isTarget := slices.Contains(d.aimedAt, unit.Path) || slices.Contains(d.aimedAt, unit.Stack)
		var err error
		if slices.Contains(d.walked, unit.Path) || d.Modules != nil && !d.namesUnitFiles {
			unit, err = d.askTerragrunt(ctx, unit)
		}
		switch isInside := d.isWalked(unit.SourceDir); {
		case err != nil:
			d.messages.Report(outcome.Place{File: unit.File.Name}, err)
		case unit.Kind == terragrunt.OwnCode && unit.SourceDir == unit.Path:
		case unit.Kind == terragrunt.UnknownSource || !unit.IsFollowed() && (isTarget || d.Modules != nil) ||
			unit.Err != nil:
			d.unread.Units = append(d.unread.Units, unit.Dir)
		case d.Modules != nil && (!isInside || unit.Overrides() != nil):
			overridden = append(overridden, d.modulesOf(unit, true)...)
		case isTarget && unit.Kind == terragrunt.RemoteSource:
			d.messages.Note(outcome.Place{File: unit.File.Name}, "the unit's source is remote, so it was not read",
				"--modules reaches it, through a generate block in this file")
			d.unread.Called = append(d.unread.Called, "the source of "+unit.Dir)
		case isTarget:
			for _, dir := range d.modulesOf(unit, false) {
				d.sources = append(d.sources, dir.Path)
				d.reach(dir.Path)
				d.add(dir)
			}
		case unit.SourceDir != "" && !isInside:
			d.unread.Called = append(d.unread.Called, d.Repository.Display(unit.SourceDir))
		}
	}
	return overridden
}

// modulesOf lists a unit's root module and the modules below it.
func (d *discovery) modulesOf(unit *terragrunt.Unit, overridden bool) (found []*directory) {
	listing, err := d.Repository.ListUnit(unit, overridden)
	if err != nil {
		d.messages.Report(outcome.Place{File: unit.File.Name}, err)
		return nil
	}
	root := d.Repository.OpenPlanned(listing).Tree()
	seen := map[*env.Module]bool{}
	var foreign []string
	for _, node := range append([]*env.Node{root}, root.Descendants()...) {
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
		d.messages.Note(outcome.Place{File: unit.File.Name},
			"left out "+source.FirstFew(foreign, 3)+", which init installs after Terragrunt has generated its files",
			"to reach such a module, make it the source of a unit, or copy it into your repository")
	}
	return found
}

func (w *Workspace) excludesUnit(unit *terragrunt.Unit) bool {
	governing, err := w.Repository.Policies.For(unit.Path)
	return w.excludedByFlag(unit.File.Name, unit.File.Path) || err == nil && governing.Excludes(unit.File.Path)
}

// checkOverridingUnits looks for units in which a generate block replaces the list that
// a proposal changes. It refuses if the run is about such a unit, and otherwise adds a note.
func (m *Module) checkOverridingUnits(p *edit.Proposal) error {
	if p == nil || p.List == nil || !p.List.Changed() || m.Installed != nil || !m.workspace.metUnits.Load() {
		return nil
	}
	for _, unit := range m.AllUnits() {
		for _, block := range unit.Overrides() {
			mayBeHere := unit.Kind == terragrunt.UnknownSource ||
				filepath.Join(unit.SourceDir, filepath.Dir(block.Path)) == m.Path
			if !mayBeHere || !block.Declares(p.Resource.Type, p.Resource.Name) {
				continue
			}
			dir := m.Project.Display(unit.Path)
			text, advice := "a generate block replaces this list in the unit "+dir,
				"to change that one, run the same command on "+outcome.ShellPath(dir)+" with --modules"
			if slices.Contains(m.workspace.aimedAt, unit.Path) {
				return outcome.Refuse(text+", so the edit would do nothing there", advice)
			}
			p.Note(p.Place, text+", so the edit does not reach it", advice)
		}
	}
	return nil
}
