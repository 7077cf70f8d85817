package provider

import (
	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/schema"
)

// manifestReason is why no entry helps on a manifest.
const manifestReason = "ignore_changes does not stop drift on a kubernetes_manifest"

// isOnObject is false for an entry on an ordinary argument, such as wait.
func isOnObject(path schema.Path) bool { return len(path) == 0 || holdsObject(path[0].Name) }

func judgeManifestEntry(entry judged) *Drawback {
	path := entry.Path
	if !isOnObject(path) {
		return nil
	}
	fields := entry.computedFields(entry.r)
	fields.addEntries()
	fields.addPath(path)
	drawback := &Drawback{Harm: MissesDrift,
		Remark: outcome.Remark{Text: manifestReason + ", and hides your own edits", Advice: fields.advice()}}
	if len(path) == 0 || len(path) == 1 && path[0].Name == "object" {
		drawback.Text, drawback.Grave = "ignoring "+entry.Text+
			" on a kubernetes_manifest makes the plan fail once the object drifts", true
	}
	return drawback
}

func holdsObject(argument string) bool {
	return argument == "manifest" || argument == "object" || argument == "yaml_body"
}

func isOrdinaryArgument(r *config.Resource, name string) bool {
	candidates, _ := r.Candidates()
	return !holdsObject(name) && len(candidates) > 0 && candidates[0].Node.Fields[name] != nil
}

// aimsAtObject is false for a typed resource's field in a sweep, which passes
// manifests over.
func aimsAtObject(r *config.Resource, pattern schema.Pattern, named bool) bool {
	path, _ := pattern.Literal()
	return isOnObject(path) || named && !isOrdinaryArgument(r, path[0].Name)
}

func resolveOnManifest(t target, pattern schema.Pattern, named bool) (schema.Resolution, *outcome.Remark, error) {
	r := t.r
	if !aimsAtObject(r, pattern, named) {
		return resolveBySchema(r, pattern)
	}
	fields := t.computedFields(r)
	fields.addPattern(pattern, false)
	return schema.Resolution{}, nil, outcome.Refuse(manifestReason, fields.advice())
}

// adviseManifest gives one computed_fields line for all that the rules ask of a
// loaded manifest. It refuses what is aimed at it, and otherwise notes the fields
// that were meant for typed resources but apply here too.
func adviseManifest(k Keys, r *config.Resource, rules []policy.Rule, named bool) (out outcome.Outcome, err error) {
	fields, aimed := k.computedFields(r), false
	for _, rule := range rules {
		direct := rule.SelectsAs(r, r.Type)
		byKind := !direct && fields.kindIsSelected(rule)
		if rule.OnProvider || !direct && !byKind {
			continue
		}
		for _, pattern := range rule.Entries {
			asked := aimsAtObject(r, pattern, named)
			if asked {
				out.Fit(rule.Label)
			}
			aimed = aimed || asked
			fields.addPattern(pattern, !asked && !byKind)
		}
	}
	switch {
	case aimed:
		return out, outcome.Refuse(manifestReason+"; --on-manifest edits computed_fields", fields.advice())
	case len(fields.missing()) == 0:
	case fields.kind != "":
		out.Note(r.Place(), "passed over, since "+manifestReason, fields.advice())
	default:
		out.Skip(manifestReason, "where the object has the field, "+fields.advice())
	}
	return out, nil
}
