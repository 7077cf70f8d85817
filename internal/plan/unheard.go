package plan

import (
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/workspace"
)

// Unheard returns the environments that run a module and have no plan in the set. IsPartial is set if even the plans'
// own calls lie outside what was searched. The error is for a wrong environment block.
func (s *Set) Unheard(m *workspace.Module) (unheard []*env.Environment, isPartial bool, err error) {
	r, around := s.Workspace.Repository, m.Path
	var served []*env.Environment
	if m.Installed == nil {
		served = m.Served(s.Context)
	} else { // Each root has its own copy.
		around = m.Installed.Root
		served, err = r.EnvironmentsAt(around)
	}
	if errs := r.DeclarationErrors(around); errs != nil {
		err = errs[0]
	}
	byRoot := map[string][]*env.Environment{}
	for _, e := range served {
		byRoot[e.Path] = append(byRoot[e.Path], e)
	}
	for _, p := range s.Plans { // A planned root may be excluded, or look like a module that is only called.
		if byRoot[p.Env.Path] == nil && m.Installed == nil && m.IsRunFrom(p.Env.Path) {
			byRoot[p.Env.Path], _ = r.EnvironmentsAt(p.Env.Path) // it has been read
		}
	}
	for root, all := range lists.InOrder(byRoot) {
		plans := lists.Filter(s.Plans, func(p *Plan) bool { return p.Env.Path == root })
		if len(plans) == 0 && s.byID[root] != nil && all[0].IsAssumed {
			isPartial = true // A plan calls it, so it is no root.
			continue
		}
		plans = slices.DeleteFunc(plans, func(p *Plan) bool {
			return p.whyUnheard() != "" || s.IsSeveral && !p.speaksForAll()
		})
		unheard = append(unheard, s.unheardAt(all, plans)...)
	}
	return unheard, isPartial, err
}

// unheardAt takes the environments of one directory, and its plans.
func (s *Set) unheardAt(all []*env.Environment, plans []*Plan) []*env.Environment {
	unheard := slices.DeleteFunc(slices.Clone(all), func(e *env.Environment) bool {
		return e.MayBeUnused || len(plans) > 0 && e.Declared == nil && e.VarFiles == nil && e.Component == nil
	})
	for _, p := range plans {
		heard := p.heardAmong(unheard)
		unheard = slices.DeleteFunc(unheard, func(e *env.Environment) bool { return slices.Contains(heard, e) })
	}
	if len(plans) == 0 || len(all) == 0 || all[0].Declared != nil {
		return unheard
	}
	root := plans[0].Env
	if trial := plans[0].Trial; trial != nil {
		for _, name := range trial.OtherWorkspaces {
			unheard = append(unheard, root.OtherWorkspace(name))
		}
	}
	if len(unheard) > 0 {
		return unheard
	}
	if other := s.Workspace.Repository.OtherState(root, len(plans), !s.IsTrial()); other != nil {
		return []*env.Environment{other}
	}
	return nil
}

// WhyUnheard says why an environment's plan does not count, and what to do. It is "" if there is no such plan.
func (s *Set) WhyUnheard(e *env.Environment) string {
	for _, p := range s.Plans {
		isOwn := p.Env.Declared == nil && e.VarFiles == nil
		if p.Env.Declared != nil && e.Declared != nil {
			isOwn = p.Env.Declared.Name == e.Declared.Name
		}
		if isOwn && p.Env.Path == e.Path && p.whyUnheard() != "" {
			return p.whyUnheard()
		}
	}
	return ""
}

func (p *Plan) whyUnheard() string {
	switch {
	case p.File.Text != nil && !p.File.Destroys():
	case len(p.Instances)+len(p.Deleted) > 0 && !AnyExists(p.Instances):
		return "the plan of " + p.Title() + " keeps no existing resource, so see that it has the right workspace " +
			"and backend"
	case p.Env.Declared != nil && p.Trial == nil && p.Root().Contradicts(p.Env, p.File.Variable):
		return p.File.Name + " has other values than the variable files of " + p.Env.Name + ", so plan that again"
	}
	return ""
}

// heardAmong returns the environments of its root that the plan speaks for.
func (p *Plan) heardAmong(all []*env.Environment) (heard []*env.Environment) {
	if p.Env.Declared == nil && p.File.Text != nil {
		return nil // A text shows no variables.
	}
	if p.Env.Declared == nil && p.Trial == nil {
		return p.heardByValues(all)
	}
	if p.Env.Declared != nil {
		return lists.Filter(all,
			func(e *env.Environment) bool { return e.Declared != nil && e.Declared.Name == p.Env.Declared.Name })
	}
	for _, file := range p.Trial.VarFiles {
		// Two environments may have links to one file, and a plan is of only one.
		i := slices.IndexFunc(all, func(e *env.Environment) bool { return e.Names(file) })
		if i < 0 {
			i = slices.IndexFunc(all, func(e *env.Environment) bool { return e.Reads(file) })
		}
		if i >= 0 {
			heard = append(heard, all[i])
		}
	}
	return heard
}

// heardByValues goes by a saved plan's variables. It speaks for one declared environment at most, and never for two
// files that set the same variable, since those are alternatives even where they agree. So is a file that sets none.
func (p *Plan) heardByValues(all []*env.Environment) (heard []*env.Environment) {
	sets := map[*env.Environment][]string{}
	fitting := lists.Filter(all, func(e *env.Environment) bool {
		names, fits := p.Root().IsPlanOf(e, p.File.Variable)
		sets[e] = names
		return fits && e.Component == nil
	})
	slices.SortStableFunc(fitting, func(a, b *env.Environment) int { return len(sets[b]) - len(sets[a]) })
	var used []string
	for _, e := range fitting {
		if e.Declared != nil {
			return fitting[:1]
		}
		isUsed := func(name string) bool { return slices.Contains(used, name) }
		if heard == nil || len(sets[e]) > 0 && !slices.ContainsFunc(sets[e], isUsed) {
			heard, used = append(heard, e), append(used, sets[e]...)
		}
	}
	return heard
}

// Title names what was planned as closely as is known, for advice.
func (p *Plan) Title() string {
	switch {
	case p.Env.Declared != nil || p.Trial == nil:
	case p.Trial.VarFiles != nil:
		return filepath.Join(p.Env.Dir, p.Trial.VarFiles[len(p.Trial.VarFiles)-1])
	case p.Trial.Workspace != env.DefaultWorkspace:
		return "the workspace " + p.Trial.Workspace
	}
	if p.Env.Name == "." {
		return "this environment"
	}
	return p.Env.Name
}
