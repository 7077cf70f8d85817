// Package files is the file system that the model reads through, and the names of Terraform's files in it.
package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/source"
)

// FS is the disk, the disk with unsaved buffers, or a git commit. Its paths are absolute.
type FS interface {
	// ReadDir returns a directory's entries in order.
	ReadDir(path string) ([]fs.DirEntry, error)
	// ReadFile returns UTF-8 text of at most limit bytes.
	ReadFile(path string, limit int64) ([]byte, error)
	// Resolve follows every symbolic link in a path.
	Resolve(path string) (string, error)
	// Exists is also true for a link that leads nowhere.
	Exists(path string) bool
	// IsDir follows links.
	IsDir(path string) bool
}

// Disk returns the file system as it is.
func Disk() FS { return disk{} }

type disk struct{}

func (disk) ReadDir(path string) ([]fs.DirEntry, error)        { return os.ReadDir(path) }
func (disk) ReadFile(path string, limit int64) ([]byte, error) { return source.Read(path, limit) }
func (disk) Resolve(path string) (string, error)               { return filepath.EvalSymlinks(path) }

func (disk) Exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func (disk) IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// View is a file system as seen from the directory in which the user stands.
type View struct {
	FS FS
	// Cwd is the directory that names in messages are relative to.
	Cwd string
}

// Display returns the shortest way to call an absolute path.
func (v View) Display(path string) string {
	if relative, err := filepath.Rel(v.Cwd, path); err == nil && len(relative) < len(path) {
		return relative
	}
	return path
}

// Locate returns the absolute path of what the user has named, with every link followed.
func (v View) Locate(name string) (string, error) { return v.FS.Resolve(From(v.Cwd, name)) }

// Read returns the file at a path. An error calls it by name.
func (v View) Read(name, path string, limit int64) ([]byte, error) {
	src, err := v.FS.ReadFile(path, limit)
	if fault := (*source.Error)(nil); errors.As(err, &fault) {
		fault.File = name
	}
	return src, err
}

// Parse reads and parses the whole file at a path. Its ranges and errors call it by name.
func (v View) Parse(name, path string) (hcl.Body, error) {
	src, err := v.Read(name, path, source.MaxBytes)
	if err != nil {
		return nil, err
	}
	return source.Parse(name, src)
}

// RepositoryOf returns the top of the git repository that holds a path, or "".
func RepositoryOf(path string) string {
	for ; ; path = filepath.Dir(path) {
		if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil {
			return path
		} else if filepath.Dir(path) == path {
			return ""
		}
	}
}

// From returns the absolute path of name as seen from dir.
func From(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// Below returns what follows dir in path, and false if path lies elsewhere.
func Below(path, dir string) (name string, within bool) {
	const separator = string(filepath.Separator)
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, separator))
	return strings.TrimPrefix(rest, separator), ok && (rest == "" || strings.HasPrefix(rest, separator))
}

// Within reports whether path is dir or lies below it.
func Within(path, dir string) bool {
	_, within := Below(path, dir)
	return within
}
