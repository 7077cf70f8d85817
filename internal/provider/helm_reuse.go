package provider

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/splice"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// ValueNames returns the Helm values that patterns such as set["image.tag"] name.
func ValueNames(patterns []schema.Pattern) ([]string, error) {
	var names []string
	for _, pattern := range patterns {
		argument, name, ok := valueName(pattern)
		if !ok || argument != "set" {
			return nil, fmt.Errorf(`--reuse-values takes an entry such as 'set["image.tag"]', not %s`, pattern)
		}
		names = append(names, name)
	}
	if names == nil {
		return nil, errors.New("--reuse-values takes an entry, not a preset")
	}
	return names, nil
}

// HandOver lets outsiders own some values of a loaded release: it takes them out
// of set and turns on reuse_values. It reports whether the release has them.
func HandOver(r *workspace.Resource, names []string, out *outcome.Outcome) (fits bool, err error) {
	positions, err := setPositions(r, names)
	if err != nil {
		return true, err
	}
	reuse, _ := source.Literal(r.Argument("reuse_values"))
	if len(positions) == 0 {
		return reuse == cty.True, nil
	}
	if err := checkReusable(r); err != nil {
		return true, err
	}
	list := r.List()
	renumber(list, positions)
	err = r.SaveWith(list, func(editor *splice.Editor) {
		if reuse != cty.True {
			editor.SetArgument("", "reuse_values", "true")
		}
		for _, position := range slices.Backward(positions) {
			if r.Argument("set") == nil {
				editor.RemoveBlock("set", position)
			} else {
				editor.EditList("", "set", func(elements *splice.List) { elements.Remove(position) })
			}
		}
	})
	if err != nil {
		return true, err
	}
	for _, name := range names {
		out.Changes = append(out.Changes, outcome.Change{Place: r.Place(), Action: "reuse-values", Entry: schema.Path{}.Attr("set").Key(name).String()})
	}
	out.Note(r.Place(), "the release now keeps values that were set outside Terraform",
		"the price: a value that you delete from the configuration stays in the release, and a fresh install gets the chart's default")
	if !source.IsUnset(r.Argument("values")) {
		out.Note(r.Place(), "the release also has values, and whatever is set there still wins", "make sure that values does not set "+names[0])
	}
	return true, nil
}

func checkReusable(r *workspace.Resource) error {
	reset, _ := source.Literal(r.Argument("reset_values"))
	_, reuseIsLiteral := source.Literal(r.Argument("reuse_values"))
	switch {
	case !source.IsUnset(r.Argument("reset_values")) && reset != cty.False:
		return outcome.Refuse("reset_values is set, and Helm then disregards reuse_values", "remove reset_values first")
	case r.Argument("reuse_values") != nil && !reuseIsLiteral:
		return outcome.Refuse("reuse_values is set by an expression", "make that true, and take the value out of set yourself")
	case len(r.Parts) > 1:
		return outcome.Refuse("the release is also set in "+r.Parts[1].File.Name, "merge the override into the resource first")
	}
	return nil
}

// setPositions finds the named values among the set blocks of provider 2, or in
// the set list of provider 3.
func setPositions(r *workspace.Resource, names []string) ([]int, error) {
	unknown := outcome.Refuse("set is computed or dynamic, so the value cannot be taken out of it",
		"leave the value out where set is built, and add reuse_values = true")
	if source.Dynamic(r.Bodies[0], "set") != nil {
		return nil, unknown
	}
	var written []hcl.Expression
	for _, block := range source.Nested(r.Bodies[0], "set", 0) {
		written = append(written, source.Argument(block.Body, "name"))
	}
	if expr := r.Argument("set"); written == nil && !source.IsUnset(expr) {
		elements, diags := hcl.ExprList(expr)
		if diags.HasErrors() {
			return nil, unknown
		}
		for _, element := range elements {
			name, _ := source.Item(element, "name")
			written = append(written, name)
		}
	}
	var positions []int
	for position, expr := range written {
		name, ok := source.String(expr)
		if !ok {
			return nil, unknown
		}
		if slices.Contains(names, name) {
			positions = append(positions, position)
		}
	}
	return positions, nil
}

// renumber keeps each set[N] entry on its element once others are gone.
func renumber(list *rewrite.List, removed []int) {
	for i, entry := range slices.Backward(list.Entries()) {
		if len(entry.Path) < 2 || entry.Path[0].Name != "set" || entry.Path[1].Kind != schema.IndexStep {
			continue
		}
		switch before, gone := slices.BinarySearch(removed, entry.Path[1].Index); {
		case gone:
			list.Remove(i)
		case before > 0:
			path := slices.Clone(entry.Path)
			path[1].Index -= before
			list.Replace(i, []schema.Path{path}, "")
		}
	}
}
