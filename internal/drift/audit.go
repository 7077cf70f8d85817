package drift

import (
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Audit holds what plans without any entries show of each entry.
type Audit struct {
	// control holds the plans with the entries, and takes the edits.
	control *Mapping
	lifted  *Mapping

	evidence map[entryID]*evidence
	// disproved holds the resources at which a trial of the edits changed the plan.
	disproved map[sourceID]bool
	untried   bool
}

// sourceID names a resource's block, whichever unit or link it is read through.
type sourceID struct{ file, resource string }

func sourceOf(r *config.Resource) sourceID {
	path, _ := r.Module.Project.FS.Resolve(r.Parts[0].File.Path) // the file has been read
	return sourceID{path, r.Type + "." + r.Name}
}

// withEntries returns the module's selected resources that have a list, loaded, and what could not be read.
func (in *module) withEntries() (found []*config.Resource, failures outcome.Messages) {
	declarations, failures := in.Declarations("ignore_changes")
	for _, r := range in.Selected(declarations) {
		if !r.Mentions("ignore_changes") {
			continue
		}
		if err := r.Load(); err != nil {
			failures.Report(r.Place(), err)
		} else {
			found = append(found, r)
		}
	}
	return found, failures
}

// audited is withEntries for after Lift, which has reported the errors.
func (in *module) audited() []*config.Resource {
	found, _ := in.withEntries()
	return found
}

// Lift returns the files in which every selected resource has lost its entries.
func (m *Mapping) Lift() (files map[string][]byte, out outcome.Outcome, err error) {
	m.enterAll()
	lists := map[*config.Resource][]schema.Path{}
	for _, in := range m.modules {
		resources, failures := in.withEntries()
		out.Append(failures)
		for _, r := range resources {
			lists[r] = nil
		}
	}
	for _, each := range m.unreached() {
		if m.selects(each) {
			out.Skips = append(out.Skips, outcome.Remark{Text: "its module cannot be read, so any entries in it are not audited: " + each.in.err.Error()})
		}
	}
	out.Append(m.reportGaps(false, func(d config.Declaration, _ block) bool { return d.Mentions("ignore_changes") }))
	files, err = edit.WithLists(lists)
	return files, out, err
}

// Audit weighs the plans of Lift's files against those of the mapping.
func (m *Mapping) Audit(w *workspace.Workspace, lifted ...Source) (_ *Audit, err error) {
	a := &Audit{control: m, evidence: map[entryID]*evidence{}, disproved: map[sourceID]bool{}}
	a.lifted, err = load(m.ctx, w, nil, lifted, a.gather)
	return a, err
}

func (a *Audit) evidenceOf(r *config.Resource, entry rewrite.Entry) *evidence {
	id := idOf(r, entry)
	if a.evidence[id] == nil {
		a.evidence[id] = &evidence{}
	}
	return a.evidence[id]
}

// Disprove takes the differences by which a trial of the edits departs from today's plans. It
// withdraws the verdicts of their blocks, and of those above and below, which share their values.
func (a *Audit) Disprove(departures []Difference) {
	for _, plan := range a.control.plans {
		departed, upstream := map[string]bool{}, map[string]bool{}
		for _, d := range departures {
			departed[d.Block] = departed[d.Block] || d.Root == plan.root
		}
		isDeparted := func(address string) bool { return departed[address] }
		for _, each := range plan.instances {
			if departed[each.blockAddress()] {
				for _, address := range each.DependsOn() {
					upstream[address] = true
				}
			}
		}
		for _, each := range plan.instances {
			address := each.blockAddress()
			if each.r != nil && (departed[address] || upstream[address] || slices.ContainsFunc(each.DependsOn(), isDeparted)) {
				a.disproved[sourceOf(each.r)] = true
			}
		}
	}
}

// DisproveAll withdraws the verdicts that a trial was to confirm, when it has failed.
func (a *Audit) DisproveAll() { a.untried = true }

// Entries returns every selected entry with its verdict, in the order of the files.
func (a *Audit) Entries() (all []outcome.Audited) {
	for _, in := range a.control.modules {
		for _, r := range in.audited() {
			for _, j := range a.judge(in, r) {
				all = append(all, j.Audited)
			}
		}
	}
	return all
}

// AuditOptions says which edits to make.
type AuditOptions struct {
	RemoveIdle, AllowUnplanned bool
	Comment                    string
}

// Propose returns the edits that narrow the entries which are too broad.
func (a *Audit) Propose(options AuditOptions) outcome.Outcome {
	var draft edit.Draft
	for _, in := range a.control.modules {
		draft.Join(in.Each(in.audited(), func(r *config.Resource) (_ *edit.Proposal, out outcome.Outcome, _ error) {
			judged := slices.DeleteFunc(a.judge(in, r), func(j judgement) bool { return !j.calls(options) })
			if len(judged) == 0 {
				return nil, out, nil
			}
			if err := a.checkMayEdit(in, r, options); err != nil {
				return nil, out, err
			}
			return proposeNarrowings(r, judged, options.Comment), out, nil
		}))
	}
	out := a.control.apply(draft).Outcome
	out.Merge(a.control.w.Unknowns())
	return out
}

// Tighten returns the files in which every idle entry is gone and every broad one narrowed,
// in all modules, since a trial of them is what confirms the verdicts.
func (a *Audit) Tighten() (map[string][]byte, error) {
	lists := map[*config.Resource][]schema.Path{}
	for _, in := range a.control.modules {
		for _, r := range in.audited() {
			var kept []schema.Path
			changes := false
			for _, j := range a.judge(in, r) {
				if j.Verdict == outcome.TooBroad || j.Verdict == outcome.Idle {
					kept, changes = append(kept, j.into...), true
				} else {
					kept = append(kept, j.entry.Path)
				}
			}
			if changes {
				lists[r] = kept
			}
		}
	}
	return edit.WithLists(lists)
}

// checkMayEdit refuses to take protection away from what the plans do not show.
func (a *Audit) checkMayEdit(in *module, r *config.Resource, options AuditOptions) error {
	const stays, anyway = "its entries stay, because ", "; --allow-unplanned goes ahead without them"
	if !in.MayEdit() {
		return outcome.Refuse(stays+"it lies in a module that is not yours to edit", in.reachAdvice())
	}
	if options.AllowUnplanned {
		return nil
	}
	if others := in.unplanned(); others.roots != nil {
		return outcome.Refuse(stays+"the module is also used by "+others.String()+", which was not planned and may need them", others.planAdvice()+anyway)
	}
	if err := in.checkUnshared(r, stays); err != nil {
		return err
	}
	for _, each := range in.blockAt(r.Type, r.Name).instances {
		if others := each.plan.trial.OtherWorkspaces; len(others) > 0 {
			return outcome.Refuse(stays+"other workspaces use this code and may need them: "+source.FirstFew(others, 8),
				"audit each of those with TF_WORKSPACE set"+anyway)
		}
	}
	return nil
}

func proposeNarrowings(r *config.Resource, judged []judgement, comment string) *edit.Proposal {
	p := edit.To(r)
	var narrowings []rewrite.Narrowing
	for _, entry := range p.List.Entries() {
		// An override's draft repeats the entries of an installed module.
		i := slices.IndexFunc(judged, func(j judgement) bool {
			return j.entry.Range == entry.Range || r.Home() != r.Active() && slices.Equal(j.entry.Path, entry.Path)
		})
		if i < 0 {
			continue
		}
		narrowing := rewrite.Narrowing{Entry: entry}
		for _, path := range judged[i].into {
			narrowing.Into = append(narrowing.Into, rewrite.Want{Path: path, Comment: comment})
		}
		narrowings = append(narrowings, narrowing)
	}
	applyNarrowings(p, narrowings)
	return p
}
