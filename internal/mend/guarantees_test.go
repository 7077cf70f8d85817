package mend_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

const layoutsPerOperation = 600

// operation is a command, and a model of what it does to a list.
type operation struct {
	name     string
	patterns []string
	rule     policy.Rule
	remove   bool
	model    func(entries []string) []string
}

func appending(added ...string) func([]string) []string {
	return func(entries []string) []string {
		if slices.Contains(entries, "all") {
			return entries
		}
		return slices.Concat(entries, added)
	}
}

func narrowing(entries []string) []string {
	keys := []string{`tags["a"]`, `tags["a much longer key"]`}
	if i := slices.IndexFunc(entries, func(e string) bool { return e == "tags" || e == "all" }); i >= 0 {
		return slices.Concat(entries[:i], keys, entries[i+1:])
	}
	return slices.Concat(entries, keys)
}

func removing(gone ...string) func([]string) []string {
	return func(entries []string) []string {
		return slices.DeleteFunc(slices.Clone(entries), func(e string) bool { return slices.Contains(gone, e) })
	}
}

var operations = []operation{
	{name: "add", patterns: []string{"key_name"}, model: appending("key_name")},
	{name: "add with a comment", patterns: []string{"key_name", "subnet_id"}, rule: policy.Rule{Comment: "new */ ${x}"},
		model: appending("key_name", "subnet_id")},
	{name: "narrow", patterns: []string{"tags.a", `tags["a much longer key"]`}, rule: policy.Rule{Narrow: true},
		model: narrowing},
	{name: "narrow with a comment", patterns: []string{"tags.a", `tags["a much longer key"]`},
		rule: policy.Rule{Narrow: true, Comment: "new"}, model: narrowing},
	{name: "remove one", patterns: []string{"ami"}, remove: true, model: removing("ami")},
	{name: "remove several", patterns: []string{"ami", "tags", "user_data", "all"}, remove: true,
		model: removing("ami", "tags", "user_data", "all")},
}

