// Package safefile replaces files so that a crash, a full disk or a second
// writer leaves either the old contents or the new.
package safefile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// Why Replace may refuse.
var (
	ErrChanged  = errors.New("it changed after it was read; run the command again")
	ErrReadOnly = errors.New("it is read-only; make it writable and run the command again")

	errDirectory = errors.New("its directory is not writable, and the new text is put beside the file first; " +
		"make the directory writable and run the command again")
)

// Put creates or replaces a file, whatever it held.
func Put(path string, contents []byte) error {
	unlock, err := new(Writer).lock(context.Background(), filepath.Dir(path))
	if err != nil {
		return err
	}
	defer unlock()
	return swapIn(path, contents, nil, func() error { return nil })
}

// Replace turns a file that holds before into one that holds after, where nil
// stands for no file. The path must not be a symbolic link. Unlinked is set if
// the file had other hard links, which keep the old contents. The context ends
// only a wait for the lock, never a write that has begun.
func (w *Writer) Replace(ctx context.Context, path string, before, after []byte) (unlinked bool, err error) {
	unlock, err := w.lock(ctx, filepath.Dir(path))
	if err != nil {
		return false, err
	}
	defer unlock()
	unchanged := func() error {
		current, err := os.ReadFile(path)
		missing := errors.Is(err, fs.ErrNotExist)
		if err != nil && !missing {
			return err
		}
		if missing != (before == nil) || !bytes.Equal(current, before) {
			return ErrChanged
		}
		return nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return false, swapIn(path, after, nil, unchanged)
	case info.Mode()&0o200 == 0:
		return false, ErrReadOnly
	case after != nil:
		return hasHardLinks(info), swapIn(path, after, info, unchanged)
	}
	if err := unchanged(); err != nil {
		return false, err
	}
	return false, os.Remove(path)
}

// swapIn needs the directory's lock. That lets the temporary file have a fixed
// name, so that the next write clears what a killed one left. Terraform does
// not read names that start with a dot.
func swapIn(path string, contents []byte, like fs.FileInfo, lastCheck func() error) error {
	temporary := filepath.Join(filepath.Dir(path), ".tfignore-write")
	_ = os.Remove(temporary)
	mode := fs.FileMode(0o666)
	if like != nil {
		mode = 0o600
	}
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrPermission) {
		return errDirectory
	} else if err != nil {
		return err
	}
	err = errors.Join(fill(file, contents, path, like), file.Close())
	if err == nil {
		err = lastCheck()
	}
	if err == nil {
		err = robustio.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

// fill gives the new file its contents and, unless like is nil, all else that the file at path has.
func fill(file *os.File, contents []byte, path string, like fs.FileInfo) error {
	if _, err := file.Write(contents); err != nil {
		return err
	}
	if like != nil {
		if err := copyOwner(file, like); err != nil {
			return err
		}
		// The mode comes last. Before that, it keeps out anyone whom an ACL from the directory would let in.
		if err := copyAttributes(file, path); err != nil {
			return fmt.Errorf("its ACL or extended attributes cannot be kept (%s); make the edit with another program",
				err.Error())
		}
		if err := file.Chmod(like.Mode()); err != nil {
			return err
		}
	}
	return file.Sync()
}
