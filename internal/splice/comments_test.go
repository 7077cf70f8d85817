package splice

import (
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// The comment goes before each token in turn, wherever that parses.
func TestACommentOfSeveralLinesKeepsAFileFormatted(t *testing.T) {
	edits := map[string]func(*List){
		"append": func(l *List) { l.Append("new", "") },
		"note":   func(l *List) { l.Append("new", "why") },
		"empty": func(l *List) {
			for l.Len() > 0 {
				l.Remove(0)
			}
		},
	}
	checked := 0
	for _, block := range []string{
		"r {}\n", "r {\n}\n", "r { a = 1 }\n", "r {\n  a = 1\n}\n", "r {\n  lifecycle {}\n}\n",
		"r {\n  lifecycle {\n    prevent_destroy = true\n  }\n}\n",
		"r {\n  lifecycle { ignore_changes = [a] }\n}\n",
		"r {\n  a = 1\n\n  lifecycle {\n    ignore_changes = [a, b]\n  }\n}\n",
		"r {\n  lifecycle {\n    ignore_changes = [\n      a,\n    ]\n  }\n}\n",
	} {
		for _, token := range lex([]byte(block)) {
			for _, comment := range []string{"/* a\nb */ ", "/* a\n   b */ "} {
				at := token.Range.Start.Byte
				src := hclwrite.Format([]byte(block[:at] + comment + block[at:]))
				for name, edit := range edits {
					file, diags := hclsyntax.ParseConfig(src, "", hcl.InitialPos)
					if diags.HasErrors() {
						continue
					}
					original := file.Body.(*hclsyntax.Body).Blocks[0]
					e := NewEditor(src, original)
					e.EditList("lifecycle", "ignore_changes", edit)
					result, err := e.Finish("lifecycle")
					after := slices.Concat(src[:original.Range().Start.Byte], result.Source(),
						src[original.Range().End.Byte:])
					if checked++; err != nil || !isFormatted(after) {
						t.Errorf("%s (%v) turns\n%sinto\n%s", name, err, src, after)
					}
				}
			}
		}
	}
	if checked < 500 {
		t.Errorf("only %d cases parse", checked)
	}
}
