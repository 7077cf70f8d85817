package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
)

// Below this many files or resources, the other directories keep the cores busy.
const parallelFrom = 32

// Module is a module as one run sees it. All of its files are context, and only
// its targets are reported on or edited.
type Module struct {
	*env.Module

	// Selector holds -t and -r.
	Selector policy.Selector

	editable  *edit.Target
	workspace *Workspace
	policy    *policy.Governing
	targets   map[*config.File]bool
	// calls holds the paths of calls by which -r can name the module.
	calls []string
}

// admit makes targets of the files that were asked for and are not excluded.
func (w *Workspace) admit(module *env.Module, isNamed func(*config.File) bool) (*Module, error) {
	governed := module.Path
	if module.Installed != nil {
		governed = module.Installed.Root
	} else if module.HidesNothing {
		governed = filepath.Dir(governed)
	}
	governing, err := w.Repository.Policies.For(governed)
	if err != nil {
		return nil, err
	}
	return w.admitUnder(governing, module, isNamed), nil
}

func (w *Workspace) admitUnder(
	governing *policy.Governing, module *env.Module, isNamed func(*config.File) bool,
) *Module {
	m := &Module{Module: module, Selector: w.Selector, workspace: w, policy: governing,
		targets: map[*config.File]bool{}}
	m.calls = w.callsTo(module)
	m.editable = edit.NewTarget(module.Module, m.permit)
	for _, file := range m.Files {
		if m.Installed != nil || isNamed(file) && !m.Excludes(file) {
			m.targets[file] = true
		}
	}
	return m
}

// Apply is edit.Apply for a draft whose proposals lie in some modules. It adds the amendments that make the
// edits to installed modules last.
func Apply(draft edit.Draft, modules ...*Module) edit.Applied {
	targets := make([]*edit.Target, len(modules))
	for i, m := range modules {
		targets[i] = m.editable
	}
	applied := edit.Apply(draft, targets...)
	for _, p := range applied.Accepted {
		for _, m := range modules {
			if p.Resource != nil && p.Resource.Module == m.Module.Module {
				applied.Merge(m.amendPolicy(p))
			}
		}
	}
	return applied
}

// Preview returns the edits of one proposal, or nil if it would be refused.
func (m *Module) Preview(p *edit.Proposal) []outcome.Edit {
	if m.checkAllowed(p) != nil {
		return nil
	}
	return m.editable.Preview(p)
}

// leaveOwnFiles keeps a unit's own files out of its override, since the run edits them in place.
func (m *Module) leaveOwnFiles() {
	if m.Installed != nil && m.Installed.Unit != nil {
		maps.DeleteFunc(m.targets, func(f *config.File, _ bool) bool {
			return filepath.Dir(f.Path) == m.Installed.Root
		})
	}
}

func (m *Module) excludes(name, path string) bool {
	return m.policy.Excludes(path) || m.workspace.excludedByFlag(name, path)
}

// Excludes reports whether --exclude or the policy keeps a file of the module out of every run.
func (m *Module) Excludes(file *config.File) bool { return m.excludes(file.Name, file.Path) }

// IsTarget reports whether the run reports on a file and may edit it.
func (m *Module) IsTarget(file *config.File) bool { return m.targets[file] }

// HasTarget is false if the run reached the module but may use none of its files.
func (m *Module) HasTarget() bool { return len(m.targets) > 0 }

// permit returns the path at which a file may be written, or a refusal.
func (m *Module) permit(file *config.File) (string, error) {
	if file.IsInTerragruntCache() {
		return "", outcome.Refuse("Terragrunt generates "+filepath.Base(file.Name)+", so an edit to it would be lost",
			"make the change in its generate block")
	}
	if terragrunt.InStack(file.Path) {
		return "", outcome.Refuse("a stack generates "+file.Name+", so an edit to it would be lost",
			"edit the unit or the module that the stack copies")
	}
	if !m.targets[file] {
		return "", outcome.Refuse(
			fmt.Sprintf("the edit belongs in %s, which is not among the files to edit", file.Name),
			"name that file as a target too, and check that it is not excluded")
	}
	if refusal := m.workspace.barred[m.Path]; refusal != nil {
		return "", refusal
	}
	if !file.IsLink {
		return file.Path, nil
	}
	path, err := m.Project.FS.Resolve(file.Path)
	if err != nil {
		return "", source.FileError(file.Name, err)
	}
	if m.Project.CacheAround(path) != config.NoCache || m.excludes(m.Project.Display(path), path) ||
		!slices.ContainsFunc(m.workspace.trees, func(tree string) bool { return files.Within(path, tree) }) {
		return "", outcome.Refuse(
			fmt.Sprintf("%s is a link to %s, which is outside the files to edit", file.Name, path),
			"name the link or its target on the command line")
	}
	return path, nil
}

// MayEdit reports whether the module is the user's own, or --modules selects it.
func (m *Module) MayEdit() bool { return policy.IsOwnOrIn(m.Installed, m.workspace.Modules) }

// Declarations returns the blocks of the target files that mention any of the
// words, and a failure for each of those files that does not parse. Where there are
// override files, it returns the blocks of all files.
func (m *Module) Declarations(words ...string) (found []config.Declaration, failures outcome.Messages) {
	if !m.HasTarget() {
		return nil, nil
	}
	if m.HasOverrides {
		words = []string{""}
	}
	type result struct {
		blocks []*source.Block
		err    error
	}
	split := func(file *config.File) (r result) {
		if m.targets[file] || file.IsOverride {
			r.blocks, r.err = file.CheckedBlocks(words...)
		} else if m.HasOverrides {
			r.blocks, r.err = file.Blocks(words...)
		}
		return r
	}
	for i, r := range parallel.MapIf(len(m.Files) >= parallelFrom, m.Files, split) {
		switch file := m.Files[i]; {
		case r.err == nil:
			for _, block := range r.blocks {
				found = append(found, config.Declaration{Block: block, File: file})
			}
		case m.targets[file] || file.IsOverride:
			failures.Report(outcome.Place{}, r.err)
		}
	}
	return found, failures
}

// Selected returns the resources among the declarations that -t and -r select
// and that have a part in a target file.
func (m *Module) Selected(declarations []config.Declaration) []*config.Resource {
	return slices.DeleteFunc(m.Resources(declarations), func(r *config.Resource) bool {
		return !m.Selects(r.Type, r.Name) ||
			!slices.ContainsFunc(r.Parts, func(p *config.Part) bool { return m.targets[p.File] })
	})
}

// Proposer looks at one resource. It returns a change to it, or nil, and what it has found besides.
// The outcome counts even with an error.
type Proposer func(*config.Resource) (*edit.Proposal, outcome.Outcome, error)

// Each visits resources in parallel, and joins the results in order. An error becomes a message about its
// resource, and so does a proposal that the policy or a unit stands against.
func (m *Module) Each(resources []*config.Resource, propose Proposer) (all edit.Draft) {
	visit := func(r *config.Resource) (draft edit.Draft) {
		proposal, found, err := propose(r)
		draft.Outcome = found
		if err = cmp.Or(err, m.checkAllowed(proposal), m.checkOtherCalls(proposal),
			m.checkOverridingUnits(proposal)); err != nil {
			draft.Report(r.Place(), err)
		} else {
			noteRejected(proposal)
			draft.Propose(proposal)
		}
		return draft
	}
	// With overrides, two resources may share a block.
	for _, draft := range parallel.MapIf(len(resources) >= parallelFrom && !m.HasOverrides, resources, visit) {
		all.Join(draft)
	}
	return all
}

// EachSelected is Each for the selected resources among the declarations that mention any of the words.
func (m *Module) EachSelected(words []string, propose Proposer) (all edit.Draft) {
	declarations, failures := m.Declarations(words...)
	all.Append(failures)
	all.Join(m.Each(m.Selected(declarations), propose))
	return all
}

// noteRejected names what Terraform would still reject in a proposed list. The
// fixes of check come with findings that say so.
func noteRejected(p *edit.Proposal) {
	if p == nil || p.List == nil || p.Changes == nil || p.Findings != nil {
		return
	}
	for _, entry := range p.List.Entries() {
		if entry.IsOriginal() && p.Resource.Rejects(entry) {
			p.Note(p.Resource.PlaceOf(entry), "Terraform still rejects this list, because of "+entry.Text,
				"to see why: "+outcome.Command{Name: "check", Paths: []string{p.Resource.Active().File.Name}}.String())
		}
	}
}

// noteUnreadContext points out the siblings of a target that cannot be read. Targets and overrides have been reported
// as failures. It tries each, since those that were read so far depend on whether a search for callers came first.
func (m *Module) noteUnreadContext() (notes outcome.Messages) {
	for _, file := range m.Files {
		var fault *source.Error
		if m.HasTarget() && !m.targets[file] && !file.IsOverride && errors.As(file.ReadError(), &fault) {
			notes.Note(outcome.Place{File: file.Name},
				"not read, so any provider versions in it are not known: "+fault.Text, "")
		}
	}
	return notes
}

// isWalked holds for a module of the user's own that was reached as a directory, and is not excluded.
func (m *Module) isWalked() bool {
	return m.Installed == nil && m.HasTarget() && m.workspace.isWalked(m.Path)
}

// unread counts the module's targets, and finds the local modules that it calls
// and that no walk reaches.
func (m *Module) unread() outcome.Unread {
	unread := outcome.Unread{Read: len(m.targets)}
	if !m.isWalked() {
		return unread
	}
	for _, address := range m.LocalAddresses() {
		if path := filepath.Join(m.Path, address); !m.workspace.isWalked(path) {
			calls, _ := m.Calls()
			if slices.ContainsFunc(calls, func(c *config.ModuleCall) bool { return m.SourceOf(c) == address }) {
				unread.Called = append(unread.Called, m.Project.Display(path))
			}
		}
	}
	return unread
}
