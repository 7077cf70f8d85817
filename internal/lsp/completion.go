package lsp

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

func (s state) complete(ctx context.Context, d *document, p params) (*completionList, error) {
	cursor := d.offset(p.Position)
	list := listAt(d, cursor)
	if list == nil || d.hasLoneCR() {
		return nil, nil
	}
	emptied := list.emptied(d)
	if emptied == nil {
		return nil, nil
	}
	o := &offers{typed: string(d.text[list.typedFrom:cursor]), details: map[string]string{}}
	err := s.visitResource(ctx, emptied, list.start, func(m *workspace.Module, r *config.Resource, _ *config.Part) {
		if fitting, err := r.Fitting(); err == nil {
			o.r, o.resolver = r, mend.NewResolver(m)
			o.addInside(fitting[0].Node, nil, "", false)
			o.addPresets()
		}
	})
	for _, entry := range list.others {
		delete(o.details, entry)
	}
	found := &completionList{IsIncomplete: o.isIncomplete, Items: []completionItem{}}
	typed, rest, separator := d.span(list.typedFrom, list.typedTo), string(d.text[cursor:list.typedTo]), ""
	if o.typed == "" && rest != "" { // The cursor stands before another entry.
		delete(o.details, rest)
		typed, rest, separator = d.span(cursor, cursor), "", ", "
	}
	for _, entry := range o.belowTyped() {
		// After the cursor, an entry may take the place of closing marks, and of nothing else that it lacks.
		if strings.Trim(rest, `"]`) != "" && !strings.Contains(entry, rest) {
			continue
		}
		// A menu cuts off the end of a long label, which is what tells it from the others.
		label := strings.TrimPrefix(entry, o.typed[:strings.LastIndexByte(o.typed, '.')+1])
		found.Items = append(found.Items,
			completionItem{label, entry, fieldKind, o.details[entry], textEdit{typed, entry + separator}})
	}
	return found, err
}

// offers gathers the entries that add would write on one resource.
type offers struct {
	r        *config.Resource
	resolver mend.Resolver
	typed    string
	// details holds a few words on each entry, by its text.
	details map[string]string
	// isIncomplete is set if more typing brings more entries.
	isIncomplete bool
}

// belowTyped keeps to the steps that are typed, if any entry has them. Helix matches only the last word, and would put
// another position in the place of the typed one.
func (o *offers) belowTyped() []string {
	steps, all := o.typed[:strings.LastIndexAny(o.typed, ".[")+1], slices.Sorted(maps.Keys(o.details))
	below := slices.DeleteFunc(slices.Clone(all), func(entry string) bool { return !strings.HasPrefix(entry, steps) })
	if len(below) == 0 {
		return all
	}
	return below
}

func (o *offers) add(rule policy.Rule, pattern schema.Pattern, detail string) {
	wants, _ := o.resolver.Resolve(o.r, rule, pattern) // what add would skip or refuse is not offered
	for _, want := range wants {
		if entry := want.Path.String(); !strings.HasPrefix(o.details[entry], presetLabel) {
			o.details[entry] = strings.Trim(detail+", "+o.details[entry], ", ")
		}
	}
}

// addInside goes only where the resource has something written, since an entry does nothing elsewhere. Below a
// position that is a guess anything may be written, so there it keeps one step ahead of the typing.
func (o *offers) addInside(node *schema.Node, path schema.Path, detail string, isGuess bool) {
	visit := func(inner *schema.Node, at schema.Path, detail string, isGuess bool) {
		if _, seen := o.details[at.String()]; !seen && (!node.Single() || inner.Kind != schema.Object) {
			o.add(policy.Rule{}, at.Pattern(), detail)
		}
		if isGuess && node.Kind == schema.Object && inner.Kind != schema.Primitive &&
			!strings.HasPrefix(o.typed, at.String()) {
			o.isIncomplete = true
		} else if inner.Kind != schema.Primitive {
			o.addInside(inner, at, detail, isGuess)
		}
	}
	if _, unset := o.r.Written(path); unset {
		return
	}
	switch node.Kind {
	case schema.Object:
		for name, field := range node.Fields {
			if !field.ReadOnly() {
				visit(field, path.Attr(name), detail, isGuess)
			}
		}
	case schema.Map:
		for _, key := range o.resolver.Keys.Own(o.r, path).Keys() {
			visit(node.Elem, path.Key(key), detail, isGuess)
		}
	case schema.List:
		every, _ := schema.ParsePattern(path.String() + "[*]")
		written, err := o.r.Resolve(every)
		if err != nil {
			visit(node.Elem, path.Index(0), "the source does not tell the positions", true)
		}
		for _, at := range written.Paths {
			visit(node.Elem, at, o.nameAt(at, node, detail), isGuess)
		}
	}
}

// nameAt says which element a position holds.
func (o *offers) nameAt(at schema.Path, list *schema.Node, otherwise string) string {
	if list.Single() || list.Elem.Fields["name"] == nil {
		return otherwise
	}
	expr, _ := o.r.Written(at.Attr("name"))
	if name, isLiteral := source.String(expr); isLiteral {
		return at[len(at)-2].Name + " " + source.Quote(name)
	}
	return otherwise
}

const presetLabel = "preset "

func (o *offers) addPresets() {
	for _, preset := range policy.NarrowestPresets() {
		for _, rule := range policy.RulesOn(o.r, preset.Rules) {
			for _, pattern := range rule.Entries {
				o.add(rule, pattern, presetLabel+preset.Name)
			}
		}
	}
}
