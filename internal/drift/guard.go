package drift

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// Guard stops an edit that could cost something to an environment which shares the code and has no plan. Every
// command that acts on a plan's evidence asks it. It is safe for concurrent use.
type Guard struct {
	plans *plan.Set
	// isOff is set by --allow-unplanned.
	isOff    bool
	hearings parallel.Memo[*workspace.Module, hearing]
	keys     parallel.Memo[mapOf, mapKeys]
}

// hearing is what is known of the environments that run one module and have no plan.
type hearing struct {
	unheard []*env.Environment
	// isPartial is set if some callers lie outside what was searched.
	isPartial bool
	advice    string
}

func (h hearing) String() string {
	return source.FirstFew(lists.Map(h.unheard, func(e *env.Environment) string { return e.Name }), 8)
}

// NewGuard looks for no environment until it is asked.
func NewGuard(plans *plan.Set, allowUnplanned bool) *Guard {
	return &Guard{plans: plans, isOff: allowUnplanned}
}

func (g *Guard) hear(m *workspace.Module) (hearing, error) {
	return g.hearings.Get(m, func() (h hearing, err error) {
		if h.unheard, h.isPartial, err = g.plans.Unheard(m); len(h.unheard) > 0 {
			h.advice = g.advise(h.unheard)
		}
		return h, err
	})
}

// CheckNarrowing is for an edit that removes or narrows an entry in a file. Stays starts the refusal.
func (g *Guard) CheckNarrowing(m *workspace.Module, file *config.File, stays string) error {
	return g.check(m, file, stays, "may need what is ignored today", func(hearing) bool { return true })
}

// CheckIgnoring is for an edit that ignores a path of a loaded resource. It lets pass what no environment sets.
func (g *Guard) CheckIgnoring(m *workspace.Module, r *config.Resource, path schema.Path) error {
	if _, isKey := path.FinalKey(); !isKey && r.IsUnset(path) {
		return nil
	}
	return g.check(m, r.Home().File, path.String()+" is not ignored, because ", "may have a value to apply there",
		func(h hearing) bool { return g.maySet(m, r, path, h) })
}

func (g *Guard) check(m *workspace.Module, file *config.File, start, loss string, matters func(hearing) bool) error {
	if g.isOff {
		return nil
	}
	h, err := g.hear(m)
	if err != nil {
		return err
	}
	if len(h.unheard) > 0 && matters(h) {
		return outcome.Refuse(fmt.Sprintf("%sthis code is also used by %s, for which there is no plan and which %s",
			start, h, loss), h.advice)
	}
	// Each directory that links to the file is judged by its own instances.
	if others := m.SharersOf(file); others != nil && matters(hearing{}) {
		return outcome.Refuse(
			fmt.Sprintf("%sits file is shared through a link with %s, which %s", start, source.FirstFew(others, 8),
				loss),
			"name the entries for all of them to tfignore add or narrow; "+
				"--allow-unplanned goes by this directory alone")
	}
	return nil
}

// maySet is false only for a key that the source shows to be set nowhere. Where that cannot be told of an unheard
// environment, only a key that people never write gets the benefit of the doubt.
func (g *Guard) maySet(m *workspace.Module, r *config.Resource, path schema.Path, h hearing) bool {
	key, isKey := path.FinalKey()
	if !isKey {
		return true
	}
	keys := g.keysAt(m, r, path.Parent())
	return keys.isSet[key] || slices.ContainsFunc(h.unheard, func(e *env.Environment) bool {
		return keys.isUnknownAnywhere || keys.isUnknownIn[e.Path]
	}) && plan.NewNamer(r, nil).PresetsAt(path).Machine == ""
}

// mapKeys is what the source says of one map, over all instances in all environments.
type mapKeys struct {
	isSet map[string]bool
	// isUnknownIn holds the paths of the environments in which it may have other keys.
	isUnknownIn map[string]bool
	// isUnknownAnywhere is set where that holds for an instance of no known environment.
	isUnknownAnywhere bool
	moduleInstances   int
}

type mapOf struct {
	module   *workspace.Module
	resource *config.Resource
	path     string
}

