//go:build unix

package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

// lockFor locks the directory itself, so no lock file is left behind.
func lockFor(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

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
	switch err := file.Chown(int(want.Uid), int(want.Gid)); {
	case err == nil:
		return nil
	case have.Uid == want.Uid:
		return fmt.Errorf(
			"its group, %d, cannot be kept (%w); join that group, or give the file your own with chgrp %d",
			want.Gid, errors.Unwrap(err), os.Getegid())
	default:
		return fmt.Errorf("its owner, %d, cannot be kept (%w); run the command as its owner", want.Uid,
			errors.Unwrap(err))
	}
}
