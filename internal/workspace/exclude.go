package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/policy"
)

// excludedByFlag reports whether --exclude leaves out a file, or all of a directory.
func (w *Workspace) excludedByFlag(name, path string) bool {
	excluded, _ := policy.LastMatch(w.Exclude, func(glob string) bool { return w.matchesFlag(policy.MatchFile, glob, name, path) })
	return excluded && !slices.ContainsFunc(w.Exclude, func(glob string) bool {
		glob, takesBack := strings.CutPrefix(glob, "!")
		return takesBack && w.matchesFlag(policy.MayMatchFileIn, glob, name, path) && w.FS.IsDir(path)
	})
}

// matchesFlag reads a glob relative to the current directory and, for what lies
// outside that, to the target.
func (w *Workspace) matchesFlag(match func(glob, name string) bool, glob, name, path string) bool {
	if filepath.IsAbs(glob) {
		typed, _ := filepath.Abs(name) // as the shell's $PWD has it, links included
		if match(filepath.ToSlash(glob), path) || match(filepath.ToSlash(glob), typed) {
			return true
		}
	}
	return match(glob, name) || slices.ContainsFunc(w.trees, func(tree string) bool {
		below, within := files.Below(path, tree)
		return within && match(glob, below)
	})
}
