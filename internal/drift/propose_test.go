package drift_test

import (
	"fmt"
	"testing"

	"github.com/tfignore/tfignore/internal/drift"
)

var (
	propose     = drift.Propose
	anyValue    = drift.Options{AnyValue: true}
	deletedKeys = drift.Options{DeletedKeys: true}
	everything  = drift.Options{AnyValue: true, DeletedKeys: true}

	vpc  = resource("aws_vpc", "tags = var.tags")
	vpcs = resource("aws_vpc", "count = 2", "tags = var.tags[count.index]")
)

const (
	noRefresh = "also how a plan made with -refresh=false looks"
	onTop     = "changed both outside and in the configuration"
	intrusion = "could hide an intrusion"
)

// reverted is an object that only an outsider has changed.
func reverted(address, configured, live string) object {
	return object{address: address, saved: configured, live: live, planned: configured}
}

func TestProposeMapKeys(t *testing.T) {
	one := func(saved, live, planned string) []object {
		return []object{{address: "aws_vpc.x", saved: tags(saved), live: tags(live), planned: tags(planned)}}
	}
	addK := []string{`add tags["k"]`}
	runScenarios(t, propose, []scenario{
		{name: "added", source: vpc, objects: one(``, `'k':'VALUE'`, ``), changes: addK,
			says: []string{"was added outside"}},
		{name: "added with an empty value", source: vpc, objects: one(``, `'k':''`, ``), changes: addK,
			says: []string{"was added outside"}},
		{name: "added beside an edit", source: vpc,
			objects: one(`'e':'VALUE1'`, `'e':'VALUE1','k':'VALUE'`, `'e':'VALUE2'`),
			changes: addK, says: []string{"was added outside"}},
		{name: "added by both", source: vpc, objects: one(``, `'k':'VALUE1'`, `'k':'VALUE2'`), options: everything,
			says: []string{onTop}},
		{name: "changed", source: vpc, objects: one(`'k':'VALUE1'`, `'k':'VALUE2'`, `'k':'VALUE1'`),
			says: []string{intrusion}},
		{name: "changed and accepted", source: vpc, objects: one(`'k':'VALUE1'`, `'k':'VALUE2'`, `'k':'VALUE1'`),
			options: anyValue,
			changes: addK, says: []string{"changed outside"}},
		{name: "changed by both", source: vpc, objects: one(`'k':'VALUE1'`, `'k':'VALUE2'`, `'k':''`),
			options: everything, says: []string{onTop}},
		{name: "empty value removed", source: vpc, objects: one(`'k':''`, ``, `'k':''`),
			says: []string{`tags\["k"\].*` + intrusion}},
		{name: "saved", source: vpc, objects: one(`'k':'VALUE'`, `'k':'VALUE'`, ``), options: anyValue,
			says: []string{"--deleted-keys ignores", noRefresh}},
		{name: "key like a glob", source: vpc, objects: one(``, `'k*':'VALUE'`, ``),
			says: []string{`not ignored: tags\["k\*"\].*glob`}},
		{name: "under an unknown map", source: vpc, options: everything,
			objects: []object{{address: "aws_vpc.x", saved: tags(``), live: tags(`'k':''`), planned: `{}`,
				unknown: `{'tags':true}`}},
			says: []string{`tags\["k"\] changed outside, but .* known only after apply.*tfignore add -w -r aws_vpc.x`}},
		{name: "under an unknown value", source: vpc, options: everything,
			objects: []object{{address: "aws_vpc.x", saved: tags(`'k':'VALUE1'`), live: tags(`'k':'VALUE2'`),
				planned: tags(``), unknown: `{'tags':{'k':true}}`}},
			says: []string{`tags\["k"\] changed outside, but .* known only after apply`}},
	})
}

