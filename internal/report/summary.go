package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
)

// Closing is what ends a run on stderr, whatever the format: the messages, the skips and the summary line.
func (p Palette) Closing(r outcome.Result) string {
	text := p.Messages(r.Messages) + p.skips(r.Skips) + p.triage(r.Triage, r.State)
	switch r.Kind {
	case outcome.Edits:
		text += p.effects(r.Effects)
	case outcome.Entries:
		text += p.commonEntries(r.Entries)
	}
	return text + "tfignore: " + summary(r) + "\n"
}

// summary is the verdict on a run, in one line.
func summary(r outcome.Result) string {
	var text string
	messages := lists.CountBy(r.Messages, func(m outcome.Message) outcome.Level { return m.Level })
	switch r.Kind {
	case outcome.Findings: // Its notes say what it could not decide.
		text = countFindings(r.Findings) + clause(messages[outcome.Note], "note", "")
	case outcome.Entries, outcome.Overview:
		text = Count(len(r.Entries), "entry") + countUndecided(r.Entries)
	case outcome.Once:
		if text = "saved nothing"; r.Saved != nil {
			text = "saved " + plain(r.Saved.File) + ", a plan with " + Count(len(r.Effects), "change")
		}
	case outcome.Audit:
		text = countVerdicts(r.Audited)
		isBroad := func(e outcome.Audited) bool { return e.Verdict == outcome.TooBroad }
		if r.State != outcome.NotWanted {
			text += "; " + countChanges(r)
		} else if slices.ContainsFunc(r.Audited, isBroad) {
			text += "; --diff shows narrower entries, and -w writes them"
		}
	default:
		if text = countChanges(r); r.Kind == outcome.Edits || len(r.Files) > 0 {
			text += countEffects(r.Effects)
		}
	}
	if n := messages[outcome.Refused]; n > 0 {
		text += fmt.Sprintf("; %d refused", n)
	}
	text += clause(messages[outcome.Failure], "failure", "") + clause(len(r.Skips), "resource", " skipped")
	for _, part := range unreadParts(r.Unread) {
		text += "; " + plain(part.Message)
	}
	return text + countRemaining(r.Remaining)
}

// clause is a part of the summary line that counts something, or "" for none.
func clause(n int, noun, rest string) string {
	if n == 0 {
		return ""
	}
	return "; " + Count(n, noun) + rest
}

func countChanges(r outcome.Result) string {
	blocks := lists.CountBy(r.Changes, func(c outcome.Change) outcome.Place { return c.Place })
	switch what := Count(len(blocks), "block") + " in " + Count(len(r.Files), "file"); {
	case len(r.Files) == 0 && r.Kind == outcome.Drift:
		return "no new entry" // "Nothing changed" would seem to speak of the plan.
	case len(r.Files) == 0:
		return "nothing changed"
	case r.State == outcome.Written:
		return "changed " + what
	case r.State == outcome.Withheld:
		return "did not change " + what
	default:
		return "would change " + what + " (-w writes)"
	}
}

func countFindings(findings []outcome.Finding) string {
	var fixed, fixable, unsafe int
	open := map[outcome.Severity]int{}
	for _, finding := range findings {
		switch {
		case finding.Fixed():
			fixed++
			continue
		case finding.Fix == nil:
		case finding.Fix.IsAutomatic():
			fixable++
		default:
			unsafe++
		}
		open[finding.Severity]++
	}
	var parts []string
	add := func(n int, text string) {
		if n > 0 {
			parts = append(parts, text)
		}
	}
	add(fixed, "fixed "+Count(fixed, "finding"))
	add(len(open), Count(open[outcome.Error], "error")+", "+Count(open[outcome.Warning], "warning"))
	add(fixable, fmt.Sprintf("--fix mends %d", fixable))
	add(unsafe, fmt.Sprintf("--fix --unsafe-fixes mends %d", fixable+unsafe))
	return cmp.Or(strings.Join(parts, "; "), "no findings")
}

// countVerdicts starts the summary line of an audit.
func countVerdicts(entries []outcome.Audited) string {
	configured := 0
	for _, e := range entries {
		for _, h := range e.Hidden {
			if h.Configured {
				configured++
			}
		}
	}
	counts := lists.CountBy(entries, func(e outcome.Audited) outcome.Verdict { return e.Verdict })
	return Count(len(entries), "entry") + breakDown(counts, outcome.Verdicts) +
		clause(configured, "configured value", " not deployed")
}

// breakDown lists some counts in brackets, or returns "" for none.
func breakDown[Name ~string](counts map[Name]int, order []Name) string {
	var parts []string
	for _, name := range order {
		if counts[name] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[name], cmp.Or(afterNumber[string(name)], string(name))))
		}
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// afterNumber has the causes and verdicts whose names do not read well after a number.
var afterNumber = map[string]string{string(outcome.Outside): "changed outside",
	string(outcome.Configuration): "from the configuration", string(outcome.TooBroad): "too broad"}

// countRemaining ends the summary line.
func countRemaining(remaining []outcome.Remaining) string {
	if len(remaining) == 0 {
		return ""
	}
	byCause, replacing := map[outcome.Cause]int{}, 0
	for _, r := range remaining {
		if byCause[r.Cause]++; r.Replaces {
			replacing++
		}
	}
	text := clause(len(remaining), "difference", " left") + breakDown(byCause, outcome.Causes)
	if replacing > 0 {
		text += fmt.Sprintf(", %d forcing a replacement", replacing)
	}
	return text
}

// countEffects is the part of the summary line that a trial plan gives. It is "" without one.
func countEffects(effects []outcome.Effect) string {
	const shows = "; a trial plan shows that this "
	revealed := len(lists.Filter(effects, func(e outcome.Effect) bool { return e.Effect == outcome.Revealed }))
	switch {
	case effects == nil:
		return ""
	case len(effects) == 0:
		return "; a trial shows no change to the plan"
	case revealed == 0:
		return shows + "ends " + Count(len(effects), "difference") + " and adds none"
	case revealed == len(effects):
		return shows + "adds " + Count(revealed, "difference") + " and ends none"
	}
	return fmt.Sprintf("%sends %s and adds %d", shows, Count(len(effects)-revealed, "difference"), revealed)
}

// unreadPart is one kind of thing that a run did not look at.
type unreadPart struct {
	Kind    string   `json:"kind"`
	Count   int      `json:"count"`
	Names   []string `json:"names,omitempty"`
	Message string   `json:"message"`
}

func unreadParts(u outcome.Unread) (parts []unreadPart) {
	count := func(kind string, n int, noun, format string) {
		if n > 0 {
			parts = append(parts, unreadPart{kind, n, nil, fmt.Sprintf(format, Count(n, noun))})
		}
	}
	name := func(kind string, names []string, noun, format string) {
		if names = lists.Sorted(names); len(names) > 0 {
			parts = append(parts,
				unreadPart{kind, len(names), names, fmt.Sprintf(format, Count(len(names), noun), few(names))})
		}
	}
	count("ignored-files", u.IgnoredFiles, "file", "not read: %s that git ignores")
	// Most ignored directories hold build output, so they count only where nothing else was found.
	if u.Read == 0 {
		count("ignored-directories", u.IgnoredDirs, "directory", "not read: %s that git ignores")
	}
	name("called-modules", u.Called, "called module", "not read: %s outside the targets (%s)")
	name("units", u.Units, "Terragrunt unit", "not followed: the source of %s (%s)")
	count("cut-off", u.CutOffs, "expression", "not evaluated: %s")
	return parts
}
