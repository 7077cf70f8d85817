package git

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

// Commit is a repository as one of its commits has it. What git does not track, such as the
// modules that init has installed, is read from the disk. It is safe for concurrent use.
type Commit struct {
	disk files.FS
	top  string // the repository's directory
	// find returns the commit, or "" before a repository's first.
	find    func() (string, error)
	objects *objectReader
	dirs    parallel.Memo[string, map[string]treeEntry]
	changes func() (changes, error)
	ignored parallel.Memo[string, bool]
}

// OpenCommit starts to read the commit at which the history of HEAD and that of a revision part.
func OpenCommit(disk files.FS, top, name string) (_ *Commit, err error) {
	if strings.HasPrefix(name, "-") || strings.ContainsFunc(name, unicode.IsControl) || strings.Contains(name, "..") {
		return nil, fmt.Errorf("--since takes one revision, such as HEAD or origin/main, and %q is none", name)
	}
	f := &Commit{disk: disk, top: top}
	f.changes = sync.OnceValues(f.readChanges)
	if f.objects, err = startReader(top); err != nil {
		return nil, err
	}
	// To start git takes as long as a small check, so the run does not wait for it.
	f.find = sync.OnceValues(func() (string, error) { return f.findCommit(name) })
	go f.commit()
	return f, nil
}

func (f *Commit) commit() string {
	commit, _ := f.find() // Err reports it
	return commit
}

func (f *Commit) findCommit(name string) (string, error) {
	commit, _, err := f.objects.read(name + "^{commit}")
	switch {
	case err != nil:
		return "", err
	case commit == "" && name == "HEAD":
		return "", nil
	case commit == "":
		if shallow, _ := Run(f.top, "rev-parse", "--is-shallow-repository"); strings.TrimSpace(shallow) == "true" {
			return "", fmt.Errorf("this shallow clone lacks the revision %s; run git fetch --unshallow, or set fetch-depth: 0 in GitHub Actions", name)
		}
		return "", fmt.Errorf("git knows no revision %s; check the spelling, or fetch it first", name)
	case strings.HasPrefix(name, "HEAD"):
		return commit, nil
	}
	// What the other branch has gained since would look like an edit that takes it back.
	if shared, err := Run(f.top, "merge-base", commit, "HEAD"); err == nil {
		commit = strings.TrimSpace(shared)
	}
	return commit, nil
}

// Close ends the git process, and does not wait for that.
func (f *Commit) Close() { _ = f.objects.ask.Close() }

// Err returns the first failure to read from git, after which the files may have seemed absent.
func (f *Commit) Err() error {
	_, err := f.find()
	return cmp.Or(err, f.objects.failure())
}

// entriesOf returns nil for a directory that the commit lacks.
func (f *Commit) entriesOf(dir string) map[string]treeEntry {
	entries, _ := f.dirs.Get(dir, func() (map[string]treeEntry, error) {
		name := f.commit() + "^{tree}"
		if dir != f.top {
			name = f.entryAt(dir).tree()
		}
		if f.commit() == "" || name == "" {
			return nil, nil
		}
		id, data, err := f.objects.read(name)
		return parseTree(data, len(id)/2), err // Err reports it
	})
	return entries
}

func (f *Commit) entryAt(path string) treeEntry {
	if path == f.top || !files.Within(path, f.top) {
		return treeEntry{}
	}
	return f.entriesOf(filepath.Dir(path))[filepath.Base(path)]
}

// isOnDisk reports whether a path that the commit lacks is one that git does not track.
func (f *Commit) isOnDisk(path string) bool {
	if path == f.top || !files.Within(path, f.top) {
		return true
	}
	if dir := filepath.Dir(path); f.entriesOf(dir) == nil && dir != f.top {
		return f.entryAt(dir).isSubmodule() || f.entryAt(dir).name == "" && f.isOnDisk(dir)
	}
	ignored, _ := f.ignored.Get(path, func() (bool, error) {
		if name := filepath.Base(path); name == ".git" || name == ".terraform" || !f.disk.Exists(path) {
			return f.disk.Exists(path), nil
		}
		_, err := Run(f.top, "check-ignore", "-q", "--", path)
		return err == nil, nil
	})
	return ignored
}

// ReadDir returns a directory's entries in order.
func (f *Commit) ReadDir(path string) ([]fs.DirEntry, error) {
	tracked := f.entriesOf(path)
	onDisk, err := f.disk.ReadDir(path)
	switch {
	case tracked == nil && path != f.top && (f.entryAt(path).isSubmodule() || f.isOnDisk(path)):
		return onDisk, err
	case tracked == nil && path != f.top:
		return nil, fs.ErrNotExist
	}
	entries := slices.DeleteFunc(onDisk, func(e fs.DirEntry) bool {
		return tracked[e.Name()].name != "" || !files.IsLoaded(e.Name()) || !f.isOnDisk(filepath.Join(path, e.Name()))
	})
	for _, entry := range tracked {
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// ReadFile returns UTF-8 text of at most limit bytes.
func (f *Commit) ReadFile(path string, limit int64) ([]byte, error) {
	resolved, err := f.Resolve(path)
	if err != nil {
		return nil, source.FileError(path, err)
	}
	entry := f.entryAt(resolved)
	if entry.name == "" {
		return f.disk.ReadFile(resolved, limit)
	}
	_, data, err := f.objects.read(entry.id)
	if err != nil {
		return nil, err
	}
	return source.ReadStream(path, bytes.NewReader(data), limit)
}

// Resolve follows every symbolic link in a path.
func (f *Commit) Resolve(path string) (string, error) { return f.resolve(filepath.Clean(path), 40) }

func (f *Commit) resolve(path string, linksLeft int) (string, error) {
	if path == f.top || !files.Within(path, f.top) {
		return f.disk.Resolve(path)
	}
	dir, err := f.resolve(filepath.Dir(path), linksLeft)
	path = filepath.Join(dir, filepath.Base(path))
	switch entry := f.entryAt(path); {
	case err != nil:
		return "", err
	case entry.name == "" && f.isOnDisk(path):
		return f.disk.Resolve(path)
	case entry.name == "" || linksLeft == 0:
		return "", fs.ErrNotExist
	case entry.Type() != fs.ModeSymlink:
		return path, nil
	default:
		_, target, _ := f.objects.read(entry.id) // Err reports it
		if filepath.IsAbs(string(target)) {
			dir = ""
		}
		return f.resolve(filepath.Join(dir, string(target)), linksLeft-1)
	}
}

// Exists is also true for a link that leads nowhere.
func (f *Commit) Exists(path string) bool {
	return f.entryAt(path).name != "" || f.disk.Exists(path) && f.isOnDisk(path)
}

// IsDir follows links.
func (f *Commit) IsDir(path string) bool {
	resolved, err := f.Resolve(path)
	entry := f.entryAt(resolved)
	return err == nil && (entry.IsDir() || entry.name == "" && f.disk.IsDir(resolved))
}
