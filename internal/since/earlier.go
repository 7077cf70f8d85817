package since

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/terragrunt"
)

// earlier returns what an environment was, or nil if it is new. The doubt says why it may be new all the same.
func (r *root) earlier(e *env.Environment) (was *env.Environment, doubt string) {
	then := r.then.Repository
	if r.keepsEnvironments(e) {
		return e, ""
	}
	if e.Unit == nil && e.Component == nil && e.Declared == nil && e.VarFiles == nil && len(r.others) == 0 {
		// Only code has changed, so there is no need to list the environments of the whole repository again.
		if m, err := then.ModuleAt(e.Path); err == nil && len(m.Files) > 0 {
			return e, ""
		}
	}
	candidates := then.EnvironmentsLike(e, e.Path)
	if candidates == nil {
		if dir := r.formerDir(e); dir != "" {
			candidates = then.EnvironmentsLike(e, dir)
		}
	}
	find := func(isMatch func(*env.Environment) bool) bool {
		was, _ = lists.Find(candidates, isMatch)
		return was != nil
	}
	inFormerPlace := func() *env.Environment {
		same := *e
		same.Path, same.Unit = candidates[0].Path, candidates[0].Unit
		return &same
	}
	isPlain := func(other *env.Environment) bool { return other.Declared == nil && other.VarFiles == nil }
	// Git takes a short file that is renamed and edited for another one.
	isGoneNamesake := func(other *env.Environment) bool {
		name := func(e *env.Environment) string { return strings.TrimSuffix(filepath.Base(e.VarFile()), ".json") }
		return other.VarFile() != "" && name(other) == name(e) && !files.IsAutomatic(name(e)) &&
			!r.now.FS.Exists(other.VarFile())
	}
	switch former := r.commit.FormerPath(e.VarFile()); {
	case e.Declared != nil &&
		find(func(other *env.Environment) bool { return other.Declared != nil && other.Name == e.Name }):
	case e.Declared != nil:
		// The block is new, or has a new name. It is for a new environment unless its variable files were there.
		if len(candidates) == 0 || slices.ContainsFunc(e.VarFiles, func(name string) bool {
			return !then.FS.Exists(files.From(e.Path, name))
		}) {
			return nil, ""
		}
		return inFormerPlace(), "its environment block is new"
	case find(func(other *env.Environment) bool {
		return other.Declared == nil && slices.Equal(other.VarFiles, e.VarFiles)
	}):
	case e.VarFile() != "" && len(candidates) > 0 && candidates[0].Path == e.Path && then.FS.Exists(e.VarFile()) &&
		r.isEdited(e.VarFile()):
		return e, "the variable file did not fit this root before"
	case former != "" && find(func(other *env.Environment) bool { return other.VarFile() == former }),
		find(isGoneNamesake):
		return was, "the variable file was " + then.Display(was.VarFile()) + ", which may have been for another state"
	case e.VarFiles == nil && candidates != nil && !e.MayBeUnused:
		return inFormerPlace(), "its environments have changed"
	case len(candidates) == 1 && isPlain(candidates[0]) && slices.ContainsFunc(r.others, func(path string) bool {
		return filepath.Dir(path) == candidates[0].Path && files.IsAutomatic(filepath.Base(path))
	}):
		return candidates[0], "the variable file is new, and may be for a new state"
	}
	return was, ""
}

// lost returns the environments of a root whose variable file has been edited so that it no longer fits, as when its
// last line is deleted.
func (r *root) lost(e *env.Environment) []*env.Environment {
	if isElsewhere(e) || e.Declared != nil || len(r.homes()) == 0 || r.keepsEnvironments(e) {
		return nil
	}
	return lists.Filter(r.siblingsOf(r.then.Repository, e), func(was *env.Environment) bool {
		path := was.VarFile()
		return was.Unit == nil && r.isEdited(path) && r.now.FS.Exists(path) && !r.hasSibling(e, path)
	})
}

// siblingsOf returns the environments that a root has in one revision.
func (r *root) siblingsOf(in *env.Repository, e *env.Environment) []*env.Environment {
	if r.keepsEnvironments(e) {
		in = r.now.Repository
	}
	if r.siblings[in] == nil {
		r.siblings[in] = in.EnvironmentsLike(e, e.Path)
	}
	return r.siblings[in]
}

// hasSibling reports whether a variable file stands for an environment of the same root today.
func (r *root) hasSibling(e *env.Environment, varFile string) bool {
	isByFile := func(other *env.Environment) bool { return other.VarFile() == varFile }
	return slices.ContainsFunc(r.siblingsOf(r.now.Repository, e), isByFile)
}

// keepsEnvironments reports whether no change can have given a root other environments. That spares most callers of an
// edited module a search of the earlier revision.
func (r *root) keepsEnvironments(e *env.Environment) bool {
	return !isElsewhere(e) && e.Declared == nil && !r.edited[e.Path] && !r.commit.HasChangedLinks() &&
		!slices.ContainsFunc(r.homes(), func(home string) bool { return files.Within(e.Path, home) }) &&
		!slices.ContainsFunc(e.VarFiles, func(name string) bool { return r.isEdited(files.From(e.Path, name)) })
}

func (r *revision) findHomes() (homes []string) {
	for _, path := range r.others {
		switch name := filepath.Base(path); {
		case name == policy.FileName:
			return []string{r.top}
		case files.IsVariables(name) || terragrunt.IsOwnFile(name):
			homes = append(homes, r.now.Repository.HomeOf(r.top, path))
		}
	}
	return lists.Sorted(homes)
}

// formerDir returns the directory from which the files of a root or a unit were renamed, or "".
func (r *root) formerDir(e *env.Environment) string {
	entries, _ := r.now.FS.ReadDir(e.Path) // a directory that cannot be read has no files
	for _, entry := range entries {
		former := r.commit.FormerPath(filepath.Join(e.Path, entry.Name()))
		if listing, _, _ := r.now.Repository.List("", filepath.Dir(former)); former != "" && listing.Len() == 0 {
			return filepath.Dir(former)
		}
	}
	return ""
}
