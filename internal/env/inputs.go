package env

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
)

// Code returns the module's locals and variables.
func (m *Module) Code() *evaluate.Code { return m.code }

// Inputs holds an object for each source of a root module's variables, such as a variable file. The last one wins.
type Inputs []*form.Form

// InputsIn returns what an environment gives its root module, which may be nil if it is not at hand.
func InputsIn(b *form.Builder, e *Environment, root *Module) (inputs Inputs) {
	arguments := form.Null()
	switch {
	case e.Unit != nil:
		var settings *form.Form
		settings, arguments = e.Unit.Inputs(b)
		inputs = append(inputs, settings)
	case e.Component != nil:
		// The stack's deployments give its variables, and they are not read.
		others := func(name string) *form.Form { return b.Unknown(name, b.Version(filepath.Join(e.Path, "*.hcl"))) }
		b.Version(filepath.Join(e.Path, "*.hcl"))
		inputs = append(inputs, form.Scope{Builder: b, Name: others}.Expr(source.Argument(e.Component.Body, "inputs")))
	}
	if root != nil {
		for _, path := range root.varFilesIn(e) {
			inputs = append(inputs, b.VarFile(path))
		}
	}
	return append(inputs, arguments)
}

// Of returns the value of a variable, or the fallback if none of the inputs has it.
func (in Inputs) Of(b *form.Builder, name string, fallback *form.Form) *form.Form {
	for _, values := range in {
		fallback = b.Lookup(values, name, fallback)
	}
	return fallback
}

// varFilesIn returns the paths of the variable files that an environment's root module reads. The last one wins.
func (m *Module) varFilesIn(e *Environment) (paths []string) {
	listings := []config.Listing{m.Listing}
	if e.Unit != nil && filepath.Dir(e.Unit.File.Path) != m.Path { // Terragrunt copies the unit's files over the source
		own, _, _ := m.Project.List(e.Dir, filepath.Dir(e.Unit.File.Path))
		listings = append(listings, own)
	}
	for _, listing := range listings {
		for _, name := range listing.VarFiles {
			paths = append(paths, filepath.Join(listing.Path, name))
		}
	}
	if e.Component != nil {
		return nil
	}
	for _, name := range e.VarFiles {
		paths = append(paths, files.From(e.Path, name))
	}
	return paths
}

// inputsIn is InputsIn for the evaluator, which asks for one variable at a time. Both follow Terraform's order: a
// unit's arguments win over the variable files, a later file over an earlier one, and any over a unit's inputs.
func (m *Module) inputsIn(e *Environment) func(name string) evaluate.Input {
	paths := sync.OnceValue(func() []string { return m.varFilesIn(e) })
	unit := sync.OnceValue(func() *unitValues { return m.Repository.readUnit(e.Unit) })
	return func(name string) evaluate.Input {
		var expr hcl.Expression
		known := true
		if e.Unit != nil {
			expr, known = unit().constant(unit().arguments, name)
		}
		for _, path := range slices.Backward(paths()) {
			if file := m.Repository.varFileAt(path); known && expr == nil {
				expr, known = source.Parsed(file.Values[name]), file.Err == nil
			}
		}
		switch {
		case expr != nil || !known:
		case e.Unit != nil:
			expr, known = unit().constant(unit().settings, name)
		case e.Component != nil && source.Argument(e.Component.Body, "inputs") != nil:
			expr, known = source.Item(source.Argument(e.Component.Body, "inputs"), name)
		}
		if !known {
			return evaluate.Input{Value: cty.DynamicVal}
		}
		return evaluate.Input{Expr: expr}
	}
}

// unitValues is what a unit gives variables, for the evaluator. It is safe for concurrent use.
type unitValues struct {
	mutex               sync.Mutex
	builder             *form.Builder
	settings, arguments *form.Form
}

func (r *Repository) readUnit(unit *terragrunt.Unit) *unitValues {
	values := &unitValues{builder: r.Units.NewBuilder()}
	values.settings, values.arguments = unit.Inputs(values.builder)
	return values
}

// constant returns a variable's value as a literal at the place where it is written, or nil if it is not among
// the values. Known is false if it may be among them.
func (u *unitValues) constant(among *form.Form, name string) (_ hcl.Expression, known bool) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	absent := u.builder.Unknown("absent")
	found := u.builder.Lookup(among, name, absent)
	if new(form.Comparer).Same(found, absent) && !u.builder.IsSpent() {
		return nil, true
	}
	value := u.builder.Value(found)
	return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: found.Origin()}, value.IsKnown()
}
