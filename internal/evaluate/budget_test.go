package evaluate_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/env"
)

// chain writes locals name0 to nameN, each made from the one before, which is @.
func chain(name, first, next string, count int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "locals {\n%s0 = %s\n", name, first)
	for i := range count {
		fmt.Fprintf(&text, "%s%d = %s\n", name, i+1, strings.ReplaceAll(next, "@", fmt.Sprintf("local.%s%d", name, i)))
	}
	return text.String() + "}\n"
}

func nest(outer, inner string, depth int) string {
	for range depth {
		inner = strings.Replace(outer, "@", inner, 1)
	}
	return inner
}

// Each of these is within the limits by itself.
var large = "-- main.tf --\n" +
	chain("list", `["a"]`, "concat(@, @)", 11) + chain("text", `"x"`, `"${@}${@}"`, 16) +
	chain("pair", `"a"`, "[@, @]", 10) + chain("deep", `"a"`, "[@]", 150)

var costly = map[string]string{
	"loops":              `[for a in local.list11 : [for b in local.list11 : a]]`,
	"loops over nothing": `[for a in local.list11 : [for b in local.list11 : a if false]]`,
	"template loops":     `"%{ for a in local.list11 }${local.text16}%{ endfor }"`,
	"templates":          nest(`[for s in @ : "${s}${s}"]`, `["x"]`, 40),
	"concatenation":      nest(`[for l in @ : concat(l, l)]`, `[["x"]]`, 40),
	"expansion":          `concat([for a in local.list11 : local.list11]...)`,
	"splats":             `length([for a in local.list11 : local.list11][*][*])`,
	"function results":   `[for a in local.list11 : upper(local.text16) == ""]`,
	"shared structure":   nest(`[for p in @ : [p, p]]`, `["x"]`, 60),
	"shared conversion":  `length(toset(` + nest(`[for p in @ : [p, p]]`, `["x"]`, 60) + `))`,
	"shared branches":    `[for p in ` + nest(`[for p in @ : [p, p]]`, `["x"]`, 60) + ` : length(true ? p : p)]`,
	"comparison":         `[for a in local.list11 : "${local.text16}a" == local.text16]`,
	"unification":        `toset(concat(local.list11, local.list11, local.list11, local.list11))`,
	"nesting":            nest("[@]", "local.deep150", 60),
	"try":                `try([for a in local.list11 : [for b in local.list11 : a]], "fallback")`,
	"a huge number":      `1e99999999 % 7`,
	"a huge index":       `local.list11["1e99999999"]`,
	"a huge operand":     `"1e99999999" + 1`,
	"a huge width":       `format("%999999999999d", 1)`,
	"a huge verb":        `format("%d", "1e99999999")`,
	"a repeated verb":    `format("` + strings.Repeat("%[1]s", 300) + `", local.text16)`,
	"a huge indent":      `indent(999999999999, "\n")`,
	"a product":          `setproduct(range(99), range(99), range(99))`,
	"replacement":        `replace(local.text16, "x", local.text16)`,
	"ranges":             `length([for a in local.list11 : range(1000)])`,
	"squaring":           nest(`[for n in @ : n * n]`, `[3]`, 60),
	"a long expression":  `"` + strings.Repeat("x", 300_000) + `"`,
}

func TestCostlyExpressionsAreUnknownAndCutOff(t *testing.T) {
	for name, text := range costly {
		t.Run(name, func(t *testing.T) {
			m, expr := open(t, large), parse(t, text)
			if value := m.Alone().Value(expr); value.IsKnown() {
				t.Error("the value is known")
			}
			if got := m.Repository.CutOffs.All(); !slices.Equal(got, []hcl.Range{expr.Range()}) {
				t.Errorf("the cut-offs are %v, want the expression alone", got)
			}
		})
	}
}

