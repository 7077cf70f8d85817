package provider

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

const reuseValues = "reuse_values"

// ValueNames returns the Helm values that patterns such as set["image.tag"] name.
func ValueNames(patterns []schema.Pattern) ([]string, error) {
	var names []string
	for _, pattern := range patterns {
		_, name, ok := valueName(pattern)
		if !ok {
			return nil, fmt.Errorf(`--reuse-values takes an entry such as 'set["image.tag"]', not %s`, pattern)
		}
		names = append(names, name)
	}
	if names == nil {
		return nil, errors.New("--reuse-values takes an entry, not a preset")
	}
	return names, nil
}

// setValue is an element of set or of one of its siblings.
type setValue struct {
	argument, name string
	position       int
}

// NoSuchValueError is the refusal for a resource that has none of the values to hand over.
type NoSuchValueError struct{ *outcome.Refusal }

// handOver takes values out of set and its siblings, and turns on reuse_values.
func handOver(r *config.Resource, names []string) (*edit.Proposal, error) {
	p := edit.To(r)
	values, unknown := findValues(r, names)
	reuse, _ := source.Literal(r.Argument(reuseValues))
	switch {
	case slices.Contains(unknown, "set"), values == nil && unknown != nil && reuse != cty.True:
		return nil, outcome.Refuse(unknown[0]+" is computed or dynamic, so the value cannot be taken out of it",
			"leave the value out where "+unknown[0]+" is built, and add reuse_values = true")
	case values == nil && reuse != cty.True:
		return nil, NoSuchValueError{&outcome.Refusal{Text: "set does not hold " + strings.Join(names, " or "),
			Advice: "check the name; if the value comes from values or from the chart, " +
				"leave it out of values and add reuse_values = true yourself"}}
	case isReset(r):
		return nil, outcome.Refuse("reset_values is set, and Helm then disregards reuse_values",
			"remove reset_values first")
	case values != nil:
		if err := takeOut(p, values); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		if !slices.ContainsFunc(values, func(v setValue) bool { return v.name == name }) {
			p.Note(r.Place(), "set does not hold "+name+", so there is nothing to take out", "")
		}
	}
	if !source.IsUnset(r.Argument("values")) {
		unknown = append(unknown, "values")
	}
	for _, argument := range unknown {
		p.Note(r.Place(), "the release also has "+argument+", and whatever is set there still wins",
			"make sure that "+argument+" does not set "+strings.Join(names, " or "))
	}
	return p, nil
}

func isReset(r *config.Resource) bool {
	reset, _ := source.Literal(r.Argument("reset_values"))
	return !source.IsUnset(r.Argument("reset_values")) && reset != cty.False
}

func takeOut(p *edit.Proposal, values []setValue) error {
	r := p.Resource
	reuse, literal := source.Literal(r.Argument(reuseValues))
	switch {
	case r.Argument(reuseValues) != nil && !literal:
		return outcome.Refuse("reuse_values is set by an expression",
			"make that true, and take the value out of set yourself")
	case len(r.Parts) > 1:
		return outcome.Refuse("the release is also set in "+r.Parts[1].File.Name,
			"merge the override into the resource first")
	}
	p.Note(r.Place(), "the release now keeps the values that helm upgrade sets, but no change that kubectl makes",
		"the price: a value that you delete from the configuration stays in the release, "+
			"and a fresh install gets the chart's default")
	if err := adjustEntries(p, values); err != nil {
		return err
	}
	if reuse != cty.True {
		p.Splices = append(p.Splices, edit.Splice{Operation: edit.SetArgument, Name: reuseValues, Text: "true"})
	}
	var changes []outcome.Change
	for _, value := range values {
		removal := edit.Splice{Operation: edit.RemoveElement, Name: value.argument, Position: value.position}
		if r.Argument(value.argument) == nil {
			removal.Operation = edit.RemoveBlock
		}
		p.Splices = append(p.Splices, removal)
		changes = append(changes,
			outcome.Change{Place: r.Place(), Action: outcome.ReuseValues,
				Entry: schema.Path{}.Attr(value.argument).Key(value.name).String()})
	}
	p.Changes = append(changes, p.Changes...)
	return nil
}

