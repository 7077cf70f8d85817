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
	Base *Base
}

// checker checks one module.
type checker struct {
	Options
	module       *workspace.Module
	declarations []config.Declaration
	likely       evaluate.Scope
	ruleNames    []string
	resolver     mend.Resolver
	allowances   parallel.Memo[*config.File, *allowances]
}

// Check adds a module's findings to the outcome, and submits the fixes.
func (o Options) Check(m *workspace.Module, out *outcome.Outcome) {
	m.CheckPolicyReach(out)
	o.Rules = slices.Concat(m.Rules(), o.Rules)
	words := slices.Concat([]string{ignoreChanges, "lifecycle"}, versionedTypes, provider.SettingWords)
	for _, rule := range o.Rules {
		words = append(words, rule.Word())
	}
	declarations := m.Declarations(out, words...)
	if len(declarations) == 0 {
		return
	}
	c := &checker{Options: o, ruleNames: ruleNames, module: m, declarations: declarations, likely: evaluate.Likely(m.Module), resolver: mend.NewResolver(m)}
	resources := slices.DeleteFunc(m.Selected(declarations), func(r *config.Resource) bool {
		return !c.lints(r) && len(mend.RulesFor(r, o.Rules)) == 0
	})
	m.Each(resources, out, c.checkResource)
	for _, rule := range Rules {
		if rule.checkModule != nil && m.Installed == nil {
			rule.checkModule(c, rule, out)
		}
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
func (c *checker) lints(r *config.Resource) bool {
	return c.module.Installed == nil && (r.Mentions(ignoreChanges) || slices.Contains(versionedTypes, r.Type) && r.Mentions("version"))
}

func (c *checker) applies(p problem) bool {
	return p.fix != nil && (p.fix.Safe || p.fix.Required || c.UnsafeFixes) && c.shows(p)
}

// shows is false for a problem in a file that was not asked for, or one that a
// comment allows.
func (c *checker) shows(p problem) bool {
	if !c.module.IsTarget(p.block.File) {
		return false
	}
	allowed := c.allowancesIn(p.block.File)
	return !allowed.allows(p.rule.Name, p.at.Start.Line) && !allowed.allows(p.rule.Name, p.block.Range.Start.Line)
}

func (c *checker) allowancesIn(file *config.File) *allowances {
	allowed, _ := c.allowances.Get(file, func() (*allowances, error) { return readAllowances(file, c.ruleNames), nil })
	return allowed
}

// findings ties the problems that show to their places.
func (c *checker) findings(address string, out *outcome.Outcome, problems ...problem) (found []outcome.Finding) {
	for _, p := range problems {
		if !c.shows(p) {
			continue
		}
		if p.at.Filename == "" {
			p.at = p.block.Header() // an entry that the policy has just added
		}
		finding := outcome.Finding{Rule: p.rule.Name, Severity: cmp.Or(p.severity, p.rule.Severity), Place: outcome.At(p.at, address),
			Entry: p.entry, Remark: p.Remark, Excerpt: p.block.File.Excerpt(p.at)}
		switch {
		case p.fix == nil:
		case source.IsJSON(p.block.File.Name) && c.module.Installed == nil:
			finding.Advice = "JSON files are not edited, so in the program that generates this one, " + p.fix.Description
		default:
			finding.Fix = &p.fix.Fix
		}
		found, out.Messages = append(found, finding), append(out.Messages, c.allowancesIn(p.block.File).notes...)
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
					out.Findings = append(out.Findings, c.findings(block.Place().Resource, out, p)...)
				}
			}
		}
	}
}
