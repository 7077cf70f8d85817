package provider

import (
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

var google = row{judge: judgeDerivedMap, neverDrifts: unconfiguredLabel,
	everyPlan: PlanHooks{HiddenDrift: defaultLabels},
	expiring: []string{"google_client_config", "google_service_account_access_token",
		"google_service_account_id_token"}}

// From provider 5 on, labels holds only the configured keys, terraform_labels adds the default ones, and
// effective_labels holds all that are live, and is what an apply sends. Annotations have no default ones.
var (
	effectiveMapOf = map[string]string{"labels": "effective_labels", "resource_labels": "effective_labels",
		"annotations": "effective_annotations"}
	ownMapsOf = map[string][]string{"effective_labels": {"labels", "resource_labels"},
		"terraform_labels": {"labels", "resource_labels"}, "effective_annotations": {"annotations"}}
)

// hasMap is false where the schema may be another major version's.
func hasMap(r *config.Resource, path schema.Path) bool {
	judged := r.Judge(path)
	return judged.Node != nil && judged.Node.Kind == schema.Map && judged.Candidate.Fit != schema.OtherMajor
}

// judgeDerivedMap judges an entry at or in a map that the provider derives from a configured one.
func judgeDerivedMap(j judged) *Drawback {
	at := slices.IndexFunc(j.Path, func(step schema.Step) bool {
		return step.Kind == schema.AttrStep && ownMapsOf[step.Name] != nil
	})
	if at < 0 {
		return nil
	}
	names := ownMapsOf[j.Path[at].Name]
	own, found := lists.Find(lists.Map(names, j.Path[:at].Attr), func(own schema.Path) bool { return hasMap(j.r, own) })
	if !found {
		return nil
	}
	key, isKey := j.Path.FinalKey()
	advice := "a key that an outsider adds needs no entry, and one that you set takes " + own.Key("KEY").String()
	var drawback *Drawback
	switch {
	case j.Path[at].Name == "terraform_labels":
		return &Drawback{Harm: Needless, Mendable: true,
			Remark: outcome.Remark{Text: j.Text + " keeps no outside change", Advice: advice}}
	case len(j.Path) == at+1:
		drawback = damage(j.Text+" loses your edits to "+own.String()+
			": an apply reports them as done, and never sends them", advice)
	case isKey:
		drawback = damage(j.Text+" makes an apply delete the "+names[0]+" that others have set", advice)
		if _, set := j.Own(j.r, own).Values[key]; set && !j.isCovered(own.Key(key)) {
			drawback.Instead, drawback.Advice = []schema.Path{own.Key(key)}, "ignore "+own.Key(key).String()+" instead"
		}
	}
	return drawback
}

func unconfiguredLabel(r *config.Resource, path schema.Path) *Drawback {
	if _, isKey := path.FinalKey(); !isKey {
		return nil
	}
	parent, name := path[:len(path)-2], path[len(path)-2].Name
	if effectiveMapOf[name] == "" || !hasMap(r, parent.Attr(effectiveMapOf[name])) {
		return nil
	}
	// Code that says it takes provider 4 needs the entry there, unless the provider fills the map in.
	own := r.Judge(parent.Attr(name)).Node
	if own != nil && !own.Computed() && usedBy(r).Version != "" && versionsOf(r).AdmitsBetween("4", "5") {
		return nil
	}
	remark := outcome.Remark{Text: "a key that an outsider adds to " + name + " needs no entry"}
	if name != "annotations" {
		remark.Advice = "to keep an outside change to one of default_labels, first repeat that key in " + name
	}
	return &Drawback{Remark: remark}
}

// defaultLabels finds the default labels that differ, which show only in maps that no one can set.
func defaultLabels(of *planfile.Instance, r *config.Resource, scope evaluate.Scope) (changes []HiddenChange) {
	if of.Action != planfile.Updated {
		return nil
	}
	for _, parent := range []schema.Path{nil, schema.Path{}.Attr("metadata").Index(0)} {
		of.State.At(parent.Attr("terraform_labels")).Members(func(key string, v planfile.Values) {
			own := parent.Attr("labels")
			if other := parent.Attr("resource_labels"); planfile.At(of.State.Planned, other).Exists() ||
				r != nil && hasMap(r, other) {
				own = other
			}
			if !planfile.IsPresent(v.Planned) || planfile.SameMember(v.Live, v.Planned) ||
				planfile.At(of.State.Planned, own.Key(key)).Exists() {
				return
			}
			// A plan marks nothing that comes from a provider block, so only a key that the source spells out is shown.
			// Only a plan's text comes without its source, and that has shown the key already.
			if r != nil && !slices.Contains(spelledDefaultLabels(r, scope), key) {
				key = "KEY"
			}
			change := HiddenChange{Path: own.Key(key).String(), Remark: outcome.Remark{
				Text: "the default label " + source.Quote(key),
				Advice: fmt.Sprintf("to keep an outside change, repeat that key in %s, and ignore %s", own,
					own.Key(key))}}
			switch {
			case of.Text != nil:
				change.Cause = outcome.Unclear
				change.Text += " differs, and a plan's text cannot tell an outside change from your edit"
			case planfile.SameMember(v.Saved, v.Live):
				change.Cause, change.Advice = outcome.Configuration, outcome.CheckAdvice
				change.Text += " differs between the configuration and the state"
			default:
				change.Text += " changed outside, and no entry reaches a default label"
			}
			changes = append(changes, change)
		})
	}
	return changes
}

func spelledDefaultLabels(r *config.Resource, scope evaluate.Scope) []string {
	keys := []string{"goog-terraform-provisioned"}
	if block, scope, _ := scope.ProviderOf(r); block != nil {
		keys = append(keys, scope.Map(config.Argument(block.Parts, "default_labels")).Keys()...)
	}
	return keys
}
