package report

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/tfignore/tfignore/internal/outcome"
)

// What is not a finding is annotated under these names.
const (
	changeRule  = "change"
	entryRule   = "entry"
	refusedRule = "refused"
	failureRule = "unreadable"
)

// annotation is one remark on a line, for GitHub or SARIF.
type annotation struct {
	outcome.Place
	rule, level, text string
	// endColumn is 0 if unknown. Columns count UTF-16 units, as both formats do.
	endColumn int
}

func annotations(out *outcome.Outcome) []annotation {
	var all []annotation
	for _, finding := range out.Findings {
		if finding.Fixed() {
			continue
		}
		text := withResource(finding.Place, finding.Text)
		if finding.Advice != "" {
			text += "\nhelp: " + finding.Advice
		}
		if finding.Fix != nil {
			text += "\nfix: " + describeFix(finding.Fix)
		}
		at := finding.Place
		at.Column = max(at.Column, 1+units(finding.Excerpt.Before))
		all = append(all, annotation{at, finding.Rule, string(finding.Severity), text, at.Column + units(finding.Excerpt.Subject)})
	}
	for _, change := range out.Changes {
		all = append(all, annotation{Place: change.Place, rule: changeRule, level: "warning", text: withResource(change.Place, string(change.Action)+" "+change.Entry)})
	}
	for _, entry := range out.Entries {
		all = append(all, annotation{Place: entry.Place, rule: entryRule, level: "note", text: withResource(entry.Place, "ignores "+entry.Entry)})
	}
	for _, message := range out.Messages {
		rule := map[outcome.Level]string{outcome.Refused: refusedRule, outcome.Failure: failureRule}[message.Level]
		if rule != "" && message.File != "" {
			all = append(all, annotation{Place: message.Place, rule: rule, level: "error",
				text: strings.TrimSpace(withResource(message.Place, message.Text) + "\n" + message.Advice)})
		}
	}
	return all
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub prints workflow commands, which GitHub Actions shows beside the code.
func GitHub(out *outcome.Outcome) string {
	var text strings.Builder
	for _, a := range annotations(out) {
		fmt.Fprintf(&text, "::%s file=%s,line=%d,col=%d,title=%s::%s\n", strings.Replace(a.level, "note", "notice", 1),
			commandProperty.Replace(filepath.ToSlash(a.File)), max(1, a.Line), max(1, a.Column), a.rule, commandData.Replace(a.text))
	}
	return text.String()
}
