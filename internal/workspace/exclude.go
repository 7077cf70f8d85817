package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfignore/tfignore/internal/config"
)

// excludedByFlag reads --exclude relative to the current directory and, for
// what lies outside that, to the target.
func (w *Workspace) excludedByFlag(name, path string) bool {
	isAbsoluteMatch := func(glob string) bool {
		if !filepath.IsAbs(glob) {
			return false
		}
		typed, _ := filepath.Abs(name) // as the shell's $PWD has it, links included
		return excluded(path, []string{filepath.ToSlash(glob)}) || excluded(typed, []string{filepath.ToSlash(glob)})
	}
	return len(w.Exclude) > 0 && (excluded(name, w.Exclude) || slices.ContainsFunc(w.Exclude, isAbsoluteMatch) ||
		slices.ContainsFunc(w.trees, func(tree string) bool { return excludedFrom(tree, path, w.Exclude) }))
}

func excludedFrom(dir, path string, globs []string) bool {
	if len(globs) == 0 || !config.Within(path, dir) {
		return false
	}
	return excluded(strings.TrimLeft(path[len(dir):], `/\`), globs)
}

// excluded matches as .gitignore does: a glob without a slash matches at any
// depth, and a directory takes its contents along.
func excluded(name string, globs []string) bool {
	name = filepath.ToSlash(name)
	return slices.ContainsFunc(globs, func(glob string) bool {
		if glob = strings.TrimSuffix(glob, "/"); !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		glob = strings.TrimPrefix(glob, "./")
		if !strings.HasPrefix(name, "/") {
			glob = strings.TrimPrefix(glob, "/")
		}
		return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
	})
}
