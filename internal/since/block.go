package since

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/schema"
)

// block is a resource, a data source or a module call, in one instance of its module.
type block struct {
	module *module
	name   address
	parts  []config.Declaration
	// At most one of these is set.
	resource *config.Resource
	child    *env.Node

	// repetition is count or for_each, or "". Repeats is that argument, and enabled is OpenTofu's setting.
	repetition       string
	repeats, enabled *form.Form
	instances        []*instance
	byKey            map[string]*instance
	// other stands for any instance. IsOpen is set if there may be some besides those that are listed.
	other  *instance
	isOpen bool
}

// block returns nil if the module has none at an address. Like picks between the versions of a resource.
func (m *module) block(name address, like *config.Resource) *block {
	b := &block{module: m, name: name, byKey: map[string]*instance{}}
	switch versions := m.resources()[name.String()]; {
	case name[0] == "module" && m.calls()[name[1]] != nil:
		b.child = m.node.Child(m.calls()[name[1]][0])
		b.parts = b.child.Call.Parts
	case name[0] == "data":
		b.parts = m.data()[name[1:].String()]
	case versions != nil:
		if b.resource = versions[0]; slices.Contains(versions, like) {
			b.resource = like
		} else if like != nil {
			b.resource = versionFor(like.Parts[0].File, versions)
		}
		b.parts = b.resource.Declarations()
	}
	key := blockKey{name.String(), b.resource}
	if b.parts != nil && m.blocks[key] == nil {
		m.blocks[key] = b
		b.expand()
	}
	return m.blocks[key]
}

// keyFor spells the index or the key of an instance as an address does.
func (b *block) keyFor(text string) string {
	switch b.repetition {
	case "count":
		return "[" + text + "]"
	case "for_each":
		return schema.Path{}.Key(text).String()
	}
	return ""
}

// expand lists the block's instances.
func (b *block) expand() {
	m, scope := b.module, b.module.scope
	add := func(text string, scope form.Scope) {
		in := &instance{block: b, key: b.keyFor(text), keyText: text, scope: scope}
		b.byKey[in.key], b.instances = in, append(b.instances, in)
	}
	b.other = &instance{block: b, key: anyKey, scope: scope}
	b.repeats, b.enabled = form.Null(), form.Null() // for a block that refers to itself
	b.enabled = scope.Expr(config.LifecycleArgument(b.parts, "enabled"))
	switch count, forEach := config.Argument(b.parts, "count"), config.Argument(b.parts, "for_each"); {
	case count != nil:
		withIndex := func(index *form.Form) form.Scope {
			return scope.With("count", m.Object(map[string]*form.Form{"index": index}))
		}
		b.repetition, b.repeats, b.other.scope = "count", scope.Expr(count), withIndex(m.Unknown("key"))
		text, _ := b.repeats.Text()
		number, err := strconv.Atoi(text)
		for i := 0; i < number && m.Spend(1); i++ {
			add(strconv.Itoa(i), withIndex(m.Number(i)))
		}
		b.isOpen = err != nil
	case forEach != nil:
		b.repetition, b.repeats = "for_each", scope.Expr(forEach)
		b.other.scope = scope.WithAnyItem("each", b.repeats)
		keys, values, complete := m.Items(b.repeats)
		for i, key := range keys {
			text, known := key.Text()
			if complete = complete && known; known {
				add(text, scope.WithItem("each", key, values[i]))
			}
		}
		b.isOpen, b.repeats = !complete, b.repeats.WithoutDefaults()
	default:
		if isEnabled, known := b.enabled.Truth(); isEnabled || !known {
			add("", scope)
		}
	}
}

// isOptional reports whether the block has no instance only because of defaults, in a module that is there for
// others to call.
func (b *block) isOptional() bool {
	expr := cmp.Or(config.Argument(b.parts, b.repetition), config.LifecycleArgument(b.parts, "enabled"))
	return b.module.environment.IsAssumed && b.instances == nil && !b.isOpen && expr != nil && expr.Variables() != nil
}

// all returns the instances, with one that stands for any others.
func (b *block) all() []*instance {
	if b.isOpen || b.isOptional() {
		return append(slices.Clip(b.instances), b.other)
	}
	return b.instances
}

// reference returns what an expression gets by the block's name.
func (b *block) reference() *form.Form {
	m := b.module
	switch {
	case b.isOpen:
		return m.Lazy(m.address.with(b.name...).String(), func(text string) *form.Form {
			key := b.keyFor(text)
			return cmp.Or(b.byKey[key], &instance{block: b, key: key, scope: b.other.scope}).reference()
		}, b.repeats).WithElements(b.other.reference)
	case b.repetition == "" && b.instances == nil:
		return form.Null()
	case b.repetition == "":
		return b.instances[0].reference()
	case b.repetition == "count":
		return m.List(lists.Map(b.instances, (*instance).reference)...)
	}
	members := map[string]*form.Form{}
	for _, each := range b.instances {
		members[each.keyText] = each.reference()
	}
	return m.Object(members)
}
