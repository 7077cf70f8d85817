package trial

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// makePrivateDir makes a temporary directory that only the user can enter, and returns its resolved path.
func makePrivateDir() (string, error) {
	dir, err := os.MkdirTemp("", tempPrefix)
	if err != nil {
		return "", fmt.Errorf("cannot make a temporary directory: %w", err)
	}
	return resolve(dir)
}

// resolve returns an absolute path without links.
func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// absolute returns path as seen from dir.
func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// rebase returns the place below to that path has below from, if it lies there.
func rebase(path, from, to string) (string, bool) {
	relative, err := filepath.Rel(from, path)
	if err != nil || !filepath.IsLocal(relative) {
		return path, false
	}
	return filepath.Join(to, relative), true
}

// copyFile makes a new file, so it can never write through a link. The copy has
// the mode and the time of the original, which archives record.
func copyFile(from, to string) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = original.Close() }()
	info, err := original.Stat()
	if err != nil {
		return err
	}
	duplicate, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(duplicate, original)
	return errors.Join(err, duplicate.Chmod(info.Mode().Perm()), duplicate.Close(),
		os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// copyTree copies a directory, except for installed providers, which are large and are linked.
func copyTree(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target, _ := rebase(path, from, to)
		switch {
		case entry.IsDir() && entry.Name() == "providers" && strings.HasPrefix(filepath.Base(filepath.Dir(path)), ".terraform"):
			if err := os.Symlink(path, target); err != nil {
				return err
			}
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(target, 0o700)
		case entry.Type()&fs.ModeSymlink != 0:
			destination, err := os.Readlink(path)
			if err != nil {
				return err
			}
			return os.Symlink(destination, target)
		case entry.Type().IsRegular():
			return copyFile(path, target)
		}
		return nil
	})
}
