// Package plan finds a plan's differences and their causes, and ties them to the source. It works on the values
// that planfile has read, and decides on no edit.
package plan

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
)

// Source is a plan that is yet to be read.
type Source struct {
	// Name is what messages call the plan.
	Name string
	// Environment is what was planned. If it is nil, the targets tell.
	Environment *env.Environment
	Read        func() ([]byte, error)
	// Trial is set for a plan that this run has made.
	Trial *Trial
}

// Trial is what is known of a plan that this run has made.
type Trial struct {
	// Unsure holds, in order, the addresses of the instances that the user's own plan may plan otherwise.
	Unsure []string
	// Observed is empty for a declared environment.
	env.Observed
}

// Set is some plans that are judged together. It ties their instances to the blocks that they come from.
type Set struct {
	// Context ends the runs of Terragrunt that find a unit's source.
	Context   context.Context
	Workspace *workspace.Workspace
	Plans     []*Plan
	IsSeveral bool
	// IsGate is set if the run is to fail where it has nothing to look at.
	IsGate bool
	// Modules holds each directory once, as the first plan reached it, so that all
	// plans share its edits.
	Modules []*Module
	byID    map[string]*Module
	// inspect, if set, sees each plan while all of its values are in memory.
	inspect func(*Plan)
}

// Module is a directory with the blocks that the plans have instances of.
type Module struct {
	*workspace.Module
	resources map[config.Address][]*config.Resource // two if the CLIs read different files
	// unreadable is set if a file may hold further resources.
	unreadable bool
	blocks     map[config.Address]*Block
}

// Block holds the instances that share one resource block, and so its entries.
type Block struct {
	Instances, LeftOut []*Instance
	Module             *Module
}

// Instance is an instance of one plan, with what was seen while that was in memory.
type Instance struct {
	*planfile.Instance
	Plan *Plan
	in   *moduleInstance
	// Label is the address, and the plan too if there are several.
	Label string
	observation
	lastMap atomic.Pointer[configuredMap]
}

// Load reads the plans one at a time, and keeps little of each but the last. With no targets, every module that the
// plans reach may be edited.
func Load(ctx context.Context, w *workspace.Workspace, targets []string, sources ...Source) (*Set, error) {
	return LoadInspecting(ctx, w, targets, sources, nil)
}

