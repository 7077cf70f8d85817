package git

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

// Commit is the disk with every change since a commit taken back. So what git ignores, such as the modules that init
// has installed, is as it is today, and a directory that is new is there but empty. It is safe for concurrent use.
type Commit struct {
	// Submodules holds the paths of those that have moved to another commit. They are read as they are today.
	Submodules []string
	// Untracked holds the paths of the new files that git has not been told of.
	Untracked []string

	checkout
	id      string
	objects *objectReader

	hasOtherFiles, hasChangedLinks bool
	// changed holds each file that differs, as the commit has it, by its path.
	changed map[string]entry
	// below holds those files, and the commit's directories that lead to them, by their directory and name.
	below    map[string]map[string]entry
	resolved parallel.Memo[string, string]
	renames  func() map[string]string
	filtered func() map[string]bool
}

func newCommit(in checkout, id string, objects *objectReader) *Commit {
	c := &Commit{checkout: in, id: id, objects: objects, changed: map[string]entry{},
		below: map[string]map[string]entry{}}
	c.renames, c.filtered = sync.OnceValue(c.readRenames), sync.OnceValue(c.readFiltered)
	return c
}

func (c *Commit) note(path string, then entry) {
	c.changed[path] = then
	for ; path != c.top; path = filepath.Dir(path) {
		dir, name := filepath.Dir(path), filepath.Base(path)
		if c.below[dir] == nil {
			c.below[dir] = map[string]entry{}
		}
		if then.exists() || !c.below[dir][name].exists() {
			c.below[dir][name] = then
		}
		if !then.exists() {
			return
		}
		then = entry{name: filepath.Base(dir), mode: dirMode}
	}
}

// Overlook takes an untracked file for one that the commit had too, like those that git ignores.
func (c *Commit) Overlook(path string) {
	delete(c.changed, path)
	delete(c.below[filepath.Dir(path)], filepath.Base(path))
}

// Changed returns the files that have been edited, added or deleted since the commit, in order.
func (c *Commit) Changed() []string { return slices.Sorted(maps.Keys(c.changed)) }

// HasOtherFiles reports whether any file has been added or deleted, or has become one of another kind.
func (c *Commit) HasOtherFiles() bool { return c.hasOtherFiles }

// HasChangedLinks reports whether any of the changed files is a symbolic link, or was one.
func (c *Commit) HasChangedLinks() bool { return c.hasChangedLinks }

// IsFiltered reports whether git stores a changed file in another form than it checks out, such as encrypted.
func (c *Commit) IsFiltered(path string) bool { return c.filtered()[path] }

// Close ends the git process, and does not wait for that.
func (c *Commit) Close() { c.objects.close() }

// Err returns the first failure to read from git, after which files may have seemed absent.
func (c *Commit) Err() error { return c.objects.failure() }

// entryAt reports whether the commit's entry at a path may differ from the disk's.
func (c *Commit) entryAt(path string) (then entry, differs bool) {
	then, differs = c.below[filepath.Dir(path)][filepath.Base(path)]
	return then, differs
}

// ReadDir returns a directory's entries in order.
func (c *Commit) ReadDir(path string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(path)
	if then, _ := c.entryAt(path); c.below[path] == nil || err != nil && !then.IsDir() {
		return entries, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		_, differs := c.below[path][e.Name()]
		return differs
	})
	for _, then := range c.below[path] {
		if then.exists() {
			entries = append(entries, then)
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// ReadFile returns UTF-8 text of at most limit bytes.
func (c *Commit) ReadFile(path string, limit int64) ([]byte, error) {
	resolved, err := c.Resolve(path)
	if err != nil {
		return nil, source.FileError(path, err)
	}
	then := c.changed[resolved]
	if !then.exists() {
		return source.Read(resolved, limit)
	}
	if c.IsFiltered(resolved) {
		name, _ := filepath.Rel(c.top, resolved)
		text, err := c.run("cat-file", "--filters", "--path="+filepath.ToSlash(name), then.id)
		if err != nil {
			return nil, source.FileError(path, err)
		}
		return source.ReadStream(path, strings.NewReader(text), limit)
	}
	_, data, err := c.objects.read(then.id)
	if err != nil {
		return nil, err
	}
	return source.ReadStream(path, bytes.NewReader(data), limit)
}

// Resolve follows every symbolic link in a path.
func (c *Commit) Resolve(path string) (string, error) {
	const maxLinks = 40
	return c.resolved.Get(path, func() (string, error) { return c.resolve(filepath.Clean(path), maxLinks) })
}

func (c *Commit) resolve(path string, linksLeft int) (string, error) {
	if path == c.top {
		return path, nil
	} else if !files.Within(path, c.top) {
		return filepath.EvalSymlinks(path)
	}
	dir, err := c.resolve(filepath.Dir(path), linksLeft)
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, filepath.Base(path))
	target, err := c.targetOf(path)
	switch {
	case err != nil:
		return "", err
	case target == "":
		return path, nil
	case linksLeft == 0:
		return "", fs.ErrNotExist
	}
	return c.resolve(files.From(dir, target), linksLeft-1)
}

// targetOf returns "" for anything but a link.
func (c *Commit) targetOf(path string) (string, error) {
	switch then, differs := c.entryAt(path); {
	case differs && !then.exists():
		return "", fs.ErrNotExist
	case differs && then.Type() == fs.ModeSymlink:
		_, target, err := c.objects.read(then.id)
		return string(target), err
	case differs:
		return "", nil
	}
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != fs.ModeSymlink {
		return "", err
	}
	return os.Readlink(path)
}

// Exists is also true for a link that leads nowhere.
func (c *Commit) Exists(path string) bool {
	if then, differs := c.entryAt(path); differs {
		return then.exists()
	}
	return files.Disk().Exists(path)
}

// IsDir follows links.
func (c *Commit) IsDir(path string) bool {
	resolved, err := c.Resolve(path)
	then, differs := c.entryAt(resolved)
	return err == nil && (then.IsDir() || !differs && files.Disk().IsDir(resolved))
}

// The modes that git gives what is not a plain file.
const (
	dirMode       = "040000"
	linkMode      = "120000"
	submoduleMode = "160000"
)

// entry is a file, a link or a directory in a commit. Its zero value is none.
type entry struct{ name, mode, id string }

func (e entry) exists() bool             { return e.mode != "" }
func (e entry) Name() string             { return e.name }
func (e entry) IsDir() bool              { return e.mode == dirMode }
func (entry) Info() (fs.FileInfo, error) { return nil, fs.ErrNotExist }

func (e entry) Type() fs.FileMode {
	return map[string]fs.FileMode{dirMode: fs.ModeDir, linkMode: fs.ModeSymlink}[e.mode]
}
