package lint

import (
	"cmp"
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
)

const ignoreChanges = "ignore_changes"

// Options says what to require and what to fix.
type Options struct {
	Fix, UnsafeFixes bool
	// Rules are required besides the policy's.
	Rules []policy.Rule
}

// checker checks one module.
type checker struct {
	Options
	module     *workspace.Module
	scope      evaluate.Scope
	resolver   mend.Resolver
	allowances parallel.Memo[*workspace.File, *allowances]
}

// problem is a finding before it is tied to its place.
type problem struct {
	rule     *Rule
	severity outcome.Severity // if not the rule's
	block    workspace.Declaration
	at       hcl.Range
	entry    string
	message  string
	advice   string
	fix      *outcome.Fix
}

// Check adds a module's findings to the outcome, and stages the fixes.
func (o Options) Check(m *workspace.Module, out *outcome.Outcome) {
	m.CheckPolicyReach(out)
	o.Rules = slices.Concat(m.Rules(), o.Rules)
	words := []string{ignoreChanges, provider.HelmRelease}
	for _, rule := range o.Rules {
		words = append(words, rule.Word())
	}
	declarations := m.Declarations(out, words...)
	if len(declarations) == 0 {
		return
	}
	c := &checker{Options: o, module: m, scope: evaluate.Likely(m), resolver: mend.NewResolver(m)}
	resources := slices.DeleteFunc(m.Resources(declarations), func(r *workspace.Resource) bool {
		return !c.lints(r) && len(mend.RulesFor(r, o.Rules)) == 0
	})
	m.Each(resources, out, c.checkResource)
	if m.Call == "" {
		c.checkProviders(out)
		c.checkPlacement(declarations, out)
	}
	// A resource that the two CLIs see differently is checked once for each.
	slices.SortStableFunc(out.Findings, func(a, b outcome.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Entry, b.Entry))
	})
	out.Findings = slices.CompactFunc(out.Findings, func(a, b outcome.Finding) bool {
		return a.Place == b.Place && a.Rule == b.Rule && a.Entry == b.Entry
	})
}

// lints is false in an installed module, whose own entries the user cannot mend.
func (c *checker) lints(r *workspace.Resource) bool {
	return c.module.Call == "" && (r.Mentions(ignoreChanges) || r.Type == provider.HelmRelease && r.Mentions("version"))
}

func (c *checker) checkResource(r *workspace.Resource, out *outcome.Outcome) error {
	if c.lints(r) {
		if err := r.Parse(); err != nil {
			return err
		}
		switch _, err := r.Candidates(); {
		case errors.As(err, new(*workspace.NoSchemaError)):
			out.Skips = append(out.Skips, outcome.Skip{Reason: "only the syntax of the entries is checked, since " + err.Error(), Advice: workspace.PullAdvice})
		case err != nil:
			return err
		}
		var fault *source.Error
		switch err := r.Load(); {
		case errors.As(err, new(source.LimitError)):
			return err
		case errors.As(err, &fault):
			c.reportLifecycle(r, fault, out)
			return nil
		}
	}
	wants, unmet, err := c.required(r, out)
	if err != nil {
		return err
	}
	c.report(r.Address(), unmet, out)
	if !c.lints(r) && len(wants) == 0 {
		return nil
	}
	if c.lints(r) {
		c.report(r.Address(), c.resourceProblems(r), out)
	}
	c.report(r.Address(), c.settle(r, wants, out), out)
	return nil
}

func (c *checker) reportLifecycle(r *workspace.Resource, fault *source.Error, out *outcome.Outcome) {
	for _, part := range r.Parts {
		if part.File.Name == fault.File {
			c.report(r.Address(), []problem{{rule: invalidEntry, block: part.Declaration, at: part.Header(), message: fault.Text}}, out)
		}
	}
}

