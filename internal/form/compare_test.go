package form_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/source"
)

// formOf returns the argument or the blocks named a. Every reference is unknown.
func formOf(t *testing.T, b *form.Builder, text string) *form.Form {
	t.Helper()
	body, err := source.Parse("main.tf", []byte(text+"\n"))
	if err != nil {
		t.Fatal(err)
	}
	scope := form.Scope{Builder: b, Name: func(name string) *form.Form { return b.Unknown(name) }}
	found := scope.Argument(body, "a")
	if found == nil {
		return form.Null()
	}
	return scope.Convert(found, source.Argument(body, "type"))
}

func newBuilder() *form.Builder {
	return (&form.Files{View: files.View{FS: files.Disk()}}).NewBuilder()
}

func TestEdits(t *testing.T) {
	const same, maybe, edited = "same", "maybe", "edited"
	for _, c := range [][3]string{
		{`a = 1`, `a = "1" # why`, same},
		{`a = b.c`, `a = "${(b["c"])}"`, same},
		{`a = f(1, [b.c])`, "a = f(\n  1, # one\n  [b.c,],\n)", same},
		{`a = "{ \"b\": 1 }"`, `a = jsonencode({ b = 1 })`, same},
		{`a = {}`, `a = null`, same},
		{`a = (true ? 1 : "x") == 1`, `a = false`, same},
		{`a = (false ? 2 : 1) == 1`, `a = true`, same},
		{`a = coalesce(1, "x${b.c}") == 1`, `a = false`, same},
		{`a = (true ? { p = 1 } : { q = "x" }).p == 1`, `a = false`, same},
		{`a = [for x in (true ? [1, 1] : ["x", 2]) : x == 1]`, `a = [false, true]`, same},
		{`a = [for x in (true ? { p = 1, q = 1 } : { p = "x", q = 2 }) : x == 1]`, `a = [false, true]`, same},
		{`a = { b = 1, c = d.e }`, `a = merge({ c = d.e }, { "b" = 1 })`, same},
		{"a { c = 1 }", "dynamic \"a\" {\nfor_each = [1]\ncontent { c = a.value }\n}", same},
		{`a = toset(["x", "y"])`, `a = toset(["y", "x", "y"])`, same},
		{`a = "${b.c}-x"`, `a = format("%s-%s", b.c, "x")`, same},
		{`a = { x = 1 }[b.c]`, `a = { x = 1, y = 2 }[b.c]`, same},
		{`a = { x = { p = 1, q = 1 } }[b.c].p`, `a = { x = { p = 1, q = 2 } }[b.c].p`, same},
		{`a = merge({ p = 1 }, b.c ? { q = 1 } : {}).p`, `a = merge({ p = 1 }, b.c ? { q = 2 } : {}).p`, same},
		{`a = [for x in b.c : { p = x, q = 1 }][0].p`, `a = [for x in b.c : { p = x, q = 2 }][0].p`, same},
		{"a = { p = 1, q = 1 }\ntype = object({ p = number })", "a = {}\ntype = object({ p = optional(number, 1) })",
			same},
		{`a = b.c`, "a = b.c\ntype = list(string)", same},
		{`a = yamldecode("[Yes, OFF, 2001-01-01]")`, `a = [true, false, "2001-01-01T00:00:00Z"]`, same},
		{`a = yamldecode("a: &x {p: 1}\nb: {p: 2, <<: *x}").b`, `a = { p = 1 }`, same},
		{`a = yamldecode("a: &x {p: 1}\nb: {<<: *x, p: 2}").b`, `a = { p = 2 }`, same},
		{`a = yamldecode("<<: [{p: 1}, {p: 2, q: 2}]")`, `a = { p = 1, q = 2 }`, same},
		{`a = yamldecode("[1.50, ~, 010]")`, `a = jsondecode("[1.5, null, 10]")`, same},
		{`a = [[{ b = 1 }][*].b, { b = 2 }[*].b, null[*]]`, `a = [[1], [2], []]`, same},
		{`a = { for x in ["a1", "b", "a2"] : substr(x, 0, 1) => x... if x != "b" }`, `a = { a = ["a1", "a2"] }`, same},
		{`a = "%{for x in [1, 2]}${-x},%{endfor}"`, `a = "-1,-2,"`, same},
		{`a = [can({ b = 1 }.b), can([[1][2]]), true || b.c]`, `a = [true, false, true]`, same},
		{`a = try([1][1], "${null}x", length(1), { ({}.b) = 1 }, element([], 0), coalesce(""), 2)`, `a = 2`, same},
		{`a = merge([{ b = 1 }, null, { b = coalesce(null, "", "c") }]...)`, `a = { b = "c" }`, same},
		{`a = flatten([concat([1], [b.c.d == 1]), keys({ e = 1 })])[0]`, `a = one(values({ b = 1 }))`, same},
		{`a = [tolist(toset([10, 9])), tolist(toset([10, "9"]))]`, `a = [[9, 10], [10, 9]]`, same},
		{`a = jsonencode([tolist([1, "b"]), tomap({ b = true, c = "" })])`,
			`a = jsonencode([["1", "b"], { b = "true", c = "" }])`, same},

		{`a = 1`, `a = 2`, edited},
		{`a = { b = 1, "c/${d.e}" = 1 }`, `a = { b = 2, "c/${d.e}" = 1 }`, edited},
		{`a = 1`, ``, edited},
		{`a = yamldecode("yEs")`, `a = yamldecode("yes")`, edited},
		{`a = yamldecode("nO")`, `a = false`, edited},
		{`a = yamldecode("2001-01-01")`, `a = "2001-01-01"`, edited},
		{`a = "${b.c}:1"`, `a = "${b.c}:2"`, edited},
		{`a = merge(var.tags, { b = 1 })`, `a = merge(var.tags, { b = 2 })`, edited},
		{`a = jsonencode({ b = c.d, e = 1 })`, `a = jsonencode({ b = c.d, e = 2 })`, edited},
		{`a = "{\"b\": 10000000000000000001}"`, `a = "{\"b\": 10000000000000000002}"`, edited},
		{"a { c = 1 }\na { c = 2 }", "a { c = 3 }\na { c = 1 }", edited},
		{"a { c = 1 }", "a { c = 1 }\na { c = 1 }", edited},
		{`a = replace("x-1", "/\\d/", "2")`, `a = replace("x-1", "/\\d/", "3")`, edited},

		{`a = ""`, ``, maybe},
		{`a = { b = 1, (d.e) = 1 }`, `a = { b = 2, (d.e) = 1 }`, maybe},
		{`a = { for x in ["b", c.d] : x => 1... }.b`, `a = [1, 1]`, maybe},
		{`a = b.c[*].d`, `a = b.c[*].e`, maybe},
		{`a = 1`, `a = var.a`, maybe},
		{``, `a = var.a`, maybe},
		{`a = b.c`, `a = b.d`, maybe},
		{`a = f("x")`, `a = f("y")`, maybe},
		{`a = "${b.c}-x"`, `a = "${b.d}"`, maybe},
		{`a = [1, 2]`, `a = [2, 1]`, maybe},
		{`a = { b = 1 }`, `a = merge(var.tags, {})`, maybe},
		{`a = merge({ b = 1 }, var.tags)`, `a = merge({ b = 2 }, var.tags)`, maybe},
		{`a = yamlencode({ b = 1 })`, `a = jsonencode({ b = 1 })`, maybe},
		{`a = b.c ? 1 : 2`, `a = b.c ? 1 : 3`, maybe},
		{`a = try(b.c, 1)`, `a = try(b.c, 2)`, maybe},
		{`a = lookup({ x = 1 }, b.c, 0)`, `a = lookup({ x = 1, y = 2 }, b.c, 0)`, maybe},
		{`a = [for x in b.c : "${x}-1"]`, `a = [for x in b.c : "${x}-2"]`, maybe},
		{"a { c = 1 }", "dynamic \"a\" {\nfor_each = var.b\ncontent { c = 1 }\n}", maybe},
	} {
		got, b := same, newBuilder()
		if edits := new(form.Comparer).Edits(formOf(t, b, c[0]), formOf(t, b, c[1])); edits != nil {
			got = map[bool]string{true: edited, false: maybe}[edits[0].IsCertain]
		}
		if got != c[2] {
			t.Errorf("from %s to %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestSecretKeysStayOutOfPaths(t *testing.T) {
	const text = `a = { open = { x = %d }, closed = sensitive({ y = %[1]d }), made = { (sensitive("z")) = %[1]d } }`
	b, got := newBuilder(), ""
	for _, edit := range new(form.Comparer).Edits(formOf(t, b, fmt.Sprintf(text, 1)),
		formOf(t, b, fmt.Sprintf(text, 2))) {
		got += fmt.Sprintln(edit.Path, edit.IsSecret)
	}
	if want := "closed true\nmade true\nopen.x false\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPlacesStartWithTheEditedLiteral(t *testing.T) {
	const text = `a = sort([upper("m%d"), "Z%[1]d", "A%[1]d"])[2]`
	var comparer form.Comparer
	after := fmt.Sprintf(text, 2)
	edits := comparer.Edits(formOf(t, newBuilder(), fmt.Sprintf(text, 1)), formOf(t, newBuilder(), after))
	if got := string(hcl.Range.SliceBytes(comparer.Places(edits[0])[0], []byte(after))); got != `"Z2"` {
		t.Errorf("the first place holds %s", got)
	}
}

// Each of these would take hours or gigabytes.
func TestCostlyValuesEnd(t *testing.T) {
	doubling := func(step string) string {
		return strings.Repeat("[for x in ", 60) + `["xxxxxxxx"]` + strings.Repeat(" : "+step+"]", 60)
	}
	for _, expr := range []string{
		doubling(`"${x}${x}"`), "jsonencode(" + doubling(`[x, x]`) + ")", "flatten(" + doubling(`[x, x]`) + ")",
		`[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : 1]]]`,
		`setproduct(range(999), range(999), range(999))`, `format("%999999999999d", 1)`, `indent(999999999999, "\n")`,
		`1e999999999 + 1`, `"1e999999999" + 1`, "[for y in " + doubling(`[1, x, x]`) + " : true ? y : y]",
	} {
		b := newBuilder()
		if value := b.Value(formOf(t, b, "a = "+expr)); value.IsWhollyKnown() {
			t.Errorf("%.60s is known", expr)
		}
	}
}
