package report

import (
	"strings"
	"unicode/utf16"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/outcome"
)

// endOf returns the position just past a finding. Its column counts characters as
// the parser does for the start.
func endOf(finding outcome.Finding) (line, column int) {
	text := finding.Excerpt.Subject + finding.Excerpt.Rest
	whole := func(data []byte, _ bool) (int, []byte, error) { return len(data), data, nil }
	end := hcl.Pos{Line: finding.Line, Column: finding.Column}
	if scanner := hcl.NewRangeScannerFragment([]byte(text), "", end, whole); scanner.Scan() {
		end = scanner.Range().End
	}
	return end.Line, end.Column
}

// region is a range whose columns count UTF-16 units, as SARIF's and GitHub's do.
type region struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

// regionOf returns the region of a text that starts at a line and a column.
func regionOf(line, column int, text string) region {
	if newline := strings.LastIndexByte(text, '\n'); newline >= 0 {
		return region{line, column, line + strings.Count(text, "\n"), 1 + units(text[newline+1:])}
	}
	return region{line, column, line, column + units(text)}
}

func regionOfFinding(finding outcome.Finding) region {
	excerpt := finding.Excerpt
	column := max(finding.Column, 1+units(excerpt.Before)) // the excerpt of a long line is cut
	return regionOf(finding.Line, column, excerpt.Subject+excerpt.Rest)
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }
