package drift_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/source"
)

func nest(open, inside, end string, depth int) string {
	return strings.Repeat(open, depth) + inside + strings.Repeat(end, depth)
}

func TestSizeLimit(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "plan.json", "")
	if err := os.Truncate("plan.json", planfile.MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := planfile.ReadFile("plan.json"); err == nil || !strings.Contains(err.Error(), "limit of 512 MiB") {
		t.Errorf("the error is %v, want the limit", err)
	}
}

func TestDepthLimits(t *testing.T) {
	stateOf := func(depth int) string {
		return `{"format_version":"1.2","resource_changes":[],"prior_state":{"values":{"root_module":` +
			nest(`{"child_modules":[`, "{}", "]}", depth) + `}}}`
	}
	for _, test := range []struct{ name, plan, want string }{
		{"JSON at the limit", `{"format_version":"1.2","resource_changes":[],"x":` + nest("[", "", "]", 9999) + "}",
			"<nil>"},
		{"JSON past it", `{"format_version":"1.2","resource_changes":[],"x":` + nest("[", "", "]", 10000) + "}",
			"deeper than the limit of 10000"},
		{"modules at the limit", stateOf(64), "<nil>"},
		{"modules past it", stateOf(65), "deeper than the limit of 64"},
	} {
		if _, err := planfile.ReadAll("plan.json", []byte(test.plan)); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s: the error is %v, want %s", test.name, err, test.want)
		}
	}
}

func TestDeepValues(t *testing.T) {
	deep := func(inside string) string { return nest(`{'a':`, inside, "}", 9000) }
	runScenarios(t, propose, []scenario{
		{name: "compared whole past the limit", source: resource("kubernetes_manifest", "manifest = var.m"),
			says: []string{`"(a\.){63}a"\]; to write it`},
			objects: []object{reverted("kubernetes_manifest.x", `{'object':`+deep("1")+`}`,
				`{'object':`+deep("2")+`}`)}},
		{name: "endless module index", source: `module "m" { source = "./" }`,
			says:    []string{"a module address cannot be read"},
			objects: []object{reverted("module.m[1e99999].aws_vpc.x", tags(``), tags(`'k':'VALUE'`))}},
		{name: "endless module address", source: `module "m" { source = "./" }`,
			says:    []string{"a module address cannot be read"},
			objects: []object{reverted(strings.Repeat("module.m.", 1000)+"aws_vpc.x", tags(``), tags(`'k':'VALUE'`))}},
	})
	runScenarios(t, narrow, []scenario{
		{name: "unknown past the limit",
			source:    "variable \"v\" {}\n" + resource("aws_vpc", "tags = { a = var.v }", ignoring("[tags]")),
			variables: `'v':{'value':` + deep("1") + `}`, objects: []object{annotated("aws_vpc.x", `'a':'VALUE'`)},
			changes: narrowToK, says: []string{narrowed, `may also change "a"`}},
	})
}

// FuzzPlan runs both commands on a plan. Whatever it holds, they must not crash,
// every edit must parse, and a plan that is turned down must not be quoted.
func FuzzPlan(f *testing.F) {
	recorded, err := filepath.Glob("../../fixtures/plans/narrow/*.json")
	if err != nil || recorded == nil {
		f.Fatal("the recorded plans are missing", err)
	}
	for _, name := range recorded {
		f.Add([]byte(readFile(f, name)))
	}
	for _, seed := range []object{
		{address: "aws_vpc.x[0]", saved: allTags(`'a':''`, `'d':'1'`), live: allTags(`'k':'1'`, `'k':'1'`),
			planned: allTags(`'a':''`, `'d':'1'`), replace: `['tags','k']`},
		{address: "aws_vpc.x[1]", saved: tags(``), live: tags(`'k':'1'`), planned: `{}`, unknown: `{'tags':true}`,
			plannedMarks: `{'tags':true}`},
		annotated(`module.m["a"].aws_vpc.x`, `'a':'1'`),
		reverted("kubernetes_config_map_v1.settings", `{'metadata':[{'name':'a'}]}`,
			`{'metadata':[{'name':'a','labels':{'k':'1'}},{}],'data':{'j':'{}'}}`),
		reverted("kubernetes_manifest.x", `{'object':{'a':[1]}}`, `{'object':{'a':[2]}}`),
		{address: "helm_release.x", saved: `{'metadata':[{'values':'{}'}]}`,
			live: `{'set':[{'name':'a'}],'metadata':[{'values':'{\'a\':1}'}]}`},
	} {
		f.Add([]byte(writePlan(`'v':{'value':{'a':{'a':1.5}}}`, seed)))
	}
	dir := f.TempDir()
	writeFile(f, filepath.Join(dir, "main.tf"), readFile(f, "../../fixtures/plans/narrow/main.tf")+vpcs+
		resource("kubernetes_manifest")+resource("helm_release")+
		"variable \"v\" {}\nmodule \"m\" {\nsource = \"./child\"\nfor_each = var.v\nv = each.value\n}\n")
	writeFile(f, filepath.Join(dir, "child/main.tf"),
		"variable \"v\" { type = map(string) }\n"+resource("aws_vpc", "tags = var.v", ignoring("[tags]")))
	f.Fuzz(func(t *testing.T, data []byte) {
		if plans, err := planfile.ReadAll("plan.json", data); err != nil || plans[0].Text != nil {
			if strings.Contains(fmt.Sprint(err), "VALUE") {
				t.Fatalf("the error quotes the plan: %v", err)
			}
			return
		}
		t.Chdir(dir)
		for _, do := range []command{propose, narrow} {
			out, err := run(do, drift.Options{AnyValue: true, DeletedKeys: true, Unverified: true}, planOf(data))
			if err != nil {
				return // a plan for another directory
			}
			for _, file := range out.Files {
				if _, err := source.Parse(file.Name, file.After); err != nil {
					t.Fatalf("the edit does not parse: %v\n%s", err, file.After)
				}
			}
		}
	})
}
