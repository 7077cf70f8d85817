package drift

import (
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

func names(instances []*instance) []string {
	all := make([]string, len(instances))
	for i, each := range instances {
		all[i] = each.name
	}
	return all
}

// addresses names a few instances for a message.
func addresses(instances []*instance) string { return source.FirstFew(names(instances), 3) }

// commandFor spells a command that edits one entry of one loaded resource.
func (m *Mapping) commandFor(verb string, r *config.Resource, b block, path schema.Path) string {
	return m.commandWith(verb, "", r, b, path)
}

// commandWith is commandFor with a flag before the entry.
func (m *Mapping) commandWith(verb, entryFlag string, r *config.Resource, b block, path schema.Path) string {
	words := []string{"tfignore", verb, "-w -r", outcome.ShellWord(r.Address()), entryFlag, outcome.ShellWord(path.String())}
	if installed := r.Module.Installed; installed != nil {
		root := slices.Concat(b.instances, b.leftOut)[0].plan.root
		words = append(words, outcome.ShellWord(strings.TrimSuffix("--modules="+installed.Key, "=")), outcome.ShellPath(root))
	} else {
		words = append(words, outcome.ShellPath(r.Active().File.Name))
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// reachAdvice says how to edit a module that is someone else's.
func (in *module) reachAdvice() string {
	if in.Installed.Unit != nil {
		return "pass --modules to write a generate block into the unit, or change the module at its source"
	}
	return "pass --modules to write an override into the installed copy, or change the module at its source"
}
