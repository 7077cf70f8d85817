package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

var verdictHeadings = map[outcome.Verdict]string{
	outcome.TooBroad: "Too broad:", outcome.Idle: "Idle in today's plans:", outcome.Unknown: "Unknown:", outcome.Needed: "Needed:",
}

// Audit prints the configured values that are not in force, and then the entries by verdict.
func (p Palette) Audit(entries []outcome.Audited) string {
	var swallowed, overruled group
	byVerdict := map[outcome.Verdict]*group{outcome.TooBroad: {}, outcome.Idle: {}, outcome.Unknown: {}, outcome.Needed: {}}
	for _, e := range entries {
		byVerdict[e.Verdict].add(row{Remark: outcome.Remark{Text: describeAudited(e)}}, e.Place)
		for _, h := range e.Hidden {
			line := row{Remark: describeOverruled(e, h)}
			if h.Replaces {
				line.label = p.paint(red, "[forces replacement]") + " "
			}
			if h.Edited {
				swallowed.add(line, e.Place)
			} else if h.Configured {
				overruled.add(line, e.Place)
			}
		}
	}
	// An edit that never arrived matters more than a value that an outsider has just changed.
	for _, line := range overruled.rows {
		for _, at := range overruled.places[line] {
			swallowed.add(line, at)
		}
	}
	text := p.group("Configured, but not in force:", swallowed)
	for _, verdict := range outcome.Verdicts {
		text += p.group(verdictHeadings[verdict], *byVerdict[verdict])
	}
	return text
}

func describeOverruled(e outcome.Audited, h outcome.HiddenPath) outcome.Remark {
	remark := outcome.Remark{Text: h.Path + " has another live value"}
	if h.IsInSome {
		remark.Text += " in " + few(h.Instances)
	}
	if h.Path != e.Entry {
		remark.Text += ", which " + e.Entry + " hides"
	}
	if h.Command != "" {
		remark.Advice = "to let yours apply: " + h.Command
	}
	return remark
}

func describeAudited(e outcome.Audited) string {
	var paths []string
	for _, h := range e.Hidden {
		paths = append(paths, h.Path)
	}
	switch {
	case e.Verdict == outcome.TooBroad && e.Narrower == nil:
		return e.Entry + " would go on hiding your own keys beside narrower entries"
	case e.Verdict == outcome.TooBroad:
		return e.Entry + " is needed only for " + source.FirstFew(e.Narrower, 8)
	case e.Reason != "":
		return e.Entry + ": " + e.Reason
	case paths == nil || slices.Equal(paths, []string{e.Entry}):
		return e.Entry
	}
	return e.Entry + " hides " + source.FirstFew(paths, 8)
}

// CountVerdicts starts the summary line of an audit.
func CountVerdicts(entries []outcome.Audited) string {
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

// AuditJSON prints the verdicts together with the edits.
func AuditJSON(out *outcome.Outcome, entries []outcome.Audited, written bool) string {
	return JSON(struct {
		Entries []outcome.Audited `json:"entries"`
		changes
	}{array(entries), changesOf(out, written)})
}

// AuditAsMessages words what needs a look, for the formats that only annotate.
func AuditAsMessages(entries []outcome.Audited, strict bool) (messages outcome.Messages) {
	for _, e := range entries {
		for _, h := range e.Hidden {
			if h.Configured {
				messages = append(messages, outcome.Message{Place: e.Place, Level: outcome.Note, Remark: describeOverruled(e, h)})
			}
		}
		if e.Verdict == outcome.Needed {
			continue
		}
		message := outcome.Message{Place: e.Place, Level: outcome.Note, Remark: outcome.Remark{Text: string(e.Verdict) + ": " + describeAudited(e)}}
		if strict && e.Verdict == outcome.TooBroad {
			message.Level = outcome.Refused
		}
		messages = append(messages, message)
	}
	return messages
}
