package workspace

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/rewrite"
)

// Resource is a resource block together with its overrides, as one of the CLIs
// sees it. It is parsed by Load.
type Resource struct {
	Module     *Module
	Type, Name string
	// Parts holds the resource's own block, then its overrides in order.
	Parts []*Part
	// Bodies holds the body of each part, after Load.
	Bodies []hcl.Body

	schemas []Candidate
}

// Part is one block that declares or overrides a resource.
type Part struct {
	Declaration
	list *rewrite.List
}

// Entries returns the part's own entries, whether or not they are in effect.
func (p *Part) Entries() []rewrite.Entry { return p.list.Entries() }

// Resources groups resource blocks with their overrides, and keeps those that
// -t and -r select and that have a part in a target file.
func (m *Module) Resources(declarations []Declaration) []*Resource {
	overrides := map[[2]string][]*Part{}
	var bases []*Part
	for _, declaration := range declarations {
		if declaration.Type != "resource" || len(declaration.Labels) != 2 ||
			!m.workspace.Selector.SelectsIn(m.SharedBy(), declaration.Labels[0], declaration.Labels[1]) {
			continue
		}
		if part, key := (&Part{Declaration: declaration}), [2]string(declaration.Labels); declaration.File.override {
			overrides[key] = append(overrides[key], part)
		} else {
			bases = append(bases, part)
		}
	}
	var resources []*Resource
	for _, base := range bases {
		var previous []*Part
		for _, reader := range []readers{byTerraform, byOpenTofu} {
			parts := slices.DeleteFunc(append([]*Part{base}, overrides[[2]string(base.Labels)]...),
				func(p *Part) bool { return p.File.readers&reader == 0 })
			if base.File.readers&reader != 0 && !slices.Equal(parts, previous) &&
				slices.ContainsFunc(parts, func(p *Part) bool { return p.File.Target }) {
				resources = append(resources, &Resource{Module: m, Type: base.Labels[0], Name: base.Labels[1], Parts: parts})
				previous = parts
			}
		}
	}
	return resources
}

// IsExcluded reports whether the run reached the module but may use none of its files.
func (m *Module) IsExcluded() bool { return !m.hasTarget() }

// Address is type.name, after the call path if the module was installed.
func (r *Resource) Address() string {
	return r.Module.addressPrefix() + r.Type + "." + r.Name
}

// Place is where the resource is declared.
func (r *Resource) Place() outcome.Place { return outcome.At(r.Parts[0].Range, r.Address()) }

// PlaceOf is where an entry of List stands. An installed module's list is
// generated, so there it is the resource's place.
func (r *Resource) PlaceOf(entry rewrite.Entry) outcome.Place {
	if r.Module.Call != "" {
		return r.Place()
	}
	return outcome.At(entry.Range, r.Address())
}

// Mentions reports whether word occurs in any part, without parsing.
func (r *Resource) Mentions(word string) bool {
	return slices.ContainsFunc(r.Parts, func(p *Part) bool { return p.Mentions(word) })
}

// Selected reports whether -t or -r chose the resource.
func (r *Resource) Selected() bool { return r.Module.workspace.Selector.IsSet() }

// Spelled reports whether -t or -r names the resource's type in full.
func (r *Resource) Spelled() bool { return r.Module.workspace.Selector.Spells(r.Type) }

// Parse fills in Bodies.
func (r *Resource) Parse() error {
	if r.Bodies != nil {
		return nil
	}
	bodies := make([]hcl.Body, len(r.Parts))
	for i, part := range r.Parts {
		var err error
		if bodies[i], err = part.Body(); err != nil {
			return err
		}
	}
	r.Bodies = bodies
	return nil
}

// Load parses the resource and reads its lists.
func (r *Resource) Load() error {
	if err := r.Parse(); err != nil {
		return err
	}
	for i, part := range r.Parts {
		if part.list != nil {
			continue
		}
		var err error
		if part.list, err = rewrite.ReadList(part.File.Source(), r.Bodies[i]); err != nil {
			return err
		}
	}
	if r.Module.generated != nil {
		return r.Module.generated.attach(r)
	}
	return nil
}

// Argument returns the expression in effect for a top-level argument, or nil.
func (r *Resource) Argument(name string) hcl.Expression {
	for _, body := range slices.Backward(r.Bodies) {
		if expr := source.Argument(body, name); expr != nil {
			return expr
		}
	}
	return nil
}

// Argument returns the expression in effect among a block and its overrides, or nil.
func Argument(parts []Declaration, name string) hcl.Expression {
	for _, part := range slices.Backward(parts) {
		if body, err := part.Body(); err == nil && source.Argument(body, name) != nil {
			return source.Argument(body, name)
		}
	}
	return nil
}

// Active returns the part whose list is in effect.
func (r *Resource) Active() *Part { return active(r.Parts) }

// active follows Terraform: all wins wherever it stands, and otherwise the last
// list that is not empty.
func active(parts []*Part) *Part {
	winner := parts[0]
	for _, part := range parts {
		switch entries := part.Entries(); {
		case len(entries) == 0:
		case entries[0].IsAll():
			return part
		default:
			winner = part
		}
	}
	return winner
}

// List returns a copy of the list in effect, to change and pass to Save.
func (r *Resource) List() *rewrite.List {
	if r.Module.generated != nil {
		return r.Module.generated.part(r).list.Clone()
	}
	return r.Active().list.Clone()
}

// EditPlace is where Save puts the resource's list.
func (r *Resource) EditPlace() outcome.Place {
	if r.Module.generated != nil {
		return outcome.Place{File: r.Module.generated.name, Line: 1, Column: 1, Resource: r.Address()}
	}
	return outcome.At(r.Active().Range, r.Address())
}

// brokenOverride returns a refusal if an override file cannot be read, since it
// may hold the list in effect.
func (m *Module) brokenOverride() error {
	if !m.hasOverrides {
		return nil
	}
	for _, file := range m.files {
		if !file.override {
			continue
		}
		blocks, err := file.blocksIf("")
		for _, block := range blocks {
			if err == nil {
				_, err = block.Body()
			}
		}
		if err != nil {
			return outcome.Refuse(fmt.Sprintf("the override file %s does not parse, so what is in effect is not known", file.Name),
				"mend it first: "+err.Error())
		}
	}
	return nil
}
