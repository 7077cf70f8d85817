package drift

import (
	"fmt"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// addresses names a few instances for a message.
func addresses(instances []*instance) string {
	const shown = 3
	var names []string
	for _, each := range instances[:min(shown, len(instances))] {
		names = append(names, each.address)
	}
	if len(instances) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(instances)-shown)
	}
	return strings.Join(names, ", ")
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