func TestProposeDefaultTags(t *testing.T) {
	one := func(saved, live, planned string) []object {
		return []object{{address: "aws_vpc.x", saved: saved, live: live, planned: planned}}
	}
	none, first, second := allTags(``, ``), allTags(``, `'k':'VALUE1'`), allTags(``, `'k':'VALUE2'`)
	// The provider moves a tag into tags once it no longer equals a default.
	ownFirst, ownThird := allTags(`'k':'VALUE1'`, `'k':'VALUE1'`), allTags(`'k':'VALUE3'`, `'k':'VALUE3'`)
	runScenarios(t, propose, []scenario{
		{name: "an outsider's tag", source: vpc, objects: one(none, ownFirst, none), changes: []string{`add tags["k"]`},
			says: []string{"was added outside"}},
		{name: "removed from the configuration", source: vpc, objects: one(first, ownFirst, none), options: everything},
		{name: "edited in the configuration", source: vpc, objects: one(first, ownFirst, second), options: everything},
		{name: "override removed", source: vpc, objects: one("", ownThird, first), options: everything,
			says: []string{noRefresh}},
		{name: "changed outside", source: vpc, objects: one(first, ownThird, first), says: []string{intrusion}},
		{name: "changed by both", source: vpc, objects: one(first, ownThird, second), options: everything,
			says: []string{onTop}},
		{name: "deleted outside", source: vpc, objects: one(first, none, first), options: everything,
			says: []string{`tags\["k"\] is one of the provider's default_tags`}},
		{name: "removed from volumes", source: resource("aws_instance", "volume_tags = {}", "root_block_device {}"),
			options: everything,
			objects: []object{{address: "aws_instance.x",
				saved: `{'tags_all':{'k':'VALUE'},'volume_tags':{},'root_block_device':[` +
					allTags(``, `'k':'VALUE'`) + `]}`,
				live: `{'tags_all':{'k':'VALUE'},'tags':{'k':'VALUE'},'volume_tags':{'k':'VALUE'},` +
					`'root_block_device':[` + allTags(`'k':'VALUE'`, `'k':'VALUE'`) + `]}`,
				planned: `{'tags_all':{},'volume_tags':{},'root_block_device':[` + none + `]}`}}},
	})
}

func TestProposeOverSiblings(t *testing.T) {
	const sibling = "aws_vpc.x[1]"
	added, own := reverted("aws_vpc.x[0]", tags(``), tags(`'k':'VALUE'`)), tags(`'k':'VALUE1'`)
	saved := object{address: "aws_vpc.x[0]", live: tags(`'k':'VALUE'`), planned: tags(``)}
	configures := `outsider's key in aws_vpc.x\[0\], but aws_vpc.x\[1\] configures`
	group := func(size string) string { return `{'desired_capacity':` + size + `}` }
	scaled := reverted("aws_autoscaling_group.x[0]", group("1"), group("5"))
	groups := resource("aws_autoscaling_group", "count = 2", "desired_capacity = var.sizes[count.index]")
	hidesEdit := []string{`^refused: .*would also hide the edit to .* in \w+\.x\[1\]`}
	runScenarios(t, propose, []scenario{
		{name: "unconcerned", source: vpcs, objects: []object{added, {address: sibling, live: tags(``)}},
			changes: []string{`add tags["k"]`}, says: []string{"also covers 1 other instance"}},
		{name: "edits the key", source: vpcs, says: hidesEdit,
			objects: []object{added, {address: sibling, live: own, planned: tags(`'k':'VALUE2'`)}}},
		{name: "has an unknown map", source: vpcs, options: everything, says: hidesEdit,
			objects: []object{added, {address: sibling, live: own, planned: `{}`, unknown: `{'tags':true}`}}},
		{name: "configures the key", source: vpcs, objects: []object{added, {address: sibling, live: own}},
			says: []string{configures}},
		{name: "has it as a default tag", source: vpcs,
			objects: []object{added, {address: sibling, live: allTags(``, `'k':'VALUE'`)}}, says: []string{configures}},
		{name: "is created with the key", source: vpcs, objects: []object{added, {address: sibling, planned: own}},
			says: []string{configures}},
		{name: "is created with an unknown value", source: vpcs, says: []string{configures},
			objects: []object{added, {address: sibling, planned: tags(``), unknown: `{'tags':{'k':true}}`}}},
		{name: "is created with an unknown map", source: vpcs, says: []string{"may configure that key"},
			objects: []object{added, {address: sibling, planned: `{}`, unknown: `{'tags':true}`}}},
		{name: "configures the key and that is accepted", source: vpcs,
			objects: []object{added, {address: sibling, live: own}}, options: anyValue,
			changes: []string{`add tags["k"]`}, says: []string{`although aws_vpc.x\[1\] configures`}},
		{name: "has a changed value where the key is saved", source: vpcs, options: deletedKeys,
			says:    []string{configures},
			objects: []object{saved, reverted(sibling, own, tags(`'k':'VALUE2'`))}},
		{name: "has new data where the key is saved", source: resource("kubernetes_config_map_v1", "count = 2"),
			options: deletedKeys, says: []string{intrusion},
			objects: []object{{address: "kubernetes_config_map_v1.x[0]", live: `{'data':{'k':'VALUE'}}`, planned: `{}`},
				reverted("kubernetes_config_map_v1.x[1]", `{}`, `{'data':{'k':'VALUE'}}`)}},
		{name: "sets a computed argument to an unknown", source: groups, says: hidesEdit,
			options: anyValue,
			objects: []object{scaled,
				{address: "aws_autoscaling_group.x[1]", live: group("1"), planned: `{}`, unknown: group("true")}}},
		{name: "sets an argument to zero", source: groups, says: hidesEdit,
			options: anyValue,
			objects: []object{scaled,
				{address: "aws_autoscaling_group.x[1]", live: group("null"), planned: group("0")}}},
	})
}