func TestWhatFitsIsNotCutOff(t *testing.T) {
	m := open(t, large+chain("link", `"end"`, "@", 500))
	for expr, want := range map[string]string{
		nest("try(@, 1)", `"deep"`, 30):              "deep",
		nest("try(@)", "null.a", 30):                 "?",
		`length([for a in local.list11 : a])`:        "2048",
		`local.link500`:                              "end",
		`"v1e99999999"`:                              "v1e99999999",
		`{ "1e99999999" = "a" }["1e99999999"]`:       "a",
		`[for a in x.y.list : [for b in a : b]]`:     "?",
		nest(`[for a in @ : a]`, `["a"]`, 5) + "[0]": "a",
	} {
		if got := show(m.Alone().Value(parse(t, expr))); got != want || m.Repository.CutOffs.All() != nil {
			t.Fatalf("%s is %s, want %s; cut off: %v", expr, got, want, m.Repository.CutOffs.All())
		}
	}
}

func TestCostlyVariablesAreUnknownAndCutOff(t *testing.T) {
	for name, body := range map[string]string{
		"a default":           "default = " + costly["shared structure"],
		"an optional default": "default = {}\ntype = object({ a = optional(any, " + costly["shared structure"] + ") })",
		"defaults of defaults": "default = {}\ntype = " +
			nest("object({ a = optional(list(@), [{}, {}]) })", "object({})", 40),
		"a huge number": "default = [\"1e99999999\"]\ntype = set(number)",
	} {
		t.Run(name, func(t *testing.T) {
			m := open(t, "-- main.tf --\nvariable \"v\" {\n"+body+"\n}\n")
			if value := m.Alone().Value(parse(t, "var.v")); value.IsKnown() || len(m.Repository.CutOffs.All()) != 1 {
				t.Errorf("known: %t; cut off: %v", value.IsKnown(), m.Repository.CutOffs.All())
			}
		})
	}
}

func TestACostlyValueLeavesTheKeysBesideIt(t *testing.T) {
	m := open(t, large)
	got := showMap(m.Alone().Map(parse(t, `{ a = `+costly["loops"]+`, b = "x" }`)))
	if got != "a=? b=x" || len(m.Repository.CutOffs.All()) != 1 {
		t.Errorf("the map holds %s; cut off: %v", got, m.Repository.CutOffs.All())
	}
}

func TestAMapOfTooManyPartsIsCutOff(t *testing.T) {
	for count, want := range map[int]int{50: 0, 150: 1} {
		m := open(t, "-- main.tf --\n"+chain("m", "x.y.tags", "merge(@)", count))
		if m.Alone().Map(parse(t, fmt.Sprint("local.m", count))); len(m.Repository.CutOffs.All()) != want {
			t.Errorf("with %d merges, cut off: %v", count, m.Repository.CutOffs.All())
		}
	}
}

func TestALargeModuleAllowsEachExpressionLess(t *testing.T) {
	const expr = `length([for a in local.list6 : [for b in local.list6 : a]])`
	for resources, want := range map[int]string{1: "64", 5000: "?"} {
		m := open(t, large+strings.Repeat("resource \"a\" \"b\" { c = "+expr+" }\n", resources))
		if got := show(m.Alone().Value(parse(t, expr))); got != want {
			t.Errorf("among %d resources it is %s, want %s", resources, got, want)
		}
	}
}

func TestValuesDoNotDependOnOrder(t *testing.T) {
	m := open(t, large+chain("link", `"end"`, "@", 150)+
		"locals {\na = [local.b, 1]\nb = local.a[1]\nc = [local.a, 2][1]\nd = "+costly["loops"]+"\n}\n")
	names := []string{"local.link150", "local.link75", "local.a[1]", "local.b", "local.c", "local.d",
		"length(local.list11)"}
	for first := range names {
		scope := m.Alone()
		scope.Value(parse(t, names[first]))
		var got []string
		for _, name := range names {
			got = append(got, show(scope.Value(parse(t, name))))
		}
		if want := "end end ? ? ? ? 2048"; strings.Join(got, " ") != want {
			t.Errorf("after %s they are %v, want %s", names[first], got, want)
		}
	}
}

