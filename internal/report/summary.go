package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// Closing is what ends a run on stderr, whatever the format: the messages, the skips and the summary line.
func (p Palette) Closing(r outcome.Result) string {
	text := p.Messages(r.Messages) + p.skips(r.Skips) + p.commonEntries(r.Entries) + p.triage(r.Triage)
	if r.Kind == outcome.Edits {
		text += p.effects(r.Effects)
	}
	return text + "tfignore: " + summary(r) + "\n"
}

// summary is the verdict on a run, in one line.
func summary(r outcome.Result) string {
	var text string
	switch r.Kind {
	case outcome.Findings:
		text = countFindings(r.Findings)
	case outcome.Entries:
		text = Count(len(r.Entries), "entry")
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
	return text + countTroubles(r.Messages) + countUnread(r.Unread) + countRemaining(r.Remaining)
}

func countChanges(r outcome.Result) string {
	blocks := map[outcome.Place]bool{}
	for _, change := range r.Changes {
		blocks[change.Place] = true
	}
	switch what := Count(len(blocks), "block") + " in " + Count(len(r.Files), "file"); {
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
		case finding.Fix.Safe || finding.Fix.Required:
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

func countTroubles(messages []outcome.Message) (text string) {
	counts := map[outcome.Level]int{}
	for _, message := range messages {
		counts[message.Level]++
	}
	if n := counts[outcome.Refused]; n > 0 {
		text += fmt.Sprintf("; %d refused", n)
	}
	if n := counts[outcome.Failure]; n > 0 {
		text += "; " + Count(n, "failure")
	}
	return text
}

// countVerdicts starts the summary line of an audit.
func countVerdicts(entries []outcome.Audited) string {
	counts, configured := map[outcome.Verdict]int{}, 0
	for _, e := range entries {
		counts[e.Verdict]++
		for _, h := range e.Hidden {
			if h.Configured {
				configured++
			}
		}
	}
	var parts []string
	for _, verdict := range outcome.Verdicts {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[verdict], strings.ReplaceAll(string(verdict), "-", " ")))
		}
	}
	text := Count(len(entries), "entry")
	if parts != nil {
		text += " (" + strings.Join(parts, ", ") + ")"
	}
	if configured > 0 {
		text += "; " + Count(configured, "configured value") + " not in force"
	}
	return text
}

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
	var parts []string
	for _, cause := range outcome.Causes {
		if byCause[cause] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", byCause[cause], cause))
		}
	}
	text := fmt.Sprintf("; %s left (%s)", Count(len(remaining), "difference"), strings.Join(parts, ", "))
	if replacing > 0 {
		text += fmt.Sprintf(", %d forcing a replacement", replacing)
	}
	return text
}

// countEffects is the part of the summary line that a trial plan gives. It is "" without one.
func countEffects(effects []outcome.Effect) string {
	isHidden := func(e outcome.Effect) bool { return e.Effect == outcome.Hidden }
	revealed := len(slices.DeleteFunc(slices.Clone(effects), isHidden))
	switch {
	case effects == nil:
		return ""
	case len(effects) == 0:
		return "; a trial shows no change to the plan"
	case revealed == 0:
		return "; a trial plan lost " + Count(len(effects), "difference") + " and gained none"
	}
	return fmt.Sprintf("; a trial plan lost %s and gained %d", Count(len(effects)-revealed, "difference"), revealed)
}

// countUnread words what a run did not look at, for the end of its summary.
func countUnread(u outcome.Unread) string {
	var parts []string
	if u.IgnoredFiles > 0 {
		parts = append(parts, Count(u.IgnoredFiles, "file")+" that git ignores")
	}
	// Most ignored directories hold build output, so they count only where nothing else was found.
	if u.Read == 0 && u.IgnoredDirs > 0 {
		parts = append(parts, Count(u.IgnoredDirs, "directory")+" that git ignores")
	}
	if called := slices.Compact(slices.Sorted(slices.Values(u.Called))); len(called) > 0 {
		parts = append(parts, fmt.Sprintf("%s outside the targets (%s)",
			Count(len(called), "called module"), plain(source.FirstFew(called, 3))))
	}
	var text string
	if parts != nil {
		text = "; not read: " + strings.Join(parts, " and ")
	}
	if units := slices.Compact(slices.Sorted(slices.Values(u.Units))); len(units) > 0 {
		text += fmt.Sprintf("; not followed: the source of %s (%s)",
			Count(len(units), "Terragrunt unit"), plain(source.FirstFew(units, 3)))
	}
	if u.CutOffs > 0 {
		text += "; not evaluated: " + Count(u.CutOffs, "expression")
	}
	return text
}
