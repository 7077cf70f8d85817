package provider

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// fact is what some entries do on some types.
type fact struct {
	// entries holds top-level arguments, or all.
	types, entries []string
	// when, if set, must hold too.
	when func(judged) bool
	harm Harm
	// text follows the entry's own.
	text, advice string
}

const stopManaging = "to keep the outside change, stop managing the resource, with a removed block"

var (
	awsFacts = []fact{{types: []string{"aws_ssm_parameter"}, entries: []string{"value"}, harm: KeepsNothing,
		when: func(j judged) bool {
			return source.IsUnset(j.r.Argument("value")) && !source.IsUnset(j.r.Argument("insecure_value")) &&
				!beside("insecure_value")(j)
		},
		text: "keeps no outside change, since this parameter uses insecure_value", advice: "ignore that instead"}}
	githubFacts = []fact{{types: []string{"github_actions_secret", "github_actions_environment_secret",
		"github_codespaces_secret", "github_codespaces_organization_secret", "github_codespaces_user_secret",
		"github_dependabot_organization_secret"},
		entries: []string{"plaintext_value", "encrypted_value", "updated_at", "all"}, harm: KeepsNothing,
		when: func(j judged) bool { return !j.mayRun("6") }, advice: stopManaging,
		text: "does not keep a secret that was changed outside: provider 5 plans to create it again"}}
	grafanaFacts = []fact{{types: []string{"grafana_dashboard"}, entries: []string{"config_json"}, harm: Damages,
		when: func(j judged) bool {
			block, scope, _ := j.bare.ProviderOf(j.r)
			return block != nil && isTrue(scope, config.Argument(block.Parts, "store_dashboard_sha256"))
		},
		text:   "makes every edit to the dashboard fail, since store_dashboard_sha256 keeps only a hash of it",
		advice: "do without the entry, or without that setting"}}
	kubectlFacts = []fact{
		{types: []string{"kubectl_manifest"}, entries: []string{"yaml_body"}, harm: KeepsNothing,
			advice: onManifestAdvice,
			text:   "hides only your own edits: drift stays in the plan, and an apply reverts it"},
		{types: []string{"kubectl_manifest"}, entries: []string{"yaml_body_parsed"}, harm: Needless,
			text: "quiets nothing", advice: onManifestAdvice},
		{types: []string{"kubectl_manifest"}, entries: []string{"yaml_incluster"}, harm: KeepsNothing,
			when: beside("live_manifest_incluster"), advice: onManifestAdvice,
			text: "with live_manifest_incluster hides every outside change, and your next edit reverts them all"}}
	localFacts = []fact{{types: []string{"local_file", "local_sensitive_file"}, entries: []string{"content", "all"},
		harm: KeepsNothing, advice: stopManaging,
		text: "does not keep a file that was changed outside: the provider plans to create it again"}}
	restapiFacts = []fact{{types: []string{"restapi_object"}, entries: []string{"api_data", "api_response"},
		harm: Damages, when: func(j judged) bool { return j.mayRun("3") },
		text:   "makes an update fail after it has written, from provider 3 on",
		advice: "take it out; ignore_changes_to or ignore_server_additions quiets the plan"}}
	timeFacts = []fact{{types: []string{"time_rotating"}, entries: []string{"all"}, harm: KeepsNothing,
		text: "does not stop the rotation", advice: "for a time that stays, use time_static"}}
	tlsFacts = []fact{{types: []string{"tls_self_signed_cert"}, entries: []string{"ready_for_renewal", "all"},
		harm: KeepsNothing, text: "does not stop the replacement once the certificate is due",
		advice: "to put that off, give it a longer validity or a shorter early renewal"}}
	vaultFacts = []fact{
		{types: []string{"vault_kv_secret_v2"}, entries: []string{"data_json"}, harm: KeepsNothing,
			when: func(j judged) bool { return j.mayRun("5.9") },
			text: rotatedSecretIsLost, advice: "keep a secret that others rotate out of this resource"},
		{types: []string{"vault_generic_secret"}, entries: []string{"data_json"}, harm: KeepsNothing,
			when: func(j judged) bool { return isTrue(j.bare, j.r.Argument("disable_read")) },
			text: rotatedSecretIsLost, advice: "it works without disable_read"}}
)

const (
	rotatedSecretIsLost = "does not keep a rotated secret: an edit to another argument writes the old one over it"
	onManifestAdvice    = "tfignore add --on-manifest FIELD puts a field that drifts into ignore_fields"
)

func judgeFacts(j judged) *Drawback {
	for _, f := range rowOf(j.r).facts {
		if slices.Contains(f.types, j.r.Type) && slices.Contains(f.entries, j.Path.String()) &&
			(f.when == nil || f.when(j)) {
			return &Drawback{Harm: f.harm, Grave: f.harm == Damages, Mendable: f.harm == Needless,
				Remark: outcome.Remark{Text: j.Text + " " + f.text, Advice: f.advice}}
		}
	}
	return nil
}

func beside(name string) func(judged) bool {
	return func(j judged) bool { return j.list.Has(schema.Path{}.Attr(name)) }
}

// mayRun reports whether init may take the provider in that version or a later one.
func (j judged) mayRun(version string) bool { return versionsOf(j.r).AdmitsFrom(version) }

func isTrue(scope evaluate.Scope, expr hcl.Expression) bool {
	return expr != nil && scope.Value(expr).RawEquals(cty.True)
}

// explainComputedPath knows that azapi takes paths from variables, which Terraform does not.
func explainComputedPath(_ *config.Resource, entry string) *outcome.Remark {
	if !strings.Contains(entry, "var.") && !strings.Contains(entry, "local.") {
		return nil
	}
	return &outcome.Remark{Text: "only the provider can take paths from a variable",
		Advice: "from azapi 2.12 and Terraform 1.11 on, ignore_body_changes takes dotted paths into body"}
}
