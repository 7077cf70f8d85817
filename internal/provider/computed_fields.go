package provider

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// computedFields gathers what a manifest's computed_fields should hold.
type computedFields struct {
	r        *config.Resource
	list     *FieldList
	scope    evaluate.Scope
	manifest cty.Value
	kind     string // "" if it is not known
	wanted   []string
	// guessed is set if a wanted field has [0] for positions that are not known.
	guessed bool
}

func (k Keys) computedFields(r *config.Resource) *computedFields {
	// A variable may differ between environments, and one list serves them all.
	scope := k.bare
	list, manifest := computedFieldsList, scope.Value(r.Argument("manifest"))
	if r.Type == "kubectl_manifest" {
		list, manifest = ignoreFieldsList, objectInYAML(r, scope)
	}
	kind, _ := evaluate.Text(member(manifest, "kind"))
	return &computedFields{r: r, list: list, scope: scope, manifest: manifest, kind: kind}
}

var wordStart = parallel.Regexp(`([a-z])([A-Z])`)

// kindIsSelected reports whether a rule covers the typed resource for the
// manifest's kind, or any Kubernetes type if the kind is not known.
func (c *computedFields) kindIsSelected(rule policy.Rule) bool {
	if c.kind != "" {
		typed := "kubernetes_" + strings.ToLower(wordStart().ReplaceAllString(c.kind, "${1}_$2"))
		return rule.SelectsAs(c.r, typed) || rule.SelectsAs(c.r, typed+"_v1")
	}
	return slices.ContainsFunc(rule.Selectors, func(s policy.Selector) bool {
		return slices.ContainsFunc(s.Types, func(glob string) bool { return strings.HasPrefix(glob, "kubernetes_") })
	})
}

func (c *computedFields) addEntries() {
	for _, entry := range c.r.List().Entries() {
		if entry.Invalid == "" && isOnObject(entry.Path) {
			c.addPath(entry.Path)
		}
	}
}

func (c *computedFields) addPath(path schema.Path) {
	if len(path) > 0 && holdsObject(path[0].Name) {
		path = path[1:]
	} else if len(path) > 0 && isOrdinaryArgument(c.r, path[0].Name) {
		return
	}
	c.add(&fieldSearch{}, path, false)
}

// addInner takes paths that start inside the object.
func (c *computedFields) addInner(paths []schema.Path) {
	for _, path := range paths {
		c.add(&fieldSearch{}, path, false)
	}
}

// addPattern with onlyWritten leaves out a field that the manifest does not set.
func (c *computedFields) addPattern(pattern schema.Pattern, onlyWritten bool) {
	steps, _ := pattern.Literal()
	anyDepth := policy.IsAnyDepth(pattern)
	switch {
	case len(steps) == 0 || holdsObject(steps[0].Name):
		c.addPath(steps)
	case isOrdinaryArgument(c.r, steps[0].Name):
	case onlyWritten && !c.manifest.IsKnown() && steps[0].Name != "spec":
	default:
		c.add(&fieldSearch{typed: true, onlyWritten: onlyWritten || anyDepth}, steps, anyDepth)
	}
}

func (c *computedFields) add(search *fieldSearch, steps schema.Path, anyDepth bool) {
	if anyDepth {
		search.everywhere(c.manifest, nil, steps)
	} else {
		search.walk(c.manifest, nil, steps)
	}
	c.guessed = c.guessed || search.guessed
	for _, field := range search.found {
		if last := steps[max(0, len(steps)-1):]; c.list.reachesKeys && len(steps) > 1 && isStringMap(field, last[0]) &&
			last[0].Name != lastName(field) {
			field = field.Key(last[0].Name)
		}
		if len(field) > 0 && !slices.Contains(c.wanted, c.list.spell(field)) {
			c.wanted = append(c.wanted, c.list.spell(field))
		}
	}
}

// listed returns the fields that are known to be in effect.
func (c *computedFields) listed() []string {
	value := cty.NullVal(cty.DynamicPseudoType)
	if expr := c.r.Argument(c.list.Argument); expr != nil {
		value = c.scope.Value(expr)
	}
	if value.IsNull() {
		return slices.Clone(c.list.defaults)
	}
	var fields []string
	for _, element := range elements(value) {
		if field, known := evaluate.Text(element); known {
			fields = append(fields, field)
		}
	}
	return fields
}

func (c *computedFields) missing() []string {
	listed := c.listed()
	return lists.Filter(c.wanted, func(field string) bool { return !slices.Contains(listed, field) })
}

// advice gives the line that does stop drift at the wanted fields.
func (c *computedFields) advice() string {
	missing, caveat := c.missing(), ""
	switch {
	case c.wanted == nil:
		missing, caveat = []string{"spec.replicas"}, ", with the field that drifts in place of spec.replicas"
		if slices.Contains(c.listed(), missing[0]) {
			return "computed_fields is what stops drift here; put each field that drifts in it"
		}
	case len(missing) == 0:
		return "no entry is needed, since computed_fields, or its default, holds " + strings.Join(c.wanted, " and ")
	case c.guessed:
		caveat = ", repeating [0] for each position in the list"
	}
	if line, ok := c.line(missing); ok {
		return "use this argument instead" + caveat + ": computed_fields = " + line
	}
	return "put these in computed_fields instead, besides what it holds" + caveat + ": " + source.QuoteList(missing)
}

// line keeps whatever the argument holds now. It fails for an expression that
// cannot be repeated on one line, or that concat would reject.
func (c *computedFields) line(missing []string) (string, bool) {
	expr := c.r.Argument("computed_fields")
	if source.IsUnset(expr) {
		return source.QuoteList(append(c.listed(), missing...)), true
	}
	items, diags := hcl.ExprList(expr)
	line := "[" + strings.Join(append(lists.Map(items, c.text), source.QuoteList(missing)[1:]), ", ")
	if diags.HasErrors() {
		if value := c.scope.Value(expr); value.IsNull() || value.Type().IsSetType() {
			return "", false
		}
		line = "concat(" + c.text(expr) + ", " + source.QuoteList(missing) + ")"
	}
	return line, !strings.Contains(line, "\n")
}

func (c *computedFields) text(expr hcl.Expression) string {
	return string(expr.Range().SliceBytes(c.r.PartAt(expr.Range()).File.Source()))
}
