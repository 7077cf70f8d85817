// Package provider holds what particular providers do that their schemas do not
// tell. Each has a file of its own; this one is what the rest of tfignore calls.
package provider

import (
	"path"
	"slices"

	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// Remark is something to tell the user, and what to do about it.
type Remark struct {
	Text, Advice string
}

// is reports whether a resource has a type and is served by a provider of that
// name, from whichever namespace.
func is(r *workspace.Resource, providerName, resourceType string) bool {
	if r.Type != resourceType {
		return false
	}
	provider, err := r.Provider()
	return err == nil && path.Base(provider.Source) == providerName
}

// IsSpecial reports whether Resolve may differ from the schema's answer.
func IsSpecial(r *workspace.Resource) bool { return IsHelmRelease(r) || IsManifest(r) }

// Resolve spells a pattern for a loaded resource, and refuses one that is valid
// but known not to work. The remark, if any, goes with a new entry.
func Resolve(r *workspace.Resource, pattern schema.Pattern) (schema.Resolution, *Remark, error) {
	switch {
	case IsHelmRelease(r):
		return resolveOnRelease(r, pattern)
	case IsManifest(r):
		resolution, err := resolveOnManifest(r, pattern)
		return resolution, nil, err
	}
	resolution, err := r.Resolve(pattern)
	return resolution, nil, err
}

// IsMetadataMap reports whether path is a map that other systems routinely add
// keys to, and whose keys grant no access by themselves.
func IsMetadataMap(path schema.Path) bool {
	last := path[len(path)-1]
	return last.Kind == schema.AttrStep && slices.Contains([]string{"annotations", "labels", "tags"}, last.Name)
}