// LoadInspecting is Load, and shows each plan to inspect while all of its values are in memory.
func LoadInspecting(ctx context.Context, w *workspace.Workspace, targets []string, sources []Source,
	inspect func(*Plan)) (*Set, error) {
	s := &Set{Context: ctx, Workspace: w, IsSeveral: len(sources) > 1, byID: map[string]*Module{}, inspect: inspect}
	for _, each := range sources {
		if each.Trial != nil {
			w.Repository.NotePlanned(each.Environment.Path, each.Trial.VarFiles)
		}
	}
	for _, each := range sources {
		if len(s.Plans) > 0 {
			s.Plans[len(s.Plans)-1].File.KeepOnlyMaps()
		}
		if err := s.read(each, targets); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Set) read(from Source, targets []string) error {
	data, err := from.Read()
	if err != nil {
		return err
	}
	files, err := planfile.ReadAll(from.Name, data)
	s.IsSeveral = s.IsSeveral || len(files) > 1
	for i := 0; err == nil && i < len(files); i++ {
		err = s.add(files[i], from, targets, len(files) == 1)
	}
	return err
}

func (s *Set) add(file *planfile.Plan, from Source, targets []string, isAlone bool) (err error) {
	switch {
	case len(s.Plans) > 0 && s.HasText() != (file.Text != nil):
		return &source.Error{File: file.Name, Text: mixedAdvice}
	case file.Text != nil:
		err = s.placeText(file, from.Environment, targets, isAlone)
	case from.Environment == nil:
		err = s.placeAbove(file, targets)
	default:
		err = s.place(file, from.Environment, targets)
	}
	if errors.As(err, new(errOtherDirectory)) {
		return source.FileError(file.Name, err)
	} else if err != nil {
		return err
	}
	added := s.Plans[len(s.Plans)-1]
	added.Trial, added.File.Refreshed = from.Trial, added.File.Refreshed || from.Trial != nil
	if s.IsSeveral && from.Trial == nil && file.Text == nil {
		if err := s.checkAgreement(added); err != nil {
			return err
		}
	}
	for _, other := range s.Plans {
		if other.Env.Name != added.Env.Name {
			other.hasNeighbours, added.hasNeighbours = true, true
		}
	}
	observe(added)
	if s.inspect != nil {
		s.inspect(added)
	}
	return nil
}

// placeAbove finds a plan's root module, which is the one target if that is a
// directory which fits, and otherwise lies above the targets. Then only the
// targets may be edited.
func (s *Set) placeAbove(file *planfile.Plan, targets []string) error {
	if len(targets) == 0 {
		return s.place(file, env.At("."), nil)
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
	err = s.place(file, env.At(first), only)
	if errors.As(err, new(errOtherDirectory)) && filepath.IsLocal(first) && filepath.Clean(first) != "." {
		s.Modules, s.byID = nil, map[string]*Module{}
		if s.place(file, env.At("."), targets) == nil &&
			slices.ContainsFunc(s.Opened(), (*workspace.Module).HasTarget) {
			return nil
		}
	}
	return err
}

// adopt returns the module that stands for a directory in every plan.
func (s *Set) adopt(opened *workspace.Module) *Module {
	if found := s.byID[opened.ID()]; found != nil {
		return found
	}
	declarations, err := opened.Find("resource", "resource")
	found := &Module{Module: opened, resources: map[config.Address][]*config.Resource{},
		blocks:     map[config.Address]*Block{},
		unreadable: err != nil || opened.HasUnreadable()}
	for _, r := range opened.Resources(declarations) {
		found.resources[r.Local()] = append(found.resources[r.Local()], r)
	}
	s.Modules, s.byID[opened.ID()] = append(s.Modules, found), found
	return found
}

// BlockAt returns an empty block if no plan has an instance of it.
func (in *Module) BlockAt(address config.Address) Block {
	if found := in.blocks[address]; found != nil {
		return *found
	}
	return Block{Module: in}
}

// Selects reports whether -t and -r choose an instance's block.
func (s *Set) Selects(each *Instance) bool {
	if each.Unread() == nil {
		return each.in.module.Selects(each.Type, each.Name)
	}
	return s.Workspace.Selector.SelectsIn([]string{each.in.key}, each.Type, each.Name)
}

// Opened returns the root modules and those below them that the plans have instances in.
func (s *Set) Opened() []*workspace.Module {
	return lists.Map(s.Modules, func(in *Module) *workspace.Module { return in.Module })
}

// Apply accepts or refuses the proposals of a draft.
func (s *Set) Apply(draft edit.Draft) edit.Applied { return workspace.Apply(draft, s.Opened()...) }

// IsTrial reports whether the run has made the plans itself.
func (s *Set) IsTrial() bool { return s.Plans[0].Trial != nil }

// ModuleOf returns nil for a module that no plan reaches.
func (s *Set) ModuleOf(m *config.Module) *Module { return s.byID[m.ID()] }

// ReachAdvice says how to edit a module that is someone else's.
func (in *Module) ReachAdvice() string {
	if in.Installed.Unit != nil {
		return "pass --modules to write a generate block into the unit, or change the module at its source"
	}
	return "pass --modules to write an override into the installed copy, or change the module at its source"
}

// checkAgreement rejects a plan that cannot be true beside an earlier one.
func (s *Set) checkAgreement(added *Plan) error {
	if added.state, added.result, added.hasState = added.File.Digests(); !added.hasState {
		return nil
	}
	for _, other := range s.Plans {
		areDeclared := other.Env.Declared != nil && added.Env.Declared != nil
		sameEnvironment := other.Env.Path == added.Env.Path && (!areDeclared || other.Env.Name == added.Env.Name)
		sameResult := other.result == added.result
		switch {
		case other == added || other.state != added.state:
		case other.Env.Path == added.Env.Path && !sameResult:
			return &source.Error{File: added.File.Name, Text: fmt.Sprintf(
				"it contradicts %s: both plan the same state of %s, with different results; give only the newer one",
				other.File.Name, added.Env.Dir)}
		case !sameEnvironment && sameResult:
			return &source.Error{File: added.File.Name, Text: fmt.Sprintf(
				"it is given for %s, but is the same plan as %s for %s; give each root its own plan", added.Env.Name,
				other.File.Name, other.Env.Name)}
		}
	}
	return nil
}

// AnyExists reports whether some of the instances have a live object.
func AnyExists(instances []*Instance) bool {
	return slices.ContainsFunc(instances, (*Instance).Exists)
}

// HasDrifted reports whether the plan may revert an outside change to an instance.
func HasDrifted(each *Instance) bool { return each.HasDrifted }
