package evaluate_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/files"
)

// open lays an archive out in a new directory, and opens that as a module.
func open(t testing.TB, archive string) *env.Module {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = txtar.Write(txtar.Parse([]byte(archive)), dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	m, err := env.New(&config.Project{View: files.View{FS: files.Disk(), Cwd: dir}}).ModuleAt(dir)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func parse(t *testing.T, text string) hcl.Expression {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(text), "test", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return expr
}

// show writes an unknown value as ?.
func show(value cty.Value) string {
	if text, known := evaluate.Text(value); known {
		return text
	}
	return "?"
}

// showMap ends in ... if there may be other keys.
func showMap(m evaluate.Map) string {
	var words []string
	for _, key := range m.Keys() {
		words = append(words, key+"="+show(m.Values[key]))
	}
	if !m.Complete {
		words = append(words, "...")
	}
	return strings.Join(words, " ")
}

const definitions = `
-- main.tf --
variable "plain" { default = "default" }
variable "from_file" { default = "default" }
variable "from_auto" { default = "default" }
variable "required" {}
variable "off" { default = false }
variable "typed" {
  type    = object({ kept = string, added = optional(string, "added") })
  default = { kept = "kept", dropped = "dropped" }
}
variable "never_null" {
  default  = "default"
  nullable = false
}
locals {
  chained    = "${var.plain}!"
  overridden = "base"
  cycle      = merge({ a = 1 }, local.cycle)
  partial    = merge(data.x.y.tags, { a = 1 })
  nested     = { tags = local.partial }
}
-- override.tf --
locals { overridden = "override" }
-- terraform.tfvars --
from_file  = "file"
from_auto  = "file"
never_null = null
-- a.auto.tfvars.json --
{"from_auto": "auto"}
`

func TestValue(t *testing.T) {
	m := open(t, definitions)
	for _, c := range []struct{ expr, likely, certain string }{
		{`var.plain`, "default", "?"},
		{`var.from_file`, "file", "?"},
		{`var.from_auto`, "auto", "?"},
		{`var.never_null`, "default", "?"},
		{`var.required`, "?", "?"},
		{`var.undeclared`, "?", "?"},
		{`local.chained`, "default!", "?"},
		{`local.overridden`, "override", "override"},
		{`upper("a")`, "A", "A"},
		{`format("%s-%02d", var.plain, 1)`, "default-01", "?"},
		{`join("/", ["a", x.y.id])`, "?", "?"},
		{`replace("a", "/a/", "b")`, "?", "?"},
		{`contains([tomap({ a = "b" })], true ? { a = "b" } : x.y.tags)`, "?", "?"},
		{`try(var.typed.dropped, "fallback")`, "fallback", "?"},
		{`try(file("x"), "fallback")`, "?", "?"},
		{`aws_vpc.main.id`, "?", "?"},
		{`1e99999`, "?", "?"},
	} {
		likely, certain := show(m.Alone().Value(parse(t, c.expr))), show(m.Bare().Value(parse(t, c.expr)))
		if likely != c.likely || certain != c.certain {
			t.Errorf("%s is likely %s and certainly %s, want %s and %s", c.expr, likely, certain, c.likely, c.certain)
		}
	}
}

func TestValueThatDoublesIsUnknown(t *testing.T) {
	text := "-- main.tf --\nlocals {\n  l0 = \"x\"\n"
	for i := range 60 {
		text += fmt.Sprintf("  l%d = \"${local.l%d}${local.l%[2]d}\"\n", i+1, i)
	}
	scope := open(t, text+"}\n").Bare()
	if small, huge := show(scope.Value(parse(t, "local.l2"))), scope.Value(parse(t, "local.l60")); small != "xxxx" ||
		huge.IsKnown() {
		t.Errorf("l2 is %s and l60 is known: %t", small, huge.IsKnown())
	}
}

func TestMap(t *testing.T) {
	scope := open(t, definitions).Alone()
	for expr, want := range map[string]string{
		`null`:                            "",
		`{ a = 1, b = null, c = x.y.id }`: "a=1 c=?",
		`{ a = 1, b = var.typed.lacks }`:  "a=1 b=?",
		`{ a = 1, (x.y.id) = 2, b = 3 }`:  "a=? b=3 ...",
		`{ "k/${x.y.id}" = 1, a = 2 }`:    "a=2 ...",
		`var.typed`:                       "added=added kept=kept",
		`var.required`:                    "...",
		`local.nested.tags`:               "a=1 ...",
		`(tomap(local.partial))`:          "a=1 ...",
		`local.cycle`:                     "a=? ...",
		`merge(local.partial, local.partial, { a = null, b = 2 })`: "b=2 ...",
		`merge([local.partial]...)`:                                "...",
		`var.off ? { b = 1 } : local.partial`:                      "a=1 ...",
		`x.y.on ? { a = 1, b = 2 } : { a = 1, b = 3 }`:             "a=1 b=?",
		`x.y.on ? { a = 1, b = 2 } : { a = 1 }`:                    "a=1 ...",
		`x.y.on ? { a = 1 } : { a = null }`:                        "...",
	} {
		if got := showMap(scope.Map(parse(t, expr))); got != want {
			t.Errorf("%s holds %q, want %q", expr, got, want)
		}
	}
}

func TestPossibleKeys(t *testing.T) {
	scope := open(t, definitions).Alone()
	for expr, want := range map[string]string{
		`{ a = 1, b = null }`:                     "a",
		`var.off ? { a = 1 } : { b = 2 }`:         "a b",
		`{ "k/${x.y.id}" = 1, (var.plain) = 2 }`:  "k/* default",
		`try(x.y.tags, { a = 1 })`:                "* a",
		`local.nested.tags`:                       "* a",
		`var.typed`:                               "added kept",
		`{ for k in ["a", "b"] : upper(k) => 1 }`: "A B",
	} {
		var words []string
		for _, key := range scope.PossibleKeys(parse(t, expr)) {
			if key.Partial {
				key.Text += "*"
			}
			words = append(words, key.Text)
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%s may hold %q, want %q", expr, got, want)
		}
	}
}

func TestInstances(t *testing.T) {
	scope := open(t, definitions).Alone()
	for forEach, want := range map[string][]string{
		`{ a = 1, b = 2 }`:  {"a:1", "b:2"},
		`toset(["x", "y"])`: {"x:x", "y:y"},
		`{}`:                nil,
		`local.partial`:     {"a:1", "?"},
		`each.value`:        {"?"},
		`x.y.on ? {} : {}`:  {"?"},
	} {
		var got []string
		for _, instance := range scope.Instances(parse(t, forEach)) {
			got = append(got, show(instance.Value(parse(t, `"${each.key}:${each.value}"`))))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("for_each = %s (-want +got):\n%s", forEach, diff)
		}
	}
}

func TestCallsBelow(t *testing.T) {
	root := open(t, `
-- main.tf --
locals {
  apps = {
    a = { version = "1.0" }
    b = { version = "2.0" }
  }
}
module "app" {
  source   = "./app"
  for_each = local.apps
  chart    = each.value
  tags     = merge(data.x.y.tags, { name = each.key })
  shaped   = merge(data.x.y.tags, { dropped = 1 })
}
module "remote" { source = "example/remote/aws" }
-- app/main.tf --
variable "chart" {}
variable "tags" { type = map(string) }
variable "shaped" { type = object({ kept = string }) }
module "itself" { source = "../app" }
`)
	var got []string
	for _, call := range root.Tree().CallsBelow(root.Alone()) {
		if call.Module == nil {
			got = append(got, call.Name+" is not entered")
			continue
		}
		version := parse(t, "var.chart.version")
		origin := call.Inside.Origin(version)
		got = append(got, fmt.Sprintf("%s from %s:%d, tags %s, shaped %s", show(call.Inside.Value(version)),
			origin.Filename, origin.Start.Line,
			showMap(call.Inside.Map(parse(t, "var.tags"))), showMap(call.Inside.Map(parse(t, "var.shaped")))))
	}
	want := []string{
		"1.0 from main.tf:3, tags name=a ..., shaped ...", "itself is not entered",
		"2.0 from main.tf:4, tags name=b ..., shaped ...", "itself is not entered",
		"remote is not entered",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
