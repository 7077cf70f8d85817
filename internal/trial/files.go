package trial

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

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

// isState is true for a local state and its backup, which a plan only reads. Init's record of the backend has the
// same name, and lies in the data directory.
func isState(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".backup"), ".tfstate")
}

// copyTree copies a directory. Installed providers are large, so they are linked. WithState sees to each state.
func copyTree(ctx context.Context, from, to string, withState func(from, to string) error) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		target, _ := rebase(path, from, to)
		inDataDir := strings.HasPrefix(filepath.Base(filepath.Dir(path)), ".terraform")
		switch {
		case entry.IsDir() && entry.Name() == "providers" && inDataDir:
			return cmp.Or(os.Symlink(path, target), fs.SkipDir)
		case entry.IsDir():
			return os.MkdirAll(target, 0o700)
		case entry.Type()&fs.ModeSymlink != 0:
			destination, err := os.Readlink(path)
			if err != nil {
				return err
			}
			return os.Symlink(destination, target)
		case isState(entry.Name()) && !inDataDir:
			return withState(path, target)
		case entry.Type().IsRegular():
			return copyFile(path, target)
		}
		return nil
	})
}
