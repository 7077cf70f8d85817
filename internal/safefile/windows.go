//go:build windows

package safefile

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// The library's lock cannot be tried, so every write takes the way that waits.
func tryLock(string) (unlock func(), err error) { return nil, ErrLocked }

// Windows cannot lock a directory, so all of a user's writes share one lock.
func awaitLock(string) (unlock func(), err error) {
	return lockedfile.MutexAt(filepath.Join(os.TempDir(), "tfignore.lock")).Lock()
}

// FileInfo carries neither links nor an owner on Windows, where a new file
// inherits its directory's permissions.
func hasHardLinks(fs.FileInfo) bool { return false }

func copyOwner(*os.File, fs.FileInfo) error { return nil }
