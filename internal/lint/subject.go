package lint

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/rewrite"
)

// subject is a resource under check, with its list as the fixes so far have left it.
type subject struct {
	*checker
	r *config.Resource
	// linted is false if only the policy applies to the resource.
	linted bool
	// isRejected is set if Terraform rejects the lifecycle block, so that no list can be read.
	isRejected bool

	wants []mend.Want
	unmet []unmet
	// list is nil if nothing needs it.
	list    *rewrite.List
	entries []entry
}

func (c *checker) checkResource(r *config.Resource) (_ *edit.Proposal, out outcome.Outcome, err error) {
	s := &subject{checker: c, r: r, linted: c.lints(r)}
	if s.linted {
		if out, err = s.load(); err != nil || s.isRejected {
			return nil, out, err
		}
	}
	fit, err := s.readRequirements()
	if out.Merge(fit); err != nil {
		return nil, out, err
	}
	readsList := !s.linted && c.readsList(r)
	if readsList {
		if err := r.Load(); err != nil {
			return nil, out, err
		}
	}
	if s.linted || readsList || len(s.wants) > 0 {
		s.list = r.List()
	}
	problems := s.inspect()
	out.Append(s.noteUnchecked())
	found := c.findings(r.Address(), problems...)
	if c.Fix && slices.ContainsFunc(problems, c.applies) {
		proposal := s.proposeFixes(problems)
		proposal.IfRefused = found
		return proposal, out, nil
	}
	out.Findings = append(out.Findings, found...)
	return nil, out, nil
}

// load reports a lifecycle block that Terraform rejects as a finding.
func (s *subject) load() (out outcome.Outcome, err error) {
	if err := s.r.Parse(); err != nil {
		return out, err
	}
	switch _, err := s.r.Candidates(); {
	case errors.As(err, new(*config.NoSchemaError)):
		out.Skips = append(out.Skips,
			outcome.Remark{Text: "only the syntax of the entries is checked, since " + err.Error(),
				Advice: config.PullAdvice})
	case err != nil:
		return out, err
	}
	var fault *source.Error
	if err = s.r.Load(); errors.As(err, new(source.LimitError)) || !errors.As(err, &fault) {
		return out, err
	}
	part := s.r.PartAt(hcl.Range{Filename: fault.File})
	out.Findings = append(out.Findings,
		s.findings(s.r.Address(), onHeader(part.Declaration, "", fault.Text, "").of(invalidEntry))...)
	s.isRejected = true
	return out, nil
}

// inspect runs every rule on the list as it stands.
func (s *subject) inspect() (problems []problem) {
	if s.entries = nil; s.linted && !s.isForOldSyntax() {
		for position, each := range s.list.Entries() {
			e := entry{subject: s, Entry: each, position: position}
			e.class = e.classify()
			s.entries = append(s.entries, e)
		}
	}
	for _, rule := range Rules {
		for i := 0; rule.checkEntry != nil && i < len(s.entries); i++ {
			if p := rule.checkEntry(s.entries[i]); p != nil {
				problems = append(problems, p.of(rule))
			}
		}
		if rule.checkResource != nil && (s.list != nil || rule.beforeLoad) {
			for _, p := range rule.checkResource(s) {
				problems = append(problems, p.of(rule))
			}
		}
	}
	return s.withEdits(problems)
}

func (s *subject) isForOldSyntax() bool { return len(s.list.Entries()) > 0 && s.module.QuotesEntries() }

func (s *subject) noteUnchecked() (notes outcome.Messages) {
	if s.linted && s.isForOldSyntax() {
		notes.Note(s.r.Place(), "not checked, since "+mend.QuotedEntriesReason, "")
	}
	for _, e := range s.entries {
		if e.class == unproven && s.module.IsTarget(s.r.Active().File) {
			notes.Note(outcome.At(e.Range, s.r.Address()),
				fmt.Sprintf("not checked, since %s may not be the version in use: %s", e.Candidate, e.Reason),
				"for a verdict, "+config.PullAdvice)
		}
	}
	return notes
}

// proposeFixes makes fixes until none is left, so that no second run is needed.
func (s *subject) proposeFixes(problems []problem) *edit.Proposal {
	const maxRounds = 10
	proposal := edit.To(s.r)
	var fixed []problem
	for round := 0; round < maxRounds && slices.ContainsFunc(problems, s.applies); round++ {
		fixed = append(fixed, s.makeFixes(problems, proposal)...)
		problems = s.inspect()
	}
	proposal.List, proposal.Findings = s.list, s.findings(s.r.Address(), append(fixed, problems...)...)
	return proposal
}

// makeFixes makes those of the first stage that has any, and returns their problems.
func (s *subject) makeFixes(problems []problem, proposal *edit.Proposal) (fixed []problem) {
	for _, stage := range stages {
		if len(fixed) == 0 {
			fixed = slices.DeleteFunc(slices.Clone(problems), func(p problem) bool {
				return p.rule.stage != stage || !s.applies(p)
			})
		}
	}
	// From the end, every position still holds. An entry takes one fix a round: that
	// of the first rule in Rules.
	slices.SortStableFunc(fixed, func(a, b problem) int { return b.fix.position - a.fix.position })
	fixed = slices.CompactFunc(fixed, func(a, b problem) bool {
		return a.fix.list == nil && a.fix.position == b.fix.position
	})
	for _, p := range fixed {
		if p.fix.Proposed = true; p.fix.list != nil {
			s.list, proposal.Messages = p.fix.list, append(proposal.Messages, p.fix.notes...)
		} else {
			s.list.Replace(p.fix.position, p.fix.paths, "")
		}
	}
	return fixed
}
