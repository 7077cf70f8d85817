package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tfignore/tfignore/internal/outcome"
)

func TestSARIFKeepsTheGravestResults(t *testing.T) {
	var result outcome.Result
	at := outcome.Place{File: "main.tf", Line: 1, Column: 1}
	result.Findings = slices.Repeat([]outcome.Finding{{Place: at, Rule: "legacy-syntax", Severity: outcome.Warning}},
		25000)
	result.Findings = append(result.Findings, outcome.Finding{Place: at, Rule: "no-effect", Severity: outcome.Error})
	run := gjson.Get(sarif(result, Style{}), "runs.0")
	if count, first := run.Get("results.#").Int(), run.Get("results.0.ruleId").Str; count != 25000 ||
		first != "no-effect" {
		t.Errorf("got %d results that start with %s, want 25000 that start with the error", count, first)
	}
	if notice := run.Get("invocations.0.toolExecutionNotifications.0.message.text").Str; !strings.Contains(notice,
		"25000 of 25001") {
		t.Errorf("the log does not say that it was cut: %q", notice)
	}
}

func TestGitHubEscapesControlCharacters(t *testing.T) {
	var result outcome.Result
	result.Findings = []outcome.Finding{{Place: outcome.Place{File: "a\x1b[2J.tf", Line: 1, Column: 1},
		Rule:     "no-effect",
		Severity: outcome.Error, Remark: outcome.Remark{Text: "see b\x1b.tf"}}}
	if text := gitHub(result, Style{}); strings.Contains(text, "\x1b") || !strings.Contains(text, "file=a%1B[2J.tf,") {
		t.Errorf("got %q", text)
	}
}

func TestDiffEscapesControlCharacters(t *testing.T) {
	if got, want := label("a/b\x1b[2J.tf", []byte{}), `"a/b\033[2J.tf"`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