func TestProposeZeroValues(t *testing.T) {
	one := func(name, saved, live, planned string) []object {
		with := func(value string) string { return fmt.Sprintf(`{'%s':%s}`, name, value) }
		return []object{{address: "aws_autoscaling_group.x", saved: with(saved), live: with(live),
			planned: with(planned)}}
	}
	group := func(line string) string { return resource("aws_autoscaling_group", line) }
	runScenarios(t, propose, []scenario{
		{name: "null to 0", source: group("desired_capacity = 0"), objects: one("desired_capacity", "null", "5", "0"),
			options: everything, says: []string{onTop}},
		{name: "null to false", source: group("capacity_rebalance = false"),
			objects: one("capacity_rebalance", "null", "true", "false"), options: everything, says: []string{onTop}},
		{name: "null to empty text", source: group(`context = ""`), objects: one("context", "null", "'VALUE'", "''"),
			options: everything, says: []string{onTop}},
		{name: "the provider's false", source: group(""), objects: one("capacity_rebalance", "null", "true", "false"),
			says: []string{intrusion}},
		{name: "the provider's null", source: group(""), objects: one("capacity_rebalance", "false", "true", "null"),
			says: []string{intrusion}},
		{name: "the provider's unknown", source: group(""),
			objects: []object{{address: "aws_autoscaling_group.x", saved: `{'desired_capacity':1}`,
				live: `{'desired_capacity':5}`, planned: `{}`, unknown: `{'desired_capacity':true}`}}},
	})
}

