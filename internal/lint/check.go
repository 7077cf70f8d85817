package lint

import (
	"cmp"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
)

const ignoreChanges = "ignore_changes"

// versionedTypes are checked even without a list.
var versionedTypes = provider.TypesWith(func(hooks provider.Hooks) bool { return hooks.InexactVersion != nil })

// Options says what to require and what to fix.
type Options struct {
	Fix, UnsafeFixes bool
	// Rules are required besides the policy's.
	Rules []policy.Rule
	// Base is set by --since.
	Base *workspace.Revision
}

// checker checks one module.
type checker struct {
	Options
	module       *workspace.Module
	declarations []config.Declaration
	likely       evaluate.Scope
	// rules is Rules, which the rules' own functions cannot refer to.
	rules      []*Rule
	resolver   mend.Resolver
	allowances parallel.Memo[*config.File, *allowances]
	comments   parallel.Memo[*config.File, *comments]
	// before is nil without --since. Had is its method, which the rules cannot refer to either.
	before *earlier
	had    func(problem) bool
}

// Check adds a module's findings to the outcome, and submits the fixes.
func (o Options) Check(m *workspace.Module, out *outcome.Outcome) {
	m.CheckPolicyReach(out)
	c := o.newChecker(m, out)
	if err := c.checkLevels(); err != nil {
		out.Report(outcome.Place{}, err)
		return
	}
	m.Each(c.resources(), out, c.checkResource)
	c.checkModule(out)
	if c.before != nil && m.Installed == nil && m.HasTarget() {
		c.checkChanges(out)
	}
	if m.Installed == nil {
		c.noteIdleAllowances(out)
	}
	// A resource that the two CLIs see differently is checked once for each.
	slices.SortStableFunc(out.Findings, func(a, b outcome.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Entry, b.Entry))
	})
	out.Findings = slices.CompactFunc(out.Findings, func(a, b outcome.Finding) bool {
		return a.Place == b.Place && a.Rule == b.Rule && a.Entry == b.Entry
	})
}

func (o Options) newChecker(m *workspace.Module, out *outcome.Outcome) *checker {
	c := &checker{Options: o, rules: Rules, module: m, likely: evaluate.Likely(m.Module), resolver: mend.NewResolver(m)}
	if o.Base != nil {
		c.before = &earlier{revision: o.Base, now: m, options: Options{Rules: o.Rules}}
	}
	c.had = c.before.had
	c.Rules = slices.Concat(m.Rules(), o.Rules)
	// Each setting of a provider starts with ignore_ too, and every further word costs a search of each file.
	words := slices.Concat([]string{"lifecycle", "ignore_"}, versionedTypes, m.Policy().Words())
	for _, rule := range o.Rules {
		words = append(words, rule.Word())
	}
	c.declarations = m.Declarations(out, words...)
	return c
}

// resources returns those that some rule may have something to say about.
func (c *checker) resources() []*config.Resource {
	return slices.DeleteFunc(c.module.Selected(c.declarations), func(r *config.Resource) bool {
		rules, bans := c.rulesOn(r), c.module.CheckedBansOn(r)
		for _, rule := range rules {
			c.module.RecordUse(rule.At)
		}
		for _, ban := range bans {
			c.module.RecordUse(ban.At)
		}
		return !c.lints(r) && len(rules) == 0 && !c.readsList(r)
	})
}

// readsList reports whether a rule needs the list of a resource that is not linted.
func (c *checker) readsList(r *config.Resource) bool {
	return r.Mentions(ignoreChanges) && (len(c.module.CheckedBansOn(r)) > 0 || slices.ContainsFunc(r.Parts, func(p *config.Part) bool { return p.File.IsGenerated() }))
}

func (c *checker) rulesOn(r *config.Resource) (rules []policy.Rule) {
	for i := range c.Rules {
		if c.module.Selects(c.Rules[i], r) {
			rules = append(rules, c.Rules[i])
		}
	}
	return rules
}

func (c *checker) checkModule(out *outcome.Outcome) {
	for _, rule := range c.rules {
		if rule.checkModule != nil && c.module.Installed == nil && len(c.declarations) > 0 {
			rule.checkModule(c, rule, out)
		}
	}
}

// lints is false in an installed module, whose own entries the user cannot mend.
func (c *checker) lints(r *config.Resource) bool {
	return c.module.Installed == nil && (r.Mentions(ignoreChanges) || slices.Contains(versionedTypes, r.Type) && r.Mentions("version"))
}

func (c *checker) applies(p problem) bool {
	return p.fix != nil && (p.fix.Safe || p.fix.Required || c.UnsafeFixes) && c.shows(p)
}

// shows is false for a problem in a file that was not asked for, one that a comment
// or the policy allows, and one that the earlier revision had too.
func (c *checker) shows(p problem) bool {
	return (p.rule.needsBase || c.module.IsTarget(p.block.File)) && c.isOn(p.rule.Name) && !c.isAllowed(p) && (p.rule.needsBase || !c.had(p))
}

func (c *checker) isAllowed(p problem) bool {
	return c.allowancesIn(p.block.File).allows(p, p.at.Start.Line, p.block.Range.Start.Line)
}

// findings ties the problems that show to their places.
func (c *checker) findings(address string, problems ...problem) (found []outcome.Finding) {
	for _, p := range problems {
		if !c.shows(p) {
			continue
		}
		if p.at.Filename == "" {
			p.at = p.block.Header() // an entry that the policy has just added
		}
		finding := outcome.Finding{Rule: p.rule.Name, Severity: c.severityOf(p), Place: outcome.At(p.at, address),
			Entry: p.entry, Remark: p.Remark, Excerpt: p.block.File.Excerpt(p.at)}
		switch {
		case p.fix == nil:
		case source.IsJSON(p.block.File.Name) && c.module.Installed == nil:
			finding.Advice = "JSON files are not edited, so in the program that generates this one, " + p.fix.Description
		default:
			finding.Fix = &p.fix.Fix
		}
		found = append(found, finding)
	}
	return found
}

// settingsWithHarm makes a rule of one kind of drawback in provider blocks.
func settingsWithHarm(harm provider.Harm) func(*checker, *Rule, *outcome.Outcome) {
	return func(c *checker, rule *Rule, out *outcome.Outcome) {
		if !slices.ContainsFunc(c.declarations, func(d config.Declaration) bool {
			return d.Type == "provider" && slices.ContainsFunc(provider.SettingWords, d.Mentions)
		}) {
			return
		}
		blocks, _ := c.module.Providers() // a target that does not parse has been reported
		for _, block := range blocks {
			for _, drawback := range provider.BlockDrawbacks(c.module.Module, block) {
				part := block.Parts[slices.IndexFunc(block.Parts, func(d config.Declaration) bool { return d.File.Name == drawback.At.Filename })]
				if drawback.Harm == harm && !c.module.Selector.IsSet() {
					p := problem{rule: rule, block: part, at: drawback.At, entry: drawback.Subject, Remark: drawback.Remark}
					out.Findings = append(out.Findings, c.findings(block.Place().Resource, p)...)
				}
			}
		}
	}
}
