package provider

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// isKubernetesMap is false for a bare labels, which is how Google's resources spell theirs.
func isKubernetesMap(names []string) bool {
	last := len(names) - 1
	if last == 0 {
		return names[0] == "annotations"
	}
	return names[last-1] == "metadata" && (names[last] == "annotations" || names[last] == "labels")
}

// kubernetesSetting turns a glob into an anchored regex, since the provider
// would otherwise match it anywhere in a key.
func kubernetesSetting(parents []string, glob string) (*Setting, error) {
	if !isKubernetesMap(parents) {
		return nil, nil
	}
	mapName := parents[len(parents)-1]
	if len(parents) > 2 {
		return nil, outcome.Refuse(
			"the provider's ignore_"+mapName+" reaches only an object's own metadata, not a pod template",
			"add each exact key to the resources, without --on-provider; tfignore from-plan finds the keys")
	}
	expression := "^" + strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*") + "$"
	setting := &Setting{Provider: "kubernetes", since: "2.12.0", Argument: "ignore_" + mapName, Value: expression,
		Map: schema.Path{}.Attr("metadata").Index(0).Attr(mapName), keys: glob}
	if !strings.Contains(glob, "*") {
		setting.Futile = explainFiltered(glob)
	}
	return setting, nil
}

const restartKey = "kubectl.kubernetes.io/restartedAt"

const restartAdvice = "kubectl rollout restart puts the key on the pod template: tfignore add --preset kubectl-restart"

// explainFiltered knows the keys that the provider drops from an object's own metadata.
func explainFiltered(key string) *outcome.Remark {
	host, _, _ := strings.Cut(key, "/")
	isKept := host == "app.kubernetes.io" || strings.HasSuffix(host, "service.beta.kubernetes.io")
	if isKept || !strings.HasSuffix(host, "kubernetes.io") && key != "deprecated.daemonset.template.generation" {
		return nil
	}
	remark := &outcome.Remark{Text: "the provider already drops " + source.Quote(key) +
		" from an object's own metadata",
		Advice: "if a plan shows the key, it is on a pod template: " +
			outcome.Command{Name: "add",
				Entry: "spec.template.metadata.annotations[" + source.Quote(key) + "]"}.String()}
	if key == restartKey {
		remark.Advice = restartAdvice
	}
	return remark
}

// filteredKey is never safe to mend. Any key may have been configured once, as in code that was made from a live
// object. It then stays in state, and only its entry keeps an apply from deleting it.
func filteredKey(r *config.Resource, path schema.Path) *Drawback {
	key, isKey := path.FinalKey()
	if !isKey || len(path) != 4 || !isKubernetesMap([]string{path[0].Name, path[2].Name}) ||
		path[0].Name != "metadata" {
		return nil
	}
	remark := explainFiltered(key)
	if path[2].Name == "labels" && isGeneratedOnJob(r, key) {
		remark = &outcome.Remark{Text: "the provider already drops " + source.Quote(key) + " from a job's labels"}
	}
	if remark == nil {
		return nil
	}
	if key != restartKey && (path[2].Name != "annotations" || !r.Mentions("template")) {
		remark.Advice = ""
	}
	return &Drawback{Remark: *remark}
}

// isGeneratedOnJob knows the labels that the provider drops from a job whose selector Kubernetes makes.
func isGeneratedOnJob(r *config.Resource, label string) bool {
	return strings.TrimSuffix(r.Type, "_v1") == "kubernetes_job" &&
		(label == "controller-uid" || label == "job-name") &&
		r.IsUnset(schema.Path{}.Attr("spec").Index(0).Attr("manual_selector"))
}

// checkPatterns finds the pattern that people add to quiet a restart, and those for a key that is dropped anyway.
func checkPatterns(m *env.Module, block *config.ProviderBlock) (found []Drawback) {
	for _, argument := range []string{"ignore_annotations", "ignore_labels"} {
		expr := config.Argument(block.Parts, argument)
		if expr == nil || !allowedVersions(m, block).AdmitsFrom("2.25") {
			continue
		}
		elements, _ := hcl.ExprList(expr)
		for _, element := range elements {
			text, _ := source.String(element)
			key := strings.NewReplacer(`\.`, ".", `\/`, "/").Replace(strings.Trim(text, "^$"))
			var remark *outcome.Remark
			if strings.Contains(text, "restartedAt") {
				remark = &outcome.Remark{Advice: restartAdvice, Text: "this pattern does not quiet a restart, " +
					"since from provider 2.25 on ignore_annotations does not reach pod templates"}
			} else if strings.HasPrefix(text, "^") && strings.Contains(key, "/") &&
				!strings.ContainsAny(key, `\*+?|([{`) {
				remark = explainFiltered(key)
			}
			if remark != nil {
				found = append(found, Drawback{Harm: MissesTarget, At: element.Range(), Remark: *remark})
			}
		}
	}
	return found
}
