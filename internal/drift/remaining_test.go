package drift_test

import (
	"maps"
	"slices"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tfignore/tfignore/internal/drift"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/plan"
	"github.com/tfignore/tfignore/internal/planfile"
)

func TestCauses(t *testing.T) {
	ami := func(address string) []object {
		return []object{{address: address, live: "{'ami':'VALUE1'}", planned: "{'ami':'VALUE2'}", replace: "['ami']"}}
	}
	instance := func(expr string) string { return resource("aws_instance", "ami = "+expr) }
	one, moves, edit := ami("aws_instance.x"), []string{"unstable! ami"}, []string{"configuration! ami"}
	const locals = "locals {\nall = { ami = data.aws_ami.a.id, fixed = \"a\" }\nstamp = { At = timestamp() }\n}\n"
	unknownTags := []object{{address: "aws_vpc.x", live: tags("'At':'VALUE','Name':'VALUE'"), planned: "{}",
		unknown: "{'tags':true}"}}
	runScenarios(t, propose, []scenario{
		{name: "through a local", source: locals + instance("local.all.ami"), objects: one, left: moves},
		{name: "beside one in a local", source: locals + instance("local.all.fixed"), objects: one, left: edit},
		{name: "through an argument", source: "module \"m\" {\nsource = \"./child\"\nv = data.aws_ami.a.id\n}\n",
			child: "variable \"v\" {}\n" + instance("var.v"), objects: ami("module.m.aws_instance.x"), left: moves},
		{name: "through an output", source: "module \"m\" { source = \"./child\" }\n" + instance("module.m.id"),
			child: "output \"id\" { value = uuid() }", objects: one, left: moves},
		{name: "a data source that restates the configuration", source: instance("data.template_file.a.rendered"),
			objects: one, left: edit},
		{name: "locals in a cycle", source: "locals { a = local.a }\n" + instance("local.a"), objects: one, left: edit},
		{name: "one key of a merged map, beside an edit",
			source:  locals + resource("aws_vpc", "tags = merge(local.stamp, { Name = \"new\" })"),
			objects: unknownTags, left: []string{`unstable tags["At"]`, `configuration tags["Name"]`}},
		{name: "another resource's result", source: resource("aws_vpc", "tags = aws_vpc.y.tags"), objects: unknownTags,
			left: []string{"unclear tags"}, says: []string{noRefresh}},
		{name: "null to zero after an import", source: resource("aws_vpc"),
			left: []string{"configuration! ipv4_netmask_length"},
			objects: []object{{address: "aws_vpc.x", live: "{'ipv4_netmask_length':null}",
				planned: "{'ipv4_netmask_length':0}", replace: "['ipv4_netmask_length']"}}},
		{name: "drift in a replacement", source: instance("var.a"), options: everything,
			left: []string{"configuration! ami", `outside tags["k"]`},
			objects: []object{{address: "aws_instance.x", replace: "['ami']",
				saved: "{'ami':'VALUE1'}", live: "{'ami':'VALUE1','tags':{'k':'VALUE'}}",
				planned: "{'ami':'VALUE2'}"}}},
		{name: "a new default tag", source: vpc, left: []string{"configuration tags_all"}, says: []string{noRefresh},
			objects: []object{{address: "aws_vpc.x", live: allTags("", ""), planned: allTags("", "'VALUE':'1'")}}},
		{name: "no argument differs", source: vpc, left: []string{"unclear"}, says: []string{noRefresh},
			objects: []object{{address: "aws_vpc.x", live: "{'arn':'VALUE'}", planned: "{}", unknown: "{'arn':true}"}}},
	})
}

func TestUnwrittenBlocks(t *testing.T) {
	pod := func(inside string) string { return "{'spec':[{" + inside + "}]}" }
	added := []object{reverted("kubernetes_pod_v1.x", pod("'toleration':[]"), pod("'toleration':[{'key':'VALUE'}]"))}
	source := resource("kubernetes_pod_v1", "spec {}")
	runScenarios(t, propose, []scenario{
		{name: "left", source: source, objects: added,
			says: []string{"the configuration never writes it.*--any-value"}},
		{name: "taken", source: source, objects: added, options: anyValue, changes: []string{"add spec[0].toleration"},
			says: []string{"was added outside"}},
		{name: "dynamic",
			source:  resource("kubernetes_pod_v1", "spec {", `dynamic "toleration" {`, "content {}", "}", "}"),
			objects: added, options: anyValue, says: []string{"hides your own edits"}},
	})
}