func TestInstancesPastTheLimitAreCutOff(t *testing.T) {
	for forEach, want := range map[string][2]int{"local.list8": {256, 0}, `concat(local.list8, ["b"])`: {257, 1}} {
		m := open(t, large)
		instances := m.Alone().Instances(parse(t, forEach))
		lastIsKnown := instances[len(instances)-1].Value(parse(t, "each.value")).IsKnown()
		if got := [2]int{len(instances), len(m.Repository.CutOffs.All())}; got != want ||
			lastIsKnown != (want[1] == 0) {
			t.Errorf("%s has %v instances and cut-offs, want %v; the last is known: %t", forEach, got, want,
				lastIsKnown)
		}
	}
}

func TestModuleInstancesPastTheLimitAreCutOff(t *testing.T) {
	call := func(to string) string {
		return chain("list", `["a"]`, "concat(@, @)", 6) + "module \"m\" {\nsource = \"./" + to +
			"\"\nfor_each = local.list6\n}\n"
	}
	files := "-- .git/HEAD --\n-- main.tf --\n" + call("a") + "-- a/main.tf --\n" + call("b") + "-- a/b/main.tf --\n"
	root := open(t, files)
	calls := root.Tree().CallsBelow(root.Alone())
	if !slices.ContainsFunc(calls, func(c env.Call) bool { return c.Module == nil }) ||
		root.Repository.CutOffs.All() == nil {
		t.Errorf("all %d calls are entered, or none is cut off: %v", len(calls), root.Repository.CutOffs.All())
	}
	leaf := open(t, files).Tree().Descendants()[1].Module
	if scopes := leaf.Instances(); len(scopes) > 2001 || leaf.Repository.CutOffs.All() == nil {
		t.Errorf("there are %d scopes; cut off: %v", len(scopes), leaf.Repository.CutOffs.All())
	}
}

// FuzzEvaluate holds any expression to caps far above what the budget allows.
func FuzzEvaluate(f *testing.F) {
	const maxTime, maxAllocated = 30 * time.Second, 1 << 30
	for _, text := range costly {
		f.Add(text)
	}
	f.Add(`try(merge(var.typed, { (local.text2) = lookup(tomap({ a = 1 }), "b", "2") }), ` +
		`local.pair3[0][*].a, !true || 1 < -2)`)
	f.Add(`{ for k, v in zipmap(keys(local.partial), [element(local.list2, 5)]) : ` +
		`lower(k) => tostring(v)... if v != null }`)
	scope := open(f, large+strings.TrimPrefix(definitions, "\n-- main.tf --")).Alone()
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > 2000 {
			t.Skip("the parser has limits of its own")
		}
		expr, diags := hclsyntax.ParseExpression([]byte(text), "fuzz", hcl.InitialPos)
		if diags.HasErrors() {
			t.Skip("it does not parse")
		}
		defer time.AfterFunc(maxTime, func() { panic("still evaluating " + text) }).Stop()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		scope.Value(expr)
		scope.Map(expr)
		scope.PossibleKeys(expr)
		scope.Instances(expr)
		scope.Origin(expr)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > maxAllocated {
			t.Errorf("%d bytes were allocated", after.TotalAlloc-before.TotalAlloc)
		}
	})
}

func TestNestedInstancesShareTheirAllowance(t *testing.T) {
	m := open(t, large)
	forEach, expr := parse(t, "local.list8"), parse(t, "length([for a in local.list5 : a])")
	outer := m.Alone().Instances(forEach)[0]
	inner := outer.Instances(forEach)
	if got := show(outer.Value(expr)) + show(inner[0].Value(expr)); got != "32?" || len(inner) > 129 {
		t.Errorf("the outer and inner instances give %s, and there are %d inner ones", got, len(inner))
	}
}
