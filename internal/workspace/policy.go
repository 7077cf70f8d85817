package workspace

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// Policy returns the policy that governs the module, with all that it extends.
func (m *Module) Policy() *policy.Policy { return m.policy.Policy }

// Rules returns the policy's rules that cover the module, in one file of it or more.
func (m *Module) Rules() []policy.Rule {
	return slices.DeleteFunc(slices.Clone(m.policy.Rules), func(rule policy.Rule) bool {
		return !m.isOwnOrIn(rule.Modules) || !m.HasFileIn(rule.Files)
	})
}

// RulesOn returns the policy's rules that ask for entries on a resource.
func (m *Module) RulesOn(r *config.Resource) []policy.Rule {
	return slices.DeleteFunc(m.Rules(), func(rule policy.Rule) bool { return !m.Selects(rule, r) })
}

// Selects reports whether a rule asks for entries on a resource, by its address and its file.
func (m *Module) Selects(rule policy.Rule, r *config.Resource) bool {
	return !rule.OnProvider && rule.SelectsIn(m.Installed.CallPaths(), r.Type, r.Name) && m.IsIn(rule.Files, r.Parts[0].File)
}

// HasFileIn reports whether a block's paths hold any file of the module.
func (m *Module) HasFileIn(files policy.Files) bool {
	return !files.IsLimited() || slices.ContainsFunc(m.Files, func(file *config.File) bool { return m.IsIn(files, file) })
}

// IsIn reports whether a block's paths hold a file. An installed module goes by the
// directory of the root module that installed it.
func (m *Module) IsIn(files policy.Files, file *config.File) bool {
	if m.Installed != nil {
		return files.Hold(m.Installed.Root)
	}
	return files.Hold(file.Path)
}

// NotePolicies points at the slips in the policy files that a finished run over the targets has read.
// If it took in every resource that a file governs, it also points at the blocks that select nothing.
func (w *Workspace) NotePolicies(targets []string, run outcome.Outcome) (notes outcome.Messages) {
	named := w.policiesAmong(targets)
	for _, file := range w.Repository.Policies.Files() {
		for _, slip := range file.Slips {
			notes.Note(outcome.At(slip.At, ""), slip.Text, slip.Advice)
		}
		// Any policy of the repository may extend this one.
		top := cmp.Or(files.RepositoryOf(filepath.Dir(file.Path)), filepath.Dir(file.Path))
		isWalked := slices.ContainsFunc(w.walked, func(dir string) bool { return files.Within(top, dir) })
		if (isWalked || slices.Contains(named, file.Path)) && !w.Selector.IsSet() && len(w.Exclude) == 0 && !run.Has(outcome.Failure) {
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
