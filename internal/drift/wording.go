package drift

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// addresses names a few instances for a message.
func addresses(instances []*planfile.Instance) string {
	names := make([]string, len(instances))
	for i, each := range instances {
		names[i] = each.Address
	}
	return source.FirstFew(names, 3)
}

// commandFor spells a command that edits one entry of one loaded resource.
func (m *Mapping) commandFor(verb string, r *config.Resource, path schema.Path) string {
	words := []string{"tfignore", verb, "-w -r", outcome.ShellWord(r.Address()), outcome.ShellWord(path.String())}
	if installed := r.Module.Installed; installed != nil {
		words = append(words, outcome.ShellWord("--modules="+installed.Key), outcome.ShellPath(m.tree.Root.Module.Dir))
	} else {
		words = append(words, outcome.ShellPath(r.Active().File.Name))
	}
	return strings.Join(words, " ")
}

// explain words a verdict. The setter describes the sibling that configures the key.
func (v verdict) explain(c candidate, setter string) string {
	const inState = "is in state and not in the configuration"
	ifTaken := func(taken, held string) string { return map[bool]string{true: taken, false: held}[v.taken] }
	switch v.grounds {
	case noExactEntry:
		why := c.leaves[slices.IndexFunc(c.leaves, func(l leaf) bool { return l.kind == inexact })].why
		return fmt.Sprintf("changed outside, and no exact entry works: %s. The smallest that does is %s, which also hides your own edits to all of it", why, c.path)
	case keyInState:
		return ifTaken(inState, inState+", so an outsider added it earlier or you deleted its line (--deleted-keys takes all such keys)")
	case keyOfSibling:
		return ifTaken("changed outside, although "+setter, fmt.Sprintf(
			"is an outsider's key in %s, but %s, and the entry would hide its edits (--any-value takes all such changes)", addresses(c.instances(addedKey, savedKey)), setter))
	case riskyChange:
		return ifTaken("changed outside", "changed outside, and ignoring that could hide an intrusion (--any-value takes all such changes)")
	case machineKeyInState:
		return inState + ", and people do not write it (preset " + v.preset + ")"
	case routinePreset:
		return "changed outside (preset " + v.preset + ")"
	}
	return "was added outside"
}

// settingCommand spells the command that puts a key into the provider's setting.
func (p proposer) settingCommand(c candidate) string {
	_, entry, _ := provider.SettingForKey(p.r, c.path)
	return "tfignore add --on-provider -w " + outcome.ShellWord(entry.String()) + " " + outcome.ShellPath(p.tree.Root.Module.Dir)
}
