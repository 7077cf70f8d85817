package edit

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// Preview returns the edits that a proposal would make if it were the only one, or
// nil if the set would refuse it. The set stays as it is.
func (s *Set) Preview(p *Proposal) []outcome.Edit {
	d, err := draft{}.with(p)
	if err == nil {
		d.path, d.text, err = s.verify(d, p.Resource)
	}
	if err != nil {
		return nil
	}
	if d.File.IsGenerated() {
		file := overrideFile(s.module, map[string]string{strings.Join(d.Labels, "."): d.text})
		return lineEdits(outcome.Edit{File: file.Name, Path: d.path, Line: 1, Old: string(file.Before), Text: string(file.After)})
	}
	src, at := d.File.Source(), d.Range
	head := source.TrimBOM(src[bytes.LastIndexByte(src[:at.Start.Byte], '\n')+1 : at.Start.Byte])
	tail := src[at.End.Byte:]
	if newline := bytes.IndexByte(tail, '\n'); newline >= 0 {
		tail = tail[:newline+1]
	}
	start := at.Start.Byte - len(head)
	return lineEdits(outcome.Edit{File: d.File.Name, Path: d.path, Start: start, Line: at.Start.Line,
		Old: string(src[start : at.End.Byte+len(tail)]), Text: string(head) + d.text + string(tail)})
}

// lineEdits cuts an edit down to the lines that it changes.
func lineEdits(whole outcome.Edit) (edits []outcome.Edit) {
	for _, change := range udiff.Lines(whole.Old, whole.Text) {
		// JSON would garble a comment that was saved in another encoding.
		if !utf8.ValidString(change.New) {
			return nil
		}
		edits = append(edits, outcome.Edit{File: whole.File, Path: whole.Path, Line: whole.Line + strings.Count(whole.Old[:change.Start], "\n"),
			Start: whole.Start + change.Start, End: whole.Start + change.End, Old: whole.Old[change.Start:change.End], Text: change.New})
	}
	return edits
}

// dropStaleEdits takes the edits from open fixes in files that have been written,
// where they would now land in the wrong place.
func dropStaleEdits(open []outcome.Finding, written []outcome.File) {
	paths := map[string]bool{}
	for _, file := range written {
		paths[file.Path] = true
	}
	for _, finding := range open {
		if finding.Fix != nil && slices.ContainsFunc(finding.Fix.Edits, func(e outcome.Edit) bool { return paths[e.Path] }) {
			finding.Fix.Edits = nil
		}
	}
}
