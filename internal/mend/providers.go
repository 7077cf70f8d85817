package mend

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
)

// EditProviders proposes to add settings to a module's provider blocks, or to remove them.
func EditProviders(m *workspace.Module, settings []provider.Setting, action outcome.Action) (draft edit.Draft) {
	if len(settings) == 0 || m.Installed != nil {
		return draft
	}
	_, draft.Messages = m.Declarations("provider")
	blocks, err := m.Providers()
	if err != nil {
		draft.Report(outcome.Place{}, err)
		return draft
	}
	for _, block := range blocks {
		if !slices.ContainsFunc(block.Parts, func(d config.Declaration) bool { return m.IsTarget(d.File) }) {
			continue
		}
		proposal, found, err := proposeOnProvider(m.Module, block, settings, action)
		draft.Merge(found)
		if draft.Propose(proposal); err != nil {
			draft.Report(block.Place(), err)
		}
	}
	if action == outcome.Add {
		draft.Merge(countUnreached(m, blocks, settings[0]))
	}
	return draft
}

func proposeOnProvider(m *env.Module, block *config.ProviderBlock, settings []provider.Setting,
	action outcome.Action) (_ *edit.Proposal, out outcome.Outcome, _ error) {
	needs := map[outcome.Action]need{outcome.Add: needsAdding, outcome.Remove: needsRemoving}[action]
	var pending []provider.Setting
	var notes outcome.Messages
	for _, setting := range settings {
		if !setting.AppliesTo(block.Source) {
			if remark, ok := setting.Instead(block.Source); ok && action == outcome.Add {
				out.Note(block.Place(), remark.Text, remark.Advice)
			}
			continue
		}
		if action == outcome.Add && m.IsProxy(block) {
			out.Note(block.Place(), "left alone, since an empty block in a called module stands for the caller's",
				"the setting belongs in the caller's block")
			return nil, out, nil
		}
		out.Fit(setting.Label)
		if action == outcome.Add && setting.Futile != nil && setting.IsTyped {
			return nil, out, outcome.Refuse(setting.Futile.Text+", and its setting reaches nothing else",
				setting.Futile.Advice)
		}
		needed, remark, err := needs(m, block, setting)
		if err != nil {
			return nil, out, err
		}
		if remark != nil {
			notes.Note(block.Place(), remark.Text, remark.Advice)
		}
		if needed {
			pending = append(pending, setting)
		}
	}
	p, err := provider.ProposeSettings(block, pending, action)
	if err != nil {
		return nil, out, err
	}
	p.Messages = notes
	for _, setting := range pending {
		p.Changes = append(p.Changes, outcome.Change{Place: block.Place(), Action: action, Entry: setting.Entry()})
	}
	return p, out, nil
}

// need reports whether a provider block has to be edited for a setting.
type need func(*env.Module, *config.ProviderBlock, provider.Setting) (bool, *outcome.Remark, error)

func needsAdding(m *env.Module, block *config.ProviderBlock, s provider.Setting) (bool, *outcome.Remark, error) {
	if present, err := s.IsIn(block); present || err != nil {
		return false, &outcome.Remark{Text: fmt.Sprintf("%s already holds %s", s.Name(), source.Quote(s.Value))}, err
	}
	remark, err := s.Inspect(m, block)
	return true, remark, err
}

func needsRemoving(_ *env.Module, block *config.ProviderBlock, s provider.Setting) (bool, *outcome.Remark, error) {
	advice := "if " + source.Quote(s.Value) + " is in it, take it out where it is written"
	values, err := s.ValuesIn(block)
	switch present := slices.Contains(values, s.Value); {
	case errors.As(err, new(provider.ComputedListError)):
		return false, nil, outcome.Refuse(err.Error(), advice)
	case present || !slices.Contains(values, ""):
		return present, nil, err
	}
	return false, &outcome.Remark{Text: "a part of " + s.Name() + " is built by an expression, and stays",
		Advice: advice}, nil
}

// countUnreached counts the resources of a module that has no provider block for them.
func countUnreached(
	m *workspace.Module, blocks []*config.ProviderBlock, setting provider.Setting,
) (out outcome.Outcome) {
	if slices.ContainsFunc(blocks, func(b *config.ProviderBlock) bool { return setting.AppliesTo(b.Source) }) {
		return out
	}
	declarations, failures := m.Declarations(setting.Provider + "_")
	out.Append(failures)
	for _, r := range m.Selected(declarations) {
		if used, err := r.Provider(); err == nil && setting.AppliesTo(used.Source) {
			out.Skips = append(out.Skips, outcome.Remark{
				Text: fmt.Sprintf("the module has no provider %q block to edit", setting.Provider),
				Advice: "a called module gets the setting from its caller's block; in a root module, " +
					"write the block first, or add exact entries to the resources",
			})
		}
	}
	return out
}