func TestProposeInLists(t *testing.T) {
	deployment := resource("kubernetes_deployment_v1", "spec {", "template {", "spec {", `container { name = "web" }`,
		"}", "}", "}")
	pod := func(containers string) string {
		return `{'spec':[{'template':[{'spec':[{'container':[` + containers + `]}]}]}]}`
	}
	const web, newer, other = `{'name':'web','image':'VALUE1'}`, `{'name':'web','image':'VALUE2'}`,
		`{'name':'VALUE','image':'VALUE2'}`
	live := func(containers string) []object {
		return []object{reverted("kubernetes_deployment_v1.x", pod(web), pod(containers))}
	}
	addImage := []string{"add spec[0].template[0].spec[0].container[0].image"}
	const inexact = `no exact entry works.*smallest that does is spec\[0\].template\[0\].spec\[0\].container,`
	runScenarios(t, propose, []scenario{
		{name: "new image", source: deployment, objects: live(newer), changes: addImage,
			says: []string{"preset k8s-ci-image"}},
		{name: "lone container replaced", source: deployment, objects: live(other), options: everything,
			says: []string{inexact}},
		{name: "injected ahead", source: deployment, objects: live(other + "," + web), options: everything,
			says: []string{inexact}},
		{name: "injected behind a new image", source: deployment, objects: live(newer + "," + other), changes: addImage,
			says: []string{inexact, "preset k8s-ci-image"}},
		{name: "name of a single block",
			source: resource("aws_autoscaling_group", `launch_template { name = "VALUE1" }`), options: anyValue,
			objects: []object{reverted("aws_autoscaling_group.x", `{'launch_template':[{'name':'VALUE1'}]}`,
				`{'launch_template':[{'name':'VALUE2'}]}`)},
			changes: []string{"add launch_template[0].name"}, says: []string{"changed outside"}},
	})
}

func TestProposeOnReplacement(t *testing.T) {
	one := func(saved, reason string) []object {
		return []object{{address: "aws_vpc.x", replace: `['cidr_block']`, reason: reason,
			saved: `{'cidr_block':'` + saved + `'}`, live: `{'cidr_block':'VALUE2','tags':{'k':'VALUE'}}`,
			planned: `{'cidr_block':'VALUE1'}`}}
	}
	behaviors := func(ttl string) string { return `{'ordered_cache_behavior':[{'max_ttl':` + ttl + `},{'max_ttl':1}]}` }
	source := resource("aws_vpc", "cidr_block = var.cidr")
	runScenarios(t, propose, []scenario{
		{name: "caused by drift", source: source, objects: one("VALUE1", "replace_because_cannot_update"),
			options: anyValue,
			changes: []string{"add cidr_block", `add tags["k"]`},
			says:    []string{"changed outside", "was added outside"}},
		{name: "caused by an edit", source: source, objects: one("VALUE2", "replace_because_cannot_update"),
			options: everything},
		{name: "asked for", source: source, objects: one("VALUE1", "replace_by_request"), options: everything},
		{name: "caused by a key that may have been deleted", source: vpc, options: everything,
			objects: []object{{address: "aws_vpc.x", replace: `['tags']`,
				saved: tags(`'old':'VALUE'`), live: tags(`'old':'VALUE','k':'VALUE'`), planned: tags(``)}}},
		{name: "caused by a path that shows no change", source: vpc, options: everything,
			objects: []object{{address: "aws_vpc.x", replace: `['cidr_block']`,
				saved: tags(``), live: tags(`'k':'VALUE'`), planned: tags(``)}}},
		{name: "caused by no path", source: vpc, options: everything, // the space stands for an empty replace_paths
			objects: []object{{address: "aws_vpc.x", replace: " ", saved: tags(``), live: tags(`'k':'VALUE'`),
				planned: tags(``)}}},
		{name: "caused by another element", options: everything,
			source: resource("aws_cloudfront_distribution", "ordered_cache_behavior {}", "ordered_cache_behavior {}"),
			objects: []object{{address: "aws_cloudfront_distribution.x", replace: `['ordered_cache_behavior',1]`,
				saved: behaviors("1"), live: behaviors("2"), planned: behaviors("1")}}},
	})
}

