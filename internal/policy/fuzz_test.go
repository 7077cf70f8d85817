package policy_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// FuzzParse holds that a policy is either refused at a line, or yields rules that
// are safe to write.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"exclude = [\"vendor/**\", \"{a,b}/*.tf\"]\n\nignore \"r\" {\n  preset = \"kubectl-restart\"\n" +
			"  narrow = true\n}\n",
		"\ufeffignore \"t\" {\r\n  types = [\"azurerm_*\"]\r\n  except = [\"a.b\"]\r\n  modules = [\"*\"]\r\n" +
			"  entries = [tags[\"On\"], a[*].b.0.c, \"**.image\"]\r\n  comment = \"set by \\u00e9\"\r\n}",
		"ignore a {\n  resources = [\"aws_vpc.*\"]\n  on_provider = true\n  when = \"set\"\n" +
			"  entries = [tags[\"k*\"]]\n}\n",
		"ignore \"a\" {\n  narrow = null\n  entries = [**.a, all, 1, <<E\nb\nE\n]\n}\n",
	} {
		f.Add(seed)
	}
	presets, _ := filepath.Glob("presets/k*.hcl")
	for _, name := range presets {
		text, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		_, blocks, _ := strings.Cut(string(text), "\nignore ")
		f.Add("ignore " + blocks)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := policy.Parse(".", policy.FileName, []byte(text))
		if err != nil {
			var fault *source.Error
			if !errors.As(err, &fault) || fault.File != policy.FileName || fault.Line < 1 ||
				fault.Line > strings.Count(text, "\n")+2 {
				t.Fatalf("the error for %q has no place in it: %v", text, err)
			}
			return
		}
		for _, rule := range parsed.Rules {
			if len(rule.Entries) == 0 || strings.ContainsAny(rule.Comment, "\r\n") {
				t.Fatalf("%q gives the rule %+v", text, rule)
			}
			for _, entry := range rule.Entries {
				if again, err := schema.ParsePattern(entry.String()); err != nil ||
					!slices.Equal(again.Names(), entry.Names()) {
					t.Fatalf("the entry %s of %q reads back as %s: %v", entry, text, again, err)
				}
			}
		}
	})
}
