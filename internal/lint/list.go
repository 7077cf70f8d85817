package lint

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
)

// lister makes the inventory of one module.
type lister struct {
	comments parallel.Memo[*config.File, *comments]
}

// List returns a module's entries, with the fields and provider patterns that do the same job.
func List(m *workspace.Module) edit.Draft { return inventory(m, nil) }

// inventory lets judge, if there is one, add to what is known of each resource's entries.
func inventory(m *workspace.Module,
	judge func(*config.Resource, []outcome.Entry) (outcome.Outcome, error)) (out edit.Draft) {
	l, words := &lister{}, slices.Concat([]string{ignoreChanges}, provider.FieldWords)
	declarations, failures := m.Declarations(slices.Concat(words, provider.SettingWords)...)
	out.Append(failures)
	resources := slices.DeleteFunc(m.Selected(declarations), func(r *config.Resource) bool {
		return !slices.ContainsFunc(words, r.Mentions)
	})
	out.Join(m.Each(resources, func(r *config.Resource) (_ *edit.Proposal, found outcome.Outcome, err error) {
		if err = r.Load(); err != nil {
			return nil, found, err
		}
		entries := l.entriesOf(r)
		if judge != nil && entries != nil {
			found, err = judge(r, entries)
		}
		found.Entries = slices.Concat(entries, l.fieldsOf(r))
		return nil, found, err
	}))
	if !m.Selector.IsSet() &&
		slices.ContainsFunc(declarations, func(d config.Declaration) bool { return d.Type == "provider" }) {
		blocks, _ := m.Providers() // a target that does not parse has been reported
		for _, block := range blocks {
			for _, list := range provider.SettingLists(block) {
				if m.IsTarget(list.Part.File) {
					out.Entries = append(out.Entries, l.elementsOf(list, block.Place().Resource)...)
				}
			}
		}
	}
	// Twin .tf and .tofu resources may share an override's list.
	listed := map[outcome.Place]bool{}
	out.Entries = slices.DeleteFunc(out.Entries, func(entry outcome.Entry) bool {
		seen := listed[entry.Place]
		listed[entry.Place] = true
		return seen
	})
	return out
}

func (l *lister) commentOn(file *config.File, at hcl.Range) string {
	if file.IsGenerated() || !bytes.ContainsAny(file.Source(), "#/") {
		return ""
	}
	inFile := l.comments.Value(file, func() *comments { return readComments(file.Name, file.Source()) })
	return inFile.explain(at.Start.Line)
}

func (l *lister) entriesOf(r *config.Resource) (entries []outcome.Entry) {
	for _, entry := range r.Active().Entries() {
		found := outcome.Entry{Place: outcome.At(entry.Range, r.Address()), Entry: entry.Text,
			Comment: l.commentOn(r.Active().File, entry.Range)}
		if entry.Invalid == "" {
			found.Entry, found.Preset = entry.Path.String(), presetWith(func(rule policy.Rule) bool {
				return rule.AsksFor(r.Type, r.Name, entry.Path)
			})
		}
		entries = append(entries, found)
	}
	return entries
}

func presetWith(fits func(policy.Rule) bool) string {
	if preset := policy.NarrowestWith(fits); preset != nil {
		return preset.Name
	}
	return ""
}

func (l *lister) fieldsOf(r *config.Resource) []outcome.Entry {
	fields := provider.For(r).Fields
	if fields == nil || r.Argument(fields.Argument) == nil {
		return nil
	}
	expr := r.Argument(fields.Argument)
	return l.elementsOf(provider.WrittenList{Name: fields.Argument, Part: r.PartAt(expr.Range()).Declaration,
		Expr: expr}, r.Address())
}

// elementsOf lists an expression that is no list as it is written.
func (l *lister) elementsOf(list provider.WrittenList, address string) (entries []outcome.Entry) {
	elements, diags := hcl.ExprList(list.Expr)
	if diags.HasErrors() && !source.IsUnset(list.Expr) {
		elements = []hcl.Expression{list.Expr}
	}
	for _, element := range elements {
		value, isLiteral := source.String(element)
		if !isLiteral {
			value = strings.Join(strings.Fields(string(element.Range().SliceBytes(list.Part.File.Source()))), " ")
		}
		entries = append(entries,
			outcome.Entry{Place: outcome.At(element.Range(), address), Entry: value, Setting: list.Name,
				Comment: l.commentOn(list.Part.File, element.Range()),
				Preset: presetWith(func(rule policy.Rule) bool {
					if !rule.OnProvider {
						return false
					}
					settings, _ := provider.Settings([]policy.Rule{rule}) // a test loads every preset
					return slices.ContainsFunc(settings, func(s provider.Setting) bool {
						return s.Name() == list.Name && s.Value == value
					})
				})})
	}
	return entries
}
