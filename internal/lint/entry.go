package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// entryProblem is a problem whose fix, if any, replaces one entry.
type entryProblem struct {
	problem
	position    int
	replacement []schema.Path
}

func entryStage(list *rewrite.List, found []entryProblem) stage {
	var problems []problem
	for _, p := range found {
		problems = append(problems, p.problem)
	}
	return stage{problems, func(wanted func(problem) bool, _ *outcome.Outcome) []problem {
		var applied []problem
		last := -1
		for _, p := range slices.Backward(found) {
			if p.position != last && wanted(p.problem) {
				list.Replace(p.position, p.replacement, "")
				applied, last = append(applied, p.problem), p.position
			}
		}
		return applied
	}}
}

func newEntryProblem(r *workspace.Resource, position int, entry rewrite.Entry, rule *Rule, message, advice string) entryProblem {
	return entryProblem{position: position,
		problem: problem{rule: rule, block: r.Active().Declaration, at: entry.Range, entry: entry.Text, message: message, advice: advice}}
}

// resourceProblems finds what no change to the list in effect would mend.
func (c *checker) resourceProblems(r *workspace.Resource) []problem {
	var problems []problem
	active := r.Active()
	for _, part := range r.Parts {
		if entries := part.Entries(); part != active && len(entries) > 0 {
			under, verb := "", "move"
			if reader := active.File.OnlyReader(); reader != "" {
				under, verb = " under "+reader, "copy"
			}
			problems = append(problems, problem{rule: shadowedByOverride, block: part.Declaration, at: entries[0].Range, entry: entries[0].Text,
				message: fmt.Sprintf("this list has no effect%s, because the one at %s:%d replaces it", under, active.File.Name, active.Entries()[0].Range.Start.Line),
				advice:  verb + " the entries that you still want into that list"})
		}
	}
	if expr, remark := provider.InexactChartVersion(r, c.scope); remark != nil {
		i := slices.IndexFunc(r.Parts, func(p *workspace.Part) bool { return p.File.Name == expr.Range().Filename })
		problems = append(problems, problem{rule: inexactChartVersion, block: r.Parts[i].Declaration, at: expr.Range(), message: remark.Text, advice: remark.Advice})
	}
	return problems
}

// faults judges each entry by itself.
func (c *checker) faults(r *workspace.Resource, list *rewrite.List, notes *outcome.Outcome) stage {
	if !c.lints(r) {
		return entryStage(list, nil)
	}
	var found []entryProblem
	entries := list.Entries()
	if len(entries) > 0 && c.module.QuotesEntries() {
		notes.Note(r.Place(), "not checked, since "+mend.QuotedEntriesReason, "")
		return entryStage(list, nil)
	}
	for position, entry := range entries {
		j := judge{c, r, position, entry, len(entries) == 1, list.IsLiteral()}
		p, faulty := j.verdict(notes)
		if entry.Legacy && entry.Invalid == "" && p.rule != invalidEntry {
			found = append(found, j.fixed(j.problem(legacySyntax, entry.Text+" is in the syntax of Terraform 0.11", ""), true, entry.Path))
		}
		if faulty {
			found = append(found, p)
		}
	}
	return entryStage(list, found)
}

// judge looks at one entry.
type judge struct {
	*checker
	r        *workspace.Resource
	position int
	entry    rewrite.Entry
	alone    bool
	inList   bool
}

func (j judge) problem(rule *Rule, message, advice string) entryProblem {
	return newEntryProblem(j.r, j.position, j.entry, rule, message, advice)
}

func (j judge) verdict(notes *outcome.Outcome) (entryProblem, bool) {
	entry := j.entry
	if entry.Invalid != "" {
		return j.invalid(entry.Invalid), true
	}
	if provider.IsManifestEntry(j.r, entry.Path) {
		return j.onManifest(), true
	}
	reading := j.r.Read(entry.Path)
	if reason := neverValid(j.r, entry.Path, reading); reason != "" {
		return j.invalid(reason), true
	}
	if !proves(reading) {
		if j.r.Active().File.Target {
			notes.Note(outcome.At(entry.Range, j.r.Address()), fmt.Sprintf("not checked, since %s may not be the version in use: %s", reading.Candidate, reading.Reason),
				"for a verdict, "+workspace.PullAdvice)
		}
		return entryProblem{}, false
	}
	switch reading.Fault {
	case schema.Invalid, schema.UnknownName:
		return j.invalid(reading.Reason), true
	case schema.TooBroad:
		return j.respelt(j.problem(ignoresTooMuch, fmt.Sprintf("%s ignores all of %s: %s", entry.Text, reading.Ignores, reading.Reason), "")), true
	case schema.NoEffect:
		return j.respelt(j.problem(noEffect, entry.Text+" ignores nothing: "+reading.Reason, "")), true
	case schema.NoParent, schema.NoElements:
		p := j.problem(noEffect, entry.Text+" ignores nothing: "+reading.Reason, "to keep a block that others add, ignore that whole block; otherwise remove the entry")
		if reading.Fault == schema.NoElements {
			p.severity = outcome.Warning
		}
		return p, true
	}
	return j.working(reading)
}

