package report

import (
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/lists"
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
	var swallowed, overruled []row
	var absent []outcome.Audited
	byVerdict := map[outcome.Verdict][]row{}
	for _, e := range entries {
		if e.HasNoInstance {
			absent = append(absent, e)
			continue
		}
		byVerdict[e.Verdict] = append(byVerdict[e.Verdict], row{e.Place, "", remarkOn(e)})
		for _, h := range e.Hidden {
			line := row{e.Place, "", describeOverruled(e, h)}
			if h.Replaces {
				line.label = p.paint(red, forcesReplacement) + " "
			}
			if h.Edited {
				swallowed = append(swallowed, line)
			} else if h.Configured {
				overruled = append(overruled, line)
			}
		}
	}
	byVerdict[outcome.Unknown] = append(byVerdict[outcome.Unknown], absentRows(absent)...)
	// An edit that never arrived matters more than a value that an outsider has just changed.
	text := p.group("Configured, but not deployed:", append(swallowed, overruled...))
	for _, verdict := range outcome.Verdicts {
		text += p.group(verdictHeadings[verdict], byVerdict[verdict])
	}
	return text
}

// absentRows counts the entries of resources that have no instance in one line, since modules often have twins.
func absentRows(absent []outcome.Audited) []row {
	text := Count(len(absent), "entry") + " with no instance in the plans"
	if len(absent) == 1 {
		text = describeAudited(absent[0])
	}
	blocks := lists.GroupBy(absent, func(e outcome.Audited) [2]string { return [2]string{e.File, e.Resource} })
	return lists.Map(blocks, func(in []outcome.Audited) row { return row{in[0].Place, "", outcome.Remark{Text: text}} })
}

func remarkOn(e outcome.Audited) outcome.Remark {
	return outcome.Remark{Text: describeAudited(e), Advice: describeNarrowing(e)}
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
	for _, command := range lists.InOrder(h.OnceIn) {
		if command != "" {
			advice = append(advice, "to apply it just once: "+command)
		}
	}
	remark.Advice = strings.Join(advice, "\n")
	return remark
}

func describeAudited(e outcome.Audited) string {
	paths := lists.Map(e.Hidden, func(h outcome.HiddenPath) string { return h.Path })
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
