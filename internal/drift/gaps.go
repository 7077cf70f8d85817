package drift

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/workspace"
)

const fullPlanAdvice = "plan again without -target or -exclude"

// whyPartial says which of the block's instances the plan cannot speak for.
func (b block) whyPartial() string {
	return fmt.Sprintf("the plan leaves out %s, which the entry also covers", addresses(b.leftOut))
}

// reportGaps says where a command has not looked, so that its silence is never
// taken for an all-clear. Edits is set if it changes something, and matters picks the blocks that it had work in.
func (m *Mapping) reportGaps(edits bool, matters func(config.Declaration, block) bool) (out outcome.Messages) {
	selected, anyExists := false, false
	for _, plan := range m.plans {
		exist := slices.ContainsFunc(plan.instances, exists)
		anyExists, selected = anyExists || exist, selected || slices.ContainsFunc(plan.instances, m.selects)
		switch at := (outcome.Place{File: plan.Name}); {
		case !exist:
			out.Note(at, "the plan keeps no existing resource, as with -destroy or before the first apply, so it shows no outside change",
				"make a normal plan of the applied configuration with: "+planfile.ShowCommand)
		case plan.Partial && edits:
			out.Note(at, "the plan is partial, as with -target, so it may lack instances that are yet to be created", "read a full plan before you apply")
		}
	}
	if anyExists && !selected {
		out.Report(outcome.Place{File: m.plans[0].Name}, outcome.Refuse("-t and -r select no resource in the plan",
			"-t takes a type, and -r takes type.name, after module.NAME only for a module from a registry or git"))
	}
	for _, in := range m.modules {
		out.Append(reportExcluded(in.Module, func(d config.Declaration) bool {
			return m.w.Selector.SelectsIn(in.Installed.CallPaths(), d.Labels[0], d.Labels[1]) && matters(d, in.blockAt(d.Labels[0], d.Labels[1]))
		}))
	}
	return out
}

func (m *Mapping) unreached() (all []*instance) {
	for _, plan := range m.plans {
		all = append(all, plan.unreached...)
	}
	return all
}

func reportExcluded(module *workspace.Module, matters func(config.Declaration) bool) (out outcome.Messages) {
	declarations, _ := module.Find("resource", "resource")
	targeted := map[string]bool{}
	for _, each := range declarations {
		if module.IsTarget(each.File) {
			targeted[strings.Join(each.Labels, ".")] = true
		}
	}
	for _, each := range declarations {
		if address := strings.Join(each.Labels, "."); len(each.Labels) == 2 && !targeted[address] && matters(each) {
			out.Note(outcome.At(each.Range, address), "passed over, because its file is excluded or is not among the targets",
				"check the targets, --exclude, and exclude in .tfignore.hcl")
		}
	}
	return out
}

// reportUnreached names the instances that matter in modules whose source is not at hand.
func (m *Mapping) reportUnreached(matters func(*instance) bool) (out outcome.Messages) {
	for _, each := range m.unreached() {
		if !m.selects(each) || !matters(each) {
			continue
		}
		err := each.in.err
		if errors.Is(err, config.ErrNotInstalled) {
			err = outcome.Refuse("it changed outside Terraform, but lies in a module from a registry or git that is not installed here",
				"run terraform init, then pass --modules")
		}
		out.Report(outcome.Place{Resource: each.name}, err)
	}
	return out
}
