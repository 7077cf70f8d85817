package prove

import (
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Audit returns a verdict for each entry. If wantsEdits is set, the outcome holds the edits that follow from them.
func (r *Roots) Audit(options AuditOptions, wantsEdits bool) ([]outcome.Audited, outcome.Outcome, error) {
	control, a, out, err := r.planBoth()
	if a == nil || err != nil {
		return nil, out, err
	}
	tightened, err := a.tighten()
	if err != nil {
		return nil, out, err
	}
	if len(tightened) > 0 {
		tried, err := r.try("plan 3, with only the entries that are needed", control, tightened)
		if err != nil {
			return nil, out, err
		}
		if out.Append(tried.failures); tried.failures != nil {
			a.disproveAll()
		}
		a.disprove(slices.Concat(tried.hidden, tried.revealed, tried.altered))
	}
	if wantsEdits {
		out.Merge(a.propose(options))
	}
	return a.entries(), out, nil
}

// planBoth plans the roots with their entries and without. The audit is nil if there is no entry or no plan.
func (r *Roots) planBoth() (control *plan.Set, _ *audit, out outcome.Outcome, err error) {
	r.expected = r.foreseeBare()
	if control, out.Messages, err = r.planControls(); control == nil {
		return nil, nil, out, err
	}
	bare, gaps, err := withoutEntries(control)
	if out.Merge(gaps); err != nil || len(bare) == 0 {
		return nil, nil, out, err
	}
	sources, failures := r.plan("plan 2, without the entries", bare)
	if failures != nil {
		out.Append(failures)
		out.Note(outcome.Place{},
			"that plan failed only once the entries were taken out, "+
				"so one of them hides a value that cannot be planned",
			"-t and -r audit the other resources")
		// A root that has failed counts as not planned, so its modules keep their entries.
		control, failures, err = r.readControls()
		if out.Append(failures); control == nil {
			return nil, nil, out, err
		}
	}
	a, err := r.newAudit(control, sources)
	return control, a, out, err
}

// foreseeBare returns what withoutEntries will, with no plan, or nil. Several roots keep the cores busy as it is, and
// a unit's code is known only to Terragrunt.
func (r *Roots) foreseeBare() map[string][]byte {
	// The steps after the first plan meet each of these errors again, and report it.
	w, err := r.Workspace(nil)
	if err != nil || len(r.all) > 1 || terragrunt.IsUnit(w.FS, r.all[0].Path) {
		return nil
	}
	tree, err := w.OpenTree(r.ctx, r.all[0].Environment, nil)
	if err != nil {
		return nil
	}
	for _, node := range tree.Root.Descendants() {
		_, _ = tree.Enter(node)
	}
	files, _, _ := emptyLists(tree.Modules)
	return files
}

// audit holds what plans without any entries show of each entry.
type audit struct {
	roots *Roots
	// control holds the plans with the entries, and takes the edits.
	control *plan.Set
	bare    *plan.Set

	evidence map[entryID]*evidence
	// audited holds the resources, and judged their verdicts as they were before the last plan.
	audited map[*plan.Module][]*config.Resource
	judged  map[*config.Resource][]judgement
	// disproved holds the resources at which a trial of the edits changed the plan.
	disproved map[sourceID]bool
	untried   bool
}

// sourceID names a resource's block, whichever unit or link it is read through.
type sourceID struct {
	file     string
	resource config.Address
}

func sourceOf(r *config.Resource) sourceID {
	path, _ := r.Module.Project.FS.Resolve(r.Parts[0].File.Path) // the file has been read
	return sourceID{path, r.Local()}
}

// withEntries returns the module's selected resources that have a list, loaded, and what could not be read.
func withEntries(in *workspace.Module) (found []*config.Resource, failures outcome.Messages) {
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

// withoutEntries returns the files in which every selected resource has lost its entries.
func withoutEntries(s *plan.Set) (files map[string][]byte, out outcome.Outcome, err error) {
	s.EnterAll()
	files, out.Messages, err = emptyLists(s.Opened())
	for _, each := range s.Unreached() {
		if s.Selects(each) {
			out.Skips = append(out.Skips,
				outcome.Remark{Text: "its module cannot be read, so any entries in it are not audited: " +
					each.Unread().Error()})
		}
	}
	out.Append(s.ReportGaps(false, func(d config.Declaration, _ plan.Block) bool {
		return d.Mentions("ignore_changes")
	}))
	return files, out, err
}

func emptyLists(modules []*workspace.Module) (files map[string][]byte, failures outcome.Messages, err error) {
	lists := map[*config.Resource][]schema.Path{}
	for _, in := range modules {
		resources, unread := withEntries(in)
		failures.Append(unread)
		for _, r := range resources {
			lists[r] = nil
		}
	}
	files, err = edit.WithLists(lists)
	return files, failures, err
}

// newAudit weighs the plans without entries against those with them.
func (r *Roots) newAudit(s *plan.Set, bare []plan.Source) (*audit, error) {
	w, err := r.workspace()
	if err != nil {
		return nil, err
	}
	a := &audit{roots: r, control: s, evidence: map[entryID]*evidence{}, judged: map[*config.Resource][]judgement{},
		audited: map[*plan.Module][]*config.Resource{}, disproved: map[sourceID]bool{}}
	if a.bare, err = plan.LoadInspecting(s.Context, w, nil, bare, a.gather); err != nil {
		return nil, err
	}
	for _, in := range s.Modules {
		a.audited[in], _ = withEntries(in.Module) // WithoutEntries has reported the errors.
		for _, r := range a.audited[in] {
			a.judged[r] = a.judge(in, r)
		}
	}
	return a, nil
}

func (a *audit) evidenceOf(r *config.Resource, entry rewrite.Entry) *evidence {
	id := idOf(r, entry)
	if a.evidence[id] == nil {
		a.evidence[id] = &evidence{}
	}
	return a.evidence[id]
}

// disprove takes the differences by which a trial of the edits departs from today's plans. It
// withdraws the verdicts of their blocks, and of those above and below, which share their values.
func (a *audit) disprove(departures []plan.Difference) {
	for _, p := range a.control.Plans {
		departed, upstream := map[string]bool{}, map[string]bool{}
		for _, d := range departures {
			departed[d.Block] = departed[d.Block] || d.Env == p.Env
		}
		isDeparted := func(address string) bool { return departed[address] }
		for _, each := range p.Instances {
			if departed[each.BlockAddress()] {
				for _, address := range each.DependsOn() {
					upstream[address] = true
				}
			}
		}
		for _, each := range p.Instances {
			address := each.BlockAddress()
			if each.Resource != nil &&
				(departed[address] || upstream[address] || slices.ContainsFunc(each.DependsOn(), isDeparted)) {
				a.disproved[sourceOf(each.Resource)] = true
			}
		}
	}
}

// disproveAll withdraws the verdicts that a trial was to confirm, when it has failed.
func (a *audit) disproveAll() { a.untried = true }

// entries returns every selected entry with its verdict, in the order of the files.
func (a *audit) entries() (all []outcome.Audited) {
	for _, in := range a.control.Modules {
		for _, r := range a.audited[in] {
			for _, j := range a.confirmed(r) {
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

// propose returns the edits that narrow the entries which are too broad.
func (a *audit) propose(options AuditOptions) outcome.Outcome {
	var draft edit.Draft
	guard := drift.NewGuard(a.control, options.AllowUnplanned)
	for _, in := range a.control.Modules {
		draft.Join(in.Each(a.audited[in], func(r *config.Resource) (_ *edit.Proposal, out outcome.Outcome, _ error) {
			judged := slices.DeleteFunc(a.confirmed(r), func(j judgement) bool { return !j.calls(options) })
			if len(judged) == 0 {
				return nil, out, nil
			}
			if err := checkMayEdit(guard, in, r); err != nil {
				return nil, out, err
			}
			for _, j := range judged {
				if j.Choice != nil {
					out.Report(j.Place, refuseChoice(j))
				}
			}
			if judged = slices.DeleteFunc(judged, func(j judgement) bool { return j.waits }); len(judged) == 0 {
				return nil, out, nil
			}
			return proposeNarrowings(r, judged, options.Comment), out, nil
		}))
	}
	out := a.control.Apply(draft).Outcome
	out.Merge(a.control.Workspace.Unknowns())
	return out
}

// tighten returns the files in which every idle entry is gone and every broad one narrowed,
// in all modules, since a trial of them is what confirms the verdicts.
func (a *audit) tighten() (map[string][]byte, error) {
	lists := map[*config.Resource][]schema.Path{}
	for _, in := range a.control.Modules {
		for _, r := range a.audited[in] {
			var kept []schema.Path
			changes := false
			for _, j := range a.judged[r] {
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
func checkMayEdit(guard *drift.Guard, in *plan.Module, r *config.Resource) error {
	const stays = "its entries stay, because "
	if !in.MayEdit() {
		return outcome.Refuse(stays+"it lies in a module that is not yours to edit", in.ReachAdvice())
	}
	return guard.CheckNarrowing(in.Module, r.Home().File, stays)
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
	drift.ApplyNarrowings(p, narrowings)
	return p
}
