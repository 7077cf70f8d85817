// Package provider holds what particular providers do that their schemas do not
// tell. No other package names a provider or one of its types.
package provider

import (
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/versions"
	"github.com/tfignore/tfignore/schema"
)

// Hooks is what one resource type does beyond its schema. Any hook may be nil, and
// each takes a loaded resource.
type Hooks struct {
	// resolve stands in for the schema. Named is set if the user named the type in full.
	resolve func(t target, pattern schema.Pattern, named bool) (schema.Resolution, *outcome.Remark, error)
	// Redirect is for a type on which something other than an entry stops drift.
	// It may refuse what the rules ask, or give a reason to skip the resource.
	Redirect func(k Keys, r *config.Resource, rules []policy.Rule, named bool) (outcome.Outcome, error)
	// HandOver lets outsiders own the named values.
	HandOver func(r *config.Resource, names []string) (*edit.Proposal, error)

	// Fields is set for a type that lists the fields which may drift in an argument.
	Fields *FieldList
	// judge finds the drawback of an entry that is valid.
	judge func(judged) *Drawback
	// ExplainInvalid says what works instead of an entry that Terraform rejects.
	ExplainInvalid func(r *config.Resource, entry string) *outcome.Remark
	// InexactVersion finds a version argument that troubles the provider.
	InexactVersion func(r *config.Resource, m *env.Module) (hcl.Expression, *outcome.Remark)
	plan           PlanHooks
}

type row struct {
	types map[string]Hooks
	// everyPlan is for the types that have no hooks of their own.
	everyPlan PlanHooks
	defaults  Defaults
	// setting translates a map's names and a key into a provider-wide setting, or
	// returns nil for a map that is not this provider's.
	setting func(parents []string, key string) (*Setting, error)
	// judge is the hook of that name for all of the provider's types.
	judge func(judged) *Drawback
	// facts holds the entries that do harm or nothing on one type.
	facts []fact
	// isCaseBlind reports whether the API takes keys that differ only by case for one key of the map at a path.
	isCaseBlind func(schema.Path) bool
	// neverDrifts explains a key whose outside changes the provider reports only if the configuration sets it.
	// The drawback is safe to mend if state cannot hold the key from a time when it was configured.
	neverDrifts func(r *config.Resource, path schema.Path) *Drawback
	// savesKeys is set if state holds such a key all the same.
	savesKeys bool
	// resets names a computed map that the provider empties, or sets to its own default, while it is null.
	resets string
	// setOnce holds, by type and map, the keys that count only when the object is made.
	setOnce map[string][]string
	// alsoAt says where else a resource keeps what a pattern is meant for. It parses nothing.
	alsoAt func(r *config.Resource, pattern schema.Pattern) *outcome.Remark
	// presetFor names the preset for a field that no entry can reach into.
	presetFor map[string]string
	// checkBlock finds the settings of a provider block that do harm or nothing.
	checkBlock func(m *env.Module, block *config.ProviderBlock) []Drawback
	// expiring holds the data sources whose tokens expire.
	expiring []string
	// instead says what to do about another provider's setting, by that one's name.
	instead map[string]outcome.Remark
}

// table goes by a provider's name, from whichever namespace.
var table = map[string]row{
	"aws": {setting: awsSetting, defaults: awsDefaults, judge: judgeAllTags, alsoAt: otherTagPlaces,
		checkBlock: checkIgnoredTags, facts: awsFacts,
		// An autoscaling group writes its tags as a set of blocks.
		types:     map[string]Hooks{"aws_autoscaling_group": {plan: PlanHooks{KeyedSet: KeyedSet{"tag", "key"}}}},
		presetFor: map[string]string{"aws_ecs_task_definition.container_definitions": "ecs-ci-deploy"},
		expiring: []string{"aws_ecr_authorization_token", "aws_ecrpublic_authorization_token",
			"aws_codeartifact_authorization_token", "aws_eks_cluster_auth"}},
	"google": google, "google-beta": google,
	"github":   {facts: githubFacts, expiring: []string{"github_app_token", "github_actions_registration_token"}},
	"grafana":  {facts: grafanaFacts},
	"local":    {facts: localFacts},
	"restapi":  {facts: restapiFacts},
	"time":     {facts: timeFacts},
	"tls":      {facts: tlsFacts},
	"vault":    {facts: vaultFacts},
	"rancher2": {neverDrifts: rancherKey, savesKeys: true},
	"azapi":    {resets: "tags", types: map[string]Hooks{"azapi_resource": {ExplainInvalid: explainComputedPath}}},
	"datadog": tagsIgnoredBy(outcome.Remark{Text: "the datadog provider has its own setting for tags",
		Advice: "put the key in ignore_tag_keys yourself, on the provider, a monitor or a service level objective"}),
	"huaweicloud": tagsIgnoredBy(outcome.Remark{Text: "the huaweicloud provider has its own setting for tags",
		Advice: "put each exact key in the provider's ignore_tags yourself; " +
			"it reaches the types that take default_tags"}),
	"oci": {setting: ociSetting,
		setOnce: map[string][]string{"oci_core_instance.metadata": {"ssh_authorized_keys", "user_data"}}},
	"azurerm": {isCaseBlind: isTags, neverDrifts: liftedAppSetting, instead: map[string]outcome.Remark{"aws": {
		Text:   "azurerm has no provider-wide setting for tags",
		Advice: `add each key to the resources, as in tfignore add -t 'azurerm_*' 'tags["CreatedOn"]'`}}},
	"helm": {types: map[string]Hooks{"helm_release": {resolve: resolveOnRelease, HandOver: handOver,
		judge: judgeReleaseValues, ExplainInvalid: explainSetAttempt, InexactVersion: inexactChartVersion,
		plan: PlanHooks{HiddenDrift: outsideValues, ExplainUpdate: explainMetadata}}}},
	"kubectl": {facts: kubectlFacts,
		types: map[string]Hooks{"kubectl_manifest": {resolve: resolveOnKubectl, Fields: ignoreFieldsList,
			plan: PlanHooks{HiddenDrift: outsideFields, NeedsNoSchema: true}}}},
	"kubernetes": {setting: kubernetesSetting, neverDrifts: filteredKey, checkBlock: checkPatterns,
		types: map[string]Hooks{"kubernetes_manifest": {resolve: resolveOnManifest, Redirect: adviseManifest,
			Fields: computedFieldsList, judge: judgeManifestEntry,
			plan: PlanHooks{ExplainDrift: explainManifestDrift}}}},
}

