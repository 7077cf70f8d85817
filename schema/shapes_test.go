package schema_test

import (
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/schema"
)

// everything writes each part of the type in testdata/shapes.json.
const everything = `
object     = { x = "" }
objects    = [{ name = "a" }, { name = "b" }]
nested     = { x = "" }
nested_map = { k = {} }
maps       = { k = {} }
words      = ["a"]
anything   = { a = {} }
one {}
list { name = "a" }
list { name = "b" }
set {}
single {}
map "k" {}
map "l" {}
`

const dynamicList = "dynamic \"list\" {\n content {}\n}\n"

func shapesProvider(t testing.TB) *schema.Provider {
	t.Helper()
	data, err := os.ReadFile("testdata/shapes.json")
	if err != nil {
		t.Fatal(err)
	}
	providers, err := schema.ReadJSON(data)
	if err != nil {
		t.Fatal(err)
	}
	return providers[0]
}

func shapesOf(t testing.TB, provider *schema.Provider) *schema.Node {
	t.Helper()
	node, err := provider.Resource("shapes_all")
	if node == nil {
		t.Fatalf("no type: %v", err)
	}
	return node
}

func parseBody(t testing.TB, text string) hcl.Body {
	t.Helper()
	file, diags := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return file.Body
}

func parsePath(t testing.TB, text string) schema.Path {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	traversal, more := hcl.AbsTraversalForExpr(expr)
	if diags.HasErrors() || more.HasErrors() {
		t.Fatalf("%s is no entry: %v %v", text, diags, more)
	}
	return schema.PathOf(traversal)
}

func spell(paths []schema.Path) string {
	var texts []string
	for _, path := range paths {
		texts = append(texts, path.String())
	}
	return strings.Join(texts, " ")
}

func resolve(t *testing.T, typed, body string) (schema.Resolution, *schema.Problem) {
	t.Helper()
	pattern, err := schema.ParsePattern(typed)
	if err != nil {
		t.Fatal(err)
	}
	return shapesOf(t, shapesProvider(t)).Resolve(pattern, parseBody(t, body))
}

func TestResolveSpellsEveryShape(t *testing.T) {
	for _, c := range []struct{ typed, body, want string }{
		{"text", "", "text"},
		{"tags.Owner", "", `tags["Owner"]`},
		{"tags.0", "", `tags["0"]`},
		{`tags[""]`, "", `tags[""]`},
		{`tags["a\"\\\n$${b}%%{c}$é"]`, "", `tags["a\"\\\n$${b}%%{c}$é"]`},
		{`tags["e\u0301"]`, "", "tags[\"\u00e9\"]"},
		{"maps.k.x", everything, `maps["k"]["x"]`},
		{"words.0", everything, "words[0]"},
		{`object["x"]`, everything, "object.x"},
		{"objects.x", everything, "objects[0].x objects[1].x"},
		{`objects["b"].x`, everything, "objects[1].x"},
		{"nested[0].x", everything, "nested.x"},
		{"nested_map.k.x", everything, `nested_map["k"].x`},
		{`one["x"]`, everything, "one[0].x"},
		{`one["0"].x`, everything, "one[0].x"},
		{"one.x", "dynamic \"one\" {\n content {}\n}\n", "one[0].x"},
		{"list[*].x", everything, "list[0].x list[1].x"},
		{`list["b"].x`, everything, "list[1].x"},
		{"list[4].x", dynamicList, "list[4].x"},
		{`list["a"].x`, "list { name = \"a\" }\n" + dynamicList, "list[0].x"},
		{"set", everything, "set"},
		{"single[0].x", everything, "single.x"},
		{"group.x", "", "group.x"},
		{"map.k.x", everything, `map["k"].x`},
		{"map.x", everything, `map["k"].x map["l"].x`},
		{"map[*].x", everything, `map["k"].x map["l"].x`},
		{"**.name", everything, "list[0].name list[1].name objects[0].name objects[1].name"},
	} {
		if resolution, problem := resolve(t, c.typed, c.body); spell(resolution.Paths) != c.want {
			t.Errorf("%s gives %s (%v), want %s", c.typed, spell(resolution.Paths), problem, c.want)
		}
	}
}

func TestResolveNamesTheCause(t *testing.T) {
	for _, c := range []struct {
		typed, body string
		cause       schema.Cause
		words       string
	}{
		{"txet", "", schema.NoField, "text"},
		{"one.x", "", schema.NotWritten, "one is not written"},
		{"maps.k.x", "", schema.NotWritten, "not written"},
		{"map.x", "", schema.NotWritten, "map is not written"},
		{"list[2].x", everything, schema.NotWritten, "list[2]"},
		{`list["c"].x`, everything, schema.NotWritten, `the name "c"`},
		{"id", "", schema.ProviderOnly, "only the provider"},
		{"set.x", everything, schema.Unreachable, "a set"},
		{"text.key", "", schema.Unreachable, "JSON or YAML"},
		{`tags["a*"]`, "", schema.Unreachable, "no globs"},
		{"one[1].x", everything, schema.Unreachable, "at most 1"},
		{"anything.x", "", schema.Unverifiable, "no fixed type"},
		{"tags.x", "tags {}", schema.Unverifiable, "another version"},
		{"one.x", "one = {}", schema.Unverifiable, "another version"},
		{"list.x", dynamicList, schema.UnknownPosition, "dynamic block"},
		{"objects[*].x", "objects = var.objects", schema.UnknownPosition, "expression"},
		{"nested_map.x", "nested_map = var.map", schema.UnknownPosition, "the keys of"},
		{`list["b"].x`, "list { name = var.name }", schema.UnknownPosition, "cannot be known"},
		{`list["x"]`, `list { name = "x" }`, schema.UnknownPosition, "both an argument"},
	} {
		resolution, problem := resolve(t, c.typed, c.body)
		if problem == nil || problem.Cause != c.cause || !strings.Contains(problem.Error(), c.words) {
			t.Errorf("%s gives %s and %+v, want cause %d with %q", c.typed, spell(resolution.Paths), problem, c.cause,
				c.words)
		}
	}
}

func TestCheckReadsAsTerraformDoes(t *testing.T) {
	node := shapesOf(t, shapesProvider(t))
	for _, c := range []struct {
		fault         schema.Fault
		body, entries string
	}{
		{schema.Sound, everything,
			`tags["k"] maps["k"]["x"] one[0].x one.0.x list[5].x single.x group.x map["k"].x object.x anything.a set`},
		{schema.Sound, `tags = { "*/*" = "" }`, `tags["*/*"]`},
		{schema.Sound, "tags {}", "tags[0].x"},
		{schema.TooBroad, everything, `one["x"] list["0"] words["0"] object["x"] objects[0]["x"] nested_map["k"]["x"]`},
		{schema.NoEffect, everything,
			`tags.k tags[0] tags["a*"] map.k.x maps["k"].x one["0"].x list["a"].x one[1] one[0.5] one[true] one[null]`},
		{schema.NoParent, "", `single.x one[0].x maps["k"]["x"]`},
		{schema.NoElements, "", "list[0].x"},
		{schema.Invalid, everything,
			`one.x one[0]["x"] single["x"] single[0].x set[0] text[0] objects["a"] tags["k"].x`},
		{schema.UnknownName, everything, "txet one[0].y"},
	} {
		for entry := range strings.FieldsSeq(c.entries) {
			if verdict := node.Check(parsePath(t, entry), parseBody(t, c.body)); verdict.Fault != c.fault {
				t.Errorf("%s has fault %d (%s), want %d", entry, verdict.Fault, verdict.Reason, c.fault)
			}
		}
	}
}