// findValues returns the elements that have one of the names, and the arguments
// whose names cannot all be read.
func findValues(r *config.Resource, names []string) (values []setValue, unknown []string) {
	for _, argument := range setArguments {
		written, certain := writtenNames(r, argument)
		for position, expr := range written {
			name, literal := source.String(expr)
			certain = certain && (literal || rulesOut(expr, names))
			if literal && slices.Contains(names, name) {
				values = append(values, setValue{argument, name, position})
			}
		}
		if !certain {
			unknown = append(unknown, argument)
		}
	}
	return values, unknown
}

// rulesOut reports whether a template such as "env.${var.name}" starts unlike all of the names.
func rulesOut(expr hcl.Expression, names []string) bool {
	template, ok := expr.(*hclsyntax.TemplateExpr)
	if !ok || len(template.Parts) == 0 {
		return false
	}
	prefix, _ := source.String(template.Parts[0])
	return !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, prefix) })
}

// writtenNames reads the blocks of provider 2, or the list of provider 3.
func writtenNames(r *config.Resource, argument string) (names []hcl.Expression, all bool) {
	for _, body := range slices.Backward(r.Bodies()) {
		blocks, dynamic := source.Nested(body, argument, 0), source.Dynamic(body, argument)
		for _, block := range blocks {
			names = append(names, source.Argument(block.Body, "name"))
		}
		if names != nil || dynamic != nil {
			return names, dynamic == nil
		}
		if expr := source.Argument(body, argument); expr != nil {
			elements, diags := hcl.ExprList(expr)
			for _, element := range elements {
				name, _ := source.Item(element, "name")
				names = append(names, name)
			}
			return names, !diags.HasErrors() || source.IsUnset(expr)
		}
	}
	return nil, true
}

// adjustEntries removes the entries that would keep the edit from being applied,
// and those for the elements that are taken out.
func adjustEntries(p *edit.Proposal, removed []setValue) error {
	r, list := p.Resource, p.List
	for i, entry := range slices.Backward(list.Entries()) {
		if entry.IsAll() {
			return outcome.Refuse("ignore_changes = all would keep the edit from being applied",
				"remove it, or list the other arguments that it is meant for")
		}
		if entry.Invalid != "" {
			if explainSetAttempt(r, entry.Text) != nil {
				list.Remove(i)
				p.Record(outcome.Remove, entry.Text)
			}
			continue
		}
		argument := entry.Path[0].Name
		var positions []int
		for _, value := range removed {
			if value.argument == argument {
				positions = append(positions, value.position)
			}
		}
		switch {
		case positions == nil && argument != reuseValues:
		case len(entry.Path) == 1 || entry.Path[1].Kind == schema.KeyStep:
			list.Remove(i)
			p.Record(outcome.Remove, entry.Text)
			p.Note(r.Place(), "the entry "+entry.Text+" is removed, since it would keep this edit from being applied",
				"the edits that it hid reach the next plan, so read that")
		case entry.Path[1].Kind == schema.IndexStep:
			if err := dropPosition(p, i, positions); err != nil {
				return err
			}
		}
	}
	return nil
}

// dropPosition removes an entry for an element that is taken out. It refuses one
// for a later element: state has the old order, so the next apply would give that
// element another one's value.
func dropPosition(p *edit.Proposal, i int, removed []int) error {
	entry := p.List.Entries()[i]
	switch before, gone := slices.BinarySearch(removed, entry.Path[1].Index); {
	case gone:
		p.List.Remove(i)
	case before > 0:
		moved := slices.Clone(entry.Path)
		moved[1].Index -= before
		command := func(name string, path schema.Path) outcome.Command {
			return outcome.Command{Name: name, Write: true, Resource: p.Resource.Address(), Entry: path.String(),
				Paths: []string{p.Block.File.Name}}
		}
		return outcome.Refuse(
			fmt.Sprintf("%s would move to %s while state keeps the old order, "+
				"so the next apply would give that element another one's value", entry.Text, moved),
			fmt.Sprintf("first write the value that it should keep in the configuration, then take two steps:\n"+
				"1. %s, then this command again, and apply\n2. %s",
				command("remove", entry.Path), command("add", moved)))
	}
	return nil
}