func TestProposeKeepsSecretKeys(t *testing.T) {
	const marked, hidden = `{'tags':true}`, `tags\[\(sensitive\)\]`
	keyed := `variable "s" { sensitive = true }` + "\n" + resource("aws_vpc", `tags = { (upper(var.s)) = "1" }`)
	one := func(saved, live, planned, plannedMarks string) []object {
		return []object{{address: "aws_vpc.x", saved: tags(saved), live: tags(live), planned: tags(planned),
			liveMarks: marked, plannedMarks: plannedMarks}}
	}
	const variables = `'s':{'value':'value'}`
	runScenarios(t, propose, []scenario{
		{name: "changed", source: keyed, variables: variables, options: everything,
			objects: one(`'VALUE':'1'`, `'VALUE':'2'`, `'VALUE':'1'`, marked), says: []string{hidden}},
		{name: "changed by both", source: keyed, variables: variables,
			objects: one(`'VALUE':'0'`, `'VALUE':'2'`, `'VALUE':'1'`, marked), says: []string{hidden + " " + onTop}},
		{name: "no longer configured", source: resource("aws_vpc"), options: everything,
			objects: one(`'VALUE':'1'`, `'VALUE':'2'`, ``, ""), says: []string{hidden}},
		{name: "plain keys of a marked map", source: resource("aws_vpc", `tags = { a = var.s }`), options: deletedKeys,
			objects: one(`'k':'VALUE1'`, `'k':'VALUE2'`, ``, marked), changes: []string{`add tags["k"]`},
			says: []string{"is in state"}},
		{name: "default tag", source: `variable "s" { sensitive = true }` +
			"\nprovider \"aws\" {\ndefault_tags { tags = { (var.s) = 1 } }\n}\n" + resource("aws_vpc"),
			variables: `'s':{'value':'VALUE'}`, says: []string{hidden},
			objects: []object{reverted("aws_vpc.x", allTags(``, `'VALUE':'1'`), allTags(``, ``))}},
		{name: "configured by a sibling", source: vpcs, options: everything, says: []string{hidden},
			objects: []object{reverted("aws_vpc.x[0]", tags(``), tags(`'VALUE':'1'`)),
				{address: "aws_vpc.x[1]", live: tags(`'VALUE':'1'`), plannedMarks: marked}}},
		{name: "in a tag block", source: resource("aws_autoscaling_group"), says: []string{`tag\[\(sensitive\)\]`},
			objects: []object{{address: "aws_autoscaling_group.x", saved: `{'tag':[{'key':'VALUE'}],'id':1}`,
				live: `{'tag':[{'key':'VALUE'}]}`, planned: `{'tag':[]}`, liveMarks: `{'tag':true}`}}},
		{name: "inside a manifest", source: resource("kubernetes_manifest", "manifest = var.m"),
			says: []string{`computed_fields = .*"data"\]; to write it`},
			objects: []object{{address: "kubernetes_manifest.x", saved: `{'object':{'data':{'VALUE':'1'}}}`,
				live:    `{'object':{'data':{'VALUE':'2'}}}`,
				planned: `{'object':{'data':{'VALUE':'1'}}}`, plannedMarks: `{'manifest':{'data':true}}`}}},
	})
}

func TestProposeOnHelmReleases(t *testing.T) {
	release := resource("helm_release", `set = [{ name = "tag", value = var.tag }]`)
	with := func(values, reuse string) string {
		return `{'set':[{'name':'tag'}],'reuse_values':` + reuse + `,'metadata':{'values':'{` + values + `}'}}`
	}
	const tag, other = `\'tag\':1`, `\'VALUE\':{\'a\':1}`
	runScenarios(t, propose, []scenario{
		{name: "value outside set", source: release,
			says: []string{"a Helm value was set outside.*reuse_values = true"},
			objects: []object{{address: "helm_release.x", saved: with(tag, "false"),
				live: with(tag+","+other, "false")}}},
		{name: "value that is reused", source: release,
			objects: []object{{address: "helm_release.x", saved: with(tag, "true"),
				live: with(tag+","+other, "true")}}},
		{name: "value that set overrides all the same", source: release,
			says:    []string{`value "tag" was set outside.*add --reuse-values`},
			objects: []object{{address: "helm_release.x", saved: with(tag, "true"), live: with(`\'tag\':2`, "true")}}},
		{name: "only metadata", source: release, says: []string{"only metadata changes"},
			objects: []object{{address: "helm_release.x", live: `{'metadata':[{}]}`, planned: `{}`,
				unknown: `{'metadata':true}`}}},
	})
}