// proves reports whether the schema is close enough to the version in use to
// bear out its verdict. Names come and go between minor versions, and lists turn
// into sets between major ones.
func proves(reading workspace.Reading) bool {
	switch reading.Fault {
	case schema.UnknownName:
		return reading.Candidate.Fit == schema.Exact
	case schema.Invalid:
		return reading.Candidate.Fit != schema.OtherMajor
	}
	return true
}

// neverValid recognises first steps that belong to the language and no provider has.
func neverValid(r *workspace.Resource, path schema.Path, reading workspace.Reading) string {
	if len(path) == 0 || reading.Candidate.Node != nil && reading.Candidate.Node.Fields[path[0].Name] != nil {
		return ""
	}
	switch first := path[0].Name; {
	case first == "all":
		return "all is a keyword, and stands without brackets"
	case first == "self" && len(path) > 1, first == r.Type:
		return "an entry starts at the resource's own argument"
	case (first == "var" || first == "each") && len(path) > 1:
		return "an entry is a plain path, and cannot come from a variable"
	case slices.Contains([]string{"count", "for_each", "depends_on", "provider", "lifecycle"}, first):
		return first + " is not an argument of the provider, so it cannot be ignored"
	}
	return ""
}

func (j judge) invalid(reason string) entryProblem {
	text, _, _ := strings.Cut(j.entry.Text, "\n")
	p := j.problem(invalidEntry, fmt.Sprintf("Terraform rejects %s: %s", strings.TrimSpace(text), reason), "")
	if remark := provider.SetAttempt(j.r, j.entry.Text); remark != nil {
		p.message, p.advice = p.message+"; and "+remark.Text, remark.Advice
		return p
	}
	bare := strings.Trim(j.entry.Text, `"()`)
	if bare == "*" && j.module.OldTerraform() {
		p.rule, p.message = legacySyntax, `["*"] is the syntax of Terraform 0.11, and newer versions reject it`
	}
	if (bare == "*" || bare == "all") && j.alone {
		return j.fixed(p, p.rule == legacySyntax, schema.Path{})
	}
	return j.respelt(p)
}

func (j judge) onManifest() entryProblem {
	p := j.problem(manifestEntry, provider.ManifestReason+", and hides your own edits", provider.ComputedFieldsAdvice(j.r, j.entry.Path))
	if provider.BreaksManifestPlan(j.entry.Path) {
		p.severity, p.message = outcome.Error, "ignoring "+j.entry.Text+" on a kubernetes_manifest makes the plan fail once the object drifts"
	}
	return p
}

// working finds the drawbacks of an entry that is spelled right.
func (j judge) working(reading workspace.Reading) (entryProblem, bool) {
	path := j.entry.Path
	if reading.ReadOnly {
		return j.problem(computedOnly, "only the provider sets "+j.entry.Text+", so there is no configured value to ignore",
			"providers on the old SDK do hide a diff this way, so check a plan before you remove it"), true
	}
	if reading.Node != nil && reading.Node.Kind == schema.Map {
		if keys := j.scope.MapAt(j.r, path).Keys(); len(keys) > 0 {
			return j.problem(hidesManagedKeys, fmt.Sprintf("%s also hides your own edits to %s", j.entry.Text, mend.KeyList(keys)),
				"ignore only the keys that others set: tfignore narrow "+outcome.ShellWord(path.Key("KEY").String())+", or tfignore narrow --plan FILE"), true
		}
	}
	if mend.MissedByOldTerraform(j.r, j.scope, path) {
		return j.problem(oldTerraform, mend.OldTerraformReason(path), mend.OldTerraformAdvice), true
	}
	return entryProblem{}, false
}

// redundancies finds entries that a sound one covers. One that ignores too much
// does not count, since its fix would uncover them.
func (c *checker) redundancies(r *workspace.Resource, list *rewrite.List) stage {
	entries := list.Entries()
	if !c.lints(r) || len(entries) < 2 {
		return entryStage(list, nil)
	}
	var found []entryProblem
	for position, entry := range entries {
		for at, other := range entries {
			repeats := len(other.Path) == len(entry.Path)
			if entry.Invalid != "" || other.Invalid != "" || !other.Path.Covers(entry.Path) || repeats && at >= position {
				continue
			}
			message := entry.Text + " is listed twice"
			if !repeats {
				if r.Read(other.Path).Fault != schema.Sound {
					continue
				}
				message = fmt.Sprintf("%s is already covered by %s", entry.Text, other.Text)
			}
			p := newEntryProblem(r, position, entry, redundantEntry, message, "")
			if mend.LeavesAllowance(r, entry) {
				p.advice = "remove it together with its " + policy.AllowWord + " comment, which would otherwise silence the next entry"
			} else {
				p.fix = &outcome.Fix{Description: "remove the entry", Safe: true}
			}
			found = append(found, p)
			break
		}
	}
	return entryStage(list, found)
}
