package edit

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// Preview returns the edits that a proposal would make if it were the only one, or
// nil if Apply would refuse it.
func (t *Target) Preview(p *Proposal) []outcome.Edit {
	d, err := t.try(editedBlock{}, p)
	if err != nil {
		return nil
	}
	if d.File.IsGenerated() {
		file := overrideFile(t.module, map[string]string{d.Local().String(): d.text})
		return Lines(outcome.Edit{File: file.Name, Path: d.path, Line: 1, Old: string(file.Before),
			Text: string(file.After)})
	}
	src, at := d.File.Source(), d.Range
	head := source.TrimBOM(src[bytes.LastIndexByte(src[:at.Start.Byte], '\n')+1 : at.Start.Byte])
	tail := src[at.End.Byte:]
	if newline := bytes.IndexByte(tail, '\n'); newline >= 0 {
		tail = tail[:newline+1]
	}
	start := at.Start.Byte - len(head)
	return Lines(outcome.Edit{File: d.File.Name, Path: d.path, Start: start, Line: at.Start.Line,
		Old: string(src[start : at.End.Byte+len(tail)]), Text: string(head) + d.text + string(tail)})
}

// Lines cuts an edit down to the lines that it changes.
func Lines(whole outcome.Edit) (edits []outcome.Edit) {
	for _, change := range udiff.Lines(whole.Old, whole.Text) {
		// JSON would garble a comment that was saved in another encoding.
		if !utf8.ValidString(change.New) {
			return nil
		}
		edits = append(edits, outcome.Edit{File: whole.File, Path: whole.Path,
			Line:  whole.Line + strings.Count(whole.Old[:change.Start], "\n"),
			Start: whole.Start + change.Start, End: whole.Start + change.End, Old: whole.Old[change.Start:change.End],
			Text: change.New})
	}
	return edits
}
