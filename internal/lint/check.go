package lint

import (
	"slices"
	"sync"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/since"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

const ignoreChanges = "ignore_changes"

// versionedTypes are checked even without a list.
var versionedTypes = provider.TypesWith(func(hooks provider.Hooks) bool { return hooks.InexactVersion != nil })

// Options says what to require and what to fix.
type Options struct {
	Fix, UnsafeFixes bool
	// Previews gives each fix the edits that make it alone.
	Previews bool
	// Rules are required besides the policy's.
	Rules []policy.Rule
	// Base is set by --since.
	Base *since.Base
	// KeepsOld checks the named files of code as if there were no Base, and adds what only that can tell.
	KeepsOld bool

	// findMove is nil without --since.
	findMove func(*config.Resource, schema.Path) *since.Move
}

// checker checks one module.
type checker struct {
	Options
	module       *workspace.Module
	declarations []config.Declaration
	resolver     mend.Resolver
	allowances   parallel.Memo[*config.File, *allowances]
	comments     parallel.Memo[*config.File, *comments]
	// settings holds what the policy asks of the provider blocks.
	settings func() requiredSettings
	// before is nil without --since.
	before *earlier
	// had is before.had. That runs the rules, so Go would reject a direct call as a cycle in their initialisation.
	had func(problem) bool
}

// check returns a module's findings, and proposes the fixes.
func (o Options) check(m *workspace.Module) (draft edit.Draft) {
	draft.Messages = m.CheckPolicyReach()
	c, failures := o.newChecker(m)
	draft.Append(failures)
	if err := c.checkLevels(); err != nil {
		draft.Report(outcome.Place{}, err)
		return draft
	}
	resources, used := c.resources()
	draft.Merge(used)
	draft.Join(m.Each(resources, c.checkResource))
	draft.Join(c.checkModule())
	if m.Installed == nil {
		draft.Append(c.noteIdleAllowances(len(draft.Skips)+len(draft.Messages) > 0))
	}
	return draft
}

// newChecker also returns a failure for each file that does not parse.
func (o Options) newChecker(m *workspace.Module) (c *checker, failures outcome.Messages) {
	c = &checker{Options: o, module: m, resolver: mend.NewResolver(m)}
	if o.Base != nil && !o.KeepsOld {
		c.before = &earlier{base: o.Base, options: Options{Rules: o.Rules}}
	}
	c.had, c.settings = c.before.had, sync.OnceValue(c.readSettings)
	if c.Rules = m.Rules(); m.MayEdit() {
		c.Rules = append(c.Rules, o.Rules...)
	}
	// Each setting of a provider starts with ignore_ too, and every further word costs a search of each file.
	words := slices.Concat([]string{"lifecycle", "ignore_", "computed_fields"}, versionedTypes, m.Policy().Words())
	for _, rule := range o.Rules {
		words = append(words, rule.Word())
	}
	c.declarations, failures = m.Declarations(words...)
	return c, failures
}

// resources returns those that some rule may have something to say about, and the policy blocks that select any.
func (c *checker) resources() (found []*config.Resource, used outcome.Outcome) {
	for _, r := range c.module.Selected(c.declarations) {
		rules := policy.RulesOn(r, c.Rules)
		for _, rule := range rules {
			used.Use(rule.At)
		}
		for _, ban := range c.module.Policy().CheckedBansOn(r) {
			used.Use(ban.At)
		}
		if c.lints(r) || len(rules) > 0 || c.readsList(r) {
			found = append(found, r)
		}
	}
	return found, used
}

// readsList reports whether a rule needs the list of a resource that is not linted.
func (c *checker) readsList(r *config.Resource) bool {
	return r.Mentions(ignoreChanges) && (len(c.module.Policy().CheckedBansOn(r)) > 0 ||
		slices.ContainsFunc(r.Parts, func(p *config.Part) bool { return p.File.IsGenerated() }))
}

// checkModule runs the rules that look beyond one resource.
func (c *checker) checkModule() (draft edit.Draft) {
	if c.module.Installed != nil || len(c.declarations) == 0 {
		return draft
	}
	for _, rule := range Rules {
		if rule.checkModule == nil {
			continue
		}
		problems, errs := rule.checkModule(c)
		for _, err := range errs {
			draft.Report(outcome.Place{}, err)
		}
		fixable := map[*config.ProviderBlock][]problem{}
		for _, p := range problems {
			if p.rule = rule; p.fix == nil {
				draft.Findings = append(draft.Findings, c.findings(p.address, p)...)
			} else if c.shows(p) {
				fixable[p.fix.provider] = append(fixable[p.fix.provider], p)
			}
		}
		for _, required := range c.settings().blocks {
			if problems := fixable[required.block]; problems != nil {
				draft.Join(c.fixSettings(required.block, problems))
			}
		}
	}
	draft.UsedBlocks = c.settings().used
	return draft
}

// fixSettings reports the settings that a provider block lacks and, under --fix, proposes them as one edit.
func (c *checker) fixSettings(block *config.ProviderBlock, problems []problem) (draft edit.Draft) {
	var settings []provider.Setting
	for _, p := range problems {
		p.fix.Proposed, p.fix.Edits = c.Fix, c.settingEdits(block, p.fix.setting)
		settings = append(settings, p.fix.setting)
		draft.Append(p.fix.notes)
	}
	found := c.findings(block.Place().Resource, problems...)
	if c.Fix {
		proposal, err := provider.ProposeSettings(block, settings, outcome.Add)
		if err == nil {
			proposal.Findings, proposal.IfRefused = found, found
			draft.Propose(proposal)
			return draft
		}
		draft.Report(block.Place(), err)
	}
	draft.Findings = found
	return draft
}

// lints is false in an installed module, whose own entries the user cannot mend.
func (c *checker) lints(r *config.Resource) bool {
	fields := provider.For(r).Fields
	return c.module.Installed == nil && (r.Mentions(ignoreChanges) || fields != nil && r.Mentions(fields.Argument) ||
		slices.Contains(versionedTypes, r.Type) && r.Mentions("version"))
}

func (c *checker) applies(p problem) bool {
	return p.fix != nil && (p.fix.IsAutomatic() || c.UnsafeFixes) && c.shows(p)
}

// shows is false for a problem in a file that was not asked for, one that a comment
// or the policy allows, and one that the earlier revision had too.
func (c *checker) shows(p problem) bool {
	return (p.rule.needsBase || c.module.IsTarget(p.block.File)) && c.isOn(p.rule.Name) && !c.isAllowed(p) &&
		(p.rule.needsBase || !c.had(p))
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
		finding := outcome.FindingAt(p.at, address, p.block.File.Excerpt(p.at))
		finding.Rule, finding.Severity, finding.Entry, finding.Remark = p.rule.Name, c.severityOf(p), p.entry, p.Remark
		switch {
		case p.fix == nil:
		case source.IsJSON(p.block.File.Name) && c.module.Installed == nil:
			finding.Advice = "JSON files are not edited, so in the program that generates this one, " +
				p.fix.Description
		default:
			finding.Fix = &p.fix.Fix
		}
		found = append(found, finding)
	}
	return found
}

// settingsWithHarm makes a rule of one kind of drawback in provider blocks.
func settingsWithHarm(harm provider.Harm) func(*checker) ([]problem, []error) {
	return func(c *checker) (problems []problem, _ []error) {
		if !slices.ContainsFunc(c.declarations, func(d config.Declaration) bool {
			return d.Type == "provider" && slices.ContainsFunc(provider.SettingWords, d.Mentions)
		}) {
			return nil, nil
		}
		blocks, _ := c.module.Providers() // a target that does not parse has been reported
		for _, block := range blocks {
			for _, drawback := range provider.BlockDrawbacks(c.module.Module, block) {
				part := block.Parts[slices.IndexFunc(block.Parts, func(d config.Declaration) bool {
					return d.File.Name == drawback.At.Filename
				})]
				if drawback.Harm == harm && !c.module.Selector.IsSet() {
					problems = append(problems, problem{address: block.Place().Resource, block: part, at: drawback.At,
						entry: drawback.Subject, Remark: drawback.Remark})
				}
			}
		}
		return problems, nil
	}
}
