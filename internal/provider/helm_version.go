package provider

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/versions"
)

var exactVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$`) })

// inexactChartVersion returns the version argument of a loaded release if it
// will trouble the provider in use, in any environment of its module.
func inexactChartVersion(r *config.Resource, m *env.Module) (hcl.Expression, *outcome.Remark) {
	expr := r.Argument("version")
	if expr == nil {
		return nil, nil
	}
	effect := inexactEffect(r)
	if effect == "" {
		return nil, nil
	}
	var first string
	var origins []string
	for _, instance := range versionScopes(r, m) {
		version, known := evaluate.Text(instance.Value(expr))
		if !known || version == "" || exactVersion().MatchString(version) {
			continue
		}
		if first == "" {
			first = version
		}
		origin := instance.Origin(expr)
		if place := fmt.Sprintf("%s:%d", origin.Filename, origin.Start.Line); origin != expr.Range() && !slices.Contains(origins, place) {
			origins = append(origins, place)
		}
	}
	if first == "" {
		return nil, nil
	}
	advice := "write the version in full, as the chart's Chart.yaml has it"
	if origins != nil {
		advice += "; it is set at " + strings.Join(origins, ", ")
	}
	return expr, &outcome.Remark{Text: fmt.Sprintf("the chart version %s is not exact, %s", source.Quote(first), effect), Advice: advice}
}

// inexactEffect is "" for the providers that do not mind. Without a lock file,
// init takes the newest version that is allowed.
func inexactEffect(r *config.Resource) string {
	provider, _ := r.Provider() // For has read it
	switch allowed := versions.Parse(provider.Version); {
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
