package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func ignoringTags(name, tags string) string {
	return fmt.Sprintf("resource \"aws_vpc\" %q {\n  tags = %s\n\n  lifecycle {\n    ignore_changes = [tags]\n  }\n}\n",
		name, tags)
}

// None of these would end before the test's timeout without the evaluator's budget.
func TestCheckEndsOnCostlyExpressions(t *testing.T) {
	const loops = `{ Name = "a", Slow = length([for a in local.l15 : [for b in local.l15 : a]]) }`
	var locals, many strings.Builder
	locals.WriteString("locals {\n  l0 = [1]\n")
	for i := range 15 {
		fmt.Fprintf(&locals, "  l%d = concat(local.l%d, local.l%[2]d)\n", i+1, i)
	}
	locals.WriteString("}\n")
	for i := range 500 {
		many.WriteString(ignoringTags(fmt.Sprint("r", i), strings.ReplaceAll(loops, "l15", "l9")))
	}
	for name, c := range map[string]struct {
		text     string
		findings int
	}{
		"loops":          {ignoringTags("a", loops), 1},
		"many resources": {many.String(), 500},
		"nested try": {ignoringTags("a",
			strings.Repeat("try(", 60)+`{ Name = "a" }`+strings.Repeat(", {})", 60)), 1},
	} {
		t.Run(name, func(t *testing.T) {
			run := newProject(t, files{"main.tf": locals.String() + c.text}).run("check", "--format", "github").ends(0)
			if got := strings.Count(run.stdout.String(), `edits to "Name"`); got != c.findings {
				t.Errorf("%d findings name the literal key, want %d:\n%.500s", got, c.findings, &run.stdout)
			}
		})
	}
}

func TestAddToManyBlocksWithCommentsAfterThem(t *testing.T) {
	var before, after strings.Builder
	for i := range 500 {
		const format = "resource \"aws_vpc\" \"r%d\" {\n  # inside\n  cidr_block = \"a\"\n%s} # end\n\n"
		fmt.Fprintf(&before, format, i, "")
		fmt.Fprintf(&after, format, i, "\n  lifecycle {\n    ignore_changes = [tags[\"Owner\"]]\n  }\n")
	}
	p := newProject(t, files{"main.tf": before.String()})
	p.run("add", addOwner, "-w").ends(0, "changed 500 blocks")
	p.holds(files{"main.tf": after.String()})
}

// The time should grow as the count does.
func BenchmarkAddToOneLargeFile(b *testing.B) {
	for _, count := range []int{15_000, 150_000} {
		var text bytes.Buffer
		for i := range count {
			fmt.Fprintf(&text, "resource \"aws_vpc\" \"r%d\" {\n}\n", i)
		}
		path := filepath.Join(b.TempDir(), "main.tf")
		if err := os.WriteFile(path, text.Bytes(), 0o644); err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if err := exec.CommandContext(b.Context(), "tfignore", "add", addOwner, path).Run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
