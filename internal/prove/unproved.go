package prove

import (
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/planfile"
)

// The reasons why a trial says nothing of an instance.
const (
	doubtNoInstance  = "the plans have no instance of the resource"
	doubtNew         = "the resource, or an instance of it, is not created yet"
	doubtReplaced    = "the plan replaces the resource already"
	doubtFeedsUnsure = "its values reach a resource that a trial cannot plan as you do"
)

// whyBlind says why no edit of an instance's entries would show in its plan, or returns "".
func whyBlind(each *plan.Instance) string {
	switch {
	case each.IsUnsure:
		return plan.WhyUnsure
	case !each.Exists():
		return doubtNew
	case each.Action == planfile.Replaced:
		return doubtReplaced
	}
	return ""
}

// unsureReach returns the instances at or above one that a trial may plan otherwise than the user's own plan does.
// An edit to their entries may change it unseen.
func unsureReach(plans ...*plan.Plan) map[*plan.Instance]bool {
	reach := map[*plan.Instance]bool{}
	for _, p := range plans {
		above := map[string]bool{}
		for _, each := range p.Instances {
			if each.IsUnsure {
				for _, address := range each.DependsOn() {
					above[address] = true
				}
			}
		}
		for _, each := range p.Instances {
			if each.IsUnsure || len(above) > 0 && above[each.BlockAddress()] {
				reach[each] = true
			}
		}
	}
	return reach
}

// unproved returns a refusal for each edited block of which the plans cannot show what the edit does.
// After is nil until the edit has been planned, since the edit may end a replacement.
func unproved(control, after *plan.Set, edited []editedBlock) (refusals outcome.Messages) {
	unsure := unsureReach(control.Plans...)
	later := map[instanceID]*plan.Instance{}
	if after != nil {
		later = instancesOf(after)
	}
	whyNot := func(each *plan.Instance) string {
		then := later[instanceIDOf(each)]
		switch why := whyBlind(each); {
		case then != nil && then.IsUnsure:
			return plan.WhyUnsure
		case why == doubtReplaced && (then == nil || then.Action != planfile.Replaced):
		case why != "":
			return why
		}
		if unsure[each] {
			return doubtFeedsUnsure
		}
		return ""
	}
	for _, block := range edited {
		why := ""
		switch i := slices.IndexFunc(block.instances, func(each *plan.Instance) bool { return whyNot(each) != "" }); {
		case !block.isResource:
			// A provider's setting may reach any instance.
			if len(unsure) > 0 {
				why = doubtFeedsUnsure
			}
		case len(block.instances) == 0:
			why = doubtNoInstance
		case i >= 0:
			why = whyNot(block.instances[i])
		}
		if why != "" {
			refusals.Report(block.at, outcome.Refuse("the edit is not proved: "+why,
				"-r edits only the resources that you name, and --force writes the edit unproved"))
		}
	}
	return refusals
}

// editedBlock is a block that a command changes, with its instances in today's plans.
type editedBlock struct {
	at         outcome.Place
	isResource bool
	instances  []*plan.Instance
}

// editedBlocks goes by address and file, since the edits were made without the plans.
func editedBlocks(s *plan.Set, edits outcome.Outcome) (blocks []editedBlock) {
	paths, byAddress, seen := map[string]string{}, map[string][]*plan.Instance{}, map[outcome.Place]bool{}
	for _, file := range edits.Files {
		paths[file.Name] = file.Path
	}
	for _, each := range instancesInOrder(s) {
		if each.Resource != nil {
			byAddress[each.Resource.Address()] = append(byAddress[each.Resource.Address()], each)
		}
	}
	for _, change := range edits.Changes {
		if seen[change.Place] {
			continue
		}
		seen[change.Place] = true
		instances := slices.DeleteFunc(slices.Clone(byAddress[change.Resource]),
			func(each *plan.Instance) bool { return !mayBeEditedIn(each.Resource, paths[change.File]) })
		blocks = append(blocks, editedBlock{change.Place, !config.IsProviderAddress(change.Resource), instances})
	}
	return blocks
}

// mayBeEditedIn allows for an override or a unit's file, which is not yet among the resource's own.
func mayBeEditedIn(r *config.Resource, path string) bool {
	return r.Module.Installed != nil || !files.IsConfig(filepath.Base(path)) ||
		slices.ContainsFunc(r.Parts, func(part *config.Part) bool {
			resolved, _ := r.Module.Project.FS.Resolve(part.File.Path) // The file has been read.
			return resolved == path
		})
}

// instanceID names an instance in the same way in every set of plans.
type instanceID struct {
	env     *env.Environment
	address string
}

func instanceIDOf(each *plan.Instance) instanceID { return instanceID{each.Plan.Env, each.Address} }

func instancesInOrder(s *plan.Set) (all []*plan.Instance) {
	for _, p := range s.Plans {
		all = append(all, p.Instances...)
	}
	return all
}

func instancesOf(s *plan.Set) map[instanceID]*plan.Instance {
	all := map[instanceID]*plan.Instance{}
	for _, each := range instancesInOrder(s) {
		all[instanceIDOf(each)] = each
	}
	return all
}
