//go:build e2e

package e2e

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// Whatever comes from jsondecode, strrev, signum, alltrue, tolist or path is known to OpenTofu alone.
const consoleModule = `
variable "names" {
  type    = list(string)
  default = ["b", "a", 1]
}
variable "tags" {
  type    = map(string)
  default = { a = 1, c = true }
}
variable "counts" {
  type    = map(number)
  default = { a = "01", b = 2 }
}
variable "mixed" {
  type    = map(any)
  default = { a = 1, b = "x" }
}
variable "bare" {
  type    = map
  default = { a = 1, b = "x" }
}
variable "shaped" {
  type    = object({ a = string, b = optional(number, 2), c = optional(string) })
  default = { a = "x", dropped = 1 }
}
variable "nothing" {
  type    = map(string)
  default = null
}
variable "on" { default = true }
locals {
  common  = { a = "x", b = 1, c = null }
  partial = { a = "x", b = lower(path.module), n = 1 }
  open    = merge(jsondecode("{\"b\":\"j\"}"), { a = 1 })
  nested  = { m = local.open, l = [{ a = 1 }, { a = "y", b = 2 }] }
  shadow  = { m = { a = strrev("x") }, (strrev("m")) = { b = 1 } }
}
`

// grammar maps a letter to the forms of a kind of expression: a Map, a List, a
// String, a Number, a Bool or Any. The forms before "" do not recurse.
var grammar = map[string][]string{
	"M": {`{}`, `{ a = 1 }`, `{ a = "x", b = "y" }`, `local.common`, `local.partial`, `local.open`, `local.nested.m`,
		`local.shadow.m`, `var.tags`, `var.counts`, `var.mixed`, `var.bare`, `var.shaped`, `var.nothing`, `null`, "",
		`{ a = @A, b = @S }`, `{ (@S) = @S, a = @N }`, `{ a = @S, "k${@S}" = @S, a = @S }`, `{ (@N) = @B }`,
		`merge(@M, @M)`, `merge(@M, { c = @A })`, `merge([@M, @M]...)`, `tomap(@M)`, `(@B ? @M : @M)`, `try(@M, @M)`,
		`try(@M.m, @M)`, `{ for k, v in @M : k => v if @B }`, `{ for k, v in @M : upper(k) => @S }`,
		`{ for v in @L : v => @S }`, `{ for i, v in @L : v => i... }`, `zipmap(["a", "b"], [@A, @A])`,
		`coalesce(@M, @M)`},
	"L": {`[]`, `["b", "a", "a"]`, `[1, 2]`, `var.names`, `tolist(["z"])`, `local.nested.l`, `toset(tolist(["q"]))`, "",
		`[@S, @S]`, `[@A]`, `concat(@L, @L)`, `toset(@L)`, `keys(@M)`, `(@B ? @L : @L)`, `try(@L, @L)`, `@L[*].a`,
		`@A[*]`,
		`[for v in @L : v if @B]`, `[for k, v in @M : "${k}${v}"]`, `[for local in @L : local.a]`,
		`distinct(@L)`, `compact(@L)`, `setunion(@L, @L)`, `sort(@L)`, `split("-", @S)`, `coalescelist(@L, @L)`},
	"S": {`"a"`, `"b"`, `"1"`, `"É"`, `"true"`, `path.module`, `strrev("a")`, `local.common.a`, `local.common.nope`,
		"",
		`"${@S}-${@N}"`, `"p${@B}"`, `upper(@S)`, `lower(@S)`, `tostring(@A)`, `(@B ? @S : @A)`, `try(@A, @S)`, `@M.a`,
		`@M[@S]`,
		`try(@M.b, "f")`, `try(@L[@N], "f")`, `lookup(@M, @S, @A)`, `lookup(@M, "a")`, `element(@L, @N)`,
		`"%{ for v in @L }${v},%{ endfor }"`, `"%{ if @B }y%{ else }${@S}%{ endif }"`,
		`format("%s-%v", @S, @A)`, `join("-", @L)`, `replace(@S, "a", @S)`, `jsonencode(@A)`, `basename(@S)`},
	"N": {`0`, `1`, `-1`, `1.50`, `0.1`, `1e21`, `signum(1)`, "",
		`(@N + @N)`, `(@N * @N)`, `(@N / 3)`, `(@N % 2)`, `(-@N)`, `length(@A)`, `length(@L)`, `(@B ? @N : @A)`,
		`try(@N, 7)`, `max(@N, @S)`},
	"B": {`true`, `false`, `var.on`, `!var.on`, `can(local.common.nope)`, `alltrue([])`, "",
		`(@A == @A)`, `(@S != @S)`, `(@N == @N)`, `(@M == null)`, `(@N < @N)`, `(@B && @B)`, `(@B || @B)`, `!@B`,
		`can(@A)`, `try(@B, false)`, `(@M.a == 1)`, `contains(@L, @A)`, `startswith(@S, @S)`},
	"A": {`null`, `1`, `"a"`, `true`, `jsondecode("1")`, `jsondecode("\"s\"")`, "", `@M`, `@L`, `@S`, `@S`, `@N`, `@B`},
}

