package source

import (
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

func parseValues(body *hclsyntax.Body) {
	for _, attribute := range body.Attributes {
		attribute.Expr = Parsed(attribute.Expr).(hclsyntax.Expression)
	}
	for _, block := range body.Blocks {
		parseValues(block.Body)
	}
}

// outlineAgreesWithParser compares every name, range and value of a block that parses.
func outlineAgreesWithParser(t *testing.T, block *Block) {
	got := block.ownOutline()
	if got == nil {
		return
	}
	if parseValues(got.Body); !reflect.DeepEqual(got, block.Syntax()) {
		t.Fatalf("the outline of %q is not the parser's tree", block.Text)
	}
}

func TestEverydayBlocksHaveAnOutline(t *testing.T) {
	for _, text := range everyday {
		blocks, _ := Blocks("x.tf", []byte(text))
		for _, block := range blocks {
			if _, err := block.Outline(); err != nil || block.outline == nil {
				t.Errorf("%q went through the parser: %v", block.Text, err)
			}
		}
	}
}

func TestOutlineParsesOnlyTheValuesThatAreAskedFor(t *testing.T) {
	blocks, _ := Blocks("x.tf", []byte("a {\n  b = [c, d]\n  e = \"f\"\n}\n"))
	body, _ := blocks[0].Outline()
	if _, ok := Argument(body, "b").(*hclsyntax.TupleConsExpr); !ok {
		t.Errorf("b is a %T", Argument(body, "b"))
	}
	attributes, _ := body.JustAttributes()
	if attributes["e"].Expr.(*deferred).expr != nil {
		t.Error("e was parsed along with b")
	}
	// A value that is not taken through Argument still answers for itself.
	list, _ := hcl.ExprList(attributes["b"].Expr)
	value, _ := attributes["e"].Expr.Value(nil)
	text, _ := String(attributes["e"].Expr)
	if len(list) != 2 || len(attributes["b"].Expr.Variables()) != 2 || value != cty.StringVal("f") || text != "f" ||
		Size(attributes["e"].Expr) != 3 {
		t.Errorf("b holds %d elements, and e is %#v or %q", len(list), value, text)
	}
}

func TestLiteralAgreesWithParser(t *testing.T) {
	for _, value := range []string{`"../a"`, `""`, `"a=b" # "c"`, `/* = */ "a"`, `"a" == "b"`, `"a\tb"`, `"$${a}"`,
		`"${a}"`, `"%%{a}"`, "\"e\u0301\"", `a`, `1`} {
		blocks, _ := Blocks("x.tf", []byte("a {\n  b = "+value+"\n}\n"))
		outlined, _ := blocks[0].Outline()
		parsed, _ := blocks[0].Body()
		if want, _ := String(Argument(parsed, "b")); LiteralArgument(outlined, "b") != want {
			t.Errorf("%s is %q, want %q", value, LiteralArgument(outlined, "b"), want)
		}
	}
}

func TestOutlineOfABrokenBlockIsTheParsersError(t *testing.T) {
	blocks, _ := Blocks("x.tf", []byte("a {\n  b = [1 2]\n}\n"))
	if _, err := blocks[0].Outline(); err == nil {
		t.Error("there is no error")
	}
}

func TestCheckVouchesForNoBlockOfABrokenFile(t *testing.T) {
	src := []byte("a {\n}\nb {\n  c = [1 2]\n}\n")
	blocks, _ := Blocks("x.tf", src)
	if Check("x.tf", src, blocks...) == nil {
		t.Error("the file passes")
	}
	if _, err := blocks[1].Outline(); err == nil {
		t.Error("the broken block has an outline")
	}
}

func TestOnlyBlock(t *testing.T) {
	for text, isOne := range map[string]bool{"a {\n  b = 1\n}": true, "a {\n  é = 1e3\n}": true, "": false,
		"a {\n  b = [1 2]\n}": false, "a {\n  b = 1\n  b = 2\n}": false, "a {\n}\nb {\n}": false,
		"a {\n}\nb = 1": false} {
		if got := OnlyBlock([]byte(text)) != nil; got != isOne {
			t.Errorf("%q: got %t", text, got)
		}
	}
}

func TestIsUnsetParsesOnlyWhatMayBeNull(t *testing.T) {
	for value, want := range map[string]bool{"null": true, "/* a */ null": true, `"null"`: false, "[null]": false,
		"var.nullable": false, "1": false, `""`: false} {
		blocks, _ := Blocks("x.tf", []byte("a {\n  b = "+value+"\n}\n"))
		body, _ := blocks[0].Outline()
		expr := Unparsed(body, "b")
		got, isParsed := IsUnset(expr), expr.(*deferred).expr != nil
		if got != want || isParsed != strings.Contains(value, "null") {
			t.Errorf("%s: unset is %t, and parsed is %t", value, got, isParsed)
		}
	}
}
