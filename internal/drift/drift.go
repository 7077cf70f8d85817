// Package drift decides which entries the differences in some plans call for.
package drift

import (
	"cmp"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// Options says how much of the plans' evidence to take.
type Options struct {
	AnyValue, DeletedKeys bool
	// Presets names the presets whose changes are taken too.
	Presets []string
	// OnProvider prefers a provider's setting to an entry.
	OnProvider bool
	// OnManifest lets a manifest's list of fields be edited.
	OnManifest bool
	// Ask, if set, has the last word on each difference that an entry would end.
	// Left is nil for one that would be taken anyway.
	Ask func(taken outcome.Taken, left *outcome.Remaining) (take bool, err error)
	// Struck holds the choices of an earlier run that are not to be made, each with its reason.
	Struck map[Choice]string
	// Unverified lets Narrow remove an entry by a plan that shows no sign of a refresh.
	Unverified bool
	// AllowUnplanned turns the Guard off.
	AllowUnplanned bool
	Comment        string
}

// run is one command's work on some plans.
type run struct {
	*plan.Set
	Options
	guard *Guard
}

func newRun(plans *plan.Set, options Options) run {
	return run{plans, options, NewGuard(plans, options.AllowUnplanned)}
}

// blockProposer is a workspace.Proposer that also gets the resource's instances.
type blockProposer func(*config.Resource, plan.Block) (*edit.Proposal, outcome.Outcome, error)

// each visits every selected resource of the target files.
func (s run) each(visit blockProposer) (all edit.Draft) {
	for _, in := range s.Modules {
		all.Join(in.EachSelected([]string{"resource"},
			func(r *config.Resource) (*edit.Proposal, outcome.Outcome, error) {
				return visit(r, in.BlockAt(r.Local()))
			}))
	}
	return all
}

// reportGaps says where a run has not looked at the instances that matter to it.
func (s run) reportGaps(edits bool, matters func(*plan.Instance) bool) outcome.Messages {
	return append(s.ReportUnreached(matters), s.ReportGaps(edits, func(_ config.Declaration, b plan.Block) bool {
		return slices.ContainsFunc(b.Instances, matters)
	})...)
}

// EntryCommand spells a command that edits one entry of a loaded resource.
func EntryCommand(name string, r *config.Resource, b plan.Block, entry schema.Path, flags ...string) string {
	// The plan shows a key that add, from the source alone, would take for one that never shows.
	if name == "add" && flags == nil && provider.NeverDrifts(r, entry) != nil && b.Keys().Objection(r, entry) != nil {
		flags = []string{"--unverified"}
	}
	return aimed(outcome.Command{Name: name, Flags: flags, Entry: entry.String()}, r, b)
}

// NarrowCommand spells the command that replaces a broad entry by some paths below it.
func NarrowCommand(r *config.Resource, b plan.Block, paths []schema.Path) string {
	return aimed(outcome.Command{Name: "narrow", Flags: []string{"--from-parent"},
		Entries: lists.Map(paths, schema.Path.String)}, r, b)
}

func aimed(command outcome.Command, r *config.Resource, b plan.Block) string {
	command.Write, command.Resource, command.Paths = true, r.Address(), []string{r.Active().File.Name}
	if installed := r.Module.Installed; installed != nil {
		command.Modules = cmp.Or(installed.Key, "*")
		command.Paths = []string{slices.Concat(b.Instances, b.LeftOut)[0].Plan.Env.Dir}
	}
	return command.String()
}

// fromPlanCommand spells the command that reads the same plans, made again.
func (s run) fromPlanCommand() string {
	command := outcome.Command{Name: "from-plan", Flags: []string{"--deleted-keys"}, Write: true}
	for _, p := range s.Plans {
		name := p.File.Name
		if name == planfile.Stdin {
			name = "plan.json"
		}
		if s.IsSeveral || p.Env.Declared != nil {
			command.Plans = append(command.Plans, p.Env.Name+"="+name)
		} else {
			command.Paths = []string{name, p.Env.Dir}
		}
	}
	return command.String()
}