var placeholder = regexp.MustCompile(`@[A-Z]`)

func generate(random *rand.Rand, kind string, depth int) string {
	forms := grammar[kind]
	if split := slices.Index(forms, ""); depth == 0 || random.IntN(5) == 0 {
		forms = forms[:split]
	} else {
		forms = forms[split+1:]
	}
	return placeholder.ReplaceAllStringFunc(forms[random.IntN(len(forms))], func(inner string) string {
		return "(" + generate(random, inner[1:], max(depth-1, 0)) + ")"
	})
}

// askConsole returns each value in a list of one, or an empty list where OpenTofu fails.
func askConsole(t *testing.T, dir string, expressions []string) (answers []gjson.Result) {
	t.Helper()
	var text strings.Builder
	for _, expression := range expressions {
		fmt.Fprintf(&text, "try(jsonencode([%s]), \"[]\"),\n", expression)
	}
	writeFile(t, dir, "asked.tf", "locals {\nasked = [\n"+text.String()+"]\n}\n")
	console := command(dir, "tofu", "console", "-no-color")
	console.Stdin = strings.NewReader(`base64encode("[${join(",", local.asked)}]")` + "\n")
	var stderr strings.Builder
	console.Stderr = &stderr
	output, err := console.Output()
	if err != nil {
		t.Fatalf("tofu console: %v\n%.3000s", err, &stderr)
	}
	lines := strings.Split(strings.TrimSpace(string(output)), "\n") // warnings come first
	decoded, err := base64.StdEncoding.DecodeString(strings.Trim(lines[len(lines)-1], `"`))
	if answers = gjson.ParseBytes(decoded).Array(); err != nil || len(answers) != len(expressions) {
		t.Fatalf("tofu console gave %d answers to %d expressions (%v): %.300s", len(answers), len(expressions), err,
			output)
	}
	return answers
}

// agrees reports whether every known part of a value is as OpenTofu has it.
func agrees(ours cty.Value, theirs gjson.Result) bool {
	switch kind := ours.Type(); {
	case !ours.IsKnown():
		return kind != cty.String || ours.Range().StringPrefix() == "" ||
			theirs.Type == gjson.String && strings.HasPrefix(theirs.Str, ours.Range().StringPrefix())
	case ours.IsNull():
		return theirs.Type == gjson.Null
	case kind.IsPrimitiveType():
		return (kind == cty.String) == (theirs.Type == gjson.String) && sameText(ours, theirs)
	case kind.IsObjectType() || kind.IsMapType():
		return theirs.IsObject() && len(theirs.Map()) == ours.LengthInt() &&
			!ours.ForEachElement(func(key, v cty.Value) bool {
				other, ok := theirs.Map()[key.AsString()]
				return !ok || !agrees(v, other)
			})
	}
	return theirs.IsArray() && slices.EqualFunc(ours.AsValueSlice(), theirs.Array(), agrees)
}

func sameText(ours cty.Value, theirs gjson.Result) bool {
	text, _ := evaluate.Text(ours)
	if theirs.Type == gjson.String {
		return text == theirs.Str
	}
	return text == theirs.Raw
}

// mapAgrees compares simple values as text, which is what a map of strings holds.
func mapAgrees(ours evaluate.Map, possible []evaluate.Key, theirs map[string]gjson.Result) bool {
	for key, value := range ours.Values {
		other, ok := theirs[key]
		_, isText := evaluate.Text(value)
		if !ok || isText && !sameText(value, other) || !isText && !agrees(value, other) {
			return false
		}
	}
	for key, other := range theirs {
		_, isListed := ours.Values[key]
		isPossible := slices.ContainsFunc(possible, func(k evaluate.Key) bool {
			return k.Text == key || k.Partial && strings.HasPrefix(key, k.Text)
		})
		if other.Type != gjson.Null && (ours.Complete && !isListed || !isPossible) {
			return false
		}
	}
	return true
}

