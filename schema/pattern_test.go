package schema_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/schema"
)

func TestParsePatternSaysWhatIsWrong(t *testing.T) {
	for typed, words := range map[string]string{
		" ":                       "empty",
		"tags[var.Owner]":         "single quotes around the whole entry",
		"tags[“Owner”]":           `["Owner"]`,
		`tags["a`:                 `closing " is missing`,
		`tags["a"`:                "] is missing",
		`tags["${a}"]`:            "plain text",
		"tags.kubernetes.io/role": "brackets and double quotes",
		"spec..replicas":          "name is missing",
		"spec.**.image":           "can only come first",
		"0.name":                  "must start with the name",
		"list[-1]":                "from 0 up",
		"tags.\xff":               "UTF-8",
		strings.Repeat("a", 2049): "limit of 2048 bytes",
	} {
		if _, err := schema.ParsePattern(typed); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%.40q gives %v, want an error with %q", typed, err, words)
		}
	}
}

// FuzzPattern checks that whatever resolves is written as HCL that means the
// same, that Terraform would honour, and that resolves to itself.
func FuzzPattern(f *testing.F) {
	for _, seed := range []string{"tags.a", `tags["$$${a}%%{"]`, `tags["\u00e9\t"]`, "**.list[*].x", `list["a"].x`,
		"map.x", "maps.k.0", "one.0.x,"} {
		f.Add(seed)
	}
	node, body := shapesOf(f, shapesProvider(f)), parseBody(f, everything)
	f.Fuzz(func(t *testing.T, typed string) {
		pattern, err := schema.ParsePattern(typed)
		if err != nil || len(pattern.Names()) == 0 {
			return
		}
		resolution, problem := node.Resolve(pattern, body)
		if problem != nil && problem.Error() == "" {
			t.Fatal("a problem without words")
		}
		for _, path := range resolution.Paths {
			if reread := parsePath(t, path.String()); !slices.Equal(reread, path) {
				t.Fatalf("%s reads back as %s", path, reread)
			}
			if verdict := node.Check(path, body); verdict.Fault != schema.Sound {
				t.Fatalf("%s is not sound: %s", path, verdict.Reason)
			}
			if again, _ := node.Resolve(path.Pattern(), body); spell(again.Paths) != path.String() {
				t.Fatalf("%s resolves to %s", path, spell(again.Paths))
			}
		}
	})
}
