package evaluate_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/files"
)

func TestCompare(t *testing.T) {
	const same, maybe, edited = evaluate.Unchanged, evaluate.MayBeEdited, evaluate.Edited
	for _, c := range []struct {
		before, after string
		want          evaluate.Change
	}{
		{`a = 1`, `a = "1" # why`, same},
		{`a = "x"`, `a = local.x`, same},
		{`a = data.b.c.id`, `a = "${(local.id)}"`, same},
		{`a = f(1, [b.c])`, "a = f(\n  1, # one\n  [b.c,],\n)", same},
		{`a = "{ \"b\": 1 }"`, `a = "{\"b\":1}"`, same},
		{`a = {}`, `a = null`, same},
		{`a = { b = 1, c = d.e }`, `a = merge({ c = d.e }, { "b" = 1 })`, same},
		{"b { c = 1 }\nb { c = 2 }", "b { c = 2 }\nb { c = 1 }", same},
		{"b { c = 1 }", "dynamic \"b\" {\nfor_each = [1]\ncontent { c = b.value }\n}", same},
		{`a = local.loop`, `a = (local.loop)`, same},

		{`a = 1`, `a = 2`, edited},
		{`a = ""`, ``, edited},
		{`a = "y"`, `a = local.x`, edited},
		{`a = "${b.c}:1"`, `a = "${b.c}:2"`, edited},
		{`a = merge(var.tags, { b = 1 })`, `a = merge(var.tags, { b = 2 })`, edited},
		{`a = jsonencode({ b = c.d, e = 1 })`, `a = jsonencode({ b = c.d, e = 2 })`, edited},
		{"b { c = 1 }\nb { c = 2 }", "b { c = 3 }\nb { c = 1 }", edited},
		{"b { c = 1 }", "b { c = 1 }\nb { c = 1 }", edited},

		{`a = 1`, `a = var.a`, maybe},
		{``, `a = var.a`, maybe},
		{`a = b.c`, `a = b.d`, maybe},
		{`a = file("a")`, `a = file("b")`, maybe},
		{`a = f(local.x)`, `a = f("y")`, maybe},
		{`a = "${b.c}-x"`, `a = "${b.d}"`, maybe},
		{`a = { b = 1 }`, `a = merge(var.tags, {})`, maybe},
		{`a = "{}"`, `a = jsonencode({})`, maybe},
		{`a = yamlencode({ b = 1 })`, `a = jsonencode({ b = 1 })`, maybe},
		{"b { c = 1 }", "dynamic \"b\" {\nfor_each = var.b\ncontent { c = 1 }\n}", maybe},
	} {
		if got := evaluate.Compare(formOf(t, c.before), formOf(t, c.after)).Change; got != c.want {
			t.Errorf("%s to %s is change %d, want %d", c.before, c.after, got, c.want)
		}
	}
}

func formOf(t *testing.T, body string) *evaluate.Form {
	t.Helper()
	dir := t.TempDir()
	text := "locals {\nx = \"x\"\nid = data.b.c.id\nloop = [local.loop, local.loop]\n}\nresource \"a\" \"b\" {\n" + body + "\n}\n"
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	m, err := env.New(&config.Project{View: files.View{FS: files.Disk()}}).ModuleAt(dir)
	if err != nil {
		t.Fatal(err)
	}
	blocks, err := m.Find("resource", "resource")
	if err != nil {
		t.Fatal(err)
	}
	return m.Bare().FormOf(blocks)
}
