package workspace

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// installedUnder returns the installed modules of the roots that --modules selects.
func (w *Workspace) installedUnder(roots []*directory) (found []*directory, failures outcome.Messages) {
	seen := map[string]bool{}
	for _, root := range roots {
		installed, err := w.Repository.InstalledIn(root.Dir, root.Path)
		if err != nil {
			failures.Report(outcome.Place{}, err)
		}
		for _, each := range installed {
			if !policy.MatchCall(w.Modules, each.Key) || w.excludedByFlag(root.Dir, root.Path) {
				continue
			}
			if listing, err := w.Repository.ListInstalled(each); err != nil {
				failures.Report(outcome.Place{File: root.Dir}, err)
			} else if !seen[listing.Path] {
				found, seen[listing.Path] = append(found, &directory{Listing: listing}), true
			}
		}
	}
	return found, failures
}

func (w *Workspace) installAdvice() string {
	if w.metUnits.Load() {
		return "under Terragrunt it reaches a unit's source, but not the modules that init installs in Terragrunt's cache"
	}
	return "run terraform init in the root module first, and check the glob against the module's call name"
}

// barShared keeps --modules=GLOB from editing a local module that the glob seems to
// single out, while calls that it does not match lead to the same files.
func (w *Workspace) barShared(roots []*directory) {
	globs := slices.DeleteFunc(slices.Clone(w.Modules), func(glob string) bool { return glob == "*" })
	idOf := func(call *config.ModuleCall) string { return call.Parts[0].File.Path + ":" + call.Name }
	var selected []*env.Node
	isSelected := map[string]bool{}
	for i := 0; len(globs) > 0 && i < len(roots); i++ {
		for _, node := range w.Repository.Open(roots[i].Listing).Tree().Descendants() {
			if !node.IsForeign() && node.Err == nil && policy.MatchCall(globs, node.Key) {
				selected, isSelected[idOf(node.Call)] = append(selected, node), true
			}
		}
	}
	w.barred = map[string]error{}
	for _, node := range selected {
		var others []string
		for _, caller := range node.Module.Callers() {
			if !isSelected[idOf(caller.Call)] {
				others = append(others, fmt.Sprintf("module.%s in %s", caller.Call.Name, caller.Call.Parts[0].File.Name))
			}
		}
		w.barred[node.Module.Path] = w.barred[node.Parent.Module.Path]
		if others != nil {
			w.barred[node.Module.Path] = outcome.Refuse(
				fmt.Sprintf("module.%s is a local module, and an edit to it would also reach %s", node.Key, source.FirstFew(others, 3)),
				"leave out --modules to edit it for every caller; docs/conditional.md shows how to ignore for one")
		}
	}
}
