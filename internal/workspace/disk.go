package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tfignore/tfignore/internal/source"
)

// Disk is the file system as it is.
type Disk struct{}

// ReadDir returns a directory's entries in order.
func (Disk) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// ReadFile returns UTF-8 text of at most limit bytes.
func (Disk) ReadFile(path string, limit int64) ([]byte, error) { return source.Read(path, limit) }

// Resolve follows every symbolic link in a path.
func (Disk) Resolve(path string) (string, error) { return filepath.EvalSymlinks(path) }

// Exists is also true for a link that leads nowhere.
func (Disk) Exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// IsDir follows links.
func (Disk) IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
