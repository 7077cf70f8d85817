package policy

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/parallel"
)

// Globs picks files by patterns that start at a directory.
type Globs struct {
	Dir      string
	Patterns []string
}

// decide reports whether the last pattern that matches an absolute path takes it in,
// and whether there is such a pattern.
func (g Globs) decide(path string) (taken, decided bool) {
	return LastMatch(g.Patterns, func(glob string) bool {
		dir := g.Dir
		for strings.HasPrefix(glob, "../") {
			dir, glob = filepath.Dir(dir), "./"+glob[len("../"):]
			if strings.HasPrefix(glob, "./../") {
				glob = glob[len("./"):]
			}
		}
		name, within := files.Below(path, dir)
		return within && MatchFile(glob, name)
	})
}

// LastMatch lets the last glob that matches decide. One that starts with ! takes back
// what the earlier ones took.
func LastMatch(globs []string, matches func(glob string) bool) (taken, decided bool) {
	for _, glob := range slices.Backward(globs) {
		if glob, takesBack := strings.CutPrefix(glob, "!"); matches(glob) {
			return !takesBack, true
		}
	}
	return false, false
}

// MatchFile matches as .gitignore does: a glob without a slash matches at any
// depth, and a directory takes its contents along.
func MatchFile(glob, name string) bool {
	name = filepath.ToSlash(name)
	glob = anchor(glob, name)
	return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
}

// MayMatchFileIn reports whether a glob may match something inside a directory.
func MayMatchFileIn(glob, dir string) bool {
	dir = filepath.ToSlash(dir)
	fixed, _ := doublestar.SplitPattern(anchor(glob, dir))
	return fixed == "." || strings.HasPrefix(fixed+"/", dir+"/") || strings.HasPrefix(dir+"/", fixed+"/")
}

func anchor(glob, name string) string {
	if glob = strings.TrimSuffix(glob, "/"); !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(glob, "./")
	if !strings.HasPrefix(name, "/") {
		glob = strings.TrimPrefix(glob, "/")
	}
	return glob
}

// Files limits a block to some files. Its zero value holds every file.
type Files struct {
	Only, Except Globs
}

// isLimited is false if the block has neither paths nor except_paths.
func (f Files) isLimited() bool { return len(f.Only.Patterns)+len(f.Except.Patterns) > 0 }

// Hold reports whether the block applies at an absolute path.
func (f Files) Hold(path string) bool {
	taken, _ := f.Only.decide(path)
	excepted, _ := f.Except.decide(path)
	return (taken || len(f.Only.Patterns) == 0) && !excepted
}

// CheckFileGlob rejects a malformed pattern for files.
func CheckFileGlob(glob string) error {
	if glob == "" || !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%q is not a valid glob; close every [ and {, and separate directories with /", glob)
	}
	return nil
}

func checkExtends(path string) error {
	if path == "" || filepath.IsAbs(path) || strings.HasPrefix(path, "/") {
		return errors.New(`extends takes a path from this file's directory, as in extends = "../` + FileName + `"`)
	}
	return nil
}

// GlobFor returns the pattern that matches one directory below a policy's, and all that it holds.
func GlobFor(name string) string {
	return "./" + globSyntax().ReplaceAllString(filepath.ToSlash(name), `\$0`)
}

var globSyntax = parallel.Regexp(`[*?[\]{}\\]`)
