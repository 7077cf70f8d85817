package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/parallel"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

const (
	metadataCause = `a metadata diff on every plan comes from an inexact chart version such as "5.3"`
	metadataCure  = `write the version in full, as the chart's Chart.yaml has it, such as "5.3.0"; ` +
		`tfignore check finds where it is set`
	outsideValueReason = "no entry keeps a Helm value that was set outside Terraform: " +
		"the next unrelated apply reverts it"
)

// setArguments each give values by name, and any of them beats a reused value.
var setArguments = []string{"set", "set_string", "set_sensitive", "set_list", "set_wo"}

func isSetArgument(name string) bool { return slices.Contains(setArguments, name) }

// valueName returns NAME for a pattern of the form set["NAME"] or set["NAME"].value.
func valueName(pattern schema.Pattern) (argument, name string, ok bool) {
	path, _ := pattern.Literal()
	if len(path) < 2 || !isSetArgument(path[0].Name) || path[1].Kind != schema.KeyStep {
		return "", "", false
	}
	return path[0].Name, path[1].Name, true
}

func reuseValuesAdvice(argument, name string) string {
	return "hand the value over instead: " + outcome.Command{Name: "add", Flags: []string{"--reuse-values"},
		Entry: schema.Path{}.Attr(argument).Key(name).String()}.String()
}

func resolveOnRelease(t target, pattern schema.Pattern, _ bool) (schema.Resolution, *outcome.Remark, error) {
	r := t.r
	if argument, name, ok := valueName(pattern); ok {
		return schema.Resolution{}, nil,
			outcome.Refuse(outsideValueReason,
				explainSetAttempt(r, schema.Path{}.Attr(argument).Key(name).String()).Advice)
	}
	path, literal := pattern.Literal()
	asTyped := schema.Resolution{Paths: []schema.Path{path}}
	if literal && path[0].Name == "metadata" && r.Lacks(pattern) == nil {
		remark, err := ignoreMetadata(r, path)
		return asTyped, remark, err
	}
	resolution, err := r.Resolve(pattern)
	// Only provider 1, which has no snapshot, has set_string.
	if literal && path.String() == "set_string" && len(source.Nested(r.Bodies()[0], "set_string", 0)) > 0 {
		resolution, err = asTyped, nil
	}
	return resolution, nil, err
}

// judgeReleaseValues knows that the provider never reads these arguments back.
func judgeReleaseValues(j judged) *Drawback {
	if len(j.Path) == 0 || !isSetArgument(j.Path[0].Name) && j.Path[0].Name != "values" {
		return nil
	}
	advice := "to keep a value that helm upgrade sets, leave it out of values and add reuse_values = true"
	if isSetArgument(j.Path[0].Name) {
		advice = "if helm upgrade sets it, " + reuseValuesAdvice(j.Path[0].Name, "NAME")
	}
	return &Drawback{Harm: KeepsNothing, Remark: outcome.Remark{Advice: advice, Text: j.Text +
		" hides only your own edits: the release's next update reverts what helm upgrade or kubectl has set"}}
}

func ignoreMetadata(r *config.Resource, path schema.Path) (*outcome.Remark, error) {
	fitting, err := r.Fitting()
	if err != nil {
		return nil, err
	}
	// Metadata is a list in provider 2 and an object from 3 on.
	isTwo := func(c config.Candidate) bool {
		return c.Node.Fields["metadata"] != nil && c.Node.Fields["metadata"].Kind == schema.List
	}
	switch {
	case !slices.ContainsFunc(fitting, isTwo):
		return nil, outcome.Refuse("ignoring metadata has no effect on helm provider 3; "+metadataCause, metadataCure)
	case !isTwo(fitting[0]):
		return nil, outcome.Refuse(
			"ignoring metadata works on helm provider 2 but not on 3, and nothing here says which is in use; "+
				metadataCause,
			metadataCure+". To ignore it all the same, limit the provider to 2 in required_providers")
	case len(path) > 1:
		return nil, outcome.Refuse("metadata becomes unknown as a whole, so an entry for a part of it does nothing; "+
			metadataCause, metadataCure)
	}
	return &outcome.Remark{Text: "Terraform will call this entry redundant, yet on helm provider 2 it works; " +
		metadataCause, Advice: metadataCure}, nil
}

