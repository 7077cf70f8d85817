package config

import (
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/rewrite"
)

// Resource is a resource block together with its overrides, as one of the CLIs sees it. It is parsed on first use,
// and is safe for concurrent use. Most of its methods are for one whose Load has not failed.
type Resource struct {
	Module     *Module
	Type, Name string
	// Parts holds the resource's own block, then its overrides in order.
	Parts []*Part

	parseOnce, loadOnce, providerOnce, schemaOnce, fitOnce sync.Once
	parseErr, loadErr, providerErr, schemaErr              error
	bodies                                                 []hcl.Body
	home                                                   *Part
	provider                                               Provider
	schemas, fitting                                       []Candidate
}

// MetaArguments are the arguments and blocks of a resource that belong to Terraform, and not to its provider.
var MetaArguments = []string{"lifecycle", "provisioner", "connection", "count", "for_each", "depends_on", "provider"}

// Part is one block that declares or overrides a resource.
type Part struct {
	Declaration
	once sync.Once
	list *rewrite.List
	err  error
}

func (p *Part) load() error {
	p.once.Do(func() {
		var body hcl.Body
		if body, p.err = p.Outline(); p.err == nil {
			p.list, p.err = rewrite.ReadList(p.File.Source(), body)
		}
	})
	return p.err
}

// Entries returns the part's own entries, whether or not they are in effect.
func (p *Part) Entries() []rewrite.Entry { return p.list.Entries() }

// List returns a copy of the part's own list.
func (p *Part) List() *rewrite.List { return p.list.Clone() }

// Resources groups resource blocks with their overrides. A resource that
// Terraform and OpenTofu see differently is returned once for each.
func (m *Module) Resources(declarations []Declaration) []*Resource {
	overrides := map[Address][]*Part{}
	var bases []*Part
	for _, declaration := range declarations {
		if declaration.Type != "resource" || len(declaration.Labels) != 2 {
			continue
		}
		if part, key := (&Part{Declaration: declaration}), declaration.Local(); declaration.File.IsOverride {
			overrides[key] = append(overrides[key], part)
		} else {
			bases = append(bases, part)
		}
	}
	var resources []*Resource
	for _, base := range bases {
		var previous []*Part
		for _, reader := range []readers{byTerraform, byOpenTofu} {
			parts := slices.DeleteFunc(append([]*Part{base}, overrides[base.Local()]...),
				func(p *Part) bool { return p.File.readers&reader == 0 })
			if base.File.readers&reader != 0 && !slices.Equal(parts, previous) {
				resources = append(resources,
					&Resource{Module: m, Type: base.Labels[0], Name: base.Labels[1], Parts: parts})
				previous = parts
			}
		}
	}
	return resources
}

// Address is type.name, after the call path if the module was installed.
func (r *Resource) Address() string {
	if installed := r.Module.Installed; installed != nil {
		return r.Local().In(installed.Key).String()
	}
	return r.Local().String()
}

// Place is where the resource is declared.
func (r *Resource) Place() outcome.Place { return outcome.At(r.Parts[0].Range, r.Address()) }

// PlaceOf is where an entry of List stands. An installed module's list is
// generated, so there it is the resource's place.
func (r *Resource) PlaceOf(entry rewrite.Entry) outcome.Place {
	if r.Home().File.IsGenerated() {
		return r.Place()
	}
	return outcome.At(entry.Range, r.Address())
}

// Declarations returns the block of each part.
func (r *Resource) Declarations() []Declaration {
	blocks := make([]Declaration, len(r.Parts))
	for i, part := range r.Parts {
		blocks[i] = part.Declaration
	}
	return blocks
}

// Mentions reports whether word occurs in any part, without parsing.
func (r *Resource) Mentions(word string) bool {
	return slices.ContainsFunc(r.Parts, func(p *Part) bool { return p.Mentions(word) })
}

// Parse reports whether each part has an outline.
func (r *Resource) Parse() error {
	r.parseOnce.Do(func() {
		bodies := make([]hcl.Body, len(r.Parts))
		for i, part := range r.Parts {
			if bodies[i], r.parseErr = part.Outline(); r.parseErr != nil {
				return
			}
		}
		r.bodies = bodies
	})
	return r.parseErr
}

// Bodies returns the outline of each part, or nil if Parse fails. Values come from source.Argument.
func (r *Resource) Bodies() []hcl.Body {
	_ = r.Parse()
	return r.bodies
}

// Load reports whether the resource parses, and its lists can be read.
func (r *Resource) Load() error {
	r.loadOnce.Do(func() {
		r.loadErr = r.Parse()
		for i := 0; r.loadErr == nil && i < len(r.Parts); i++ {
			r.loadErr = r.Parts[i].load()
		}
		if r.loadErr != nil {
			return
		}
		if r.home = r.Active(); r.Module.Installed != nil && !r.home.File.IsGenerated() {
			r.home, r.loadErr = r.draftOverride()
		}
	})
	return r.loadErr
}

// Home returns the part that edits go to: the one in effect or, in an installed module, the block that tfignore's
// override has or would get. It is nil if Load fails.
func (r *Resource) Home() *Part {
	_ = r.Load()
	return r.home
}

// Argument returns the expression in effect for a top-level argument, or nil.
func (r *Resource) Argument(name string) hcl.Expression {
	for _, body := range slices.Backward(r.Bodies()) {
		if expr := source.Argument(body, name); expr != nil {
			return expr
		}
	}
	return nil
}

// Active returns the part whose list is in effect.
func (r *Resource) Active() *Part { return inEffect(r.Parts) }

// inEffect follows Terraform: all wins wherever it stands, and otherwise the last
// list that is not empty.
func inEffect(parts []*Part) *Part {
	winner := parts[0]
	if len(parts) == 1 {
		return winner
	}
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

// List returns a copy of the list of Home, to change and to propose.
func (r *Resource) List() *rewrite.List { return r.Home().List() }

// ActiveWith returns the part whose list would be in effect if Home had this one.
func (r *Resource) ActiveWith(list *rewrite.List) *Part {
	parts := slices.Clone(r.Parts)
	proposed := &Part{Declaration: r.Home().Declaration, list: list}
	parts[slices.Index(parts, r.Home())] = proposed
	if winner := inEffect(parts); winner != proposed && len(winner.Entries()) > 0 {
		return winner
	}
	return r.Home()
}

// PartAt returns the part that holds a range.
func (r *Resource) PartAt(at hcl.Range) *Part {
	return r.Parts[slices.IndexFunc(r.Parts, func(p *Part) bool { return p.File.Name == at.Filename })]
}

// EditPlace is where a change to the list is reported.
func (r *Resource) EditPlace() outcome.Place {
	if r.Home().File.IsGenerated() {
		return outcome.Place{File: r.Home().File.Name, Line: 1, Column: 1, Resource: r.Address()}
	}
	return outcome.At(r.Home().Range, r.Address())
}

// ResourceOf returns the resource of one block with two labels, without any override.
func (m *Module) ResourceOf(block Declaration) *Resource {
	return &Resource{Module: m, Type: block.Labels[0], Name: block.Labels[1], Parts: []*Part{{Declaration: block}}}
}
