//go:build unix

package safefile

import (
	"io/fs"
	"os"
	"syscall"
)

// lockDirectory locks the directory itself, so no lock file is left behind.
func lockDirectory(dir string) (unlock func(), err error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	// Some network file systems have no locks. The comparison just before the
	// rename and the exclusive temporary file still hold there.
	for syscall.Flock(int(file.Fd()), syscall.LOCK_EX) == syscall.EINTR {
		continue
	}
	return func() { _ = file.Close() }, nil
}

func hasHardLinks(info fs.FileInfo) bool {
	return info.Sys().(*syscall.Stat_t).Nlink > 1
}

func copyOwner(file *os.File, like fs.FileInfo) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	have, want := info.Sys().(*syscall.Stat_t), like.Sys().(*syscall.Stat_t)
	if have.Uid == want.Uid && have.Gid == want.Gid {
		return nil
	}
	return file.Chown(int(want.Uid), int(want.Gid))
}
