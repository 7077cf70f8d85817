package drift_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/report"
)

const countLine = "        # (1 unchanged attribute hidden)\n"

// printedPlan indents lines as Terraform does, by their brackets. They are given with | between them.
func printedPlan(resourceType, lines string) string {
	text, depth := fmt.Sprintf("  # %s.x will be updated in-place\n  ~ resource %[1]q \"x\" {\n", resourceType), 2
	for line := range strings.SplitSeq(lines, "|") {
		if strings.ContainsAny(line[:1], "}])") {
			depth--
		}
		indent := 4 * depth
		if strings.ContainsAny(line[:1], "~+-") {
			indent -= 2
		}
		if text += strings.Repeat(" ", indent) + line + "\n"; strings.ContainsAny(line[len(line)-1:], "{[(") {
			depth++
		}
	}
	return text + countLine + "    }\n"
}

func container(name string) string { return "container {\nname = " + name + "\n}\n" }

func TestTextProvesOrListsPositions(t *testing.T) {
	const (
		image   = `~ container {|~ image = "1" -> "2"|name = "app"|}`
		oneMore = "|# (1 unchanged block hidden)"
		dynamic = "dynamic \"container\" {\nfor_each = var.more\ncontent {\nname = container.key\n}\n}\n"
		both    = "spec[0].container[?].image: spec[0].container[0].image spec[0].container[1].image"
		misfit  = "spec[0].container: not shown"
	)
	app, proxy := container(`"app"`), container(`"proxy"`)
	withArgs, anyArgs := container(`"app"`+"\n"+`args = ["a", "b", "c"]`), container("\"app\"\nargs = var.args")
	inApp := func(lines string) string { return `~ container {|name = "app"|` + lines + "|}" }
	for name, test := range map[string]struct{ source, text, want string }{
		"by name":             {proxy + app, image + oneMore, "spec[0].container[1].image"},
		"by a local":          {container("local.proxy") + app, image + oneMore, "spec[0].container[1].image"},
		"by the source count": {container("var.name"), image + oneMore, "spec[0].container[0].image"},
		"by nothing hidden":   {dynamic, image, "spec[0].container[0].image"},
		"by a default":        {container("var.name") + app, image + oneMore, both},
		"beside a dynamic":    {app + dynamic, image + oneMore, both},
		"twins":               {app + app, image + oneMore, both},
		"an ignored name": {proxy + app + "}\nlifecycle {\nignore_changes = [spec[0].container[0].name]\n",
			image + oneMore, both},
		"another name":        {proxy, image, misfit},
		"a count left out":    {container("var.name") + container("var.name"), image, misfit},
		"a line left out":     {dynamic, "...|" + image, "spec[0].container[?].image: not shown"},
		"a parent left out":   {app, `...|    ~ host_network = true -> false`, "spec[0]: not shown"},
		"counts filtered out": {dynamic, image, "spec[0].container[?].image: not shown"},
		"a list's counts filtered out": {anyArgs, inApp(`~ args = [|"c",|~ "d" -> "e",|]`),
			"spec[0].container[0].args: not shown"},
		"Terraform 0.13, counts filtered out": {dynamic, "host_network = true|" + image,
			"spec[0].container[0].image"},
		"an added element": {app, `- container {|- name = "mesh" -> null|}` + oneMore, "spec[0].container"},
		"a plain list": {anyArgs,
			inApp(`~ args = [|# (2 unchanged elements hidden)|"c",|- "d",|+ "e",|]`),
			"spec[0].container[0].args[3]"},
		"an emptied element": {anyArgs, inApp(`~ args = [|"a",|~ "b" -> null,|"c",|]`),
			"spec[0].container[0].args[1]"},
		"a list that fits the source": {withArgs, inApp(`~ args = [|"a",|"b",|~ "d" -> "c",|]`),
			"spec[0].container[0].args[2]"},
		"a list with lines left out": {withArgs, inApp(`~ args = [|~ "d" -> "c",|]`),
			"spec[0].container[0].args: not shown"},
		"a list that the source has shortened": {withArgs, inApp(`~ args = [|"a",|"a",|"b",|~ "d" -> "c",|]`),
			"spec[0].container[0].args: not shown"},
		"a shifted list": {anyArgs, inApp(`~ args = [|- "a",|"b",|# (1 unchanged element hidden)|"d",|+ "e",|]`),
			"spec[0].container[0].args: not shown"},
		"a vast list": {anyArgs, inApp(`~ args = [|# (999999999 unchanged elements hidden)|"c",|~ "d" -> "e",|]`),
			"spec[0].container[0].args: not shown"},
		"a sensitive block": {app, "~ container {|# At least one attribute in this block is (or was) sensitive,|}",
			"spec[0].container[0]: not shown"},
		"only sensitivity": {app, inApp("# after applying this change. The value is unchanged.|" +
			"~ image = (sensitive value)|~ tty = true -> false"), "spec[0].container[0].tty"},
		"a name that no schema has": {app, "~ novelty = 1 -> 2", "spec[0].novelty: not shown"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeFile(t, "main.tf", "variable \"name\" { default = \"proxy\" }\nlocals { proxy = \"proxy\" }\n"+
				resource("kubernetes_pod_v1", "spec {", test.source, "}"))
			text := printedPlan("kubernetes_pod_v1", "~ spec {|"+test.text+"|}")
			if strings.HasSuffix(name, "counts filtered out") {
				text = strings.Replace(text, countLine, "", 1)
			}
			out, err := run(propose, drift.Options{}, planOf([]byte(text)))
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, left := range out.Remaining {
				switch {
				case left.Command != "":
					got = append(got, left.Path)
				case left.Candidates != nil:
					got = append(got, left.Path+": "+strings.Join(left.Candidates, " "))
				default:
					got = append(got, left.Path+": not shown")
				}
			}
			if strings.Join(got, "; ") != test.want || len(out.Changes) > 0 {
				t.Errorf("got %q and %d changes, want %q, from:\n%s", got, len(out.Changes), test.want, text)
			}
		})
	}
}

