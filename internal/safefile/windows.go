//go:build windows

package safefile

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)


// Windows cannot lock a directory, so all of a user's writes share one lock.
func lockFor(string) *flock.Flock { return flock.New(filepath.Join(os.TempDir(), "tfignore.lock")) }

// FileInfo carries neither links nor an owner on Windows, where a new file
// inherits its directory's permissions.
func hasHardLinks(fs.FileInfo) bool { return false }

func copyOwner(*os.File, fs.FileInfo) error { return nil }