// tagsIgnoredBy is the row of a provider whose setting for tags is only pointed to.
func tagsIgnoredBy(setting outcome.Remark) row {
	return row{instead: map[string]outcome.Remark{"aws": setting},
		alsoAt: func(_ *config.Resource, pattern schema.Pattern) *outcome.Remark {
			if names := pattern.Names(); len(names) != 2 || names[0] != "tags" {
				return nil
			}
			return &setting
		}}
}

// typeOwners finds a type's row without reading the resource.
var typeOwners = func() map[string]string {
	owners := map[string]string{}
	for name, row := range table {
		for resourceType := range row.types {
			owners[resourceType] = name
		}
	}
	return owners
}()

func usedBy(r *config.Resource) config.Provider {
	used, _ := r.Provider() // whoever needs the schema reports the error
	return used
}

func nameOf(r *config.Resource) string { return path.Base(usedBy(r).Source) }

func rowOf(r *config.Resource) row { return table[nameOf(r)] }

// versionsOf returns the versions of a resource's provider that init may take.
func versionsOf(r *config.Resource) versions.Range { return versions.Parse(usedBy(r).Version) }

// For returns the hooks of a resource's type.
func For(r *config.Resource) Hooks {
	if typeOwners[r.Type] == "" {
		return Hooks{}
	}
	return rowOf(r).types[r.Type]
}

// TypesWith lists the types whose hooks pass a test.
func TypesWith(test func(Hooks) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(typeOwners)), func(name string) bool {
		return !test(table[typeOwners[name]].types[name])
	})
}

// DefaultsOf describes the keys that a resource's provider adds to its maps.
func DefaultsOf(r *config.Resource) Defaults { return rowOf(r).defaults }

// OverrulesSchema reports whether Resolve may differ from the schema's answer.
func (h Hooks) OverrulesSchema() bool { return h.resolve != nil }

// Resolve spells a pattern for a loaded resource, and refuses one that is valid but known to do harm.
func (k Keys) Resolve(r *config.Resource, pattern schema.Pattern) ([]schema.Path, error) {
	resolution, _, err := k.ResolveSelected(policy.Selector{}, r, pattern)
	for _, path := range resolution.Paths {
		if objection := k.Objection(r, path); objection != nil && objection.Harm != Needless {
			return nil, outcome.Refuse(objection.Text, objection.Advice)
		}
	}
	return resolution.Paths, err
}

// ResolveSelected spells a pattern for a resource that the user selected. The remark, if any, goes with a new entry.
// The caller must ask for the Objection to each path.
func (k Keys) ResolveSelected(
	by policy.Selector, r *config.Resource, pattern schema.Pattern,
) (schema.Resolution, *outcome.Remark, error) {
	if hooks := For(r); hooks.resolve != nil {
		return hooks.resolve(target{k, r}, pattern, by.NamesType(r.Type))
	}
	return resolveBySchema(r, pattern)
}

func resolveBySchema(r *config.Resource, pattern schema.Pattern) (schema.Resolution, *outcome.Remark, error) {
	resolution, err := r.Resolve(pattern)
	return resolution, nil, err
}

// HoldsMetadata reports whether a resource's path is a map that other systems routinely add keys to, and whose keys
// grant no access by themselves.
func HoldsMetadata(r *config.Resource, path schema.Path) bool {
	last := path[len(path)-1]
	return last.Kind == schema.AttrStep && slices.Contains([]string{"annotations", "labels", "tags"}, last.Name) ||
		holdsAWSTags(r, path)
}

func isTags(path schema.Path) bool {
	return len(path) > 0 && path[len(path)-1] == schema.Step{Name: "tags"}
}
