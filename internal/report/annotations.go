package report

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
)

// What is not a finding is annotated under these names.
const (
	changeRule  = "change"
	entryRule   = "entry"
	refusedRule = "refused"
	failureRule = "unreadable"
)

// annotation is one remark on a line, for the concise format, GitHub or SARIF.
type annotation struct {
	outcome.Place
	rule, level string
	// brief fits on one line. Text also names the resource, and details follow it.
	brief, text string
	details     []string
	region      outcome.Region
	fix         *outcome.Fix
}

func annotate(at outcome.Place, rule, level, text string) annotation {
	line, column := max(1, at.Line), max(1, at.Column)
	text = withResource(at, text)
	return annotation{Place: at, rule: rule, level: level, brief: text, text: text, region: outcome.RegionOf(line, column, " ")}
}

func (a annotation) inFull() string {
	return strings.Join(append([]string{a.text}, a.details...), "\n")
}

// results annotates what text output prints on stdout.
func results(out *outcome.Outcome) []annotation {
	var all []annotation
	for _, finding := range out.Findings {
		if finding.Fixed() {
			continue
		}
		a := annotate(finding.Place, finding.Rule, string(finding.Severity), finding.Text)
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
		all = append(all, a)
	}
	for _, change := range out.Changes {
		all = append(all, annotate(change.Place, changeRule, "warning", string(change.Action)+" "+change.Entry))
	}
	for _, entry := range out.Entries {
		all = append(all, annotate(entry.Place, entryRule, "note", "ignores "+entry.Entry))
	}
	return all
}

// annotations adds the refusals and failures, for readers who do not see stderr.
func annotations(out *outcome.Outcome) []annotation {
	all := results(out)
	for _, message := range out.Messages {
		rule := map[outcome.Level]string{outcome.Refused: refusedRule, outcome.Failure: failureRule}[message.Level]
		if rule == "" || message.File == "" {
			continue
		}
		a := annotate(message.Place, rule, "error", message.Text)
		if message.Advice != "" {
			a.details = []string{message.Advice}
		}
		all = append(all, a)
	}
	return all
}

// Concise prints one line for each result, as a compiler does.
func (p Palette) Concise(out *outcome.Outcome) string {
	var text strings.Builder
	for _, a := range results(out) {
		fmt.Fprintf(&text, "%s: %s: %s: %s\n", p.paint(bold, a.position()), p.paint(levelColours[a.level], a.level), a.rule, plain(a.brief))
	}
	return text.String()
}

// position always has a line and a column, so that one pattern reads every row.
func (a annotation) position() string {
	return position(outcome.Place{File: a.File, Line: max(1, a.Line), Column: max(1, a.Column)})
}

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub prints workflow commands, which GitHub Actions shows beside the code. It shows
// only ten of a level, and its log drops the properties, so each message repeats them.
func GitHub(out *outcome.Outcome) string {
	var text strings.Builder
	for _, a := range annotations(out) {
		fmt.Fprintf(&text, "::%s file=%s,line=%d,col=%d,title=%s::%s\n", strings.Replace(a.level, "note", "notice", 1),
			commandProperty.Replace(filepath.ToSlash(a.File)), a.region.StartLine, a.region.StartColumn, a.rule,
			commandData.Replace(filepath.ToSlash(a.position())+": "+a.rule+": "+a.inFull()))
	}
	return text.String()
}
