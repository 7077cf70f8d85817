package mend

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/splice"
	"github.com/tfignore/tfignore/internal/workspace"
)

// Setting is a provider setting that a rule asks for.
type Setting struct {
	provider.Setting
	Label, Comment string
}

// Settings returns what the rules ask of provider blocks.
func Settings(rules []policy.Rule) ([]Setting, error) {
	var settings []Setting
	for _, rule := range rules {
		if !rule.OnProvider {
			continue
		}
		for _, pattern := range rule.Entries {
			setting, err := provider.SettingFor(pattern)
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(settings, func(s Setting) bool {
				return s.Name() == setting.Name() && s.Value == setting.Value && s.Label == rule.Label
			}) {
				settings = append(settings, Setting{setting, rule.Label, rule.Comment})
			}
		}
	}
	return settings, nil
}

// ProviderPlace is where a provider block is declared.
func ProviderPlace(block *workspace.ProviderBlock) outcome.Place {
	return outcome.At(block.Parts[0].Range, "provider."+block.Name)
}

// Entry is how a setting appears in a change or a finding.
func (s Setting) Entry() string { return s.Name() + " = [" + source.Quote(s.Value) + "]" }

// IsIn reports whether a provider block holds the setting.
func (s Setting) IsIn(block *workspace.ProviderBlock) (bool, error) {
	_, values, err := s.Locate(block)
	return slices.Contains(values, s.Value), err
}

func (q Request) editProviders(m *workspace.Module, out *outcome.Outcome, remove bool) {
	settings, _ := Settings(q.Rules) // the command has checked them
	if len(settings) == 0 || m.Call != "" {
		return
	}
	m.Declarations(out, "provider") // reports the files that cannot be read
	blocks, err := m.Providers()
	if err != nil {
		out.Report(outcome.Place{}, err)
		return
	}
	for _, block := range blocks {
		if slices.ContainsFunc(block.Parts, func(d workspace.Declaration) bool { return d.File.Target }) {
			if err := editProvider(m, block, settings, out, remove); err != nil {
				out.Report(ProviderPlace(block), err)
			}
		}
	}
	if !remove {
		countUnreached(m, blocks, settings[0], out)
	}
}

func editProvider(m *workspace.Module, block *workspace.ProviderBlock, settings []Setting, out *outcome.Outcome, remove bool) error {
	var pending []Setting
	notes := &outcome.Outcome{} // true only if the edit is made
	for _, setting := range settings {
		if !setting.AppliesTo(block.Source) {
			if remark := setting.Elsewhere(block.Source); remark != nil && !remove {
				out.Note(ProviderPlace(block), remark.Text, remark.Advice)
			}
			continue
		}
		if !remove && block.IsProxy() {
			out.Note(ProviderPlace(block), "left alone, since an empty block in a called module stands for the caller's", "the setting belongs in the caller's block")
			return nil
		}
		out.Fit(setting.Label)
		needs := setting.needsAdding
		if remove {
			needs = setting.needsRemoving
		}
		if needed, err := needs(m, block, notes); err != nil {
			return err
		} else if needed {
			pending = append(pending, setting)
		}
	}
	if err := SaveSettings(block, pending, remove); err != nil {
		return err
	}
	out.Merge(notes)
	action := string(Added)
	if remove {
		action = "remove"
	}
	for _, setting := range pending {
		out.Changes = append(out.Changes, outcome.Change{Place: ProviderPlace(block), Action: action, Entry: setting.Entry()})
	}
	return nil
}

func (s Setting) needsAdding(m *workspace.Module, block *workspace.ProviderBlock, out *outcome.Outcome) (bool, error) {
	present, err := s.IsIn(block)
	if present {
		out.Note(ProviderPlace(block), fmt.Sprintf("%s already holds %s", s.Name(), source.Quote(s.Value)), "")
	}
	if present || err != nil {
		return false, err
	}
	remark, err := s.Inspect(m, block)
	if remark != nil {
		out.Note(ProviderPlace(block), remark.Text, remark.Advice)
	}
	return true, err
}

func (s Setting) needsRemoving(_ *workspace.Module, block *workspace.ProviderBlock, out *outcome.Outcome) (bool, error) {
	advice := "if " + source.Quote(s.Value) + " is in it, take it out where it is written"
	_, values, err := s.Locate(block)
	if errors.As(err, new(provider.ComputedListError)) {
		return false, outcome.Refuse(err.Error(), advice)
	}
	present := slices.Contains(values, s.Value)
	if !present && slices.Contains(values, "") {
		out.Note(ProviderPlace(block), "a part of "+s.Name()+" is built by an expression, and stays", advice)
	}
	return present, err
}

// SaveSettings stages the edit that adds settings to a provider block, or removes them.
func SaveSettings(block *workspace.ProviderBlock, settings []Setting, remove bool) error {
	if len(settings) == 0 {
		return nil
	}
	lists := map[string][]string{}
	part, _, _ := settings[0].Locate(block)
	for _, setting := range settings {
		home, values, err := setting.Locate(block)
		if err != nil {
			return err
		}
		if home != part {
			return outcome.Refuse(fmt.Sprintf("the provider's lists are spread over %s and %s", part.File.Name, home.File.Name), "give one entry at a time")
		}
		if remove && part != block.Parts[0] && len(values) == 1 {
			return outcome.Refuse(fmt.Sprintf("without this list, the one in %s would be in effect instead", block.Parts[0].File.Name), "merge the override into the provider block first")
		}
		lists[setting.Name()] = values
	}
	return part.Edit(func(editor *splice.Editor) {
		for _, setting := range settings {
			values := lists[setting.Name()]
			if slices.Contains(values, setting.Value) != remove {
				continue // two rules ask for the same
			}
			if values == nil && setting.IsNull(part) {
				editor.SetArgument(setting.Block, setting.Argument, "[]")
			}
			editor.EditList(setting.Block, setting.Argument, func(list *splice.List) {
				if !remove {
					list.Append(source.Quote(setting.Value), setting.Comment)
				}
				for i, value := range slices.Backward(values) {
					if value == setting.Value {
						list.Remove(i)
					}
				}
			})
			if values = slices.DeleteFunc(values, func(v string) bool { return v == setting.Value }); !remove {
				values = append(values, setting.Value)
			}
			lists[setting.Name()] = values
		}
	})
}

// countUnreached counts the resources of a module that has no provider block for them.
func countUnreached(m *workspace.Module, blocks []*workspace.ProviderBlock, setting Setting, out *outcome.Outcome) {
	if slices.ContainsFunc(blocks, func(b *workspace.ProviderBlock) bool { return setting.AppliesTo(b.Source) }) {
		return
	}
	for _, r := range m.Resources(m.Declarations(out, setting.Provider+"_")) {
		if used, err := r.Provider(); err == nil && setting.AppliesTo(used.Source) {
			out.Skips = append(out.Skips, outcome.Skip{
				Reason: fmt.Sprintf("the module has no provider %q block to edit", setting.Provider),
				Advice: "a called module gets the setting from its caller's block; in a root module, write the block first, or add exact entries to the resources",
			})
		}
	}
}
