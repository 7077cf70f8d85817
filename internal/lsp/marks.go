package lsp

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// mark is a diagnostic whose range counts bytes.
type mark struct {
	start, end int
	severity   severity
	rule, text string
	// isHere is false for what is about another file, or about none.
	isHere bool
	key    key
}

// key stays the same while a marked value or another line is edited. What is before a mark on its line tells two
// edits under one entry apart.
type key struct{ file, rule, resource, subject, before string }

// marked is a document with some of its marks.
type marked struct {
	*document
	marks []mark
}

func (d *document) diagnostic(m mark) diagnostic {
	return diagnostic{d.span(m.start, m.end), m.severity, m.rule, serverName, m.text}
}

func (m marked) with(other marked) marked {
	return marked{m.document, slices.Concat(m.marks, other.marks)}
}

func (m marked) only(passes func(mark) bool) marked {
	return marked{m.document, lists.Filter(m.marks, passes)}
}

func (m marked) without(other marked) marked {
	counts := lists.CountBy(other.marks, func(each mark) key { return each.key })
	return m.only(func(each mark) bool { return counts[each.key] == 0 })
}

// movedTo lets the marks follow their text into a later version.
func (m marked) movedTo(d *document) marked {
	move := func(offset int) int {
		if bytes.HasSuffix(d.text, m.text[min(offset, len(m.text)):]) {
			offset += len(d.text) - len(m.text)
		}
		return min(offset, len(d.text))
	}
	return marked{d, lists.Map(m.marks, func(each mark) mark {
		each.start, each.end = min(move(each.start), move(each.end)), move(each.end)
		return each
	})}
}

func (m mark) isFailure() bool { return m.rule == "" && strings.HasPrefix(m.text, notChecked) }

// certain leaves out the notes and refusals of a glance, which may be about what it did not search.
func (m marked) certain() marked {
	return m.only(func(each mark) bool { return each.rule != "" || each.isFailure() })
}

// marksOn returns a run's findings in a document, and all that the run says besides. What is about another file, such
// as a broken policy, or about none, goes to the top.
func marksOn(d *document, root string, out outcome.Outcome) marked {
	m := marked{document: d}
	for _, finding := range out.Findings {
		if files.From(root, finding.File) == d.path {
			m.marks = append(m.marks, markFinding(finding))
		}
	}
	messages := slices.Clone(out.Messages)
	for _, skip := range out.Skips {
		messages.Note(outcome.Place{}, "skipped: "+skip.Text, skip.Advice)
	}
	for _, unit := range out.Unread.Units {
		messages.Note(outcome.Place{}, "not followed: the source of the Terragrunt unit "+unit, "")
	}
	seen := map[key]bool{}
	for _, message := range messages {
		if each := d.markMessage(message, files.From(root, message.File) == d.path); !seen[each.key] {
			seen[each.key], m.marks = true, append(m.marks, each)
		}
	}
	return m
}

// shareOut divides the results of one run among its documents, by what a glance at each has shown. A message goes to
// the document that it is about, and to those that have it by themselves. If there are none, it goes to all.
func shareOut(root string, out outcome.Outcome, glances []marked) (all []marked) {
	claims := map[key][]*document{}
	for _, glance := range glances {
		m := marksOn(glance.document, root, out)
		all = append(all, m)
		for _, each := range glance.with(m.only(func(each mark) bool { return each.isHere })).marks {
			claims[each.key] = append(claims[each.key], m.document)
		}
	}
	for i, m := range all {
		m = m.only(func(each mark) bool {
			return claims[each.key] == nil || slices.Contains(claims[each.key], m.document)
		})
		// A document that could not be read was left out of the run.
		all[i] = m.with(glances[i].only(mark.isFailure).without(m))
	}
	return all
}

func isOpen(path string, open []*document) bool {
	return slices.ContainsFunc(open, func(d *document) bool { return d.path == path })
}

// followLinks moves a finding in a file that is not open to a document that is the same file, since the finding's
// range is in that text. One that several links share shows once.
func followLinks(root string, findings []outcome.Finding, open []*document) (kept []outcome.Finding) {
	var linked []outcome.Finding
	for _, f := range findings {
		path, at := files.From(root, f.File), -1
		if !isOpen(path, open) {
			target := resolved(path)
			at = slices.IndexFunc(open, func(d *document) bool { return d.target == target })
		}
		if at < 0 {
			kept = append(kept, f)
		} else {
			f.File = open[at].path
			linked = append(linked, f)
		}
	}
	for _, f := range linked {
		if !slices.ContainsFunc(kept, func(other outcome.Finding) bool {
			return other.Start == f.Start && other.Rule == f.Rule && other.Resource == f.Resource &&
				files.From(root, other.File) == f.File
		}) {
			kept = append(kept, f)
		}
	}
	return kept
}

// marksElsewhere returns the findings in files that are not open, such as a saved edit to a script.
func marksElsewhere(root string, findings []outcome.Finding, open []*document) (all []marked) {
	for _, inFile := range lists.GroupBy(findings, func(f outcome.Finding) string { return files.From(root, f.File) }) {
		path := files.From(root, inFile[0].File)
		if isOpen(path, open) {
			continue
		}
		saved, _ := source.Read(path, source.MaxBytes) // without its text, the marks go to the top
		// An editor leaves out the byte order mark when it opens a file.
		shown := newDocument(uriOf(path), nil, source.TrimBOM(saved))
		all = append(all, marked{&document{text: saved}, lists.Map(inFile, markFinding)}.movedTo(shown))
	}
	return all
}

func markFinding(f outcome.Finding) mark {
	m := mark{start: f.Start, end: f.End, severity: asWarning, rule: f.Rule, text: withAdvice(f.Remark), isHere: true,
		key: key{f.File, f.Rule, f.Resource, f.Entry, strings.TrimSpace(f.Excerpt.Before)}}
	if f.Severity == outcome.Error {
		m.severity = asError
	}
	return m
}

const notChecked = "not checked: "

// markMessage takes a whole line. Even a failure is no error, since the editor's other server reports bad syntax.
func (d *document) markMessage(message outcome.Message, isHere bool) mark {
	m := mark{severity: asInformation, text: withAdvice(message.Remark), isHere: isHere}
	m.key = key{file: message.File, resource: message.Resource, subject: m.text}
	if !isHere && message.Line > 0 {
		m.text = fmt.Sprintf("%s:%d: %s", message.File, message.Line, m.text)
		message.Line = 0
	} else if !isHere && message.File != "" {
		m.text = message.File + ": " + m.text
	}
	switch message.Level {
	case outcome.Note:
		m.severity = asHint
	case outcome.Failure:
		m.text = notChecked + m.text
	}
	line, start := d.line(message.Line - 1)
	m.start, m.end = start+len(line)-len(bytes.TrimLeft(line, " \t")), start+len(line)
	return m
}

func withAdvice(remark outcome.Remark) string {
	return strings.TrimSuffix(remark.Text+"\nhelp: "+remark.Advice, "\nhelp: ")
}
