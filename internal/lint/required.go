package lint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

func requires(label, entry string) string {
	return fmt.Sprintf("the policy %s requires %s", source.Quote(label), entry)
}

func missingOn(block workspace.Declaration, entry, message string) problem {
	return problem{rule: missingEntry, block: block, at: block.Header(), entry: entry, message: message}
}

// unmet is a requirement that no edit can meet.
func unmet(block workspace.Declaration, label, entry string, refusal *outcome.Refusal) problem {
	p := missingOn(block, entry, requires(label, entry)+", but "+refusal.Text)
	p.advice = refusal.Advice
	return p
}

// required returns the entries that the policy asks of a resource, and the
// requirements that cannot be spelled for it.
func (c *checker) required(r *workspace.Resource, out *outcome.Outcome) (wants []mend.Want, problems []problem, err error) {
	base := r.Parts[0].Declaration
	for _, rule := range mend.RulesFor(r, c.Rules) {
		for _, pattern := range rule.Entries {
			found, err := c.resolver.Resolve(r, rule, pattern)
			var skipped *mend.Skipped
			var refusal *outcome.Refusal
			switch {
			case errors.As(err, &skipped):
				skipped.Record(r, rule, out)
				problems = append(problems, skipProblems(r, rule, pattern, skipped)...)
				continue
			case errors.As(err, &refusal):
				p := unmet(base, rule.Label, pattern.String(), refusal)
				if errors.As(err, new(*workspace.DisagreementError)) {
					p.severity = outcome.Warning
				}
				problems = append(problems, p)
			case err != nil:
				return nil, nil, err
			}
			out.Fit(rule.Label)
			wants = append(wants, found...)
		}
	}
	return wants, problems, unmetInOverride(r, wants)
}

// unmetInOverride stops an override from passing when it is checked without the
// file that holds its resource, which is where the finding belongs.
func unmetInOverride(r *workspace.Resource, wants []mend.Want) error {
	base := r.Parts[0].File
	if len(wants) == 0 || base.Target || !r.Active().File.Target {
		return nil
	}
	if steps, _ := mend.Merge(r, r.List(), wants, mend.Mode{}); !slices.ContainsFunc(steps, mend.Step.Edits) {
		return nil
	}
	return outcome.Refuse(fmt.Sprintf("%s, and the list in effect, in %s, lacks it", requires(wants[0].Label, mend.Spell(wants)), r.Active().File.Name),
		"run tfignore check --fix "+outcome.ShellPath(base.Name)+" "+outcome.ShellPath(r.Active().File.Name))
}

// skipProblems reports the skips that must not pass unseen: a missing schema,
// and a missing field on a type that the policy names in full.
func skipProblems(r *workspace.Resource, rule policy.Rule, pattern schema.Pattern, skipped *mend.Skipped) []problem {
	base := r.Parts[0].Declaration
	var lacking *schema.Problem
	switch {
	case errors.As(skipped.Cause, new(*workspace.NoSchemaError)):
		return []problem{{rule: noSchema, block: base, at: base.Header(),
			message: fmt.Sprintf("the policy %s selects this resource, but %s", source.Quote(rule.Label), skipped.Reason),
			advice:  skipped.Advice + "; or leave it out with types or except"}}
	case errors.As(skipped.Cause, &lacking) && lacking.Cause == schema.NoField && rule.Preset == "" && rule.Selectors[0].Spells(r.Type):
		p := unmet(base, rule.Label, pattern.String(), &outcome.Refusal{Text: lacking.Error(),
			Advice: fmt.Sprintf("correct the block at %s:%d", rule.At.Filename, rule.At.Start.Line)})
		if candidates, _ := r.Candidates(); candidates[0].Fit != schema.Exact {
			p.severity = outcome.Warning
		}
		return []problem{p}
	}
	return nil
}

// missing compares the list with what the policy wants.
func (c *checker) missing(r *workspace.Resource, list *rewrite.List, wants []mend.Want) stage {
	if len(wants) == 0 {
		return entryStage(list, nil)
	}
	base, merged := r.Parts[0].Declaration, list.Clone()
	steps, err := mend.Merge(r, merged, wants, mend.Mode{})
	var problems []problem
	if refusal := (*outcome.Refusal)(nil); errors.As(err, &refusal) {
		problems = append(problems, unmet(base, wants[0].Label, mend.Spell(wants), refusal))
	}
	steps = slices.DeleteFunc(steps, func(step mend.Step) bool { return !step.Edits() })
	for _, step := range steps {
		entry := mend.Spell(step.Wants)
		p := missingOn(base, entry, requires(step.Wants[0].Label, entry))
		p.fix = &outcome.Fix{Description: "add the entry", Required: true}
		if step.Action == mend.Narrowed {
			p.message += " in place of " + step.Entry.Text
			p.fix.Description = "narrow the entry"
		}
		problems = append(problems, p)
	}
	return stage{problems, func(wanted func(problem) bool, notes *outcome.Outcome) []problem {
		// They share one rule and one place, so one speaks for all.
		if len(problems) == 0 || !wanted(problems[0]) {
			return nil
		}
		*list = *merged
		for _, step := range steps {
			if step.Action == mend.Narrowed {
				mend.Announce(r, c.scope, step, notes)
			}
		}
		return problems
	}}
}

func (c *checker) checkProviders(out *outcome.Outcome) {
	var settings []mend.Setting
	for _, rule := range c.Rules {
		found, err := mend.Settings([]policy.Rule{rule})
		if refusal := (*outcome.Refusal)(nil); errors.As(err, &refusal) {
			out.Report(outcome.Place{}, source.ErrorAt(rule.At, refusal.Text+"; "+refusal.Advice))
		}
		settings = append(settings, found...)
	}
	if settings == nil {
		return
	}
	blocks, err := c.module.Providers()
	for _, block := range blocks {
		err = cmp.Or(err, c.checkProvider(block, settings, out))
	}
	if err != nil {
		out.Report(outcome.Place{}, err)
	}
}

func (c *checker) checkProvider(block *workspace.ProviderBlock, settings []mend.Setting, out *outcome.Outcome) error {
	var problems []problem
	var pending []mend.Setting
	for _, setting := range settings {
		if !setting.AppliesTo(block.Source) || block.IsProxy() {
			continue
		}
		present, err := setting.IsIn(block)
		var remark *provider.Remark
		if err == nil && !present {
			remark, err = setting.Inspect(c.module, block)
		}
		var refusal *outcome.Refusal
		switch p := missingOn(block.Parts[0], setting.Entry(), requires(setting.Label, setting.Entry())); {
		case errors.As(err, &refusal):
			problems = append(problems, unmet(block.Parts[0], setting.Label, setting.Entry(), refusal))
		case err != nil:
			return err
		case !present && c.shows(p):
			p.fix = &outcome.Fix{Description: "add it to the list", Required: true, Applied: c.Fix}
			problems, pending = append(problems, p), append(pending, setting)
			if remark != nil {
				out.Note(mend.ProviderPlace(block), remark.Text, remark.Advice)
			}
		}
	}
	place := mend.ProviderPlace(block)
	if c.Fix {
		if err := mend.SaveSettings(block, pending, false); err != nil {
			out.Report(place, err)
			for _, p := range problems {
				if p.fix != nil {
					p.fix.Applied = false
				}
			}
		}
	}
	c.report(place.Resource, problems, out)
	return nil
}
