// Package lint finds entries that do not do what they say, and entries that a
// policy requires.
package lint

import "github.com/tfignore/tfignore/internal/outcome"

// Rule describes one kind of finding. Help, docs and SARIF metadata all come
// from Rules.
type Rule struct {
	Name     string
	Severity outcome.Severity
	Summary  string
	// Detail is Markdown.
	Detail string
	Fix    string
}

var (
	noEffect = &Rule{"no-effect", outcome.Error, "The entry passes validate and ignores nothing",
		"Terraform drops an entry whose steps do not match the value's shape, without a word: a dot on a map (`tags.Name`), a string on a list " +
			"(`container[\"x\"].image`), a position past a block's limit, a key with `*`, or a parent block that the resource does not have. " +
			"A position past the written blocks is often deliberate and passes; where a repeatable block is not written at all, the finding is a warning.",
		"unsafe, since the entry starts to hide changes"}
	ignoresTooMuch = &Rule{"ignores-too-much", outcome.Error, "The entry ignores its whole parent",
		"Terraform cuts a final string index off and uses it only if the parent is a map. On a block, list or object, as in " +
			"`default_node_pool[\"node_count\"]`, the whole parent is ignored, and so are your own edits to it.",
		"unsafe, since the edits that it hid reach the next plan"}
	invalidEntry = &Rule{"invalid-entry", outcome.Error, "Validate rejects the entry",
		"Found without `init`: a missing `[0]`, a step into a set or a string, an expression, or a name that the provider lacks. A missing name " +
			"is a finding only with the schema of the exact version in use, and so is any wrong shape with a schema of another major version. Otherwise it is a note.",
		"unsafe, where the intent is plain"}
	missingEntry = &Rule{"missing-entry", outcome.Error, "The policy requires an entry that is not there",
		"A block in `.tfignore.hcl` selects the resource or provider, and nothing covers the entry, or a broader one does and the block has " +
			"`narrow = true`. It is a warning where the provider's version is too uncertain to spell the entry.",
		"applied by `--fix`, since the policy asked for it"}
	noSchema = &Rule{"no-schema", outcome.Error, "The policy selects a resource that has no schema",
		"The policy cannot be checked there. Run `tfignore schema pull`, pass `--schema`, or leave the type out of the policy block.", "none"}
	manifestEntry = &Rule{"manifest-entry", outcome.Warning, "An entry on kubernetes_manifest stops no drift",
		"The drift is in `object`, which no entry reaches, while entries under `manifest` hide your own edits. `object` and `all` make the plan " +
			"fail, and are errors. The finding prints the `computed_fields` line that works.", "none"}
	inexactChartVersion = &Rule{"inexact-chart-version", outcome.Warning, "A Helm chart version is not exact",
		"With a version such as `\"5.3\"`, helm providers below 2.17 show a `metadata` diff on every plan, and provider 3 fails to plan. " +
			"The version is followed through locals, variable defaults, `terraform.tfvars` and `*.auto.tfvars`.", "none"}
	hidesManagedKeys = &Rule{"hides-managed-keys", outcome.Warning, "A whole map is ignored although the configuration sets keys in it",
		"Edits to those keys are never applied. `tfignore narrow --plan` replaces the entry by the keys that others set.", "none"}
	redundantEntry = &Rule{"redundant-entry", outcome.Warning, "Another entry already covers this one",
		"It repeats an earlier entry, or lies inside a broader one.", "safe"}
	legacySyntax = &Rule{"legacy-syntax", outcome.Warning, "The entry is quoted or has a .0. position",
		"Both date from Terraform 0.11, and mean the same as the bare form with `[0]`.", "safe"}
	computedOnly = &Rule{"computed-only", outcome.Warning, "Only the provider sets the attribute",
		"There is no configured value to ignore. Providers on the old SDK, such as helm 2, do hide a diff this way, so check a plan before you remove it.", "none"}
	shadowedByOverride = &Rule{"shadowed-by-override", outcome.Warning, "Another file's list is in effect instead",
		"An override's list replaces the base's unless it is empty, the last override in lexical order wins, and `all` wins wherever it stands.", "none"}
	oldTerraform = &Rule{"old-terraform", outcome.Warning, "Terraform before 0.14 ignores a key only if it is configured",
		"Fires where `required_version` admits nothing from 0.14 on. Upgrade, or set the key to a placeholder, which is written once on create.", "none"}
)

// Rules lists every rule.
var Rules = []*Rule{noEffect, ignoresTooMuch, invalidEntry, missingEntry, noSchema, manifestEntry, inexactChartVersion,
	hidesManagedKeys, redundantEntry, legacySyntax, computedOnly, shadowedByOverride, oldTerraform}
