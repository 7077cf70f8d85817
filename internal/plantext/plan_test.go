package plantext_test

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/plantext"
)

func recorded(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../fixtures/plans/text/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func replace(pattern, with string) func(string) string {
	return func(text string) string { return regexp.MustCompile("(?m)"+pattern).ReplaceAllString(text, with) }
}

func prefix(start string) func(string) string { return replace("^", start) }

// atlantis moves each resource's marker to the margin.
func atlantis(text string) string {
	return "Ran Plan for dir: `.` workspace: `default`\n\n```diff\n" + replace(`^  ([-+~])`, "$1")(text) +
		"```\n\nPlan: 0 to add, 3 to change, 0 to destroy.\n"
}

// atlantisDiff moves the other markers too, even in a heredoc, and writes ! for ~.
func atlantisDiff(text string) string {
	return replace(`^~`, "!")(replace(`^( +)([-+~] )(.*(?: = | -> |<<|\{|",))`, "$2$1$3")(atlantis(text)))
}

func jsonLog(text string) string {
	var log strings.Builder
	for line := range strings.Lines(text) {
		message, _ := json.Marshal(line)
		log.WriteString(`{"time":"2026-12-29T18:18:16Z", "working-dir":"web", "msg":` + string(message) + "}\n")
	}
	return log.String()
}

const terragrunt = "18:18:16.017 STDOUT [live/web] tofu: "

var forms = map[string]func(string) string{
	"as it is":             prefix(""),
	"CRLF":                 replace("\n", "\r\n"),
	"indented":             prefix("    "),
	"no-break spaces":      replace("  ", "\u00a0 "),
	"trailing spaces":      replace("$", "  "),
	"quoted":               prefix("> "),
	"GitHub Actions":       prefix("2026-11-25T14:26:07.2091344Z "),
	"gh run view":          prefix("plan\tRun tofu plan\t2026-11-25T14:26:07.2091344Z "),
	"GitLab":               prefix("2026-11-25T14:26:07.209134Z 01O "),
	"Jenkins":              prefix("[2026-11-25T14:26:07.209Z] "),
	"Jenkins console":      prefix("14:26:07  "),
	"Terratest":            prefix("TestWeb/plan 2026-11-25T14:26:07Z logger.go:66: "),
	"Terragrunt":           prefix("18:18:16.017 STDOUT terraform: "),
	"Terragrunt unit":      prefix(terragrunt),
	"Terragrunt in CI":     prefix("2026-11-25T14:26:07.2091344Z " + terragrunt),
	"Terragrunt key-value": prefix("time=2026-12-29T18:18:16Z level=stdout prefix=web tf-path=tofu msg="),
	"Terragrunt JSON":      jsonLog,
	"old Terragrunt":       prefix("[/repo/live/web] "),
	"Atlantis":             atlantis,
	"Atlantis diff":        atlantisDiff,
}

func nodes(plan *plantext.Plan) map[string]*plantext.Node {
	byAddress := map[string]*plantext.Node{}
	for _, r := range plan.Resources {
		byAddress[r.Address] = r.Node
	}
	return byAddress
}

func TestEveryFormGivesTheSamePlan(t *testing.T) {
	for _, program := range []string{"tofu", "terraform"} {
		plain, coloured := recorded(t, program+".txt"), recorded(t, program+"-colour.txt")
		want := plantext.Parse(plain)
		if len(want) != 1 || len(want[0].Resources) != 3 || want[0].IsCut || want[0].IsTofu != (program == "tofu") {
			t.Fatalf("%s: the plain text gives %+v", program, want)
		}
		for name, form := range forms {
			texts := []string{form(plain)}
			if !strings.HasPrefix(name, "Atlantis") { // It plans with -no-color.
				texts = append(texts, form(coloured))
			}
			for _, text := range texts {
				if got := plantext.Parse(text); len(got) != 1 || got[0].IsCut || got[0].IsTofu != want[0].IsTofu ||
					!reflect.DeepEqual(nodes(got[0]), nodes(want[0])) {
					t.Errorf("%s, %s: the plan differs", program, name)
				}
			}
		}
	}
}

func TestUnitsThatTakeTurns(t *testing.T) {
	var log strings.Builder
	for line := range strings.Lines(recorded(t, "tofu.txt")) {
		log.WriteString(terragrunt + line + strings.Replace(terragrunt, "web", "db", 1) + line)
	}
	plans := plantext.Parse(log.String())
	if len(plans) != 2 || plans[0].Unit != "live/web" || plans[1].Unit != "live/db" ||
		!plantext.Parse(recorded(t, "tofu.txt"))[0].IsRepeatedBy(plans[1]) {
		t.Errorf("the log gives %+v", plans)
	}
}

func TestAnInstanceThatComesAgainStartsAPlan(t *testing.T) {
	text := recorded(t, "tofu.txt")
	text = text[strings.Index(text, "  # kubernetes"):strings.Index(text, "Plan:")]
	if plans := plantext.Parse(text + text); len(plans) != 2 || !plans[0].IsRepeatedBy(plans[1]) {
		t.Errorf("the text gives %+v", plans)
	}
}

// Wherever a text ends, a resource is either as in the whole text or marked as cut.
func TestCutAnywhere(t *testing.T) {
	text := recorded(t, "terraform.txt")
	whole := plantext.Parse(text)[0]
	for end := strings.Index(text, "  # kubernetes"); end < strings.Index(text, "Plan:"); end += 23 {
		cut := plantext.Parse(text[:end])[0]
		if !cut.IsCut {
			t.Fatalf("the plan counts as whole at byte %d", end)
		}
		for i, r := range cut.Resources {
			if !r.IsCut && !reflect.DeepEqual(r, whole.Resources[i]) {
				t.Fatalf("%s counts as whole at byte %d", r.Address, end)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	text := recorded(f, "tofu.txt")
	start, _, _ := strings.Cut(text, "  # kubernetes_deployment")
	f.Add(start)
	f.Add(atlantisDiff(text))
	f.Add(prefix(terragrunt)(`-/+ resource "a" "b" {
      ~ c = [ # forces replacement
          - { # forces replacement
              - d = "\x00" -> null
            },
        ] -> (known after apply)
      ~ e = 1 -> <<-EOT
        EOT
      + f "g" {}
    }`))
	f.Fuzz(func(t *testing.T, text string) {
		var check func(n *plantext.Node, depth int)
		check = func(n *plantext.Node, depth int) {
			if depth > 66 || n.Form == plantext.Plain && (!json.Valid([]byte(n.Old)) || !json.Valid([]byte(n.New))) {
				t.Fatalf("at depth %d: %+v", depth, n)
			}
			for _, child := range n.Children {
				check(child, depth+1)
			}
		}
		for _, plan := range plantext.Parse(text) {
			for _, r := range plan.Resources {
				check(r.Node, 0)
			}
		}
	})
}

func TestHeredocsThatImitateAPlan(t *testing.T) {
	for _, program := range []string{"tofu", "terraform"} {
		text := recorded(t, "awkward/"+program+".txt")
		want := nodes(plantext.Parse(text)[0])
		for name, form := range forms {
			if got := plantext.Parse(form(text)); len(got) != 1 || got[0].IsCut || len(got[0].Resources) != 6 ||
				!reflect.DeepEqual(nodes(got[0]), want) {
				t.Errorf("%s, %s: the text gives %d plans, or other resources", program, name, len(got))
			}
		}
		for address, r := range want {
			forces := slices.ContainsFunc(r.Children, func(n *plantext.Node) bool { return n.Forces })
			if r.IsCut || forces != strings.HasPrefix(address, "random_pet.") {
				t.Errorf("%s: %s is read as %+v", program, address, r)
			}
		}
	}
}

// Wherever a terminal wraps the lines, a resource is as in the whole text, or the loss is marked.
func TestWrapAnywhere(t *testing.T) {
	text := recorded(t, "awkward/terraform.txt")
	text = text[strings.Index(text, "  # random_pet"):strings.LastIndex(text, "\nPlan:")]
	whole := nodes(plantext.Parse(text)[0])
	for width := 38; width < 80; width++ {
		plans := plantext.Parse(replace(fmt.Sprintf(`^(.{%d})(.)`, width), "$1\n$2")(text))
		if len(plans) != 1 || !plans[0].IsCut && len(plans[0].Resources) != len(whole) {
			t.Fatalf("at width %d, resources come or go unnoticed", width)
		}
		for _, r := range plans[0].Resources {
			if r.Name == "ghost" || !r.IsCut && r.Address != "" && len(r.Children) != len(whole[r.Address].Children) {
				t.Errorf("at width %d, %s is read as %+v", width, r.Address, r.Node)
			}
		}
	}
}

func TestAPasteThatStartsInAHeredoc(t *testing.T) {
	text := recorded(t, "tofu.txt")
	_, text, _ = strings.Cut(text, "<<-EOT\n")
	plans := plantext.Parse(text)
	if len(plans) != 1 || !plans[0].IsCut || len(plans[0].Resources) != 2 {
		t.Errorf("the text gives %+v", plans)
	}
}
