package drift

import (
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// addresses names a few instances for a message.
func addresses(instances []*instance) string {
	names := make([]string, len(instances))
	for i, each := range instances {
		names[i] = each.address
	}
	return source.FirstFew(names, 3)
}

// commandFor spells a command that edits one entry of one loaded resource.
func (m *Mapping) commandFor(verb string, r *workspace.Resource, path schema.Path) string {
	words := []string{"tfignore", verb, "-w -r", outcome.ShellWord(r.Address()), outcome.ShellWord(path.String())}
	if call := r.Module.Call; call != "" {
		words = append(words, outcome.ShellWord("--modules="+call), outcome.ShellPath(m.tree.Root.Dir))
	} else {
		words = append(words, outcome.ShellPath(r.Active().File.Name))
	}
	return strings.Join(words, " ")
}
