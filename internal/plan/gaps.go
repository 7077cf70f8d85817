package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/workspace"
)

// FullPlanAdvice goes with WhyPartial.
const FullPlanAdvice = "plan again without -target or -exclude"

// WhyPartial says which of the block's instances the plan cannot speak for.
func (b Block) WhyPartial() string {
	return fmt.Sprintf("the plan leaves out %s, which the entry also covers", FewLabels(b.LeftOut))
}

// ReportGaps says where a command has not looked, so that its silence is never
// taken for an all-clear. Edits is set if it changes something, and matters picks the blocks that it had work in.
func (s *Set) ReportGaps(edits bool, matters func(config.Declaration, Block) bool) (out outcome.Messages) {
	selected, anyExists := false, false
	for _, p := range s.Plans {
		if p.File.Text != nil {
			out.Append(p.reportText())
		}
		exist := AnyExists(p.Instances)
		anyExists, selected = anyExists || exist, selected || slices.ContainsFunc(p.Instances, s.Selects)
		switch at := (outcome.Place{File: p.File.Name}); {
		case p.File.Text != nil && (!p.File.Partial || !edits): // It shows no resource that stays as it is.
		case p.Trial != nil && p.File.ManagesNothing():
		case !exist:
			out.Append(s.reportEmpty(p))
		case p.File.Partial && edits:
			out.Note(at, "the plan is partial, as with -target, so it may lack instances that are yet to be created",
				"read a full plan before you apply")
		}
	}
	if anyExists && !selected {
		out.Report(outcome.Place{File: s.Plans[0].File.Name}, outcome.Refuse("-t and -r select no resource in the plan",
			"-t takes a type, and -r takes type.name, or an address as the plan prints it"))
	}
	for _, in := range s.Modules {
		out.Append(reportExcluded(in.Module, func(d config.Declaration) bool {
			return in.Selects(d.Labels[0], d.Labels[1]) && matters(d, in.BlockAt(d.Local()))
		}))
	}
	return out
}

// reportEmpty fails a gate, unless the plan is one of several and its root has no resources.
func (s *Set) reportEmpty(p *Plan) (out outcome.Messages) {
	at, text := outcome.Place{File: p.File.Name}, "the plan keeps no existing resource, as with -destroy or before "+
		"the first apply, so it shows no outside change"
	advice := "make a normal plan of the applied configuration with: " + planfile.ShowCommand
	if p.Trial != nil {
		text = "the state holds no resource of this code, so nothing was checked"
		advice = "see that the right workspace and backend are selected, or declare the environments in .tfignore.hcl"
	}
	if s.IsGate && (!s.IsSeveral || len(p.Instances)+len(p.Deleted) > 0) {
		out.Report(at, outcome.Refuse(text, advice))
	} else {
		out.Note(at, text, advice)
	}
	return out
}

// Unreached returns the instances in modules whose source is not at hand.
func (s *Set) Unreached() (all []*Instance) {
	for _, p := range s.Plans {
		all = append(all, p.unreached...)
	}
	return all
}

func reportExcluded(module *workspace.Module, matters func(config.Declaration) bool) (out outcome.Messages) {
	declarations, _ := module.Find("resource", "resource")
	declarations = lists.Filter(declarations, func(d config.Declaration) bool { return len(d.Labels) == 2 })
	targeted := map[config.Address]bool{}
	for _, each := range declarations {
		if module.IsTarget(each.File) {
			targeted[each.Local()] = true
		}
	}
	for _, each := range declarations {
		if !targeted[each.Local()] && matters(each) {
			out.Note(outcome.At(each.Range, each.Local().String()),
				"passed over, because its file is excluded or is not among the targets",
				"check the targets, --exclude, and exclude in .tfignore.hcl")
		}
	}
	return out
}

// ReportUnreached names the instances that matter in modules whose source is not at hand.
func (s *Set) ReportUnreached(matters func(*Instance) bool) (out outcome.Messages) {
	for _, each := range s.Unreached() {
		if !s.Selects(each) || !matters(each) {
			continue
		}
		err := each.Unread()
		if errors.Is(err, config.ErrNotInstalled) {
			err = outcome.Refuse(
				"it changed outside Terraform, but lies in a module from a registry or git that is not installed here",
				"run terraform init, then pass --modules")
		}
		out.Report(outcome.Place{Resource: each.Label}, err)
	}
	return out
}

// NoteUnrefreshed keeps quiet where the plan's noise has a cause that needs no drift.
func (s *Set) NoteUnrefreshed() (out outcome.Messages) {
	isExplained := func(each *Instance) bool {
		return slices.ContainsFunc(each.Leaves, func(l Leaf) bool {
			return l.Replaces || l.MovesBy != "" || l.isRespelt || l.Told != nil ||
				l.description.reason == outcome.ToldByProvider
		})
	}
	for _, p := range s.Plans {
		if !p.File.Refreshed && p.File.Text == nil && AnyExists(p.Instances) &&
			!slices.ContainsFunc(p.Instances, isExplained) {
			out.Note(outcome.Place{File: p.File.Name}, "the plan records no outside change since the last apply, "+
				"which is also how a plan made with -refresh=false looks",
				"if it was, make it again without that flag: "+planfile.ShowCommand)
		}
	}
	return out
}