func TestTextTakesNoEdit(t *testing.T) {
	const stamp = `"kubectl.kubernetes.io/restartedAt"`
	asked := drift.Options{DeletedKeys: true}
	for name, test := range map[string]struct {
		repeat, annotations, line string
		options                   drift.Options
		isTaken                   bool
	}{
		"a stamp":                    {"", "{}", "- " + stamp + ` = "1" -> null`, drift.Options{}, true},
		"a stamp that is set":        {"", "var.set", "~ " + stamp + ` = "1" -> "2"`, asked, false},
		"a stamp that is added":      {"", "var.set", "+ " + stamp + ` = "2"`, asked, false},
		"a stamp, cut":               {"", "{}", "- " + stamp + ` = "1" -> null|...`, asked, false},
		"an edit as a diff":          {"", "var.set", "- " + stamp + ` = "1"|+ ` + stamp + ` = "2"`, asked, false},
		"an edit, mismarked":         {"", "var.set", "- " + stamp + ` = "1" -> "2"|- "a" = "1"`, asked, false},
		"a stamp that is emptied":    {"", "var.set", "~ " + stamp + ` = "1" -> null`, asked, false},
		"JSON that is emptied":       {"", "var.set", `~ "a" = jsonencode(|{|- b = 1|}|) -> null`, asked, false},
		"an empty key that is added": {"", "var.set", `+ "a" = null`, asked, false},
		"an empty key on request":    {"", "var.set", `- "a" = null`, asked, true},
		"a key":                      {"", "{}", `- "a" = "1" -> null`, drift.Options{}, false},
		"a key on request":           {"", "var.set", `- "a" = "1" -> null`, asked, true},
		"a sibling's key": {"for_each = { x = {}, y = { a = 1 } }", "each.value", `- "a" = "1" -> null`, asked,
			false},
		"unknown siblings": {"for_each = var.set", "each.value", `- "a" = "1" -> null`, asked, false},
		"known siblings": {"for_each = { x = {}, y = { b = 1 } }", "each.value", `- "a" = "1" -> null`, asked,
			true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeFile(t, "main.tf", "variable \"set\" {}\n"+resource("kubernetes_deployment_v1", test.repeat,
				"spec {\ntemplate {\nmetadata {\nannotations = "+test.annotations+"\n}\n}\n}"))
			out, err := run(propose, test.options, planOf([]byte(printedPlan("kubernetes_deployment_v1",
				"~ spec {|~ template {|~ metadata {|~ annotations = {|"+test.line+"|}|}|}|}"))))
			if err != nil || (len(out.Changes) == 1) != test.isTaken || len(out.Taken)+len(out.Remaining) != 1 {
				t.Errorf("took %+v and left %+v, with the error %v", out.Taken, out.Remaining, err)
			}
		})
	}
}

func TestTextShowsNoValueAtThePrompt(t *testing.T) {
	t.Chdir("../../fixtures/plans/text")
	asked := 0
	ask := func(taken outcome.Taken, left *outcome.Remaining) (bool, error) {
		if asked++; strings.Contains(fmt.Sprint(taken, left), "VALUE") {
			t.Errorf("the question about %s holds a value", taken.Path)
		}
		return false, nil
	}
	if _, err := run(propose, drift.Options{Ask: ask}, planOf([]byte(readFile(t, "tofu.txt")))); err != nil ||
		asked != 9 {
		t.Errorf("%d questions were asked, with the error %v", asked, err)
	}
}

