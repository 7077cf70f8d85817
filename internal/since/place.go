package since

import (
	"bytes"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// Place is where an edit was made, in a file of any kind.
type Place struct {
	hcl.Range
	Path string
	// Text is the whole file.
	Text    []byte
	Excerpt outcome.Excerpt
	// IsHidden is set if the excerpt must not be shown, since it may hold a secret.
	IsHidden bool
}

// text is a file as it is now, and how it differs from the revision's.
type text struct {
	source []byte
	starts []int // of each line
	// edited holds the lines that are new, and besideLoss those before which some are gone. They count from 0.
	edited, besideLoss []int
	isFiltered         bool
}

func (r *revision) textAt(path string) *text {
	return r.texts.Value(path, func() *text {
		t := &text{}
		t.source, _ = r.now.FS.ReadFile(path, source.MaxBytes) // a file that cannot be read has no lines to point at
		t.starts = form.LineStarts(string(t.source))
		resolved, _ := r.now.FS.Resolve(path)
		if !r.changed[path] && !r.changed[resolved] {
			return t
		}
		t.isFiltered = r.commit.IsFiltered(resolved)
		old, _ := r.commit.ReadFile(path, source.MaxBytes) // nor has a new file any old ones
		// Formatting aligns the lines around an edit, and a checkout may change their ends.
		squeeze := strings.NewReplacer(" ", "", "\t", "", "\r", "").Replace
		before := squeeze(string(old))
		starts, shift := form.LineStarts(before), 0
		for _, edit := range udiff.Lines(before, squeeze(string(t.source))) {
			first, end := sort.SearchInts(starts, edit.Start), sort.SearchInts(starts, edit.End)
			added := len(form.LineStarts(edit.New)) - 1
			for line := range added {
				t.edited = append(t.edited, first+shift+line)
			}
			if added == 0 {
				t.besideLoss = append(t.besideLoss, first+shift)
			}
			shift += added - (end - first)
		}
		return t
	})
}

func (t *text) lineOf(offset int) int { return max(sort.SearchInts(t.starts, offset+1)-1, 0) }

// firstIn returns the first of some lines that a range touches.
func (t *text) firstIn(at hcl.Range, lines []int) (line int, found bool) {
	i := sort.SearchInts(lines, t.lineOf(at.Start.Byte))
	if i == len(lines) || lines[i] > t.lineOf(max(at.End.Byte-1, at.Start.Byte)) {
		return 0, false
	}
	return lines[i], true
}

// locate picks the likeliest of some places that git shows as edited.
func (r *revision) locate(places []hcl.Range, entry hcl.Range, isSecret bool) Place {
	pathOf := func(at hcl.Range) string { return files.From(r.now.Repository.Cwd, at.Filename) }
	for _, isLoss := range []bool{false, true} {
		for _, at := range places {
			t := r.textAt(pathOf(at))
			lines := t.edited
			if isLoss {
				lines = t.besideLoss
			}
			if at.Empty() { // a file that could not be read stands for itself as a whole
				at.End.Byte = len(t.source)
			}
			if line, found := t.firstIn(at, lines); found {
				if start := t.starts[line]; start > at.Start.Byte && !isLoss {
					rest := t.source[start:t.starts[line+1]]
					at.Start.Byte, at.End.Byte = start+len(rest)-len(bytes.TrimLeft(rest, " \t")),
						min(at.End.Byte, start+len(rest))
				}
				return t.place(at, pathOf(at), isSecret)
			}
		}
	}
	at := append(slices.Clip(places), entry)[0]
	return r.textAt(pathOf(at)).place(at, pathOf(at), isSecret && len(places) > 0)
}

// place cuts a range off at the end of its first line.
func (t *text) place(at hcl.Range, path string, isSecret bool) Place {
	const reach = 200 // a generated file may be one line
	start := min(at.Start.Byte, len(t.source))
	line := min(t.lineOf(start), max(len(t.starts)-2, 0))
	before := source.TrimBOM(t.source[t.starts[line]:start])
	after := t.source[start:min(len(t.source), start+2*reach)]
	if end := bytes.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	length := max(min(at.End.Byte-start, len(after)), 0)
	at.Start = hcl.Pos{Line: line + 1, Column: 1 + utf8.RuneCount(before), Byte: start}
	at.End.Byte = start + length
	excerpt := outcome.Excerpt{Before: string(before[max(0, len(before)-reach):]), Subject: string(after[:length]),
		After: string(after[length:])}
	// Outside the code, a line with several values may hold the secret of another variable.
	isCrowded := !files.IsConfig(filepath.Base(path)) &&
		(strings.ContainsAny(excerpt.Before+excerpt.Subject, "{[,") || strings.Trim(excerpt.After, " \t,") != "")
	return Place{Range: at, Path: path, Text: t.source, Excerpt: excerpt, IsHidden: isSecret || t.isFiltered ||
		isCrowded}
}
