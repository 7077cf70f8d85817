package drift_test

import "testing"

func ignoring(entries string) string { return "lifecycle { ignore_changes = " + entries + " }" }

// annotated is a live object with one key that is new since the last apply.
func annotated(address, members string) object {
	return object{address: address, saved: tags(members), live: tags(members + `,'k':'VALUE'`)}
}

const (
	narrowed  = `narrowed tags to .*: "k";`
	swallowed = `hiding a difference in "a",`
	fallback  = "to let a plan find the keys: tfignore remove -w -r aws_vpc.x tags main.tf"
)

var narrowToK = []string{`narrow tags["k"]`}

func TestNarrowEvaluates(t *testing.T) {
	tagged := func(expr string) string { return resource("aws_vpc", "tags = "+expr, ignoring("[tags]")) }
	one := func(members string) []object { return []object{annotated("aws_vpc.x", members)} }
	const variable, secret = "variable \"v\" {}\n", "variable \"v\" { sensitive = true }\n"
	const call = "module \"m\" {\nsource = \"./child\"\nv = var.v\n}\n"
	inChild := []object{annotated("module.m.aws_vpc.x", `'VALUE':'1'`)}
	runScenarios(t, narrow, []scenario{
		{name: "long number", source: variable + tagged("{ a = var.v }"),
			variables: `'v':{'value':12345678901234567891}`,
			objects:   one(`'a':'12345678901234567891'`), changes: narrowToK, says: []string{narrowed}},
		{name: "long number edited", source: variable + tagged("{ a = var.v }"),
			variables: `'v':{'value':9007199254740993}`,
			objects:   one(`'a':'9007199254740992'`), changes: narrowToK, says: []string{narrowed, swallowed}},
		{name: "endless number", source: "variable \"v\" { type = string }\n" + tagged("{ a = var.v }"),
			variables: `'v':{'value':1e999999999}`,
			objects:   one(`'a':'VALUE'`), changes: narrowToK, says: []string{narrowed, `may also change "a"`}},
		{name: "new key", source: tagged(`{ a = "", b = true }`), objects: one(`'b':'true'`), changes: narrowToK,
			says: []string{narrowed, swallowed}},
		{name: "unknown keys", source: tagged("data.x.y.tags"), objects: one(`'a':'VALUE'`),
			says: []string{"^refused: tags stays.*" + fallback}},
		{name: "key like a glob", source: tagged("{}"), objects: one(`'a*':'VALUE'`),
			says: []string{`^refused: tags stays.*"a\*" holds a \*`}},
		{name: "sensitive value", source: secret + tagged("{ a = var.v }"), variables: `'v':{'value':'VALUE1'}`,
			objects: one(`'a':'VALUE2'`), changes: narrowToK, says: []string{narrowed, `may also change "a"`}},
		{name: "sensitive key", source: secret + tagged("{ (var.v) = 2 }"), variables: `'v':{'value':'VALUE'}`,
			objects: one(`'VALUE':'1'`), says: []string{"^refused: tags stays"}},
		{name: "key that is sensitive in a module", source: variable + call, child: secret + tagged("{ (var.v) = 2 }"),
			variables: `'v':{'value':'VALUE'}`, objects: inChild, says: []string{"^refused: tags stays"}},
		{name: "key that is sensitive in the caller", source: secret + call,
			child:     variable + tagged("{ (var.v) = 2 }"),
			variables: `'v':{'value':'VALUE'}`, objects: inChild, says: []string{"^refused: tags stays"}},
		{name: "key that was sensitive", source: tagged("{}"), says: []string{"^refused: tags stays.*sensitive"},
			objects: []object{{address: "aws_vpc.x", saved: tags(``), live: tags(`'VALUE':'1'`),
				liveMarks: `{'tags':true}`}}},
	})
}

func TestNarrowLists(t *testing.T) {
	configMap := func(entries string) string {
		return resource("kubernetes_config_map_v1", `metadata { annotations = { a = "new" } }`, ignoring(entries))
	}
	objects := []object{{address: "kubernetes_config_map_v1.x", saved: `{}`,
		live: `{'metadata':[{'annotations':{'a':'VALUE','k':'VALUE'}}]}`}}
	const whole, broad = "metadata[0].annotations", `stays, because it ignores more than one map.*to let a plan find`
	changes := []string{"narrow " + whole + `["k"]`}
	runScenarios(t, narrow, []scenario{
		{name: "configured key has its own entry", source: configMap("[" + whole + ", " + whole + `["a"]]`),
			objects: objects, changes: changes, says: []string{"narrowed"}},
		{name: "outsider's key has its own entry", source: configMap("[" + whole + ", " + whole + `["k"]]`),
			objects: objects,
			changes: []string{"remove " + whole}, says: []string{"narrowed", swallowed}},
		{name: "twice", source: configMap("[" + whole + ", " + whole + "]"), objects: objects,
			changes: append(changes, "remove "+whole), says: []string{"narrowed", swallowed, "narrowed", swallowed}},
		{name: "covered", source: configMap("[" + whole + ", metadata]"), objects: objects,
			says: []string{"metadata covers it too", broad}},
		{name: "covered by a slip", source: configMap("[" + whole + `, metadata["name"]]`), objects: objects,
			says: []string{"covers it too", broad}},
		{name: "all", source: configMap("all"), objects: objects, says: []string{"all " + broad}},
		{name: "no map", source: configMap("[metadata[0].name]"), objects: objects},
	})
}

