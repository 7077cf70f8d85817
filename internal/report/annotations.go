package report

import (
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
)

// What is not a finding is annotated under these names, or under an audit's verdict.
const (
	changeRule     = "change"
	entryRule      = "entry"
	refusedRule    = "refused"
	failureRule    = "unreadable"
	driftRule      = "drift"
	differenceRule = "difference"
	effectRule     = "effect"
	notInForceRule = "not-in-force"

	// These are about the run, and SARIF has them as notifications.
	summaryRule = "summary"
	skipRule    = "skipped"
	noteRule    = "remark"
	savedRule   = "saved"
)

// otherRules describes each of those names.
var otherRules = map[string]string{
	changeRule:     "The command changes this block",
	entryRule:      "An entry that is in effect",
	refusedRule:    "The command could not make an edit safely",
	failureRule:    "A file could not be read, parsed or written",
	driftRule:      "An outside change stays in the plan",
	differenceRule: "A difference that is not known to be an outside change stays in the plan",
	effectRule:     "The edit changes the plan",
	notInForceRule: "An entry keeps a configured value from applying",

	string(outcome.TooBroad): "The entry hides more than it needs to",
	string(outcome.Idle):     "The entry hides nothing in today's plans",
	string(outcome.Unknown):  "The plans do not show whether the entry is needed",
	string(outcome.Needed):   "The entry hides a difference",
}

// annotation is one result, for the formats that are a flat list of remarks on places.
type annotation struct {
	outcome.Place
	rule, level string
	// says is the remark alone, and brief is one line. Text also names the resource, and details follow it.
	says, brief, text string
	details           []string
	// command is the one that a detail ends in, if any.
	command string
	region  outcome.Region
	fix     *outcome.Fix
}

var levelOrder = []string{"error", "warning", "note"}

func gravestFirst(a, b string) int { return slices.Index(levelOrder, a) - slices.Index(levelOrder, b) }

const forcesReplacement = "[forces replacement]"

func annotate(at outcome.Place, rule, level string, remark outcome.Remark) annotation {
	line, column, text := max(1, at.Line), max(1, at.Column), withResource(at, remark.Text)
	a := annotation{Place: at, rule: rule, level: level, says: remark.Text, brief: text, text: text,
		region: outcome.Region{StartLine: line, StartColumn: column, EndLine: line, EndColumn: column + 1}}
	if remark.Advice != "" {
		a.details = []string{remark.Advice}
	}
	return a
}

func (a annotation) inFull() string {
	return strings.Join(append([]string{a.text}, a.details...), "\n")
}

// position has a line and a column wherever it has a file, so that one pattern reads every such row.
func (a annotation) position() string {
	if a.File == "" {
		return "tfignore"
	}
	return position(outcome.Place{File: a.File, Line: max(1, a.Line), Column: max(1, a.Column)})
}

// results annotates everything but the messages.
func results(r outcome.Result) (all []annotation) {
	for _, finding := range r.Findings {
		if !finding.Fixed() {
			all = append(all, annotateFinding(finding))
		}
	}
	grounds := map[[3]string]string{}
	for _, t := range r.Taken {
		grounds[[3]string{t.EditedFile, t.Resource, t.Path}] = describeTaken(t)
	}
	for _, change := range r.Changes {
		remark := outcome.Remark{Text: string(change.Action) + " " + change.Entry,
			Advice: grounds[[3]string{change.File, change.Resource, change.Entry}]}
		all = append(all, annotate(change.Place, changeRule, "warning", remark))
	}
	for _, entry := range r.Entries {
		remark := outcome.Remark{Text: "ignores " + explainEntry(entry)}
		all = append(all, annotate(entry.Place, entryRule, "note", remark))
	}
	return slices.Concat(all, annotateAudit(r), annotatePlan(r))
}

// annotations adds the refusals and failures, for readers who do not see stderr.
func annotations(r outcome.Result) []annotation {
	all := results(r)
	rules := map[outcome.Level]string{outcome.Refused: refusedRule, outcome.Failure: failureRule}
	for _, message := range r.Messages {
		if rule := rules[message.Level]; rule != "" {
			all = append(all, annotate(message.Place, rule, "error", message.Remark))
		}
	}
	return all
}

// asides annotates the skips and the notes, which say what the results leave open.
func asides(r outcome.Result) (all []annotation) {
	for _, skip := range countSkips(r.Skips) {
		remark := outcome.Remark{Text: Count(skip.Count, "resource") + ": " + skip.Reason, Advice: skip.Advice}
		all = append(all, annotate(outcome.Place{}, skipRule, "note", remark))
	}
	for _, message := range r.Messages {
		if message.Level == outcome.Note {
			all = append(all, annotate(message.Place, noteRule, "note", message.Remark))
		}
	}
	return all
}

// caveat is the summary line of a run that left something open, for the formats that have no place for one.
func caveat(r outcome.Result) []annotation {
	if len(r.Skips) == 0 && !r.Has(outcome.Note) && unreadParts(r.Unread) == nil {
		return nil
	}
	return []annotation{annotate(outcome.Place{}, summaryRule, "note", outcome.Remark{Text: summary(r)})}
}

func annotateFinding(finding outcome.Finding) annotation {
	a := annotate(finding.Place, finding.Rule, string(finding.Severity), outcome.Remark{Text: finding.Text})
	a.brief, a.fix = finding.Text, finding.Fix
	if finding.Excerpt.Subject != "" {
		a.region = finding.Region
	}
	if finding.Advice != "" {
		a.details = append(a.details, "help: "+finding.Advice)
	}
	if finding.Fix != nil {
		a.details = append(a.details, "fix: "+describeFix(finding.Fix))
	}
	return a
}

// annotateAudit has the order of the text format, since GitHub shows only the first few of a level.
func annotateAudit(r outcome.Result) (all []annotation) {
	for _, e := range r.Audited {
		for _, h := range e.Hidden {
			if h.Configured || h.Edited {
				remark := describeOverruled(e, h)
				if h.Replaces {
					remark.Text = forcesReplacement + " " + remark.Text
				}
				a := annotate(e.Place, notInForceRule, "warning", remark)
				a.command = h.Command
				all = append(all, a)
			}
		}
	}
	for _, verdict := range outcome.Verdicts {
		for _, e := range r.Audited {
			level := "note"
			switch {
			case e.Verdict != verdict:
				continue
			case r.Fails(e):
				level = "error"
			case verdict == outcome.TooBroad:
				level = "warning"
			}
			all = append(all, annotate(e.Place, string(verdict), level, remarkOn(e)))
		}
	}
	return all
}

// annotatePlan covers what stays in the plans, and what an edit does to them.
func annotatePlan(r outcome.Result) (all []annotation) {
	for _, left := range r.Remaining {
		rule, level, remark := driftRule, "warning", describeLeft(left)
		if left.Cause != outcome.Outside {
			rule, level = differenceRule, "note"
		} else if r.Strict {
			level = "error"
		}
		if left.Replaces {
			remark.Text = forcesReplacement + " " + remark.Text
		}
		a := annotate(left.Place, rule, level, remark)
		a.command = left.Command
		all = append(all, a)
	}
	for _, e := range r.Effects {
		at, path := describeEffect(e)
		level, text := "note", path+" is gone from the plan"
		if e.Effect == outcome.Revealed {
			level, text = "warning", strings.TrimSpace(harmOf(e)+" "+path+" is new in the plan")
		}
		all = append(all, annotate(at, effectRule, level, outcome.Remark{Text: text}))
	}
	if r.Saved != nil {
		remark := outcome.Remark{Text: "the plan is in " + r.Saved.File,
			Advice: "to apply the plan: " + r.Saved.Command}
		a := annotate(outcome.Place{}, savedRule, "note", remark)
		a.brief, a.command = remark.Advice, r.Saved.Command
		all = append(all, a)
	}
	return all
}
