package provider

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// judgeCredential finds an ignored password or token that comes from a source whose
// tokens expire. The provider would go on using the one in state.
func judgeCredential(r *config.Resource, path schema.Path) *Drawback {
	name := ""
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
		if from := expiringSource(r.Module, expr, map[string]bool{}); from != "" {
			return &Drawback{Harm: KeepsExpiringToken, Remark: outcome.Remark{
				Text:   fmt.Sprintf("%s comes from %s, whose token expires, and ignoring it keeps the old token in use until a later run fails", name, from),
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

// expiringSource follows an expression through locals, each of them once.
func expiringSource(m *config.Module, expr hcl.Expression, followed map[string]bool) string {
	if expr == nil || source.Size(expr) > source.MaxExpressionBytes {
		return ""
	}
	for _, traversal := range expr.Variables() {
		path := schema.PathOf(traversal)
		if len(path) < 2 {
			continue
		}
		owner, _, _ := strings.Cut(path[1].Name, "_")
		if path[0].Name == "data" && len(path) > 3 && slices.Contains(table[owner].expiring, path[1].Name) {
			return path[:3].String()
		}
		if path[0].Name == "local" && !followed[path[1].Name] {
			followed[path[1].Name] = true
			locals, _ := m.Find("locals", "locals")
			if from := expiringSource(m, config.Argument(locals, path[1].Name), followed); from != "" {
				return from
			}
		}
	}
	return ""
}
