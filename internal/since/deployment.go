package since

import (
	"path/filepath"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/form"
)

// Calls within calls multiply, so each instance of a module counts as work, and so does each step of its address.
const (
	moduleCost = 20
	stepCost   = 5
)

// deployment is one environment at one revision. Its values are worked out as they are asked for.
type deployment struct {
	*form.Builder
	base        *Base
	environment *env.Environment
	inputs      env.Inputs
	root        *module
	dirs        []string
	// overrides holds the paths of the override files in the modules that have been entered.
	overrides []string
	// earlier is what it is compared with, or nil in the earlier revision itself.
	earlier *deployment
}

func (b *Base) deploy(builder *form.Builder, e *env.Environment, root *env.Node) *deployment {
	d := &deployment{Builder: builder, base: b, environment: e, inputs: env.InputsIn(builder, e, root.Module),
		dirs: []string{root.Module.Path}}
	if e.Unit != nil { // Terragrunt copies the unit's files over its source
		d.dirs = []string{filepath.Dir(e.Unit.File.Path), root.Module.Path}
	}
	d.root = d.newModule(root, nil)
	return d
}

// module is one instance of a module.
type module struct {
	*deployment
	*code
	node *env.Node
	// call is nil in the root module.
	call    *instance
	address address
	scope   form.Scope
	values  map[string]*form.Form // by reference, as in local.name
	blocks  map[blockKey]*block
}

// blockKey is a block's address, and the resource where there are two at that address.
type blockKey struct {
	name     string
	resource *config.Resource
}

func (d *deployment) newModule(node *env.Node, call *instance) *module {
	m := &module{deployment: d, code: d.base.codeOf(node.Module), node: node, call: call,
		values: map[string]*form.Form{}, blocks: map[blockKey]*block{}}
	if call != nil {
		m.address = call.address()
	}
	for _, file := range node.Module.Files {
		if file.IsOverride && mayOverride(file.Path) {
			d.overrides = append(d.overrides, file.Path)
		}
	}
	d.Spend(moduleCost + stepCost*len(m.address))
	m.scope = form.Scope{Builder: d.Builder, Name: m.name, Dirs: d.dirs}
	return m
}

// once works out a value the first time. A value that needs itself fails, as it does in Terraform.
func once(values map[string]*form.Form, name string, build func() *form.Form) *form.Form {
	if values[name] == nil {
		values[name] = form.Failure()
		values[name] = build()
	}
	return values[name]
}

// name returns what the first word of a reference stands for.
func (m *module) name(word string) *form.Form {
	lazy := func(prefix string, member func(name string) *form.Form) *form.Form {
		return once(m.values, prefix, func() *form.Form {
			return m.Lazy(prefix, func(name string) *form.Form {
				return once(m.values, prefix+"."+name, func() *form.Form { return member(name) })
			})
		})
	}
	reference := func(steps ...string) *form.Form {
		if found := m.block(steps, nil); found != nil {
			return found.reference()
		}
		return m.Unknown(m.address.with(steps...).String())
	}
	return lazy(word, func(name string) *form.Form {
		switch word {
		case "var":
			return m.variable(name)
		case "local":
			if expr := m.node.Module.Code().Local(name); expr != nil {
				return m.scope.Expr(expr)
			}
		case "path":
			return m.path(name)
		case "terraform", "tofu":
			if name == "workspace" && m.environment.Workspace != "" {
				return m.String(m.environment.Workspace)
			}
			return m.Unknown("terraform." + name)
		case "data":
			return m.Lazy("data."+name, func(label string) *form.Form { return reference(word, name, label) })
		}
		return reference(word, name)
	})
}

func (m *module) path(name string) *form.Form {
	switch name {
	case "module":
		relative, _ := filepath.Rel(m.root.node.Module.Path, m.node.Module.Path)
		return m.String(filepath.ToSlash(relative))
	case "root":
		return m.String(".")
	}
	return m.String(filepath.ToSlash(m.root.node.Module.Path))
}

func (m *module) variable(name string) *form.Form {
	code, constants := m.node.Module.Code(), form.Scope{Builder: m.Builder}
	// A variable that nothing sets gets its value from the command line or from a setting.
	fallback := m.Unknown(m.address.with("var", name).String())
	if expr := code.Variable(name, "default"); expr != nil {
		fallback = constants.Expr(expr)
	}
	value := fallback
	if m.call == nil {
		if value = m.inputs.Of(m.Builder, name, fallback); m.environment.Unit != nil {
			value = m.FromText(value, code.Variable(name, "type"))
		}
		// A caller that was not looked for, or a unit that was not followed, may give the module anything.
		if m.base.alone != "" || m.environment.IsAssumed && m.node.Module.UnfollowedUnits() != nil {
			value = m.OrElse(m.Unknown("input "+name), value)
		}
	} else if given := config.Argument(m.call.parts, name); given != nil {
		value = m.call.scope.Expr(given)
	}
	isNullable, isSaid := constants.Expr(code.Variable(name, "nullable")).Truth()
	if isSaid && !isNullable && code.Variable(name, "default") != nil {
		value = m.OrElse(value, fallback)
	}
	return constants.Convert(value, code.Variable(name, "type")).SecretIf(code.IsSecret(name))
}

func (m *module) output(name string) *form.Form {
	return once(m.values, "output "+name, func() *form.Form {
		parts := m.outputs()[name]
		if parts == nil {
			return form.Failure()
		}
		isSecret, _ := m.scope.Expr(config.Argument(parts, "sensitive")).Truth()
		return m.scope.Expr(config.Argument(parts, "value")).SecretIf(isSecret)
	})
}