func TestNarrowOverSiblings(t *testing.T) {
	source := resource("aws_vpc", `for_each = { p = { a = 1 }, q = { a = 1, b = 1 }, r = { k = 1 } }`,
		"tags = each.value", ignoring("[tags]"))
	first := annotated(`aws_vpc.x["p"]`, `'a':'1'`)
	conflict := []string{`^refused: .*"k" is an outsider's key in one instance and configured in aws_vpc.x\["r"\]`}
	runScenarios(t, narrow, []scenario{
		{name: "keys of both", source: source,
			objects: []object{first, {address: `aws_vpc.x["q"]`, live: tags(`'a':'1','b':'1','l':'VALUE'`)}},
			changes: append(narrowToK, `narrow tags["l"]`), says: []string{`"k", "l"`}},
		{name: "created", source: source,
			objects: []object{first, {address: `aws_vpc.x["q"]`, planned: tags(`'a':'1','b':'1'`)}}, changes: narrowToK,
			says: []string{narrowed}},
		{name: "configures the key", source: source,
			objects: []object{first, {address: `aws_vpc.x["r"]`, live: tags(`'k':'1'`)}}, says: conflict},
		{name: "created with the key", source: source,
			objects: []object{first, {address: `aws_vpc.x["r"]`, planned: tags(`'k':'1'`)}}, says: conflict},
	})
}

func TestNarrowDefaultTags(t *testing.T) {
	provider := func(alias, tags string) string {
		return "provider \"aws\" {\n" + alias + "\ndefault_tags { tags = " + tags + " }\n}\n"
	}
	call := func(line string) string { return "module \"m\" {\nsource = \"./child\"\n" + line + "\n}\n" }
	root, untagged := provider("", `{ a = "new" }`), resource("aws_vpc", ignoring("[tags]"))
	one, inChild := []object{annotated("aws_vpc.x", `'a':'VALUE'`)},
		[]object{annotated("module.m.aws_vpc.x", `'a':'VALUE'`)}
	says := []string{narrowed, swallowed}
	runScenarios(t, narrow, []scenario{
		{name: "own provider", source: root + untagged, objects: one, changes: narrowToK, says: says},
		{name: "inherited", source: root + call(""), child: untagged, objects: inChild, changes: narrowToK, says: says},
		{name: "empty block in between", source: root + call(""), child: "provider \"aws\" {}\n" + untagged,
			objects: inChild, changes: narrowToK, says: says},
		{name: "inherited under another name", source: root + call(""), objects: inChild, changes: narrowToK,
			says: says,
			child: "terraform {\nrequired_providers { amazon = { source = \"hashicorp/aws\" } }\n}\n" +
				resource("aws_vpc", "provider = amazon", ignoring("[tags]"))},
		{name: "passed", source: provider("", "{}") + provider(`alias = "east"`, `{ a = "new" }`) +
			call("providers = { aws = aws.east }"),
			child: untagged, objects: inChild, changes: narrowToK, says: says},
		{name: "unknown", source: provider("", "data.x.y.tags") + untagged, objects: one,
			says: []string{"default_tags cannot be worked out"}},
		{name: "removed from the configuration", source: untagged, changes: narrowToK, says: says,
			objects: []object{{address: "aws_vpc.x", saved: allTags(``, `'a':'VALUE'`),
				live: allTags(`'a':'VALUE','k':'VALUE'`, `'a':'VALUE','k':'VALUE'`)}}},
		{name: "on volumes", source: root + resource("aws_instance", ignoring("[volume_tags]")),
			changes: []string{`narrow volume_tags["k"]`}, says: []string{"narrowed", swallowed},
			objects: []object{{address: "aws_instance.x", saved: allTags(``, `'a':'VALUE'`),
				live: `{'volume_tags':{'a':'VALUE','k':'VALUE'}}`}}},
	})
}

func TestNarrowMergedTags(t *testing.T) {
	with := func(entries string) string { return resource("aws_vpc", `tags = { a = "1" }`, ignoring(entries)) }
	one := []object{annotated("aws_vpc.x", `'a':'1'`)}
	const removed = "is removed too, since it would keep your own edits to tags from arriving"
	runScenarios(t, narrow, []scenario{
		{name: "after tags", source: with("[tags, tags_all]"), objects: one,
			changes: append(narrowToK, "remove tags_all"), says: []string{narrowed, removed}},
		{name: "one key, before tags", source: with(`[tags_all["k"], tags]`), objects: one,
			changes: []string{`remove tags_all["k"]`, narrowToK[0]}, says: []string{narrowed, removed}},
		{name: "alone", source: with("[tags_all]"), objects: one, changes: narrowToK,
			says: []string{`narrowed tags_all to .*"k"`}},
		{name: "beside the key", source: with(`[tags["k"], tags_all]`), objects: one,
			changes: []string{"remove tags_all"}, says: []string{"narrowed tags_all"}},
		{name: "tags must stay", source: resource("aws_vpc", "tags = data.x.y.z", ignoring("[tags, tags_all]")),
			objects: one,
			says:    []string{"^refused: tags stays", "tags_all stays for as long as tags does"}},
	})
}
