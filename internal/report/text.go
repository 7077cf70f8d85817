package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
)

// Palette colours text if it is true.
type Palette bool

const (
	bold   = "1"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

var levelColours = map[string]string{"error": red, "warning": yellow, "note": cyan}

func (p Palette) paint(colour, text string) string {
	if !p || text == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// plain keeps users' text from moving the cursor or starting a line of its own.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func position(at outcome.Place) string {
	if at.Line == 0 {
		return plain(at.File)
	}
	return fmt.Sprintf("%s:%d:%d", plain(at.File), at.Line, at.Column)
}

func withResource(at outcome.Place, text string) string {
	if at.Resource == "" {
		return text
	}
	return at.Resource + ": " + text
}

// Text prints a result for a person. The edits are in the diff, and what a plan has left is in Closing.
func Text(r outcome.Result, style Style) string {
	switch r.Kind {
	case outcome.Overview:
		return style.overview(r.Entries)
	case outcome.Once:
		return style.saved(r)
	}
	return style.findings(r.Findings) + style.entries(r.Entries) + style.audit(r.Audited)
}

// findings prints each finding with its source line.
func (p Palette) findings(findings []outcome.Finding) string {
	var text strings.Builder
	for _, finding := range findings {
		colour := levelColours[string(finding.Severity)]
		fmt.Fprintf(&text, "%s: %s: ", p.paint(bold, position(finding.Place)), p.paint(colour, finding.Rule))
		if finding.Fixed() {
			fmt.Fprintf(&text, "%s (%s: %s)\n",
				plain(finding.Text), p.paint(green, "fixed"), plain(finding.Fix.Description))
			continue
		}
		number := strconv.Itoa(finding.Line)
		gutter, excerpt := strings.Repeat(" ", len(number)+1), finding.Excerpt
		indent := strings.Map(func(r rune) rune {
			if r == '\t' {
				return r
			}
			return ' '
		}, excerpt.Before)
		carets := strings.Repeat("^", max(1, len([]rune(excerpt.Subject))))
		fmt.Fprintf(&text, "%s\n %s | %s\n%s | %s%s %s in %s\n", plain(finding.Text),
			number, plain(excerpt.Before+excerpt.Subject+excerpt.After),
			gutter, indent, p.paint(colour, carets), finding.Severity, plain(finding.Resource))
		if finding.Advice != "" {
			fmt.Fprintf(&text, "%s = %s: %s\n", gutter, p.paint(cyan, "help"), plain(finding.Advice))
		}
		if finding.Fix != nil {
			fmt.Fprintf(&text, "%s = %s: %s\n", gutter, p.paint(cyan, "fix"), plain(describeFix(finding.Fix)))
		}
		text.WriteString("\n")
	}
	return text.String()
}

func describeFix(fix *outcome.Fix) string {
	if fix.IsAutomatic() {
		return fix.Description + " (--fix)"
	}
	return fix.Description + " (--fix --unsafe-fixes, since it can change the plan)"
}

// Messages prints notes, refusals and failures. A sweep says much the same of
// many resources, so advice is given once.
func (p Palette) Messages(messages []outcome.Message) string {
	var text strings.Builder
	advised, others := map[string]bool{}, countGrouped(messages)
	for i, message := range messages {
		if message.Grouped {
			continue
		}
		colour := red
		if message.Level == outcome.Note {
			colour = cyan
		}
		fmt.Fprintf(&text, "%s: %s: %s", p.paint(bold, cmp.Or(position(message.Place), "tfignore")),
			p.paint(colour, string(message.Level)), plain(withResource(message.Place, message.Text)))
		if others[i] > 0 {
			fmt.Fprintf(&text, " (and %s like it; %s)", Count(others[i], "more note"), howToUngroup)
		}
		text.WriteString("\n")
		for line := range strings.Lines(message.Output) {
			text.WriteString(strings.TrimRight("  | "+plain(line), " ") + "\n")
		}
		if !advised[message.Advice] {
			text.WriteString(p.help(message.Advice))
			advised[message.Advice] = true
		}
	}
	return text.String()
}

func (p Palette) help(advice string) string {
	if advice == "" {
		return ""
	}
	lines := lists.Map(strings.Split(advice, "\n"), plain)
	return "  " + p.paint(cyan, "help") + ": " + strings.Join(lines, "\n    ") + "\n"
}

// skips prints how many resources were skipped for each reason.
func (p Palette) skips(skips []outcome.Remark) string {
	var text strings.Builder
	counted := countSkips(skips)
	resources, reasons := 0, 0 // those that are grouped
	for i, skip := range counted {
		if skip.grouped {
			resources, reasons = resources+skip.Count, reasons+1
		} else {
			fmt.Fprintf(&text, "skipped %s: %s\n", Count(skip.Count, "resource"), plain(skip.Reason))
		}
		if i+1 < len(counted) && counted[i+1].Advice == skip.Advice {
			continue
		}
		if reasons > 0 {
			fmt.Fprintf(&text, "skipped %s for %s like these; %s\n",
				Count(resources, "resource"), Count(reasons, "more reason"), howToUngroup)
		}
		text.WriteString(p.help(skip.Advice))
		resources, reasons = 0, 0
	}
	return text.String()
}

// Count writes a number and its noun.
func Count(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "y"):
		return fmt.Sprintf("%d %sies", n, strings.TrimSuffix(noun, "y"))
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
