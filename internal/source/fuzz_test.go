package source

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// everyday is what the grammar must vouch for, or real code would be slow.
var everyday = []string{
	"",
	"resource \"a\" \"b\" {\n  x = 1 # one\n\n  lifecycle { ignore_changes = [tags[\"a\"], b.0.c, d.0.enabled] }\n}\n",
	"// a\r\nlocals {\r\n\ta = /* } */ -1.5 * (2 + 3) >= 4 && !b ? \"x\" : null\r\n}\r\nb c {}",
	"a {\n  b = <<-EOT\n    \"${c[\"}\"]} $${d} 5% $x é \\\n  EOT\n  e = <<X\r\nX\r\n}\n",
	"a {\n  b = { c = 1, \"d\" : [\n    1,\n  ]\n    (e) = f(g, h...)\n  }\n}\n",
	"a {\n  b = [for k, v in c : v[*].d.*.e if k != \"\\n\\\"\"]\n  c = { for v in d :\n    v => v... }\n}\n",
	"# caf\xe9\na \"b c\" {\n  d = \"${e(\"${f}\")} %%{g}\"\n}\n",
}

var unusual = []string{
	"a \"b\\n\" c {\n  d \"\\u00e9\" {}\n}\n",
	"a {\n  b = \"é\" # c\n}\nd {\n  /* é */ e = 1 /* f\n */\n  g { h = {} }\n}\n",
	"a {\n  b = \"%{ if c }d%{~ else ~}${~ e ~}%{ endif } \\u00e9 $$${f}\"\n}\n",
	"a {\n  b = provider::c::d(1e3, !!e)\n  é = 1\n}\n",
	"\xef\xbb\xbfa /* { */ \"{\" {\n}\nb = 1\n",
}

var broken = []string{
	"a {\n  b = \n}\n",
	"a {\n  b = 1\n  b = 2\n}\n",
	"a {\n  b = 1 c = 2\n}\n",
	"a { b = 1, c = 2 }\n",
	"a { b {} }\n",
	"a {\n  b = 1 }\n",
	"a {} b {}\n",
	"a {\n  b = [1 2]\n}\n",
	"a {\n  b = c.0.1\n}\n",
	"a {\n  b = c.*.d.*.e\n}\n",
	"a {\n  b = 1.2.3\n}\n",
	"a {\n  b = \"\\d\"\n}\n",
	"a {\n  b = \"caf\xe9\"\n}\n",
	"a {\n  b = \"%{ if c }\"\n}\n",
	"a {\n  b = c ?\n  d : e\n}\n",
	"a {\n  b = { for c in d : c }\n}\n",
	"a {\n  b = <<EOT\n}\n",
	"a \"${b}\" {\n}\n",
	"a {\n}\n\rb {\n}\n",
	"a {\n}\n/* b",
	"a {\n  b = <<X\r\nX\r\r\n}\n",
	"a {\n  b = <<X\nX\n}\r",
	"a = <<X\nb\nX",
	"a = <<X\r\nX",
	"a {\n}\n\ufeffb {\n}\n",
	"a {\n  b = [\xe9]?]\n}\n",
	"# a\rb {\r}\r",
	"<<<<<<< HEAD\na {\n}\n=======\n",
}

func TestCheckVouchesForEverydayCodeAndFindsEveryFault(t *testing.T) {
	for _, text := range everyday {
		if !surelyParses([]byte(text)) {
			t.Errorf("%q is left to the parser", text)
		}
	}
	for _, text := range unusual {
		if err := Check("x.tf", []byte(text)); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
	for _, text := range broken {
		if Check("x.tf", []byte(text)) == nil {
			t.Errorf("%q passes", text)
		}
	}
}

// FuzzAgainstParser holds the scanner and the grammar to the parser's verdict on
// the whole file.
func FuzzAgainstParser(f *testing.F) {
	for _, text := range slices.Concat(everyday, unusual, broken) {
		f.Add([]byte(text))
	}
	f.Fuzz(agreesWithParser)
}

// Byte mutations seldom make a keyword or an operator, so these are spliced in whole.
var fragments = append(strings.Fields(`a e1 for in if 0 1.5 . .* [*] ... , : :: = => == ? ! - * / < &&
	{ } [ ] ( ) " \ \u00e9 \ud800
	$ % ${ %{ $${ ~ # // /* */ <<X <<-X X é`), " ", "\n", "\r", "\r\n", "\nX\n", "\xe9", "\u00a0", "\ufeff", "\x00")

func TestMutatedCodeAgreesWithParser(t *testing.T) {
	random, samples := rand.New(rand.NewPCG(1, 2)), slices.Concat(everyday, unusual)
	for range 20_000 {
		text := samples[random.IntN(len(samples))]
		for range 1 + random.IntN(3) {
			at := random.IntN(len(text) + 1)
			text = text[:at] + fragments[random.IntN(len(fragments))] + text[min(len(text), at+random.IntN(3)):]
		}
		agreesWithParser(t, []byte(text))
	}
}

func agreesWithParser(t *testing.T, src []byte) {
	if len(src) > maxWordBytes ||
		bytes.Count(src, []byte("["))+bytes.Count(src, []byte("("))+bytes.Count(src, []byte("{")) > maxDepth {
		t.Skip("may be past a limit")
	}
	file, diags := hclsyntax.ParseConfig(src, "x.tf", hcl.InitialPos)
	want := file.Body.(*hclsyntax.Body).Blocks
	blocks, splitErr := Blocks("x.tf", src)
	checkErr := Check("x.tf", src, blocks...)
	if diags.HasErrors() {
		if checkErr == nil {
			t.Fatalf("%q passes, but the parser says: %v", src, diags)
		}
		return
	}
	if checkErr != nil && (hasOnlyCR(src) || !utf8.Valid(src) && strings.Contains(checkErr.Error(), "must be UTF-8")) {
		return // the parser accepts these only by misreading them
	}
	if splitErr != nil || checkErr != nil || len(blocks) != len(want) {
		t.Fatalf("%q has %d blocks, want %d; errors: %v, %v", src, len(blocks), len(want), splitErr, checkErr)
	}
	arguments, err := Arguments("x.tf", src)
	if wanted := file.Body.(*hclsyntax.Body).Attributes; err != nil || len(arguments) != len(wanted) {
		t.Fatalf("%q has %d arguments, want %d; error: %v", src, len(arguments), len(wanted), err)
	}
	for name, argument := range file.Body.(*hclsyntax.Body).Attributes {
		if got := Parsed(arguments[name].Expr).Range(); got.End.Byte != argument.Expr.Range().End.Byte {
			t.Fatalf("in %q, the value of %s is at %#v, want %#v", src, name, got, argument.Expr.Range())
		}
	}
	for i, block := range blocks {
		at := want[i].Range()
		if block.Type != want[i].Type || !slices.Equal(block.Labels, want[i].Labels) || block.Syntax() == nil ||
			block.Range.Start.Byte != at.Start.Byte || block.Range.Start.Line != at.Start.Line ||
			block.Range.End.Byte != at.End.Byte {
			t.Fatalf("in %q, block %d is %s at %#v, want %s %q at %#v", src, i, block.Address(), block.Range,
				want[i].Type, want[i].Labels, at)
		}
		outlineAgreesWithParser(t, block)
	}
}
