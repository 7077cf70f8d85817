package workspace

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// NotePolicies points at the slips in the policy files that a finished run over the targets has read.
// If it took in every resource that a file governs, it also points at the blocks that select nothing.
func (w *Workspace) NotePolicies(targets []string, run outcome.Outcome) (notes outcome.Messages) {
	named := w.policiesAmong(targets)
	files := slices.DeleteFunc(w.policies.Values(), func(file *policyFile) bool { return file.chain != nil || file.Policy == nil || file.path == "" })
	slices.SortFunc(files, func(a, b *policyFile) int { return strings.Compare(a.path, b.path) })
	for _, file := range files {
		for _, slip := range file.Slips {
			notes.Note(outcome.At(slip.At, ""), slip.Text, slip.Advice)
		}
		// Any policy of the repository may extend this one.
		top := cmp.Or(repositoryOf(filepath.Dir(file.path)), filepath.Dir(file.path))
		isWalked := slices.ContainsFunc(w.walked, func(dir string) bool { return config.Within(top, dir) })
		if (isWalked || slices.Contains(named, file.path)) && !w.Selector.IsSet() && len(w.Exclude) == 0 && !run.Has(outcome.Failure) {
			notes.Append(noteUnusedBlocks(file.Policy, run.UsedBlocks))
		}
	}
	return notes
}

func noteUnusedBlocks(file *policy.Policy, used []hcl.Range) (notes outcome.Messages) {
	// Whether an installed module has such a resource depends on what init has done.
	forModules := map[hcl.Range]bool{}
	for _, rule := range file.Rules {
		forModules[rule.At] = rule.Modules != nil
	}
	for _, ban := range file.Bans {
		forModules[ban.At] = ban.Modules != nil
	}
	for _, block := range file.Blocks {
		if !slices.Contains(used, block.At) && !forModules[block.At] {
			notes.Note(outcome.At(block.At, ""), "the block "+source.Quote(block.Label)+" selects nothing in the repository",
				"check its types, resources and paths, or delete it")
		}
	}
	return notes
}
