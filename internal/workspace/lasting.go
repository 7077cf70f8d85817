package workspace

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// amendPolicy returns what the policy needs so that check --fix repeats an accepted proposal after the next init.
// The fixes of check come from the policy, and a unit's override is in the repository already.
func (m *Module) amendPolicy(p *edit.Proposal) (out outcome.Outcome) {
	if m.Installed == nil || m.Installed.Unit != nil || p.List == nil || p.Findings != nil {
		return out
	}
	r, before := p.Resource, p.Resource.List()
	gone := slices.Clone(p.Unwanted)
	for _, entry := range before.Entries() {
		gone = append(gone, entry.Path)
	}
	for _, path := range slices.DeleteFunc(gone, p.List.Has) {
		out.Merge(m.takeOutOfPolicy(r, path))
	}
	for _, entry := range p.List.Entries() {
		isAsked := !before.Has(entry.Path) || slices.ContainsFunc(p.Wanted, entry.Path.Covers)
		if isAsked && !r.IsModulesOwn(entry) &&
			!slices.ContainsFunc(m.policy.RulesFor(r, entry.Path), func(rule policy.Rule) bool {
				return rule.When == policy.Always
			}) {
			out.Merge(m.putIntoPolicy(r, policy.IgnoreBlock, entry.Path))
		}
	}
	for _, own := range r.OwnEntries() {
		isLifted := before.Has(own.Path) ||
			r.IsLifted(own.Path) && slices.ContainsFunc(slices.Concat(p.Wanted, p.Unwanted), own.Path.Covers)
		if isLifted && !p.List.Has(own.Path) && !m.policy.Lifts(r, own.Path) {
			out.Merge(m.putIntoPolicy(r, policy.ForbidBlock, own.Path))
		}
	}
	return out
}

// ownBlock returns the block that lists entries for one resource of an installed module in this root alone, or nil.
func (m *Module) ownBlock(r *config.Resource, kind string) (*policy.File, *policy.Block) {
	if m.Installed == nil || m.Installed.Unit != nil {
		return nil, nil
	}
	for _, file := range m.policy.Chain {
		for _, block := range file.Blocks {
			if block.Kind == kind && file.EntriesFor(block, r) != nil && m.sharersOf(file, block) == nil {
				return file, &block
			}
		}
	}
	return nil, nil
}

// putIntoPolicy extends the resource's own block, or starts one that reaches no other root.
func (m *Module) putIntoPolicy(r *config.Resource, kind string, entry schema.Path) outcome.Outcome {
	if file, block := m.ownBlock(r, kind); block != nil {
		return m.amend(file, outcome.Amendment{Kind: kind, Label: block.Label, Entry: entry.String()})
	}
	root := m.Installed.Root
	file := &policy.File{Path: filepath.Join(root, policy.FileName)}
	if len(m.policy.Chain) > 0 {
		file = m.policy.Chain[0]
	}
	dir := filepath.Dir(file.Path)
	arguments := fmt.Sprintf("modules = [%s]\nresources = [%s]\n", source.Quote(m.Installed.Key),
		source.Quote(r.Address()))
	if name, _ := files.Below(root, dir); name != "" {
		arguments += "paths = [" + source.Quote(policy.GlobFor(name)) + "]\n"
	}
	var nested []string
	for _, other := range m.otherRoots() {
		if name, _ := files.Below(other, dir); files.Within(other, root) {
			nested = append(nested, policy.GlobFor(name))
		}
	}
	if nested != nil {
		arguments += "except_paths = " + source.QuoteList(nested) + "\n"
	}
	// Policies that extend each other share their labels, so one holds the root's place in the whole repository.
	name, _ := files.Below(root, cmp.Or(files.RepositoryOf(root), dir))
	base := filepath.ToSlash(filepath.Join(name, r.Address()))
	label := base
	isTaken := func(block policy.Block) bool { return block.Kind == kind && block.Label == label }
	for n := 2; slices.ContainsFunc(m.policy.Blocks, isTaken); n++ {
		label = fmt.Sprintf("%s-%d", base, n)
	}
	return m.amend(file, outcome.Amendment{Kind: kind, Label: label, Arguments: arguments, Entry: entry.String()})
}

// takeOutOfPolicy leaves an entry in a block that asks for more than that one of the resource.
func (m *Module) takeOutOfPolicy(r *config.Resource, entry schema.Path) (out outcome.Outcome) {
	for _, file := range m.policy.Chain {
		for _, rule := range file.RulesFor(r, entry) {
			block := file.Blocks[slices.IndexFunc(file.Blocks, func(b policy.Block) bool { return b.At == rule.At })]
			listed := file.EntriesFor(block, r)
			i := slices.IndexFunc(listed, func(pattern schema.Pattern) bool {
				resolution, _ := r.Resolve(pattern)
				return policy.Spells(pattern, r, entry) && len(resolution.Paths) < 2
			})
			if i < 0 {
				out.Note(outcome.At(rule.At, r.Address()),
					fmt.Sprintf("this block still asks for %s, so check --fix adds it again", entry),
					"take it out of the block, or name the resource in except")
				continue
			}
			out.Merge(m.amend(file, outcome.Amendment{Kind: block.Kind, Label: block.Label, Entry: listed[i].String(),
				Removes: true, Sharers: m.sharersOf(file, block)}))
		}
	}
	return out
}

// amend completes an amendment of a file.
func (m *Module) amend(file *policy.File, a outcome.Amendment) (out outcome.Outcome) {
	name := m.Project.Display(file.Path)
	if resolved, err := m.Project.FS.Resolve(file.Path); err == nil && resolved != file.Path {
		out.Report(outcome.Place{File: name}, outcome.Refuse(
			"the policy is a link, which other directories may share, "+
				"so it is not amended and the next init undoes the edit",
			"replace the link by a file that extends its target, and run the command again"))
		return out
	}
	a.Policy = outcome.File{Name: name, Path: file.Path, Before: file.Text}
	a.Root = m.Project.Display(m.Installed.Root)
	return outcome.Outcome{Amendments: []outcome.Amendment{a}}
}

// otherRoots returns the root modules of the repository that may have a call with the same path as this module's.
func (m *Module) otherRoots() (paths []string) {
	root, err := m.Repository.ModuleAt(m.Installed.Root)
	if err != nil {
		return nil
	}
	for _, call := range root.AllForeignCalls() {
		mayLeadHere := call.Key == m.Installed.Key ||
			call.Module == nil && strings.HasPrefix(m.Installed.Key, call.Key+".")
		if path := firstCall(call).Parent.Module.Path; mayLeadHere && path != root.Path {
			paths = append(paths, path)
		}
	}
	return paths
}

// sharersOf names those of the other roots in which a block applies.
func (m *Module) sharersOf(file *policy.File, block policy.Block) (names []string) {
	for _, path := range m.otherRoots() {
		if governing, _ := m.Repository.Policies.For(path); slices.Contains(governing.Chain, file) &&
			block.Files.Hold(path) {
			names = append(names, m.Project.Display(path))
		}
	}
	return names
}