// formScope knows a root module's locals and the defaults of its variables.
func formScope(code *evaluate.Code) (scope form.Scope) {
	scope.Builder = (&form.Files{View: files.View{FS: files.Disk()}}).NewBuilder()
	scope.Name = func(word string) *form.Form {
		return scope.Lazy(word, func(name string) *form.Form {
			switch word {
			case "local":
				return scope.Expr(code.Local(name))
			case "var":
				return scope.Convert(scope.Expr(code.Variable(name, "default")), code.Variable(name, "type"))
			}
			return scope.Unknown(word + "." + name)
		})
	}
	return scope
}

// needsTypes matches what a form can get wrong, since an unknown value has no type. In the branch that is not taken,
// one may give the result another type, and a type's error is one that try catches.
var needsTypes = regexp.MustCompile(`\?|coalesce\(|try\(`)

// compareForm holds an expression against its value, as check --since would if one took the other's place.
func compareForm(t *testing.T, code *evaluate.Code, expr hcl.Expression, theirs gjson.Result) []form.Edit {
	literal, diags := hcljson.ParseExpression([]byte(theirs.Raw), "answer")
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	scope := formScope(code)
	return new(form.Comparer).Edits(scope.Expr(expr), form.Scope{Builder: scope.Builder}.Expr(literal))
}

func TestEvaluatorAgreesWithConsole(t *testing.T) {
	useTools(t)
	dir := t.TempDir()
	writeFile(t, dir, "main.tf", consoleModule)
	t.Chdir(dir)
	w, err := workspace.New(workspace.Options{Catalog: schema.NewCatalog("")})
	if err != nil {
		t.Fatal(err)
	}
	tree, err := w.OpenTree(t.Context(), env.At("."), nil)
	if err != nil {
		t.Fatal(err)
	}
	scope := tree.Root.Module.Alone()

	expressions := []string{
		`try(merge(local.common, { owner = can(local.common.nope) ? "x" : "y" }), {})`,
		`try(length("abc"), 0)`, `try(lookup(var.tags, "z", null), "f")`, `try(length([jsondecode("{")]), "f")`,
		`lookup(true ? { a = "x" } : jsondecode("{}"), "b", 1)`,
		`[for x in (true ? [1, 1] : ["x", 2]) : x == 1]`, `(true ? { p = 1, q = 1 } : { p = "x", q = 2 }).q == 1`,
		`(true ? 1 : strrev("a")) == 1`, `true ? ["b", "a"] : toset(tolist(["q"]))`,
		`try([for v in [] : v if local.common.nope], "f")`,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 6000 {
		expressions = append(expressions, generate(random, string("MMMLSSNB"[i%8]), 1+i%3))
	}
	var valid, known, same, mistyped, objects, complete int
	for i, answer := range askConsole(t, dir, expressions) {
		expr, diags := hclsyntax.ParseExpression([]byte(expressions[i]), "generated", hcl.InitialPos)
		if diags.HasErrors() {
			t.Fatal(diags)
		}
		value, found, possible := scope.Value(expr), scope.Map(expr), scope.PossibleKeys(expr)
		theirs := answer.Get("0")
		if !theirs.Exists() {
			continue // no plan can hold it
		}
		if valid++; value.IsWhollyKnown() {
			known++
		}
		if !agrees(value, theirs) {
			t.Errorf("%s\nis %#v\nbut OpenTofu has %s", expressions[i], value, theirs.Raw)
		}
		switch edits := compareForm(t, tree.Root.Module.Code(), expr, theirs); {
		case edits == nil:
			same++
		case edits[0].IsCertain && needsTypes.MatchString(expressions[i]):
			mistyped++
		case edits[0].IsCertain:
			t.Errorf("%s\nis certain to differ from OpenTofu's %s", expressions[i], theirs.Raw)
		}
		if !theirs.IsObject() {
			continue
		}
		if objects++; found.Complete {
			complete++
		}
		if !mapAgrees(found, possible, theirs.Map()) {
			t.Errorf("%s\nholds %#v and may hold %v\nbut OpenTofu has %s", expressions[i], found, possible, theirs.Raw)
		}
	}
	t.Logf("%d of %d expressions are valid, %d of those known and %d the same form; %d of %d maps are complete",
		valid, len(expressions), known, same, complete, objects)
	if mistyped > valid/480 {
		t.Errorf("%d forms are wrong for want of a type", mistyped)
	}
	if valid < len(expressions)/2 || min(known, same) < valid/2 || complete < objects/2 {
		t.Error("too few are valid, known or complete for the comparison to mean much")
	}
}