func (g *Guard) keysAt(m *workspace.Module, r *config.Resource, path schema.Path) mapKeys {
	return g.keys.Value(mapOf{m, r, path.String()}, func() mapKeys {
		instances := instancesOf(m)
		found := mapKeys{isSet: map[string]bool{}, isUnknownIn: map[string]bool{}, moduleInstances: len(instances)}
		for _, in := range instances {
			for key := range provider.DefaultsOf(r).Configured(r, in.Scope, path).Values {
				found.isSet[key] = true
			}
			for _, scope := range in.Instances(r.Argument("for_each")) {
				keys := scope.MapAt(r, path)
				for key := range keys.Values {
					found.isSet[key] = true
				}
				if !keys.Complete && in.Environment == nil {
					found.isUnknownAnywhere = true
				} else if !keys.Complete {
					found.isUnknownIn[in.Environment.Path] = true
				}
			}
		}
		return found
	})
}

// instancesOf knows no variable of an installed module, whose callers are not searched for.
func instancesOf(m *workspace.Module) []env.Instance {
	if m.Installed != nil {
		return []env.Instance{{Scope: m.Bare()}}
	}
	return m.Instances()
}

// maxSteps keeps the advice short for a module that many roots call. The next run names the next few.
const maxSteps = 4

// advise says how to get a plan of each unheard environment.
func (g *Guard) advise(unheard []*env.Environment) string {
	var steps, undeclared []string
	for _, e := range unheard {
		step := g.plans.WhyUnheard(e)
		switch {
		case step != "":
		case e.Component != nil:
			step = "a stack's component cannot be planned here"
		case e.Declared == nil && (e.VarFiles != nil || e.IsUnnamed):
			undeclared = append(undeclared, e.Path)
			step = "declare the environments as below, and run this again without -var-file"
			if !g.plans.IsTrial() {
				step = "declare the environments as below, and pass --plan NAME=FILE for each"
			}
		case !g.plans.IsTrial():
			step = "pass --plan " + outcome.ShellPath(e.Name+"=FILE")
		case e.Declared != nil && slices.ContainsFunc(g.plans.Plans,
			func(p *plan.Plan) bool { return p.Env.Path == e.Path }):
			step = "add --env " + outcome.ShellWord(e.Name)
		default:
			step = "name the root " + outcome.ShellPath(e.Dir) + " too"
		}
		if !slices.Contains(steps, step) && len(steps) < maxSteps {
			steps = append(steps, step)
		}
	}
	advice := strings.Join(append(steps, "--allow-unplanned goes ahead without them"), "; ")
	undeclared = slices.Compact(undeclared)
	for _, root := range undeclared[:min(len(undeclared), maxSteps)] {
		var seen env.Observed
		for _, p := range g.plans.Plans {
			if p.Env.Path == root && p.Trial != nil {
				seen = p.Trial.Observed
			}
		}
		file, blocks := g.plans.Workspace.Repository.Suggest(root, seen, len(undeclared) > 1)
		advice += "\n# For " + file + ". Check that each state has a block that fits it.\n" + blocks
	}
	return advice
}

// noteEdited names, for each module that is edited, who else gets the edit.
func (g *Guard) noteEdited(accepted []*edit.Proposal) (notes outcome.Messages) {
	edited := map[string]bool{}
	for _, p := range accepted {
		if len(p.Changes) > 0 {
			edited[p.Block.File.Module.ID()] = true
		}
	}
	for _, in := range g.plans.Modules {
		if !edited[in.ID()] {
			continue
		}
		at := outcome.Place{File: in.Dir}
		h, _ := g.hear(in.Module) // an edit that depends on it has been refused
		if len(h.unheard) > 0 {
			notes.Note(at, fmt.Sprintf("the edit to this module also applies to %s, for which no plan was given",
				h), "")
		}
		if h.isPartial {
			notes.Note(at, "this module's other callers are not known, since it lies outside the current directory "+
				"and in no git repository", "run tfignore from a directory that holds all of them")
		}
	}
	return notes
}
