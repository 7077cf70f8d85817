package rewrite_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// soleBlock returns nil unless src is one block with nothing around it.
func soleBlock(src []byte) *hclsyntax.Block {
	file, diags := hclsyntax.ParseConfig(src, "", hcl.InitialPos)
	if blocks := file.Body.(*hclsyntax.Body).Blocks; !diags.HasErrors() && len(blocks) == 1 &&
		len(blocks[0].Range().SliceBytes(src)) == len(src) {
		return blocks[0]
	}
	return nil
}

// survivors lists every comment, and every other token outside the lifecycle block.
func survivors(src []byte) (comments, code []string) {
	var lifecycle hcl.Range
	for _, block := range soleBlock(src).Body.Blocks {
		if block.Type == "lifecycle" {
			lifecycle = block.Range()
		}
	}
	tokens, _ := hclsyntax.LexConfig(src, "", hcl.InitialPos)
	for _, token := range tokens {
		switch {
		case token.Type == hclsyntax.TokenComment:
			comments = append(comments, strings.TrimRight(string(token.Bytes), "\r\n"))
		case token.Type != hclsyntax.TokenNewline && !lifecycle.ContainsOffset(token.Range.Start.Byte):
			code = append(code, string(token.Bytes))
		}
	}
	return comments, code
}

func change(list *rewrite.List, operation uint8) {
	path, count := schema.Path{}.Attr("tags").Key("new"), len(list.Entries())
	comment := []string{"", "why"}[operation&1]
	switch kind, at := operation>>1%3, int(operation/6); {
	case count == 0, kind == 0 && !list.Entries()[0].IsAll():
		list.Insert(path, comment)
	case kind == 1:
		list.Remove(at % count)
	default:
		list.Replace(at%count, []schema.Path{path, path.Key("other")}, comment)
	}
}

// FuzzEdit allows no edit to break a guarantee. One may be refused only if the
// fuzzer made up the layout, since every seed can be edited.
func FuzzEdit(f *testing.F) {
	layouts, err := os.ReadFile(filepath.Join("..", "fixtures", "golden", "before.tf"))
	if err != nil {
		f.Fatal(err)
	}
	seeds := map[string]bool{}
	for _, resource := range strings.Split(string(layouts), "\nresource") {
		seed := "resource " + strings.TrimSpace(strings.TrimPrefix(resource, "resource"))
		seeds[seed] = true
		for operation := range uint8(12) { // each kind of change, with and without a comment, at two positions
			f.Add([]byte(seed), operation)
		}
	}
	f.Fuzz(func(t *testing.T, src []byte, operation uint8) {
		if len(src) > 4096 || soleBlock(src) == nil {
			return
		}
		block := soleBlock(src)
		list, err := rewrite.ReadList(src, block.Body)
		if err != nil || !list.IsLiteral() {
			return
		}
		change(list, operation)
		edit, err := list.Edit(src, block)
		if err != nil {
			if seeds[string(src)] {
				t.Fatalf("the edit was refused (%v):\n%s", err, src)
			}
			return
		}
		after, err := rewrite.Apply(src, edit)
		if err != nil || soleBlock(after) == nil {
			t.Fatalf("the result does not parse (%v):\n%s", err, after)
		}
		reread, err := rewrite.ReadList(after, soleBlock(after).Body)
		if err != nil || !slices.EqualFunc(reread.Entries(), list.Entries(),
			func(a, b rewrite.Entry) bool { return slices.Equal(a.Path, b.Path) }) {
			t.Fatalf("the list is not the intended one (%v):\n%s", err, after)
		}
		comments, code := survivors(src)
		keptComments, keptCode := survivors(after)
		switch {
		case !slices.Equal(code, keptCode):
			t.Fatalf("code outside the lifecycle block changed:\n%s", after)
		case slices.ContainsFunc(comments, func(words string) bool { return !slices.Contains(keptComments, words) }):
			t.Fatalf("a comment was lost:\n%s", after)
		case bytes.Equal(hclwrite.Format(src), src) && !bytes.Equal(hclwrite.Format(after), after):
			t.Fatalf("the block is no longer formatted:\n%s\n--- was\n%s", after, src)
		}
	})
}
