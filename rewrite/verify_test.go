package rewrite_test

import (
	"strings"
	"testing"

	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

func TestEditRefusesTextThatMeansSomethingElse(t *testing.T) {
	src := []byte("resource \"t\" \"x\" {\n  lifecycle {\n    ignore_changes = [ami]\n  }\n}")
	const misread, notOneLine = "would not read back as intended", "must be one line"
	for _, c := range []struct{ name, attribute, comment, refusal string }{
		{"a name that reads as two entries", "a, b", "", misread},
		{"a name that reads as two steps", "a.b", "", misread},
		{"a name that reads as a call", "a()", "", misread},
		{"a comment of two lines", "tags", "one\n# two", notOneLine},
	} {
		t.Run(c.name, func(t *testing.T) {
			block := soleBlock(src)
			list, err := rewrite.ReadList(src, block.Body)
			if err != nil {
				t.Fatal(err)
			}
			list.Insert(schema.Path{}.Attr(c.attribute), c.comment)
			if edit, err := list.Edit(src, block); err == nil || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("the error is %v, want %q; the edit is\n%s", err, c.refusal, edit.Text)
			}
		})
	}
}
