package report

import (
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/outcome"
)

func TestEveryFormatSaysThatAHiddenValueForcesReplacement(t *testing.T) {
	for _, replaces := range []bool{false, true} {
		r := outcome.Result{Kind: outcome.Audit, Audited: []outcome.Audited{{
			Place: outcome.Place{File: "main.tf", Line: 1, Column: 1, Resource: "a.b"}, Entry: "ami",
			Verdict: outcome.Needed, Hidden: []outcome.HiddenPath{{Path: "ami", Configured: true, Replaces: replaces,
				Instances: []string{"a.b"}, Environments: outcome.Environments{{Name: "."}}}}}}}
		for _, format := range Formats {
			text := format.Print(r, Style{Command: "audit"})
			says := strings.Contains(text, "[forces replacement]") || strings.Contains(text, `"replaces": true`)
			if says != replaces {
				t.Errorf("with replaces %v, %s prints\n%s", replaces, format.Name, text)
			}
		}
	}
}
