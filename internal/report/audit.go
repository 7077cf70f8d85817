package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

var verdictHeadings = map[outcome.Verdict]string{
	outcome.TooBroad: "Too broad:",
	outcome.Idle:     "Idle (hiding nothing in today's plans):",
	outcome.Unknown:  "Unknown (these plans cannot tell):",
	outcome.Needed:   "Needed:",
}

// audit prints the configured values that are not deployed, and then the entries by verdict.
func (p Palette) audit(entries []outcome.Audited) string {
	var swallowed, overruled group
	byVerdict := map[outcome.Verdict]*group{
		outcome.TooBroad: {}, outcome.Idle: {}, outcome.Unknown: {}, outcome.Needed: {},
	}
	var absent []outcome.Audited
	for _, e := range entries {
		if e.HasNoInstance {
			absent = append(absent, e)
			continue
		}
		byVerdict[e.Verdict].add(row{Remark: outcome.Remark{Text: describeAudited(e), Advice: describeNarrowing(e)}},
			e.Place)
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
	addAbsent(byVerdict[outcome.Unknown], absent)
	// An edit that never arrived matters more than a value that an outsider has just changed.
	for _, line := range overruled.rows {
		for _, at := range overruled.places[line] {
			swallowed.add(line, at)
		}
	}
	text := p.group("Configured, but not deployed:", swallowed)
	for _, verdict := range outcome.Verdicts {
		text += p.group(verdictHeadings[verdict], *byVerdict[verdict])
	}
	return text
}

// addAbsent counts the entries of resources that have no instance in one line, since modules often have twins.
func addAbsent(unknown *group, absent []outcome.Audited) {
	seen := map[[2]string]bool{}
	for _, e := range absent {
		text := Count(len(absent), "entry") + " with no instance in the plans"
		if len(absent) == 1 {
			text = describeAudited(e)
		}
		if block := [2]string{e.File, e.Resource}; !seen[block] {
			seen[block] = true
			unknown.add(row{Remark: outcome.Remark{Text: text}}, e.Place)
		}
	}
}

// describeNarrowing says what else follows from narrowing an entry.
func describeNarrowing(e outcome.Audited) string {
	var lines []string
	if e.Kept != nil {
		lines = append(lines, "kept for later changes: "+source.FirstFew(e.Kept, 8))
	}
	if e.Tracked != nil {
		lines = append(lines, "tracked again: "+strings.Join(e.Tracked, ", "))
	}
	if e.Choice != nil {
		lines = append(lines, "it stays until you choose whether your values apply; --diff prints both commands")
	}
	return strings.Join(lines, "\n")
}

func describeOverruled(e outcome.Audited, h outcome.HiddenPath) outcome.Remark {
	remark := outcome.Remark{Text: h.Path + " has another live value"}
	if h.IsInSome {
		remark.Text += " in " + few(h.Instances)
	}
	if h.Path != e.Entry {
		remark.Text += ", which " + e.Entry + " hides"
	}
	var advice []string
	if h.Command != "" {
		advice = append(advice, "to let yours apply: "+h.Command)
	}
	for _, name := range slices.Sorted(maps.Keys(h.OnceIn)) {
		if command := h.OnceIn[name]; command != "" {
			advice = append(advice, "to apply it just once: "+command)
		}
	}
	remark.Advice = strings.Join(advice, "\n")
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
	case e.Verdict == outcome.TooBroad && len(e.Kept) == len(e.Narrower):
		return e.Entry + " hides nothing today"
	case e.Verdict == outcome.TooBroad:
		return e.Entry + " is needed only for " + source.FirstFew(e.Narrower[:len(e.Narrower)-len(e.Kept)], 8)
	case e.Reason != "":
		return e.Entry + ": " + e.Reason
	case paths == nil || slices.Equal(paths, []string{e.Entry}):
		return e.Entry
	}
	return e.Entry + " hides " + source.FirstFew(paths, 8)
}
