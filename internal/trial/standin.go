package trial

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/terragrunt"
)

const maxLinks = 255

// standIn mirrors the whole file system below a private directory, so any
// relative path leads where it would for the user. It starts as links to the
// user's files. What it owns is a copy, and can be written without harm.
type standIn struct {
	top    string
	copied map[string]bool
	// unlisted are directories that may be entered but not read, as /home can be. They get links on demand.
	unlisted map[string]bool
}

func newStandIn(top string) *standIn { return &standIn{top, map[string]bool{}, map[string]bool{}} }

// at returns the place of one of the user's absolute paths.
func (s *standIn) at(path string) string {
	volume := filepath.VolumeName(path)
	return filepath.Join(s.top, strings.ReplaceAll(volume, ":", ""), path[len(volume):])
}

// own replaces each link on the way to path by a copy, and returns path with the
// user's own links resolved. Those stay links, and an absolute one is turned to
// lead into the stand-in. The end of path need not exist.
func (s *standIn) own(path string) (string, error) { return s.ownWithin(path, maxLinks) }

func (s *standIn) ownWithin(path string, links int) (string, error) {
	if filepath.Dir(path) == path {
		if exists(s.at(path)) {
			return path, nil
		}
		return path, s.linkChildren(path)
	}
	parent, err := s.ownWithin(filepath.Dir(path), links)
	if err != nil {
		return "", err
	}
	return s.ownChild(parent, filepath.Base(path), links)
}

func (s *standIn) ownChild(parent, name string, links int) (string, error) {
	path := filepath.Join(parent, name)
	if s.unlisted[parent] && exists(path) {
		if err := os.Symlink(path, s.at(path)); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	target, err := os.Readlink(s.at(path))
	if err == nil && target == path {
		// A file may go meanwhile, as an editor's temporary one does.
		if err := s.replaceLink(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		if target, err = os.Readlink(s.at(path)); target == path {
			return path, nil
		}
	}
	if err != nil {
		return path, nil // it is no link, or it is absent
	}
	if links == 0 {
		return "", &fs.PathError{Op: "follow", Path: path, Err: errLinkLoop}
	}
	if filepath.IsAbs(target) {
		if inner, inside := rebase(target, s.at(rootOf(path)), rootOf(path)); inside {
			target = inner
		} else if err := errors.Join(os.Remove(s.at(path)), os.Symlink(s.at(target), s.at(path))); err != nil {
			return "", err
		}
		parent, target = rootOf(target), target[len(rootOf(target)):]
	}
	// The steps are taken singly, since .. after a link is not what cleaning makes of it.
	for step := range strings.SplitSeq(filepath.ToSlash(target), "/") {
		if parent, err = s.ownChild(parent, step, links-1); err != nil {
			return "", err
		}
	}
	return parent, nil
}

var errLinkLoop = errors.New("too many links")

func rootOf(path string) string { return filepath.VolumeName(path) + string(filepath.Separator) }

// replaceLink puts a copy of the user's file, directory or link in place of the
// link to it. A socket, a device or an unreadable file stays linked.
func (s *standIn) replaceLink(path string) error {
	info, err := os.Lstat(path)
	if err != nil || info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
		return nil
	}
	if err := os.Remove(s.at(path)); err != nil {
		return err
	}
	switch {
	case info.IsDir():
		return s.linkChildren(path)
	case info.Mode().IsRegular():
		if err := copyFile(path, s.at(path)); !errors.Is(err, fs.ErrPermission) {
			return err
		}
		return os.Symlink(path, s.at(path))
	}
	target, err := os.Readlink(path)
	if err != nil {
		return err
	}
	return os.Symlink(target, s.at(path))
}

func (s *standIn) linkChildren(dir string) error {
	entries, err := os.ReadDir(dir)
	if s.unlisted[dir] = errors.Is(err, fs.ErrPermission); err != nil && !s.unlisted[dir] {
		return err
	}
	if err := os.MkdirAll(s.at(dir), 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if err := symlink(path, s.at(path)); err != nil {
			return fmt.Errorf("%w: %w", errNoLinks, err)
		}
	}
	return nil
}

// symlink is a variable so that a test can stand for a system without links.
var symlink = os.Symlink

var errNoLinks = errors.New("cannot make a symbolic link")

// ownTree copies all that lies below an owned directory, since a data source may
// write anywhere there. States and tools' own large directories stay linked.
func (s *standIn) ownTree(ctx context.Context, dir string) error {
	if s.copied[dir] {
		return nil
	}
	s.copied[dir] = true
	entries, err := os.ReadDir(s.at(dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		name := entry.Name()
		if path := filepath.Join(dir, name); s.copied[path] || isState(name) || isToolDir(s.at(path)) {
			continue
		}
		path, err := s.ownChild(dir, name, maxLinks)
		if errors.Is(err, errLinkLoop) {
			continue // a plan could not read it either
		} else if err != nil {
			return err
		}
		info, err := os.Lstat(s.at(path))
		// A linked directory that holds this one may be as large as the whole system.
		if _, above := rebase(dir, path, ""); err == nil && info.IsDir() && !above {
			if err := s.ownTree(ctx, path); err != nil {
				return err
			}
		}
	}
	return nil
}

func isToolDir(path string) bool {
	name := filepath.Base(path)
	if !slices.Contains([]string{".git", terragrunt.CacheName, ".venv", "node_modules"}, name) &&
		!strings.HasPrefix(name, ".terraform") && !strings.HasPrefix(name, tempPrefix) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// graft puts a copy of another directory in the place of the user's dir.
func (s *standIn) graft(ctx context.Context, dir, other string) error {
	if _, err := s.own(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Remove(s.at(dir)); err != nil {
		return err
	}
	return copyTree(ctx, other, s.at(dir), os.Symlink)
}

// put gives an owned path new contents, or none.
func (s *standIn) put(path string, text []byte) error {
	if err := os.RemoveAll(s.at(path)); err != nil || text == nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(s.at(path)), 0o700), os.WriteFile(s.at(path), text, 0o600))
}