func TestTextKnowsWhatTheProviderFillsIn(t *testing.T) {
	for argument, want := range map[string]int{"insecure_value": 0, "value": 1} {
		t.Chdir(t.TempDir())
		writeFile(t, "main.tf", resource("aws_ssm_parameter", argument+` = "a"`))
		out, err := run(propose, drift.Options{Presets: []string{"aws-secret-value"}},
			planOf([]byte(printedPlan("aws_ssm_parameter", "+ value = (sensitive value)"))))
		if err != nil || len(out.Changes) != want {
			t.Errorf("with %s set, the changes are %v, and the error is %v", argument, out.Changes, err)
		}
	}
}

// FuzzText goes on from the parser to the judgement, with and without the source.
func FuzzText(f *testing.F) {
	f.Add(readFile(f, "../../fixtures/plans/text/tofu.txt"))
	f.Add(printedPlan("aws_autoscaling_group", `- tag {|- key = "a" -> null|}|~ load_balancers = [|+ "b",|]`))
	f.Add(printedPlan("aws_vpc", `~ tags = {|- "a" = "b"|} -> (known after apply)|~ tags_all = {|+ "c" = "d"|}`))
	f.Add(printedPlan("kubernetes_manifest", `~ object = {|~ a = [|~ {|~ b = 1 -> 2 # forces replacement|},|]|}`))
	f.Add(printedPlan("unknown_type", `~ a = jsonencode(|)|~ b {|~ c = (sensitive value)|}`))
	dir := f.TempDir()
	writeFile(f, filepath.Join(dir, "main.tf"), readFile(f, "../../fixtures/plans/text/main.tf"))
	f.Fuzz(func(t *testing.T, text string) {
		t.Chdir(dir)
		out, _ := run(propose, drift.Options{}, planOf([]byte(text)))
		for _, each := range out.Taken {
			if each.Preset == "" {
				t.Errorf("%+v was taken unasked", each)
			}
		}
	})
}

// BenchmarkFromText repeats a recorded deployment. It also reports the heap that the loaded plan holds.
func BenchmarkFromText(b *testing.B) {
	between := func(name, from, to string) string {
		text := readFile(b, "../../fixtures/plans/text/"+name)
		return text[strings.Index(text, from):strings.Index(text, to)]
	}
	text := between("tofu.txt", "  # kubernetes_deployment", "  # kubernetes_secret")
	source := between("main.tf", "resource", `resource "kubernetes_config_map`)
	for _, resources := range []int{1000, 10000} {
		b.Run(fmt.Sprint(resources), func(b *testing.B) {
			b.Chdir(b.TempDir())
			var plan, file strings.Builder
			for i := range resources {
				rename := strings.NewReplacer(`.web `, fmt.Sprintf(`.web%d `, i), `"web" {`,
					fmt.Sprintf(`"web%d" {`, i))
				plan.WriteString(rename.Replace(text))
				if file.WriteString(rename.Replace(source)); i%50 == 49 {
					writeFile(b, fmt.Sprintf("%d.tf", i), file.String())
					file.Reset()
				}
			}
			data := []byte(plan.String())
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				out, err := run(propose, drift.Options{}, planOf(data))
				if err != nil || len(out.Changes) != resources || report.Palette(false).Closing(out.result()) == "" {
					b.Fatalf("%d entries were proposed, with the error %v", len(out.Changes), err)
				}
			}
			plans, _ := load(planOf(data))
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			runtime.KeepAlive(plans)
			b.ReportMetric(float64(stats.HeapAlloc)/(1<<20), "MiB-held")
		})
	}
}

func TestTextLeavesAKeyThatDefaultTagsMaySet(t *testing.T) {
	for key, changes := range map[string]int{"team": 0, "other": 1} {
		t.Chdir(t.TempDir())
		writeFile(t, "main.tf", "provider \"aws\" {\ndefault_tags {\ntags = { team = 1 }\n}\n}\n"+resource("aws_vpc"))
		text := printedPlan("aws_vpc", `~ tags = {|- "`+key+`" = "1" -> null|}`)
		out, err := run(propose, deletedKeys, planOf([]byte(text)))
		if err != nil || len(out.Changes) != changes {
			t.Errorf("%s gives the changes %+v and the error %v", key, out.Changes, err)
		}
	}
}
