package lint

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

var missingEntry = &Rule{
	Name: "missing-entry", Severity: outcome.Error,
	Summary: "The policy requires an entry that is not there",
	Detail: "A block in `.tfignore.hcl` selects the resource or provider, and nothing covers the entry, " +
		"or a broader one does and the block has " +
		"`narrow = true`. It is a warning where the provider's version is too uncertain to spell the entry.",
	Fix:           "applied by `--fix`, since the policy asked for it",
	checkResource: findMissingEntry, checkModule: findMissingSettings, stage: requiring, beforeLoad: true,
}

// cannotMeet is for a requirement that no edit can meet.
func cannotMeet(block config.Declaration, label, entry string, why *outcome.Refusal) problem {
	p := onHeader(block, entry, requires(label, entry)+", but "+why.Text, why.Advice)
	p.label = label
	return p
}

func findMissingEntry(s *subject) []problem {
	// What a comment allows for one block of the policy, or an earlier revision lacked too, must stay out of the
	// others' fix.
	wants := s.wants
	problems := findUnmet(s, wants)
	for range s.wants {
		silent := slices.IndexFunc(problems, func(p problem) bool { return !s.shows(p.of(ruleNamed("missing-entry"))) })
		if silent < 0 || len(problems) == 1 {
			break
		}
		wants = slices.DeleteFunc(slices.Clone(wants), func(want mend.Want) bool {
			isWanted := func(path schema.Path) bool { return slices.Equal(path, want.Path) }
			return want.Label == problems[silent].label && slices.ContainsFunc(problems[silent].lacks, isWanted)
		})
		problems = findUnmet(s, wants)
	}
	return append(findUnspellable(s), problems...)
}

func findUnmet(s *subject, wants []mend.Want) (problems []problem) {
	if len(wants) == 0 {
		return nil
	}
	base, merged := s.r.Parts[0].Declaration, s.list.Clone()
	results, err := mend.Merge(s.resolver.Keys, s.r, merged, wants, rewrite.Mode{})
	if refusal := (*outcome.Refusal)(nil); errors.As(err, &refusal) {
		return []problem{cannotMeet(base, wants[0].Label, mend.JoinWants(wants), refusal)}
	}
	byPath := mend.ByPath(wants)
	for _, result := range slices.DeleteFunc(results, func(r rewrite.Result) bool { return !r.Edits() }) {
		entry, want := mend.JoinPaths(result.Paths), byPath[result.Paths[0].String()]
		p := onHeader(base, entry, requires(want.Label, entry), "")
		p.label, p.lacks = want.Label, result.Paths
		p.fix = &fix{Fix: outcome.Fix{Description: "add the entry", Required: true}, list: merged}
		if result.Action == rewrite.Narrowed {
			p.Text += " in place of " + result.Text
			p.fix.Description, p.fix.notes = "narrow the entry", mend.Announce(s.r, s.resolver.Keys, result)
		}
		for _, remark := range want.Remarks {
			p.fix.notes.Note(s.r.Place(), remark.Text, "")
		}
		if old := s.formerPosition(want); old != nil {
			p.Advice = old.Text +
				" may be where that element was, and now holds another; take it out unless that one needs it too"
			p.fix.notes.Note(s.r.PlaceOf(*old),
				old.Text+
					" stays, and no longer holds the element that the policy names",
				"if it was for that element, take it out")
		}
		problems = append(problems, p)
	}
	return problems
}

// formerPosition returns an entry that differs from a named element's only in a position, and that nothing asks for.
func (s *subject) formerPosition(want mend.Want) *rewrite.Entry {
	if !want.ByName {
		return nil
	}
	for _, entry := range s.list.Entries() {
		isAlike := slices.EqualFunc(entry.Path, want.Path, func(a, b schema.Step) bool {
			return a.Kind == b.Kind && a.Name == b.Name
		})
		if isAlike && !slices.ContainsFunc(s.wants,
			func(other mend.Want) bool { return slices.Equal(other.Path, entry.Path) }) {
			return &entry
		}
	}
	return nil
}

// findUnspellable reports what was refused, and a missing field on a type that the
// policy names in full.
func findUnspellable(s *subject) (problems []problem) {
	for _, unmet := range s.unmet {
		var refusal *outcome.Refusal
		var lacking *schema.Problem
		rule, isCertain := unmet.rule, !errors.As(unmet.err, new(*config.DisagreementError))
		if errors.As(unmet.err, &lacking) && lacking.Cause == schema.NoField && rule.Preset == "" &&
			rule.Selectors[0].NamesType(s.r.Type) {
			candidates, _ := s.r.Candidates()
			isCertain = candidates[0].Fit == schema.Exact
			refusal = &outcome.Refusal{Text: lacking.Error(),
				Advice: fmt.Sprintf("correct the block at %s:%d", rule.At.Filename, rule.At.Start.Line)}
		} else if !errors.As(unmet.err, &refusal) {
			continue
		}
		p := cannotMeet(s.r.Parts[0].Declaration, rule.Label, unmet.pattern.String(), refusal)
		if !isCertain {
			p.severity = outcome.Warning
		}
		problems = append(problems, p)
	}
	return problems
}

func findMissingSettings(c *checker) (problems []problem, errs []error) {
	errs = slices.Clip(c.settings().errs)
	for _, required := range c.settings().blocks {
		found, err := findMissingIn(c.module.Module, required)
		if problems = append(problems, found...); err != nil {
			errs = append(errs, err)
		}
	}
	return problems, errs
}

func findMissingIn(m *env.Module, required blockSettings) (problems []problem, _ error) {
	block := required.block
	for _, setting := range required.settings {
		present, err := setting.IsIn(block)
		if err == nil && present {
			continue
		}
		var remark *outcome.Remark
		if err == nil {
			remark, err = setting.Inspect(m, block)
		}
		p := onHeader(block.Parts[0], setting.Entry(), requires(setting.Label, setting.Entry()), "")
		switch refusal := (*outcome.Refusal)(nil); {
		case errors.As(err, &refusal):
			p = cannotMeet(p.block, setting.Label, p.entry, refusal)
		case err != nil:
			return problems, err
		default:
			p.fix = &fix{Fix: outcome.Fix{Description: "add it to the list", Required: true}, provider: block,
				setting: setting}
			if remark != nil {
				p.fix.notes.Note(block.Place(), remark.Text, remark.Advice)
			}
		}
		p.label, p.address = setting.Label, block.Place().Resource
		problems = append(problems, p)
	}
	return problems, nil
}
