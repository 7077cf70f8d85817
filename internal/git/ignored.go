package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfignore/tfignore/internal/files"
)

// Ignored returns the absolute paths below dir that git ignores. Without a
// working git that is none, which is an error if the repository has rules for dir.
func Ignored(dir string) (map[string]bool, error) {
	output, err := checkout{context.Background(), dir}.run("ls-files", "-z", "--others", "--ignored",
		"--exclude-standard", "--directory")
	if err != nil {
		if !hasIgnoreRules(dir) {
			return nil, nil
		}
		return nil, err
	}
	ignored := map[string]bool{}
	for _, name := range words(output) {
		if path := filepath.Join(dir, name); path != dir {
			ignored[path] = true
		}
	}
	return ignored, nil
}

// hasIgnoreRules looks for a .gitignore above dir, in it and below it, and for rules
// of the clone's own.
func hasIgnoreRules(dir string) (found bool) {
	const name = ".gitignore"
	top := files.RepositoryOf(dir)
	own, _ := os.ReadFile(filepath.Join(top, ".git", "info", "exclude"))
	for line := range strings.Lines(string(own)) {
		found = found || strings.TrimSpace(line) != "" && line[0] != '#'
	}
	for above := dir; top != "" && above != top && !found; {
		above = filepath.Dir(above)
		found = files.Disk().Exists(filepath.Join(above, name))
	}
	// The walk proper reports what cannot be read.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch found = found || filepath.Base(path) == name; {
		case found:
			return fs.SkipAll
		case err == nil && entry.IsDir() && path != dir && entry.Name()[0] == '.':
			return fs.SkipDir
		}
		return nil
	})
	return found
}

// Ignores reports whether a file on the disk is in neither the commit nor the changes since.
func (c *Commit) Ignores(path string) bool {
	name, _ := files.Below(path, c.top)
	if _, isChanged := c.changed[path]; isChanged || c.id == "" || strings.ContainsAny(name, "\r\n") {
		return false
	}
	id, _, err := c.objects.read(c.id + "^{tree}:" + filepath.ToSlash(name))
	return id == "" && err == nil // Err reports a failure
}