// settle applies fixes to the list until none is left, so that no second run is
// needed. It returns what it fixed and what remains.
func (c *checker) settle(r *workspace.Resource, wants []mend.Want, out *outcome.Outcome) []problem {
	inspect := func(list *rewrite.List, notes *outcome.Outcome) []stage {
		// Redundancy comes last: a respelt or narrowed entry may stop covering another.
		return []stage{c.faults(r, list, notes), c.missing(r, list, wants), c.redundancies(r, list)}
	}
	list := r.List()
	stages := inspect(list, out)
	found := problemsOf(stages)
	if !c.Fix {
		return found
	}
	var fixed []problem
	notes := &outcome.Outcome{}
	for range 10 {
		var applied []problem
		for _, stage := range stages {
			if applied == nil {
				applied = stage.apply(c.applies, notes)
			}
		}
		if applied == nil {
			break
		}
		fixed, stages = append(fixed, applied...), inspect(list, &outcome.Outcome{})
	}
	if fixed == nil {
		return found
	}
	if err := r.Save(list); err != nil {
		out.Report(r.Place(), err)
		return found
	}
	for _, p := range fixed {
		p.fix.Applied = true
	}
	out.Merge(notes)
	return append(fixed, problemsOf(stages)...)
}

// stage is a set of problems whose fixes can be applied together.
type stage struct {
	problems []problem
	// apply fixes those that are wanted, and returns them.
	apply func(wanted func(problem) bool, notes *outcome.Outcome) []problem
}

func problemsOf(stages []stage) []problem {
	var problems []problem
	for _, stage := range stages {
		problems = append(problems, stage.problems...)
	}
	return problems
}

func (c *checker) applies(p problem) bool {
	return p.fix != nil && (p.fix.Safe || p.fix.Required || c.UnsafeFixes) && c.shows(p)
}

// shows is false for a problem in a file that was not asked for, or one that a
// comment allows.
func (c *checker) shows(p problem) bool {
	if !p.block.File.Target {
		return false
	}
	allowed := c.allowancesIn(p.block.File)
	return !allowed.allows(p.rule.Name, p.at.Start.Line) && !allowed.allows(p.rule.Name, p.block.Range.Start.Line)
}

func (c *checker) allowancesIn(file *workspace.File) *allowances {
	allowed, _ := c.allowances.Get(file, func() (*allowances, error) { return readAllowances(file), nil })
	return allowed
}

func (c *checker) report(address string, problems []problem, out *outcome.Outcome) {
	for _, p := range problems {
		if !c.shows(p) {
			continue
		}
		if p.at.Filename == "" {
			p.at = p.block.Header() // an entry that the policy has just added
		}
		if source.IsJSON(p.block.File.Name) && c.module.Call == "" && p.fix != nil {
			p.advice, p.fix = "JSON files are not edited, so in the program that generates this one, "+p.fix.Description, nil
		}
		out.Messages = append(out.Messages, c.allowancesIn(p.block.File).notes...)
		out.Findings = append(out.Findings, outcome.Finding{
			Rule: p.rule.Name, Severity: cmp.Or(p.severity, p.rule.Severity), Place: outcome.At(p.at, address),
			Entry: p.entry, Message: p.message, Advice: p.advice, Fix: p.fix, Excerpt: p.block.File.Excerpt(p.at),
		})
	}
}

// checkPlacement finds lists in blocks that cannot have one.
func (c *checker) checkPlacement(declarations []workspace.Declaration, out *outcome.Outcome) {
	for _, block := range declarations {
		if !slices.Contains([]string{"data", "ephemeral", "module", "removed"}, block.Type) || !block.Mentions("lifecycle") ||
			!block.Mentions(ignoreChanges) || !block.File.Target {
			continue
		}
		body, err := block.Body()
		if err != nil {
			out.Report(outcome.Place{}, err)
			continue
		}
		for _, lifecycle := range source.Nested(body, "lifecycle", 0) {
			if expr := source.Argument(lifecycle.Body, ignoreChanges); expr != nil {
				p := problem{rule: invalidEntry, block: block, at: expr.Range(), entry: string(expr.Range().SliceBytes(block.File.Source())),
					message: "only a resource can have ignore_changes, and this is a " + block.Type + " block"}
				if block.Type == "module" {
					p.advice = "put the entry on the resource inside the module; tfignore add --modules reaches an installed one"
				}
				c.report(block.Address(), []problem{p}, out)
			}
		}
	}
}
