package since

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// resolve turns the names that follow a map in a path into keys.
func resolve(r *config.Resource, path schema.Path) schema.Path {
	if resolution, err := r.Resolve(path.Pattern()); err == nil && len(resolution.Paths) == 1 {
		return resolution.Paths[0]
	}
	for i := len(path) - 1; i > 0; i-- {
		if path[i].Kind == schema.AttrStep && !hclsyntax.ValidIdentifier(path[i].Name) {
			path = slices.Concat(path[:i].Key(path[i].Name), path[i+1:])
		}
	}
	return path
}

func (c *comparison) describe(edit form.Edit, effect rewrite.Effect, is *instance) Edit {
	r, e, entry := is.resource, c.is, effect.Entry
	found := Edit{Resource: r, Module: is.module.node.Module, Entry: entry, What: "an argument",
		Address: is.address().withoutKeys().String(), Environments: []string{e.Name}, instance: is.address().String()}
	found.isConditional = !is.existence().IsEmpty()
	if len(edit.Path) > 0 {
		found.What = resolve(r, edit.Path).String()
	}
	if !edit.IsCertain {
		found.Doubt = "the source does not tell whether the value changes"
		if name := cmp.Or(is.module.Unreadable, is.module.earlier.Unreadable); name != "" {
			found.Doubt += ", and " + name + " could not be read"
		}
	}
	found.Trail = c.Places(edit)
	for call := is.module.call; call != nil; call = call.module.call {
		// A call may lead to other code than before.
		if address := config.Argument(call.parts, "source"); address != nil && len(found.Trail) > 0 {
			found.Trail = append(found.Trail, address.Range())
		}
		found.Calls = append(found.Calls, call.parts[0])
	}
	found.Place = c.locate(found.Trail, entry.Range, edit.IsSecret || provider.MayBeSecret(r.Type, edit.Path))
	if filepath.Dir(found.Place.Path) == found.Module.Path && files.IsConfig(filepath.Base(found.Place.Path)) {
		found.Address = r.Address()
	}
	found.Once = onceFor(e, is, applicable(r, edit.Path, len(effect.Ignores)))
	return found
}

// applicable returns the longest start of an edit's path that an entry could name, so that to apply the edit leaves
// the rest of what is ignored alone. It takes a list whole, since the live one may have other positions.
func applicable(r *config.Resource, path schema.Path, least int) schema.Path {
	for ; len(path) > max(least, 1); path = path[:len(path)-1] {
		resolution, err := r.Resolve(path.Pattern())
		if err == nil && len(resolution.Paths) == 1 && !isPosition(path[len(path)-1]) &&
			r.Judge(resolution.Paths[0]).Fault == schema.Sound {
			return resolution.Paths[0]
		}
	}
	return path
}

// onceFor returns the command that applies the value at a path, which has no name where none can.
func onceFor(e *env.Environment, is *instance, path schema.Path) outcome.Command {
	if e.Component != nil || len(path) == 0 { // a stack cannot be planned on this machine
		return outcome.Command{}
	}
	at := is.address()
	for each := is; each != nil; each = each.module.call {
		if each.key == anyKey || each.repeats.IsSecret() {
			at = at.withoutKeys()
		}
	}
	command := e.OnceCommand(at.String(), path)
	for _, name := range e.VarFiles {
		if e.Declared == nil {
			command.PlanArgs = append(command.PlanArgs, "-var-file="+filepath.ToSlash(name))
		}
	}
	return command
}
