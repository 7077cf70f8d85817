package since

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/evaluate"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// instance is one instance of a block.
type instance struct {
	*block
	// key is as in an address, and keyText as an expression has it.
	key, keyText string
	scope        form.Scope
	values       map[string]*form.Form
	inner        *module
}

func (in *instance) address() address { return in.module.address.with(in.name...).with(in.key) }

// inside returns the module of a call's instance, or nil if that is not at hand.
func (in *instance) inside() *module {
	if in.inner == nil && in.child != nil && !in.child.IsDeadEnd() {
		in.inner = in.module.newModule(in.child, in)
	}
	return in.inner
}

// names returns the arguments and blocks that are written, less Terraform's own.
func (b *block) names() (names []string) {
	for _, part := range b.parts {
		if body, err := part.Outline(); err == nil {
			names = append(names, form.NamesIn(body)...)
		}
	}
	return slices.DeleteFunc(lists.Sorted(names), func(name string) bool {
		return slices.Contains(config.MetaArguments, name) || b.child != nil && name == "providers"
	})
}

func (in *instance) once(name string, build func() *form.Form) *form.Form {
	if in.values == nil {
		in.values = map[string]*form.Form{}
	}
	return once(in.values, name, build)
}

// argument is null for one that is not written.
func (in *instance) argument(name string) *form.Form {
	return in.once(name, func() *form.Form {
		for _, part := range slices.Backward(in.parts) {
			if body, err := part.Outline(); err == nil {
				if found := in.scope.Argument(body, name); found != nil {
					return found
				}
			}
		}
		return form.Null()
	})
}

// arguments returns the written arguments that pass a test, as an object.
func (in *instance) arguments(isWanted func(name string) bool) *form.Form {
	members := map[string]*form.Form{}
	for _, name := range in.names() {
		if isWanted(name) {
			members[name] = in.argument(name)
		}
	}
	return in.module.Object(members)
}

func all(string) bool { return true }

// ignores reports whether an entry keeps the whole of an argument as it is, going by the entry's text.
func (b *block) ignores(name string) bool {
	if b.resource == nil || !b.resource.Mentions("ignore_changes") || b.resource.Load() != nil {
		return false
	}
	for _, entry := range b.resource.Active().Entries() {
		if entry.Invalid == "" && entry.Path.Covers(schema.Path{}.Attr(name)) {
			return true
		}
	}
	return false
}

// reference returns what an expression gets of the instance. It is known by the address that it had earlier.
func (in *instance) reference() *form.Form {
	return in.once("", func() *form.Form {
		m, at := in.module, in.address()
		if earlier := in.earlier(); earlier != nil && (earlier.key == anyKey) == (in.key == anyKey) {
			at = earlier.address()
		}
		// A first instance is the same object with count and without.
		label := strings.TrimSuffix(at.String(), "[0]")
		switch {
		case in.child != nil && in.inside() != nil:
			return m.Lazy(label, in.inside().output)
		case in.child != nil:
			return m.Lazy(label, func(name string) *form.Form {
				return m.Unknown(label+"."+name, in.arguments(func(argument string) bool {
					return argument == name || provider.Identifies("", argument) ||
						provider.FollowsArguments("", name) && argument != "tags"
				}))
			})
		case in.resource == nil:
			return m.Lazy(label, func(name string) *form.Form {
				return m.Unknown(label+"."+name, in.query())
			}, in.query())
		}
		identity := in.arguments(func(name string) bool {
			return provider.Identifies(in.resource.Type, name) && !in.ignores(name)
		})
		return m.Lazy(label, func(name string) *form.Form { return in.attribute(label, name, identity) }, identity)
	})
}

// query returns all that decides what a data source reads.
func (in *instance) query() *form.Form {
	return in.once(" query", func() *form.Form {
		parts := []*form.Form{in.arguments(all)}
		for _, name := range in.names() {
			if provider.NamesFiles(in.name[1], name) {
				parts = append(parts, in.scope.Tree(in.argument(name)))
			}
		}
		return in.module.List(parts...)
	})
}

func (in *instance) attribute(label, name string, identity *form.Form) *form.Form {
	argument, from := provider.ArgumentBehind(in.resource.Type, name), identity
	switch {
	case in.ignores(argument): // the live value stays, whatever is written
	case !in.argument(argument).IsNull() && config.Argument(in.parts, argument) != nil:
		return in.argument(argument)
	case provider.FollowsArguments(in.resource.Type, name):
		from = in.arguments(func(name string) bool {
			return !in.ignores(name) && provider.MayReplace(in.resource.Type, name) != nil
		})
	}
	return in.module.Unknown(label+"."+name, from)
}

// existence returns all that decides whether the instance exists, where the source does not.
func (in *instance) existence() *form.Form {
	var conditions []*form.Form
	for each := in; each != nil; each = each.module.call {
		if _, known := each.enabled.Truth(); !known && !each.enabled.IsNull() {
			conditions = append(conditions, each.enabled)
		}
		if each.key == anyKey {
			conditions = append(conditions, each.repeats)
		}
	}
	return in.module.List(conditions...)
}

// isOptional reports whether the instance exists only if a caller that is not known asks for it.
func (in *instance) isOptional() bool {
	return in.key == anyKey && in.block.isOptional() || in.module.call != nil && in.module.call.isOptional()
}

// defaultKeys returns the keys that the resource's provider block adds to its maps.
func (in *instance) defaultKeys(defaults provider.Defaults) *form.Form {
	found, _, _ := in.module.plainScope().ProviderOf(in.resource)
	m := in.module
	for found != nil && m.call != nil && found.Parts[0].File.Module != m.node.Module.Module {
		m = m.call.module
	}
	if found == nil {
		return form.Null()
	}
	configuration := &instance{block: &block{module: m, parts: found.Parts}, scope: m.scope}
	return m.Follow(configuration.argument(defaults.Block), schema.Path{}.Index(0).Attr(defaults.Own))
}

// plainScope knows the way through the calls to the module, and no values.
func (m *module) plainScope() evaluate.Scope {
	if m.call == nil {
		return m.node.Module.Bare()
	}
	return m.node.Inside(m.call.module.plainScope(), cty.NilVal)
}
