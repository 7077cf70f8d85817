package lsp

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/files"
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

// key stays the same while the text around a mark is edited.
type key struct{ file, rule, resource, subject string }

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

func (m marked) without(other marked) marked {
	keys := map[key]bool{}
	for _, each := range other.marks {
		keys[each.key] = true
	}
	return marked{m.document, slices.DeleteFunc(slices.Clone(m.marks), func(each mark) bool { return keys[each.key] })}
}

// movedTo lets the marks follow their text into a later version.
func (m marked) movedTo(d *document) marked {
	moved := marked{d, slices.Clone(m.marks)}
	for i, each := range moved.marks {
		if bytes.HasSuffix(d.text, m.text[min(each.end, len(m.text)):]) {
			moved.marks[i].end += len(d.text) - len(m.text)
		}
		if bytes.HasSuffix(d.text, m.text[min(each.start, len(m.text)):]) {
			moved.marks[i].start += len(d.text) - len(m.text)
		}
		moved.marks[i].end = min(moved.marks[i].end, len(d.text))
		moved.marks[i].start = min(moved.marks[i].start, moved.marks[i].end)
	}
	return moved
}

// certain leaves out the notes and refusals of a glance, which may be about what it did not search.
func (m marked) certain() marked {
	return marked{m.document, slices.DeleteFunc(slices.Clone(m.marks), func(each mark) bool {
		return each.rule == "" && !strings.HasPrefix(each.text, notChecked)
	})}
}

func documentsOf(all []marked) (documents []*document) {
	for _, m := range all {
		documents = append(documents, m.document)
	}
	return documents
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
		here := slices.DeleteFunc(slices.Clone(m.marks), func(each mark) bool { return !each.isHere })
		for _, each := range slices.Concat(glance.marks, here) {
			claims[each.key] = append(claims[each.key], m.document)
		}
	}
	for i, m := range all {
		m.marks = slices.DeleteFunc(m.marks, func(each mark) bool {
			return claims[each.key] != nil && !slices.Contains(claims[each.key], m.document)
		})
		// A document that could not be read was left out of the run.
		failures := slices.DeleteFunc(glances[i].certain().marks, func(each mark) bool { return each.rule != "" })
		all[i] = m.with(marked{marks: failures}.without(m))
	}
	return all
}

// followLinks moves a finding in a file that is not open to a document that is the same file, since the finding's
// range is in that text. One that several links share shows once.
func followLinks(root string, findings []outcome.Finding, open []*document) (kept []outcome.Finding) {
	var linked []outcome.Finding
	for _, f := range findings {
		path, at := files.From(root, f.File), -1
		if !slices.ContainsFunc(open, func(d *document) bool { return d.path == path }) {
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
func marksElsewhere(root string, out outcome.Outcome, open []marked) (all []marked) {
	byPath := map[string][]mark{}
	for _, finding := range out.Findings {
		path := files.From(root, finding.File)
		byPath[path] = append(byPath[path], markFinding(finding))
	}
	for _, m := range open {
		delete(byPath, m.path)
	}
	for path, marks := range byPath {
		saved, _ := source.Read(path, source.MaxBytes) // without its text, the marks go to the top
		// An editor leaves out the byte order mark when it opens a file.
		shown := newDocument(uriOf(path), nil, source.TrimBOM(saved))
		all = append(all, marked{&document{text: saved}, marks}.movedTo(shown))
	}
	return all
}

func markFinding(f outcome.Finding) mark {
	m := mark{start: f.Start, end: f.End, severity: asWarning, rule: f.Rule, text: withAdvice(f.Remark), isHere: true,
		key: key{f.File, f.Rule, f.Resource, f.Entry}}
	if f.Severity == outcome.Error {
		m.severity = asError
	}
	return m
}

const notChecked = "not checked: "

// markMessage takes a whole line. Even a failure is no error, since the editor's other server reports bad syntax.
func (d *document) markMessage(message outcome.Message, isHere bool) mark {
	m := mark{severity: asInformation, text: withAdvice(message.Remark), isHere: isHere}
	m.key = key{message.File, "", message.Resource, m.text}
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
