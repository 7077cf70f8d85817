// Package lint finds entries that do not do what they say, and entries that a
// policy requires.
package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/source"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Rule describes one kind of finding. Help, docs and SARIF metadata all come
// from Rules.
type Rule struct {
	Name     string
	Severity outcome.Severity
	Summary  string
	// Detail is Markdown.
	Detail string
	Fix    string
	// OptIn rules are off until a policy gives them a level.
	OptIn bool
	// needsBase rules run only with --since.
	needsBase bool

	// A rule has one or more of these. CheckModule runs in the user's own modules.
	checkEntry    func(entry) *problem
	checkResource func(*subject) []problem
	checkModule   func(*checker) ([]problem, []error)
	// beforeLoad is set if checkResource also takes a resource whose list is not read.
	beforeLoad bool
	stage      stage
}

// Level is the rule's severity, or "off" if it needs a policy to turn it on.
func (r *Rule) Level() string {
	if r.OptIn {
		return string(policy.Off)
	}
	return string(r.Severity)
}

// stage says when a rule's fixes are made.
type stage int

const (
	respelling stage = iota
	requiring
	tidying
)

// Tidying comes last, since a respelt or narrowed entry may stop covering another.
var stages = []stage{respelling, requiring, tidying}

// problem is a finding before it is tied to its place.
type problem struct {
	outcome.Remark
	rule     *Rule
	severity outcome.Severity // if not the rule's
	block    config.Declaration
	at       hcl.Range
	entry    string
	// address names the block, for a problem that checkModule finds.
	address string
	// label names the block of the policy that is behind the problem.
	label string
	// lacks holds the required entries that the problem is about.
	lacks []schema.Path
	fix   *fix
}

// fix puts paths in the place of the entry at a position or, with list, replaces
// the whole list.
type fix struct {
	outcome.Fix
	position int
	paths    []schema.Path
	list     *rewrite.List
	notes    outcome.Messages
	// provider is set if the fix adds a setting to that block.
	provider *config.ProviderBlock
	setting  provider.Setting
}

func onHeader(block config.Declaration, entry, text, advice string) problem {
	return problem{block: block, at: block.Header(), entry: entry, Remark: outcome.Remark{Text: text, Advice: advice}}
}

func (p problem) of(rule *Rule) problem {
	p.rule = rule
	return p
}

// Rules lists every rule.
var Rules []*Rule

// Some rules look others up, so Go would reject an initialiser as a cycle.
func init() {
	Rules = []*Rule{noEffect, ignoresTooMuch, invalidEntry, missingEntry, forbiddenEntry, editIsIgnored,
		editMayBeIgnored, entryMoved, noSchema, notInstalled, staleOverride, harmfulEntry, tagsAllEntry, manifestEntry,
		needlessEntry, keepsNothing, inexactChartVersion,
		hidesManagedKeys, ignoredTagIsSet, noEffectSetting, expiringCredential, redundantEntry, legacySyntax,
		computedOnly, shadowedByOverride, oldTerraform,
		unexplainedEntry}
}

func ruleNamed(name string) *Rule {
	if i := slices.IndexFunc(Rules, func(rule *Rule) bool { return rule.Name == name }); i >= 0 {
		return Rules[i]
	}
	return nil
}

func ruleNames() (names []string) {
	for _, rule := range Rules {
		names = append(names, rule.Name)
	}
	return names
}

// checkLevels rejects a policy that names a rule which does not exist, since the one it meant would stay as it is.
func (c *checker) checkLevels() error {
	for _, set := range c.module.Policy().Levels {
		if ruleNamed(set.Rule) == nil {
			return source.ErrorAt(set.At, fmt.Sprintf("there is no rule %q%s", set.Rule,
				cmp.Or(source.DidYouMean(source.Nearest(set.Rule, ruleNames())),
					"; tfignore check --help lists the rules")))
		}
	}
	return nil
}

func (c *checker) isOn(rule string) bool {
	level := c.module.Policy().LevelOf(rule)
	return level != policy.Off && (level != "" || !ruleNamed(rule).OptIn)
}

func (c *checker) severityOf(p problem) outcome.Severity {
	return cmp.Or(outcome.Severity(c.module.Policy().LevelOf(p.rule.Name)), p.severity, p.rule.Severity)
}
