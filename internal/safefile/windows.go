//go:build windows

package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"golang.org/x/sys/windows"
)

// Windows cannot lock a directory, so all of a user's writes share one lock.
func lockFor(string) *flock.Flock { return flock.New(filepath.Join(os.TempDir(), "tfignore.lock")) }

// FileInfo carries neither links nor an owner on Windows.
func hasHardLinks(fs.FileInfo) bool { return false }

func copyOwner(*os.File, fs.FileInfo) error { return nil }

// copyAttributes gives a new file the ACL of the file at path, where it has not inherited the same.
func copyAttributes(file *os.File, path string) error {
	const object, dacl = windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION
	want, wantErr := windows.GetNamedSecurityInfo(path, object, dacl)
	have, haveErr := windows.GetNamedSecurityInfo(file.Name(), object, dacl)
	switch {
	case wantErr != nil && haveErr != nil:
		return nil // The file system has no ACLs.
	case wantErr != nil || haveErr != nil || want.String() == have.String():
		return errors.Join(wantErr, haveErr)
	}
	list, _, listErr := want.DACL()
	control, _, controlErr := want.Control()
	if err := errors.Join(listErr, controlErr); err != nil {
		return err
	}
	var inheritance windows.SECURITY_INFORMATION = windows.UNPROTECTED_DACL_SECURITY_INFORMATION
	if control&windows.SE_DACL_PROTECTED != 0 {
		inheritance = windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	return windows.SetNamedSecurityInfo(file.Name(), object, dacl|inheritance, nil, nil, list, nil)
}
