package outcome

import (
	"strings"
	"unicode/utf16"

	"github.com/hashicorp/hcl/v2"
)

// Severity says whether a finding fails the run.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is a rule's verdict on one place.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Place
	Entry string `json:"entry"`
	// Environment is the first that the finding holds for, where that matters.
	Environment string `json:"environment,omitempty"`
	Remark
	Fix *Fix `json:"fix,omitempty"`
	// EndLine and EndColumn are the position just past the text that the finding is about.
	EndLine   int     `json:"end_line"`
	EndColumn int     `json:"end_column"`
	Region    Region  `json:"-"`
	Excerpt   Excerpt `json:"-"`
	// Start and End enclose that text, and count bytes from 0.
	Start, End int `json:"-"`
}

// Region is a range whose columns count UTF-16 units, as editors, SARIF and GitHub do. It counts from 1.
type Region struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

// RegionOf returns the region of a text that starts at a line and a column.
func RegionOf(line, column int, text string) Region {
	if newline := strings.LastIndexByte(text, '\n'); newline >= 0 {
		return Region{line, column, line + strings.Count(text, "\n"), 1 + units(text[newline+1:])}
	}
	return Region{line, column, line, column + units(text)}
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }

// FindingAt starts a finding on the text of an excerpt. It measures that, since a block which was not parsed
// has no line or column for its end.
func FindingAt(r hcl.Range, resource string, excerpt Excerpt) Finding {
	text, end := excerpt.Subject+excerpt.Rest, hcl.Pos{Line: r.Start.Line, Column: r.Start.Column}
	whole := func(data []byte, _ bool) (int, []byte, error) { return len(data), data, nil }
	if scanner := hcl.NewRangeScannerFragment([]byte(text), "", end, whole); scanner.Scan() {
		end = scanner.Range().End
	}
	column := max(r.Start.Column, 1+units(excerpt.Before)) // The excerpt of a long line is cut.
	return Finding{Place: At(r, resource), EndLine: end.Line, EndColumn: end.Column, Excerpt: excerpt,
		Region: RegionOf(r.Start.Line, column, text), Start: r.Start.Byte, End: r.Start.Byte + len(text)}
}

// Fixed reports whether the finding's fix has been written.
func (f Finding) Fixed() bool { return f.Fix != nil && f.Fix.Applied }

// Fix describes the edit that settles a finding.
type Fix struct {
	Description string `json:"description"`
	// Safe fixes cannot change a plan.
	Safe bool `json:"safe"`
	// Applied is set once the edit is written.
	Applied bool `json:"applied"`
	// Edits make this fix alone. They are worked out only for the formats that print them.
	Edits []Edit `json:"edits,omitempty"`
	// Required fixes were asked for by the policy, so --fix applies them.
	Required bool `json:"-"`
	// Proposed is set if a proposal holds the fix, and EditedPath once that is accepted.
	Proposed   bool   `json:"-"`
	EditedPath string `json:"-"`
}

// IsAutomatic reports whether --fix alone applies it.
func (f *Fix) IsAutomatic() bool { return f.Safe || f.Required }

// Edit replaces whole lines of a file as it was before the run.
type Edit struct {
	File string `json:"file"`
	// Start and End count bytes from 0, and End is the first one that stays.
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
	// Path is the file with links resolved, Line is where Start lies, and Old is the text that goes.
	Path string `json:"-"`
	Line int    `json:"-"`
	Old  string `json:"-"`
}

// Excerpt is a source line, cut around the part that a finding is about.
type Excerpt struct {
	Before, Subject, After string
	// Rest is what Subject leaves out of a part that is long or has several lines.
	Rest string
}
