// Package drift decides which entries the differences in some plans call for.
package drift

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
)

// Source is a plan that is yet to be read.
type Source struct {
	// Name is what messages call the plan.
	Name string
	// Root is its root module's directory. If it is "", the targets tell.
	Root string
	Read func() ([]byte, error)
	// Trial is set for a plan that this run has made.
	Trial *Trial
}

// Trial is what is known of a plan that this run has made.
type Trial struct {
	// StandIn is the directory below which the plan saw the user's files.
	StandIn string
	// OtherWorkspaces holds those of the root that were not planned.
	OtherWorkspaces []string
}

// Mapping ties the instances of some plans to the source blocks that they come
// from.
type Mapping struct {
	// ctx ends the runs of Terragrunt that find a unit's source.
	ctx     context.Context
	w       *workspace.Workspace
	presets presets
	plans   []*rootPlan
	several bool
	// modules holds each directory once, as the first plan reached it, so that all
	// plans share its edits.
	modules []*module
	byID    map[string]*module
	// inspect, if set, sees each plan while all of its values are in memory.
	inspect func(*rootPlan)
}

// module is a directory with the blocks that the plans have instances of.
type module struct {
	*workspace.Module
	resources map[string][]*config.Resource // by type.name; two if the CLIs read different files
	// unreadable is set if a file may hold further resources.
	unreadable bool
	blocks     map[string]*block // by type.name
	// unplanned returns the roots that reach the module and have no plan.
	unplanned func() callers
}

// block holds the instances that share one resource block, and so its entries.
type block struct {
	instances, leftOut []*instance
	module             *module
}

// instance is an instance of one plan, with what was seen while that was in memory.
type instance struct {
	*planfile.Instance
	plan *rootPlan
	in   *moduleInstance
	// name is the address, and the plan too if there are several.
	name string
	observation
}

// Load reads the plans one at a time, and keeps little of each but the last. With
// no targets, every module that the plans reach may be edited.
func Load(ctx context.Context, w *workspace.Workspace, targets []string, sources ...Source) (*Mapping, error) {
	return load(ctx, w, targets, sources, nil)
}

func load(ctx context.Context, w *workspace.Workspace, targets []string, sources []Source,
	inspect func(*rootPlan)) (*Mapping, error) {
	known, err := policy.NarrowestPresets()
	if err != nil {
		return nil, err
	}
	m := &Mapping{ctx: ctx, w: w, presets: known, several: len(sources) > 1, byID: map[string]*module{}, inspect: inspect}
	for _, each := range sources {
		if len(m.plans) > 0 {
			m.plans[len(m.plans)-1].KeepOnlyMaps()
		}
		if err := m.add(each, targets); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *Mapping) add(from Source, targets []string) error {
	data, err := from.Read()
	if err != nil {
		return err
	}
	plan, err := planfile.Read(from.Name, data)
	if err != nil {
		return err
	}
	if from.Root == "" {
		err = m.placeAbove(plan, targets)
	} else {
		err = m.place(plan, from.Root, targets)
	}
	if errors.As(err, new(errOtherDirectory)) {
		return &source.Error{File: plan.Name, Text: err.Error()}
	} else if err != nil {
		return err
	}
	added := m.plans[len(m.plans)-1]
	added.trial, added.Refreshed = from.Trial, added.Refreshed || from.Trial != nil
	if m.several && from.Trial == nil {
		if err := m.checkAgreement(added); err != nil {
			return err
		}
	}
	m.observe(added)
	if m.inspect != nil {
		m.inspect(added)
	}
	return nil
}

// placeAbove finds a plan's root module, which is the one target if that is a
// directory which fits, and otherwise lies above the targets. Then only the
// targets may be edited.
func (m *Mapping) placeAbove(plan *planfile.Plan, targets []string) error {
	if len(targets) == 0 {
		return m.place(plan, ".", nil)
	}
	first, only := targets[0], targets
	info, err := os.Stat(first)
	switch {
	case err != nil:
		return source.FileError(first, err)
	case !info.IsDir():
		first = filepath.Dir(first)
	case len(targets) == 1:
		only = nil
	}
	err = m.place(plan, first, only)
	if errors.As(err, new(errOtherDirectory)) && filepath.IsLocal(first) && filepath.Clean(first) != "." {
		m.modules, m.byID = nil, map[string]*module{}
		if m.place(plan, ".", targets) == nil && slices.ContainsFunc(m.opened(), (*workspace.Module).HasTarget) {
			return nil
		}
	}
	return err
}

// adopt returns the module that stands for a directory in every plan.
func (m *Mapping) adopt(opened *workspace.Module) *module {
	if found := m.byID[opened.ID()]; found != nil {
		return found
	}
	declarations, err := opened.Find("resource", "resource")
	found := &module{Module: opened, resources: map[string][]*config.Resource{}, blocks: map[string]*block{},
		unreadable: err != nil || opened.HasUnreadable()}
	found.unplanned = sync.OnceValue(func() callers { return m.findUnplanned(opened) })
	for _, r := range opened.Resources(declarations) {
		found.resources[r.Type+"."+r.Name] = append(found.resources[r.Type+"."+r.Name], r)
	}
	m.modules, m.byID[opened.ID()] = append(m.modules, found), found
	return found
}

// blockAt returns an empty block if no plan has an instance of it.
func (in *module) blockAt(resourceType, name string) block {
	if found := in.blocks[resourceType+"."+name]; found != nil {
		return *found
	}
	return block{module: in}
}

// selects reports whether -t and -r choose an instance's block.
func (m *Mapping) selects(each *instance) bool {
	calls := []string{each.in.key}
	if each.in.err == nil {
		calls = each.in.module.Installed.CallPaths()
	}
	return m.w.Selector.SelectsIn(calls, each.Type, each.Name)
}

// blockProposer is a workspace.Proposer that also gets the resource's instances.
type blockProposer func(*config.Resource, block) (*edit.Proposal, outcome.Outcome, error)

// each visits every selected resource of the target files.
func (m *Mapping) each(visit blockProposer) (all edit.Draft) {
	for _, in := range m.modules {
		all.Join(in.EachSelected([]string{"resource"}, func(r *config.Resource) (*edit.Proposal, outcome.Outcome, error) {
			return visit(r, in.blockAt(r.Type, r.Name))
		}))
	}
	return all
}

// opened returns the root modules and those below them that the plans have instances in.
func (m *Mapping) opened() []*workspace.Module {
	modules := make([]*workspace.Module, len(m.modules))
	for i, each := range m.modules {
		modules[i] = each.Module
	}
	return modules
}

func (m *Mapping) apply(draft edit.Draft) edit.Applied { return workspace.Apply(draft, m.opened()...) }

func (m *Mapping) isTrial() bool { return m.plans[0].trial != nil }
