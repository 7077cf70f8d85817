package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfignore/tfignore/internal/lint"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^):]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
	commandLine = regexp.MustCompile(`(?m)(?:^|\| )(tfignore [^#<>|\n]*)`)
)

// TestDocs runs the pages' examples. With UPDATE=1, it rewrites their output.
func TestDocs(t *testing.T) {
	t.Setenv("TFIGNORE_CACHE_DIR", t.TempDir())
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "README.md", "CONTRIBUTING.md", "CHANGELOG.md") {
		t.Run(page, func(t *testing.T) {
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			for _, link := range localLink.FindAllStringSubmatch(string(text), -1) {
				checkLink(t, filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page))), link[2])
			}
			current := withRuleTable(codeBlock.ReplaceAllStringFunc(string(text), func(block string) string {
				parts := codeBlock.FindStringSubmatch(block)
				return "```" + parts[1] + "\n" + runExample(t, parts[1], parts[2]) + "```"
			}))
			if os.Getenv("UPDATE") != "" {
				err = os.WriteFile(page, []byte(current), 0o600)
			} else if diff := udiff.Unified(page, "current", string(text), current); diff != "" {
				err = fmt.Errorf("the page is out of date; run UPDATE=1 go test .\n%s", diff)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
}

// checkLink wants the file to exist, and a heading in it from which GitHub would make the anchor.
func checkLink(t *testing.T, file, anchor string) {
	t.Helper()
	if _, err := os.Stat(file); err != nil {
		t.Error(err)
	}
	text, _ := os.ReadFile(file)
	if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(text), -1), func(found []string) bool {
		return strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(found[1], "")), " ", "-") == anchor
	}) {
		t.Errorf("%s has no heading for #%s", file, anchor)
	}
}

// runExample returns what the block should hold. A console block is run beside a copy
// of the fixtures, an sh block's flags are tried, and HCL must parse.
func runExample(t *testing.T, language, text string) string {
	t.Helper()
	var err error
	switch {
	case language == "console":
		return transcript(t, text)
	case language == "sh":
		for _, line := range commandLine.FindAllStringSubmatch(text, -1) {
			help := strings.Split(line[1], " -- ")[0] + " --help"
			if output, err := exec.Command("sh", "-c", help).CombinedOutput(); err != nil {
				t.Errorf("%s: %s", line[1], output)
			}
		}
	case language == "hcl" && strings.Contains(text, `ignore "`):
		_, err = policy.Parse(".", "example", []byte(text))
	case language == "hcl":
		_, err = source.Parse("example.tf", []byte(text))
	}
	if err != nil {
		t.Error(err)
	}
	return text
}

func transcript(t *testing.T, block string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "fixtures"), os.DirFS("fixtures")); err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for line := range strings.Lines(block) {
		if below, ok := strings.CutPrefix(line, "$ cd "); ok {
			dir = filepath.Join(dir, strings.TrimSpace(below))
			text.WriteString(line)
		} else if command, ok := strings.CutPrefix(line, "$ "); ok {
			shell := exec.Command("sh", "-c", strings.Replace(command, "go run .", "tfignore", 1))
			shell.Dir = dir
			output, _ := shell.CombinedOutput() // a failure shows in the output
			text.WriteString(line + string(output))
		}
	}
	return text.String()
}

func withRuleTable(page string) string {
	const start = "## The rules\n"
	above, _, found := strings.Cut(page, start)
	if !found {
		return page
	}
	page = above + start
	for _, rule := range lint.Rules {
		page += fmt.Sprintf("\n### `%s` (%s)\n\n%s. %s\n\nFix: %s.\n", rule.Name, rule.Level(), rule.Summary,
			rule.Detail, rule.Fix)
	}
	return page
}
