package provider

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// FieldList is an argument that lists the fields of an object which may drift.
type FieldList struct {
	Argument string
	// defaults are in effect for as long as the argument is not set.
	defaults []string
	// reachesKeys is set if a field can name one key of a map.
	reachesKeys bool
	spell       func(schema.Path) string
	// caveat says what a later apply does with a listed field.
	caveat outcome.Remark
}

var computedFieldsList = &FieldList{
	Argument: "computed_fields", defaults: []string{"metadata.annotations", "metadata.labels"},
	spell: schema.Path.String,
	caveat: outcome.Remark{Text: "the plan shows one update, for computed_fields itself",
		Advice: "that apply and later ones keep the live value, until you edit the field"},
}

var ignoreFieldsList = &FieldList{
	Argument: "ignore_fields", reachesKeys: true, spell: joinedByDots,
	caveat: outcome.Remark{Text: "ignore_fields only quiets the plan: every update, the one that adds it too, " +
		"puts your value back",
		Advice: "to keep the live value for good, take the field out of yaml_body"},
}

// FieldWords holds text of which a resource must have some to have a list of fields.
var FieldWords = []string{computedFieldsList.Argument, ignoreFieldsList.Argument}

// joinedByDots spells a path as the kubectl provider matches it, with no brackets and no escapes.
func joinedByDots(path schema.Path) string { return strings.Join(planfile.Steps(path), ".") }

// FieldsFor returns the fields that some rules ask of a loaded manifest. Unless the user
// has named the resource, those are only the ones that its object is known to set.
func (k Keys) FieldsFor(
	r *config.Resource, rules []policy.Rule, named bool,
) (fields []string, out outcome.Outcome, err error) {
	for _, rule := range rules {
		search := k.computedFields(r)
		if !rule.SelectsAs(r, r.Type) && !search.kindIsSelected(rule) {
			continue
		}
		if !named && !search.manifest.IsKnown() {
			out.Skip("the source does not tell whether its object has the field", "name the resource with -r")
			return nil, out, nil
		}
		for _, pattern := range rule.Entries {
			search.addPattern(pattern, !named || !rule.IsTyped())
		}
		if search.wanted != nil {
			out.Fit(rule.Label)
		}
		if search.guessed {
			return nil, out, outcome.Refuse("the source does not tell the positions in a list of its object",
				"give each position, as in 'spec.template.spec.containers[0].image'")
		}
		fields = append(fields, search.wanted...)
	}
	return fields, out, nil
}

// FieldsAt returns the fields that hold some changed paths of a loaded manifest's object.
// Routine is set if the rules ask for every one of them.
func (k Keys) FieldsAt(r *config.Resource, inner []schema.Path, rules []policy.Rule) (fields []string, routine bool) {
	changed, asked := k.computedFields(r), k.computedFields(r)
	changed.addInner(inner)
	for _, rule := range rules {
		for i := 0; asked.kind != "" && asked.kindIsSelected(rule) && i < len(rule.Entries); i++ {
			asked.addPattern(rule.Entries[i], false)
		}
	}
	fields = changed.missing()
	return fields, !slices.ContainsFunc(fields, func(field string) bool {
		return !slices.Contains(asked.wanted, field)
	})
}

// entry is how a change to the list is reported.
func (l *FieldList) entry(field string) string { return l.Argument + "[" + source.Quote(field) + "]" }

// Propose returns the edit that adds fields to the list of a loaded resource, or removes them.
func (l *FieldList) Propose(
	k Keys, r *config.Resource, action outcome.Action, fields []string, comment string,
) (*edit.Proposal, error) {
	part, list := r.Parts[0], stringList{name: l.Argument, expr: r.Argument(l.Argument)}
	if list.expr != nil {
		part = r.PartAt(list.expr.Range())
	}
	elements, isLiteral := list.values()
	listed := k.computedFields(r).listed()
	fields = slices.DeleteFunc(lists.Sorted(fields), func(field string) bool {
		return slices.Contains(listed, field) == (action == outcome.Add)
	})
	switch {
	case len(fields) == 0:
		return nil, nil
	case r.Module.Installed != nil:
		return nil, outcome.Refuse(l.Argument+" is not edited in a module that is someone else's",
			"change the module at its source")
	case !isLiteral:
		return nil, outcome.Refuse(l.Argument+" is built by an expression, so it cannot be edited",
			string(action)+" "+source.QuoteList(fields)+" where it is written")
	case action == outcome.Remove && (elements == nil ||
		len(fields) == len(elements) && (part != r.Parts[0] || slices.ContainsFunc(fields, l.isDefault))):
		return nil, outcome.Refuse("without its own "+l.Argument+
			", the resource would get the default or an earlier list", "write the list that you want yourself")
	}
	p := &edit.Proposal{Place: r.Place(), Block: part.Declaration}
	for _, field := range fields {
		p.Changes = append(p.Changes,
			outcome.Change{Place: outcome.At(part.Range, r.Address()), Action: action, Entry: l.entry(field)})
	}
	if action == outcome.Add {
		p.Splices = list.add(l.defaults, comment, fields...)
		p.Note(outcome.Place{}, l.caveat.Text, l.caveat.Advice)
	} else {
		p.Splices = list.remove(fields...)
	}
	return p, nil
}

func (l *FieldList) isDefault(field string) bool { return slices.Contains(l.defaults, field) }

// Misplaced finds the listed fields that start at an argument of the loaded resource, and so match nothing in its
// object.
func (l *FieldList) Misplaced(r *config.Resource) (found []Drawback) {
	expr := r.Argument(l.Argument)
	if expr == nil {
		return nil
	}
	elements, _ := hcl.ExprList(expr)
	for _, element := range elements {
		field, _ := source.String(element)
		first := field[:strings.IndexAny(field+".", ".[")]
		if holdsObject(first) || strings.HasPrefix(first, "yaml_") || first == "live_manifest_incluster" {
			found = append(found, Drawback{Harm: MissesTarget, At: element.Range(), Subject: field,
				Remark: outcome.Remark{
					Text: fmt.Sprintf("%s in %s does nothing, since %s is an argument of the resource",
						source.Quote(field),
						l.Argument, first),
					Advice: `start at the object's own fields, as in "spec.replicas"`}})
		}
	}
	return found
}
