package workspace

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/schema"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
)

// Policy returns the policy that governs the module, with all that it extends.
func (m *Module) Policy() *policy.Policy { return m.policy.Policy }

// RulesOn returns the policy's rules that require entries on a resource. It leaves out a block that only repeats
// the resource's override, since an edit to that amends the block too.
func (m *Module) RulesOn(r *config.Resource) []policy.Rule {
	return slices.DeleteFunc(policy.RulesOn(r, m.Rules()), func(rule policy.Rule) bool {
		_, block := m.ownBlock(r, policy.IgnoreBlock)
		return block != nil && block.At == rule.At && rule.Preset == ""
	})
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
		if (isWalked || slices.Contains(named, file.Path)) && !w.Selector.IsSet() && len(w.Exclude) == 0 &&
			!run.Has(outcome.Failure) {
			notes.Append(file.NoteUnused(run.UsedBlocks))
		}
	}
	return notes
}

// Forbids returns an *outcome.Refusal if the policy forbids an entry on a loaded
// resource, and otherwise nil. The empty path is the keyword all.
func (m *Module) Forbids(r *config.Resource, entry schema.Path) error {
	if found := policy.Breaches(m.policy.BansOn(r), r, entry); found != nil {
		return outcome.Refuse(found[0].String(), "if the entry is right after all, "+found[0].WayOut())
	}
	return nil
}

// checkAllowed refuses a proposal that would write a forbidden entry. One that is there
// already does not stand in the way of other edits.
func (m *Module) checkAllowed(p *edit.Proposal) error {
	if p == nil || p.List == nil || len(m.policy.Bans) == 0 {
		return nil
	}
	for _, entry := range p.List.Entries() {
		if entry.IsOriginal() || entry.Invalid != "" {
			continue
		}
		if err := m.Forbids(p.Resource, entry.Path); err != nil {
			return err
		}
	}
	return nil
}

// Rules returns the policy's rules that cover the module.
func (m *Module) Rules() []policy.Rule { return m.policy.RulesIn(m.Module.Module) }
