package files

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/source"
)

// WithBuffers lays unsaved texts over a file system, by their paths. A file need not exist, but its directory
// must, and must be named without links.
func WithBuffers(base FS, texts map[string][]byte) FS { return buffers{base, texts} }

type buffers struct {
	FS
	texts map[string][]byte
}

func (b buffers) holds(path string) bool {
	_, found := b.texts[path]
	return found
}

func (b buffers) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := b.FS.ReadDir(dir)
	for path := range b.texts {
		if name := filepath.Base(path); err == nil && filepath.Dir(path) == dir {
			at, saved := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int {
				return strings.Compare(e.Name(), name)
			})
			if !saved {
				entries = slices.Insert(entries, at, nil)
			}
			entries[at] = bufferEntry(name)
		}
	}
	return entries, err
}

func (b buffers) ReadFile(path string, limit int64) ([]byte, error) {
	target := path
	if _, err := os.Readlink(path); err == nil { // to resolve every path would cost more than to read it
		target, _ = b.Resolve(path) // the read reports a link that leads nowhere
	}
	if b.holds(target) {
		return source.ReadStream(path, bytes.NewReader(b.texts[target]), limit)
	}
	return b.FS.ReadFile(path, limit)
}

func (b buffers) Resolve(path string) (string, error) {
	dir, err := b.FS.Resolve(filepath.Dir(path))
	if resolved := filepath.Join(dir, filepath.Base(path)); err == nil && b.holds(resolved) {
		return resolved, nil
	}
	return b.FS.Resolve(path)
}

func (b buffers) Exists(path string) bool { return b.holds(path) || b.FS.Exists(path) }

// bufferEntry is a regular file of this name.
type bufferEntry string

func (e bufferEntry) Name() string             { return string(e) }
func (bufferEntry) IsDir() bool                { return false }
func (bufferEntry) Type() fs.FileMode          { return 0 }
func (bufferEntry) Info() (fs.FileInfo, error) { return nil, fs.ErrNotExist }

// Unsaved returns the paths at which WithBuffers has laid another text over a file system.
func Unsaved(in FS) (paths []string) {
	b, _ := in.(buffers)
	for path, text := range b.texts {
		if saved, err := b.FS.ReadFile(path, source.MaxBytes); err != nil || !bytes.Equal(saved, text) {
			paths = append(paths, path)
		}
	}
	return paths
}