func TestRivals(t *testing.T) {
	source := resource("aws_security_group", "ingress {}") + resource("aws_security_group_rule")
	group := func(rules string) string { return "{'id':'VALUE','ingress':[{'to_port':1}" + rules + "]}" }
	with := func(rule, rules string) []object {
		return []object{reverted("aws_security_group.x", group(""), group(rules)),
			{address: "aws_security_group_rule.x", live: rule}}
	}
	const own, second = "{'security_group_id':'VALUE','type':'ingress'}", ",{'to_port':2}"
	outsider := []string{"changed outside"}
	runScenarios(t, propose, []scenario{
		{name: "the rule accounts for it", source: source, objects: with(own, second),
			left: []string{"configuration ingress"}},
		{name: "an outsider adds one more", source: source, objects: with(own, second+",{'to_port':3}"),
			says: outsider},
		{name: "another group's rule", source: source,
			objects: with("{'security_group_id':'VALUE2','type':'ingress'}", second), says: outsider},
		{name: "the other direction", source: source,
			objects: with("{'security_group_id':'VALUE','type':'egress'}", second), says: outsider},
	})
}

func TestShiftedPositions(t *testing.T) {
	source := resource("kubernetes_pod_v1", "spec {", "container {}", "container {}", "}",
		ignoring("[spec[0].container[0].image, metadata[0].labels[\"k\"]]"))
	pod := func(name, first, second string) string {
		return "{'metadata':[{'name':'" + name + "'}],'spec':[{'container':[{'name':'" + first + "'},{'name':'" +
			second + "'}]}]}"
	}
	to := func(planned string) []object {
		return []object{{address: "kubernetes_pod_v1.x", live: pod("a", "VALUE1", "VALUE2"), planned: planned}}
	}
	const warning = `warning: spec\[0\].container\[0\].image is ignored by position`
	swapped := to(pod("a", "VALUE2", "VALUE1"))
	runScenarios(t, propose, []scenario{
		{name: "swapped", source: source, objects: swapped, says: []string{warning, noRefresh}},
		{name: "other names change", source: source, objects: to(pod("b", "VALUE1", "VALUE3")),
			says: []string{noRefresh}},
	})
	runScenarios(t, narrow, []scenario{{name: "narrow", source: source, objects: swapped, says: []string{warning}}})
}

func TestNarrowAdviceForInjectedElements(t *testing.T) {
	with := func(entry string) string {
		return resource("kubernetes_pod_v1", "spec {", "container {}", "}", ignoring(entry))
	}
	injected := []object{{address: "kubernetes_pod_v1.x", saved: "{}", live: "{'spec':[{'container':[{},{}]}]}"}}
	runScenarios(t, narrow, []scenario{
		{name: "broader", source: with("all"), objects: injected,
			says: []string{`tfignore narrow --from-parent .* -e 'spec\[0\].container' main.tf`}},
		{name: "smallest", source: with("[spec[0].container]"), objects: injected, says: []string{"keep it"}},
	})
}

func TestUTF16(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "main.tf", vpc)
	planned := writePlan("", reverted("aws_vpc.x", tags(""), tags("'ключ':'VALUE'")))
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(planned + "\r\n")
		if err != nil {
			t.Fatal(err)
		}
		writeFile(t, "plan.json", text)
		out, err := run(propose, drift.Options{},
			plan.Source{Name: "plan.json", Read: func() ([]byte, error) { return planfile.ReadFile("plan.json") }})
		if err != nil || len(out.Changes) != 1 || out.Changes[0].Entry != `tags["ключ"]` {
			t.Errorf("%v: the result is %+v, %v", order, out.Outcome, err)
		}
	}
}

func TestProposalsCanBeTracedAndStruck(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "main.tf", vpcs)
	given := planOf([]byte(writePlan("", reverted("aws_vpc.x[0]", tags(""), tags("'k':'VALUE'")),
		object{address: "aws_vpc.x[1]", live: tags("'VALUE':'1'"), planned: tags(""), liveMarks: "{'tags':true}"})))
	given.Environment = env.At(".")
	want := []plan.Difference{
		{Env: given.Environment, Instance: "aws_vpc.x[0]", Name: "aws_vpc.x[0]", Block: "aws_vpc.x", Path: `tags["k"]`,
			Action: planfile.Updated, Cause: outcome.Outside, DeletesKey: true},
		{Env: given.Environment, Instance: "aws_vpc.x[1]", Name: "aws_vpc.x[1]", Block: "aws_vpc.x",
			Path: "tags[(sensitive)]", Action: planfile.Updated, Cause: outcome.Configuration, DeletesKey: true},
	}
	plans, err := load(given)
	if err != nil {
		t.Fatal(err)
	}
	if got := plans.Differences(); !slices.Equal(got, want) {
		t.Errorf("the differences are %+v", got)
	}
	first, err := run(propose, drift.Options{}, given)
	proposals := slices.Collect(maps.Keys(first.Hides))
	if err != nil || len(proposals) != 1 || !slices.Equal(first.Hides[proposals[0]], want[:1]) {
		t.Fatalf("the proposals hide %+v, %v", first.Hides, err)
	}
	second, err := run(propose, drift.Options{Struck: map[drift.Choice]string{proposals[0]: "it does not work"}}, given)
	if err != nil {
		t.Fatal(err)
	}
	scenario{says: []string{`tags\["k"\] gets no entry: it does not work`, "sensitive"}}.check(t, second)
}
