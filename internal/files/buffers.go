package files

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/source"
)

// WithBuffers lays unsaved texts over a file system, by their paths. A file need not exist, but its directory
// must, and must be named without links.
func WithBuffers(base FS, texts map[string][]byte) FS {
	b := buffers{FS: base, texts: texts, saved: map[string][]byte{}}
	for path := range texts {
		if saved, err := base.ReadFile(path, source.MaxBytes); err == nil {
			b.saved[path] = saved
		}
	}
	return b
}

type buffers struct {
	FS
	// saved holds what lies below each text, where that can be read.
	texts, saved map[string][]byte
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
	if b.holds(path) {
		return source.ReadStream(path, bytes.NewReader(b.texts[path]), limit)
	}
	text, err := b.FS.ReadFile(path, limit)
	// To resolve every path would cost more than to read it, and a link gives what is saved at its target.
	if err != nil || b.isSaved(text) {
		if target, _ := b.Resolve(path); b.holds(target) { // the read has reported a link that leads nowhere
			return source.ReadStream(path, bytes.NewReader(b.texts[target]), limit)
		}
	}
	return text, err
}

func (b buffers) isSaved(text []byte) bool {
	for _, saved := range b.saved {
		if bytes.Equal(saved, text) {
			return true
		}
	}
	return false
}

func (b buffers) Resolve(path string) (string, error) {
	for held := range b.texts {
		if filepath.Base(held) == filepath.Base(path) {
			dir, err := b.FS.Resolve(filepath.Dir(path))
			if resolved := filepath.Join(dir, filepath.Base(path)); err == nil && b.holds(resolved) {
				return resolved, nil
			}
			break
		}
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
		// An editor leaves out the byte order mark when it opens a file.
		if saved, isSaved := b.saved[path]; !isSaved || !bytes.Equal(source.TrimBOM(saved), source.TrimBOM(text)) {
			paths = append(paths, path)
		}
	}
	return paths
}