// explainSetAttempt explains an invalid entry that tries to pick one Helm value by
// its name, such as [for s in set : …] or set["image.tag"].
func explainSetAttempt(r *config.Resource, entry string) *outcome.Remark {
	match := setAttempt().FindStringSubmatch(entry)
	if match == nil {
		return nil
	}
	argument, name := match[1]+match[2], "NAME"
	if quoted := strings.Split(entry, `"`); len(quoted) > 2 {
		name = quoted[1]
	}
	once := "provider 3 can ignore it by position, as in " + argument + "[0].value, and provider 2 cannot"
	if values, _ := findValues(r, []string{name}); values != nil && r.Argument(argument) != nil {
		once = "ignore it by position: " +
			schema.Path{}.Attr(values[0].argument).Index(values[0].position).Attr("value").String()
	}
	return &outcome.Remark{Text: outsideValueReason,
		Advice: "to write the value only once, " + once + "; if a pipeline sets it, " +
			reuseValuesAdvice(argument, name)}
}

var setAttempt = parallel.Regexp(`\bin\s+(?:\w+\.)*(set(?:_\w+)?)\b|^(set(?:_\w+)?)(?:\["|\.)`)

var exactVersion = parallel.Regexp(`^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$`)

// inexactChartVersion returns the version argument of a loaded release if it
// will trouble the provider in use, in any environment of its module.
func inexactChartVersion(r *config.Resource, m *env.Module) (hcl.Expression, *outcome.Remark) {
	expr := r.Argument("version")
	if expr == nil || inexactEffect(r) == "" {
		return nil, nil
	}
	var first string
	var origins []string
	for _, instance := range versionScopes(r, m) {
		version, known := evaluate.Text(instance.Value(expr))
		if !known || version == "" || exactVersion().MatchString(version) {
			continue
		}
		first = cmp.Or(first, version)
		if origin := instance.Origin(expr); origin != expr.Range() {
			origins = append(origins, source.FileAndLine(origin))
		}
	}
	if first == "" {
		return nil, nil
	}
	advice := "write the version in full, as the chart's Chart.yaml has it"
	if origins != nil {
		advice += "; it is set at " + strings.Join(lists.Distinct(origins), ", ")
	}
	return expr, &outcome.Remark{Text: fmt.Sprintf("the chart version %s is not exact, %s", source.Quote(first),
		inexactEffect(r)), Advice: advice}
}

// inexactEffect is "" for the providers that do not mind. Without a lock file,
// init takes the newest version that is allowed.
func inexactEffect(r *config.Resource) string {
	switch allowed := versionsOf(r); {
	case allowed.AdmitsFrom("3") && len(source.Nested(r.Bodies()[0], "set", 0)) == 0:
		return "so helm provider 3 fails to plan once the chart resolves to another string"
	case allowed.AdmitsBetween("2.16", "3"), !allowed.AdmitsBetween("2.10", "2.16"):
		return ""
	}
	return "so helm providers 2.10 to 2.15 show a metadata diff on every plan"
}

// versionScopes returns a scope for each instance of a release.
func versionScopes(r *config.Resource, m *env.Module) (instances []evaluate.Scope) {
	forEach := r.Argument("for_each")
	lacksVersion := func(s evaluate.Scope) bool { return !s.Value(r.Argument("version")).IsKnown() }
	for _, scope := range m.ScopesUnless(func(bare evaluate.Scope) bool {
		return !slices.ContainsFunc(bare.Instances(forEach), lacksVersion)
	}) {
		instances = append(instances, scope.Instances(forEach)...)
	}
	return instances
}