func (op operation) run(t *testing.T, dir string) outcome.Outcome {
	t.Helper()
	rule := op.rule
	for _, text := range op.patterns {
		pattern, err := schema.ParsePattern(text)
		if err != nil {
			t.Fatal(err)
		}
		rule.Entries = append(rule.Entries, pattern)
	}
	request := mend.Request{Rules: []policy.Rule{rule}, Mode: rewrite.Mode{FromParent: true}}
	visit := request.Add
	if op.remove {
		visit = request.Remove
	}
	w, err := workspace.New(workspace.Options{Catalog: schema.NewCatalog("")})
	if err != nil {
		t.Fatal(err)
	}
	out, err := w.Run(t.Context(), []string{dir}, visit)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestEditGuarantees(t *testing.T) {
	for seed, op := range operations {
		t.Run(op.name, func(t *testing.T) {
			dir, g := t.TempDir(), generator{rand.New(rand.NewPCG(uint64(seed), 1))}
			layouts := map[string]layout{}
			for i := range layoutsPerOperation {
				name, l := filepath.Join(dir, fmt.Sprintf("%d.tf", i)), g.layout()
				head, lifecycle, tail := l.render()
				layouts[name] = l
				write(t, name, head+lifecycle+tail)
			}
			out := op.run(t, dir)
			dropAlignmentRefusals(t, out, layouts)
			edited := map[string]string{}
			for _, file := range out.Files {
				edited[file.Name] = string(file.After)
				write(t, file.Name, string(file.After))
			}
			for name, l := range layouts {
				head, lifecycle, tail := l.render()
				after, changed := edited[name]
				if !changed {
					after = head + lifecycle + tail
				}
				if broken := op.violation(l, after); broken != "" {
					t.Fatalf("%s\n--- before\n%s\n--- after\n%s", broken, head+lifecycle+tail, after)
				}
			}
			for _, file := range op.run(t, dir).Files {
				t.Fatalf("a second run changed\n%s\n--- into\n%s", file.Before, file.After)
			}
		})
	}
}

// Where fmt lines up comments across a block's edge, no edit can keep both the
// bytes outside and the formatting. Nothing else may be refused.
func dropAlignmentRefusals(t *testing.T, out outcome.Outcome, layouts map[string]layout) {
	t.Helper()
	for _, message := range out.Messages {
		if message.Level != outcome.Note && !strings.Contains(message.Text, "terraform fmt lines up") {
			head, lifecycle, tail := layouts[message.File].render()
			t.Fatalf("%s\n%s", message.Text, head+lifecycle+tail)
		}
		if message.Level != outcome.Note {
			delete(layouts, message.File)
		}
	}
	if len(layouts) < layoutsPerOperation*98/100 {
		t.Fatalf("only %d of %d layouts were not refused", len(layouts), layoutsPerOperation)
	}
}

var comment = regexp.MustCompile(`(#|//)[^\r\n]*|/\*.*?\*/`)

func (op operation) violation(l layout, after string) string {
	head, lifecycle, tail := l.render()
	before := head + lifecycle + tail
	entries, list, ok := readBack(after)
	switch {
	case !ok:
		return "the result does not parse"
	case !slices.Equal(entries, op.model(l.entries)):
		return fmt.Sprintf("the list is %q, want %q", entries, op.model(l.entries))
	case !l.oneLineResource && !keepsOutside(head, lifecycle, tail, after):
		return "bytes outside the lifecycle block changed"
	case strings.Count(after, "\n") != strings.Count(after, l.eol) && strings.Contains(before, "\n"), l.eol == "\n" &&
		strings.Contains(after, "\r"):
		return "line endings are mixed"
	case l.unit == "\t" && strings.Contains(lifecycle, "\t") && strings.Contains(after, "\n "):
		return "spaces indent a file of tabs"
	case regexp.MustCompile(`[ \t]\r?\n`).MatchString(after):
		return "a line ends in white space"
	case l.formatted && string(hclwrite.Format([]byte(after))) != after:
		return "the file is no longer formatted"
	}
	for _, words := range comment.FindAllString(before, -1) {
		if strings.Count(after, words) < strings.Count(before, words) {
			return "lost the comment " + words
		}
	}
	return op.styleViolation(l, before, list, entries)
}

func keepsOutside(head, lifecycle, tail, after string) bool {
	if lifecycle == "" { // a new block goes last
		closer := strings.Index("\n"+tail, "\n}")
		head, tail = head+tail[:closer], tail[closer:]
	}
	return strings.HasPrefix(after, strings.TrimRight(head, "\r\n")) &&
		strings.HasSuffix(after, strings.TrimLeft(tail, "\r\n"))
}

func (op operation) styleViolation(l layout, before, list string, entries []string) string {
	for _, entry := range l.commented {
		owner := regexp.QuoteMeta(entry) + `,?( /\*.*\*/)?,?`
		switch {
		case slices.Contains(entries, entry):
		case op.remove:
			owner = `\n\s*`
		default:
			owner = `tags\["a"\],?( /\*.*\*/)?,?`
		}
		if !regexp.MustCompile(owner + `\s*# about ` + regexp.QuoteMeta(entry) + `\r?\n`).MatchString(list) {
			return "the comment about " + entry + " left its place"
		}
	}
	if len(l.entries) == 0 || len(entries) == 0 || l.entries[0] == "all" ||
		!l.multiLine && (op.rule.Comment != "" || strings.Contains(before, "/* inline")) {
		return "" // there is no style to follow, or a comment needs lines
	}
	code := strings.Join(strings.Fields(comment.ReplaceAllString(list, "")), "")
	switch {
	case strings.HasSuffix(code, ",]") != l.trailingComma:
		return "the trailing comma came or went"
	case !l.multiLine && strings.Contains(list, "\n"):
		return "a one-line list was spread out"
	}
	return ""
}

// readBack uses HCL alone, and none of the code under test.
func readBack(text string) (entries []string, list string, ok bool) {
	file, diags := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	for _, resource := range file.Body.(*hclsyntax.Body).Blocks {
		for _, block := range resource.Body.Blocks {
			attribute := block.Body.Attributes["ignore_changes"]
			if attribute == nil {
				continue
			}
			list = string(attribute.Expr.Range().SliceBytes(file.Bytes))
			elements, notList := hcl.ExprList(attribute.Expr)
			if notList.HasErrors() {
				entries = []string{list}
			}
			for _, element := range elements {
				entries = append(entries, string(element.Range().SliceBytes(file.Bytes)))
			}
		}
	}
	return entries, list, !diags.HasErrors()
}
