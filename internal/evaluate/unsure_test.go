package evaluate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/evaluate"
)

func TestOnlyACertainFailureSelectsAFallback(t *testing.T) {
	scope := open(t, definitions).Alone()
	for expr, want := range map[string]string{
		`try(var.typed.nope, "f")`:                         "f",
		`try(upper([1][2]), null.a, "f")`:                  "f",
		`try(try(var.typed.nope, "inner"), "f")`:           "inner",
		`try(can(var.typed.nope) ? "x" : "y", "f")`:        "?",
		`try(length("abc"), "f")`:                          "?",
		`try(lookup({ a = 1 }, "b", null), "f")`:           "?",
		`try(element(["a"], -1), "f")`:                     "?",
		`try(path.module, "f")`:                            "?",
		`try(local.missing, "f")`:                          "?",
		`try(var["plain"], var[x.y.name], "f")`:            "default",
		`try(var[x.y.name], "f")`:                          "?",
		`try(1e99999 + 1, "f")`:                            "?",
		`try(false && var.typed.nope, "f")`:                "?", // it depends on the version
		`try(length([x.y.id]), "f")`:                       "?", // x.y.id may fail
		`try([for v in [] : v if var.typed.nope][0], "f")`: "f",
		`(true ? 1 : x.y.id) == 1`:                         "?", // "1" if x.y.id is a string
		`true ? "a" : x.y.id`:                              "a",
	} {
		if got := show(scope.Value(parse(t, expr))); got != want {
			t.Errorf("%s is %s, want %s", expr, got, want)
		}
	}
}

func TestWhatTheTwoCLIsReadDifferentlyIsUnknown(t *testing.T) {
	scope := open(t, `
-- main.tf --
variable "same" { default = { a = 1 } }
variable "differs" { default = { a = 1 } }
variable "only_one_default" {}
locals { overridden = { a = 1 } }
-- main.tofu --
variable "same" { default = { a = 1 } }
variable "differs" { default = { b = 1 } }
variable "only_one_default" { default = { b = 1 } }
locals { overridden = { b = 1 } }
-- override.tf --
locals { overridden = { a = 1 } }
-- override.tofu --
-- other.tf.json --
{"locals": {"text": "var.same", "template": "${var.same}"}}
-- terraform.tfvars --
undeclared = { a = 1 }
`).Alone()
	for expr, want := range map[string]string{
		"var.same": "a=1", "var.differs": "...", "var.only_one_default": "...", "local.overridden": "...",
		"var.undeclared": "...", "local.text": "...", "local.template": "a=1",
	} {
		if got := showMap(scope.Map(parse(t, expr))); got != want {
			t.Errorf("%s holds %q, want %q", expr, got, want)
		}
	}
}

func TestNoScopeKnowsASecret(t *testing.T) {
	const files = `
-- main.tf --
variable "outer" {
  default = { hunter = "hunter" }
  %[1]s
}
module "child" {
  source = "./child"
  outer  = var.outer
  inner  = merge(x.y.tags, { hunter = "hunter" })
}
-- child/main.tf --
variable "outer" {}
variable "inner" { %[1]s }
`
	for _, mark := range []string{"sensitive = false", "sensitive = true", "ephemeral = true", `sensitive = "true"`} {
		root := open(t, fmt.Sprintf(files, mark))
		likely := root.Alone()
		planned := root.Planned(func(string) (cty.Value, bool) {
			return cty.ObjectVal(map[string]cty.Value{"hunter": cty.StringVal("hunter")}), true
		})
		call := root.Tree().CallsBelow(likely)[0]
		child := root.Tree().Child(call.ModuleCall).Inside(planned, cty.NilVal)
		for i, c := range []struct {
			scope    evaluate.Scope
			variable string
		}{
			{likely, "var.outer"}, {planned, "var.outer"}, {call.Inside, "var.outer"}, {call.Inside, "var.inner"},
			{child, "var.outer"}, {child, "var.inner"},
		} {
			expr := parse(t, c.variable)
			told := fmt.Sprintf("%#v %s %v %v", c.scope.Value(expr), showMap(c.scope.Map(expr)),
				c.scope.PossibleKeys(expr),
				c.scope.Key(parse(t, `"${`+c.variable+`.hunter}-${x.y.id}"`)))
			if strings.Contains(told, "hunter") != (mark == "sensitive = false") {
				t.Errorf("with %s, scope %d tells of %s: %s", mark, i, c.variable, told)
			}
		}
	}
}
