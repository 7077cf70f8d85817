package workspace

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/source"
)

// buffer is a file system in which one file has a text that is not saved.
type buffer struct {
	config.FS
	path string
	text []byte
}

// WithBuffer starts a run like this one, in which the named file has the text. The
// file need not exist, but its directory must.
func (w *Workspace) WithBuffer(name string, text []byte) (*Workspace, error) {
	dir, err := w.resolve(filepath.Dir(name))
	if err != nil {
		return nil, source.FileError(filepath.Dir(name), err)
	}
	if w.FS.IsDir(filepath.Join(dir, filepath.Base(name))) {
		return nil, &source.Error{File: name, Text: "this is a directory; name the file that the text belongs to"}
	}
	options := w.Options
	options.FS = buffer{w.FS, filepath.Join(dir, filepath.Base(name)), text}
	return New(options)
}

func (b buffer) ReadDir(path string) ([]fs.DirEntry, error) {
	entries, err := b.FS.ReadDir(path)
	if err != nil || path != filepath.Dir(b.path) {
		return entries, err
	}
	name := filepath.Base(b.path)
	entries = append(slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name }), bufferEntry(name))
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func (b buffer) ReadFile(path string, limit int64) ([]byte, error) {
	if path == b.path {
		return source.ReadStream(path, strings.NewReader(string(b.text)), limit)
	}
	return b.FS.ReadFile(path, limit)
}

func (b buffer) Resolve(path string) (string, error) {
	if dir, err := b.FS.Resolve(filepath.Dir(path)); err == nil && filepath.Join(dir, filepath.Base(path)) == b.path {
		return b.path, nil
	}
	return b.FS.Resolve(path)
}

func (b buffer) Exists(path string) bool { return path == b.path || b.FS.Exists(path) }

// bufferEntry is a regular file of this name.
type bufferEntry string

func (e bufferEntry) Name() string             { return string(e) }
func (bufferEntry) IsDir() bool                { return false }
func (bufferEntry) Type() fs.FileMode          { return 0 }
func (bufferEntry) Info() (fs.FileInfo, error) { return nil, fs.ErrNotExist }
