package splice

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func editorFor(t *testing.T, src string) *Editor {
	t.Helper()
	file, diags := hclsyntax.ParseConfig([]byte(src), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return NewEditor([]byte(src), file.Body.(*hclsyntax.Body).Blocks[0])
}

// No sound edit trips the checks in Finish, so each case makes the slip that a faulty one would.
func TestFinishRefusesDamage(t *testing.T) {
	const src = `resource "t" "x" {
  ami = "a" # outer

  lifecycle {
    # twice
    # twice
    prevent_destroy = true
    ignore_changes  = [ami]
  }

  # last
}`
	const otherArgument, outside = "change another argument", "next to the lifecycle block"
	for _, c := range []struct{ name, parent, from, to, refusal string }{
		{"the edit alone", "lifecycle", "[tags]", "[tags]", ""},
		{"a sibling argument", "lifecycle", "true", "false", otherArgument},
		{"an outer argument", "", `"a"`, `"b"`, otherArgument},
		{"an argument beside the nested block", "lifecycle", `"a"`, `"b"`, outside},
		{"a label", "", `"x"`, `"y"`, otherArgument},
		{"text above the nested block", "lifecycle", "# outer", "# other", outside},
		{"text below the nested block", "lifecycle", "# last", "# other", outside},
		{"one of two equal comments", "lifecycle", "# twice", "", "lose a comment"},
		{"an outer comment", "", "# outer", "", "lose a comment"},
		{"broken syntax", "lifecycle", "[tags]", "[tags", "would not parse"},
		{"a second block", "", "# last", "}\nother {", "would not parse"},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := editorFor(t, src)
			e.SetArgument("lifecycle", "ignore_changes", "[tags]")
			at := strings.Index(string(e.text), c.from)
			e.replace(at, at+len(c.from), c.to)
			_, err := e.Finish(c.parent)
			if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("the error is %v, want %q", err, c.refusal)
			}
		})
	}
}

func TestFinishRefusesDamageToABlockOfOneLine(t *testing.T) {
	e := editorFor(t, `resource "t" "x" { ami = 1 }`)
	e.SetArgument("lifecycle", "ignore_changes", "[tags]")
	at := strings.Index(string(e.text), "1")
	e.replace(at, at+1, "2")
	if _, err := e.Finish("lifecycle"); err == nil || !strings.Contains(err.Error(), "change another argument") {
		t.Errorf("the error is %v", err)
	}
}

func TestRemoveBlockKeepsArgumentsApart(t *testing.T) {
	e := editorFor(t, "x {\n  a = 1\n  set {\n  }\n  long = 2\n}")
	e.RemoveBlock("set", 0)
	result, err := e.Finish("")
	if want := "x {\n  a = 1\n\n  long = 2\n}"; err != nil || string(result.Source()) != want {
		t.Errorf("got %q and %v, want %q", result.Source(), err, want)
	}
}

func TestMisalignsNeighbours(t *testing.T) {
	const block, edited = "a {}", "a {\n  b = 1\n}"
	for rest, want := range map[string]bool{
		"    # one\nlong {} # two\n": true,
		" # one\nlong {} # two\n":    false, // the file was not formatted to begin with
		"\nlong {} # two\n":          false,
	} {
		if got := NewNeighbours([]byte(block+rest)).MisalignedBy(0, len(block), edited); got != want {
			t.Errorf("got %t for %q, want %t", got, block+rest, want)
		}
	}
}
