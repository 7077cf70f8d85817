package provider

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/schema"
)

// judgeCredential finds an ignored password or token that comes from a source whose
// tokens expire. The provider would go on using the one in state.
func judgeCredential(j judged) *Drawback {
	r, path, name := j.r, j.Path, ""
	for _, step := range path {
		if step.Kind == schema.AttrStep {
			name = step.Name
		}
	}
	names := []string{name}
	if len(path) == 0 {
		names = argumentNames(r)
	}
	for _, name := range names {
		if !strings.Contains(name, "password") && !strings.Contains(name, "token") {
			continue
		}
		expr := r.Argument(name)
		if len(path) > 1 {
			expr, _ = r.Written(path)
		}
		if from := expiringSource(r.Module, expr); from != "" {
			return &Drawback{Harm: KeepsExpiringToken, Remark: outcome.Remark{
				Text: fmt.Sprintf("%s comes from %s, whose token expires, and ignoring it keeps the old token in "+
					"use until a later run fails", name, from),
				Advice: "leave it tracked; to end its diff, log in outside the resource, as in the provider's block"}}
		}
	}
	return nil
}

func argumentNames(r *config.Resource) (names []string) {
	for _, body := range r.Bodies() {
		attributes, _ := body.JustAttributes()
		names = append(names, slices.Sorted(maps.Keys(attributes))...)
	}
	return names
}

// expiringSource names the data source that an expression takes an expiring token from, or returns "".
func expiringSource(m *config.Module, expr hcl.Expression) string {
	for _, use := range config.Uses(m, expr, "") {
		if len(use.Data) <= 3 {
			continue
		}
		if owner, _, _ := strings.Cut(use.Data[1].Name, "_"); slices.Contains(table[owner].expiring, use.Data[1].Name) {
			return use.Data[:3].String()
		}
	}
	return ""
}
