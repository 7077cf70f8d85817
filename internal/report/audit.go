package report

import (
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

var verdictHeadings = map[outcome.Verdict]string{
	outcome.TooBroad: "Too broad:",
	outcome.Idle:     "Idle in today's plans:",
	outcome.Unknown:  "Unknown:",
	outcome.Needed:   "Needed:",
}

// audit prints the configured values that are not in force, and then the entries by verdict.
func (p Palette) audit(entries []outcome.Audited) string {
	var swallowed, overruled group
	byVerdict := map[outcome.Verdict]*group{
		outcome.TooBroad: {}, outcome.Idle: {}, outcome.Unknown: {}, outcome.Needed: {},
	}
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
