package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
)

const (
	// markdownBytes leaves room for the frame below GitHub's limit for a comment, which is 65,536 characters.
	markdownBytes = 63_000
	shownPlaces   = 3
	foldedPlaces  = 100
	// shownCommands is how many commands stand open. More are folded.
	shownCommands = 5
	tableHead     = "| Level | Where | What |\n|---|---|---|\n"
)

// markdown prints a page for a pull request's comment or a job's summary.
func markdown(r outcome.Result, style Style) string {
	page := fmt.Sprintf("### tfignore %s: %s\n\n**Summary:** %s\n", style.Command, verdict(r), inline(summary(r)))
	if r.Kind == outcome.Overview {
		page += markdownOverview(r.Entries)
		r.Entries = nil
	}
	var urgent, notes, commands []string
	room, leftOut := markdownBytes-len(page), map[string]int{}
	fits := func(text, noun string, count int) bool {
		if len(text) > room {
			leftOut[noun] += count
			return false
		}
		room -= len(text)
		return true
	}
	if fix := fixCommand(r, style); fix != "" && fits(fix, "command", 1) {
		commands = append(commands, fix)
	}
	for _, same := range foldRepeats(append(annotations(r), asides(r)...)) {
		row, level := markdownRow(same), same[0].level
		if !fits(row, level, len(same)) {
			room = 0 // A lesser result must not show in the place of this one.
			continue
		}
		if leftOut[level] += max(0, len(same)-foldedPlaces); level == "note" {
			notes = append(notes, row)
		} else {
			urgent = append(urgent, row)
		}
		for _, a := range same[:min(len(same), foldedPlaces)] {
			if step := commandOf(a); step != "" && !slices.Contains(commands, step) && fits(step, "command", 1) {
				commands = append(commands, step)
			}
		}
	}
	if urgent == nil && r.Kind != outcome.Overview {
		urgent, notes = notes, nil // They are all that the page has to show.
	}
	return page + describeLeftOut(leftOut) + section("", tableHead, urgent, false) +
		section("Commands", "", commands, len(commands) > shownCommands) + section("Notes", tableHead, notes, true)
}

func verdict(r outcome.Result) string {
	text := "done"
	switch {
	case r.Has(outcome.Failure):
		return "could not finish"
	case r.NeedsPerson():
		return "needs attention"
	case r.Kind == outcome.Findings:
		text = "passed"
	}
	if len(r.Skips) > 0 || unreadParts(r.Unread) != nil {
		text += ", but did not look at everything"
	}
	return text
}

// foldRepeats gathers the annotations that say the same of several places, with the gravest first.
func foldRepeats(all []annotation) [][]annotation {
	folded := lists.GroupBy(all, func(a annotation) [3]string {
		return [3]string{a.level, a.rule, strings.Join(a.statements(), "\n")}
	})
	slices.SortStableFunc(folded, func(a, b []annotation) int { return gravestFirst(a[0].level, b[0].level) })
	return folded
}

// statements returns the lines of an annotation without its place, and without the advice that holds its command.
func (a annotation) statements() []string {
	lines := strings.Split(strings.Join(append([]string{a.says}, a.details...), "\n"), "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return a.command != "" && line == a.offer() })
}

// offer returns the line of advice that ends in the annotation's command, or "" if the advice withholds that.
func (a annotation) offer() string {
	for line := range strings.SplitSeq(strings.Join(a.details, "\n"), "\n") {
		if a.command != "" && strings.HasSuffix(line, a.command) {
			return line
		}
	}
	return ""
}

func markdownRow(same []annotation) string {
	places := lists.Map(same[:min(len(same), foldedPlaces)],
		func(a annotation) string { return markdownPlace(a.Place) })
	where := strings.Join(places[:min(len(places), shownPlaces)], "<br>")
	if len(places) > shownPlaces {
		where += fmt.Sprintf("<details><summary>and %d more</summary>%s</details>", len(same)-shownPlaces,
			strings.Join(places[shownPlaces:], "<br>"))
	}
	lines := lists.Map(same[0].statements(), inline)
	return tableRow(same[0].level, where, "**"+same[0].rule+"**: "+strings.Join(lines, "<br>"))
}

func markdownPlace(at outcome.Place) string {
	if at.Line > 0 {
		at.File += fmt.Sprint(":", at.Line)
	}
	return strings.TrimSpace(codeSpan(at.File) + " " + codeSpan(strings.TrimSuffix(withResource(at, ""), ": ")))
}

// commandOf gives each command a block of its own, since each is a decision of its own.
func commandOf(a annotation) string {
	if a.offer() == "" {
		return ""
	}
	purpose := inline(strings.TrimRight(strings.TrimSuffix(a.offer(), a.command), ": "))
	subject := cmp.Or(markdownPlace(a.Place), "this run")
	return "For " + subject + ", " + purpose + ":\n\n" + fenced(a.command) + "\n"
}

// fixCommand repeats the run's own command with the flags that apply its fixes.
func fixCommand(r outcome.Result, style Style) string {
	command, purpose := outcome.Command{Name: style.Command}, "To apply the fixes"
	for _, finding := range r.Findings {
		switch fix := finding.Fix; {
		case fix == nil || fix.Applied:
		case !fix.IsAutomatic():
			command.Flags = []string{"--fix", "--unsafe-fixes"}
			purpose = "To apply the fixes, some of which can change the plan"
		case command.Flags == nil:
			command.Flags = []string{"--fix"}
		}
	}
	if command.Flags == nil {
		return ""
	}
	for i := 0; i < len(style.Args); i++ {
		if arg := style.Args[i]; arg == "--format" {
			i++
		} else if !slices.Contains([]string{"--format=markdown", "--check", "--fix"}, arg) {
			command.Flags = append(command.Flags, arg)
		}
	}
	return purpose + ":\n\n" + fenced(command.String()) + "\n"
}

func section(title, head string, items []string, isFolded bool) string {
	body := head + strings.TrimRight(strings.Join(items, ""), "\n") + "\n"
	switch {
	case items == nil:
		return ""
	case isFolded:
		return "\n<details><summary>" + title + "</summary>\n\n" + body + "\n</details>\n\n" // A page may follow.
	case title != "":
		return "\n#### " + title + "\n\n" + body
	}
	return "\n" + body
}

func describeLeftOut(counts map[string]int) string {
	var parts []string
	for _, noun := range append(slices.Clone(levelOrder), "command") {
		if counts[noun] > 0 {
			parts = append(parts, Count(counts[noun], noun))
		}
	}
	if parts == nil {
		return ""
	}
	return "\n**Left out to keep this short:** " + strings.Join(parts, ", ") + ". `--format json` has them all.\n"
}
