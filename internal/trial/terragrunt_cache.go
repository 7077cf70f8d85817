package trial

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/base64"
	"encoding/gob"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Terragrunt lists the files that it copied in these, to delete those that later leave the source.
const (
	moduleManifest = ".terragrunt-module-manifest"
	sourceManifest = ".terragrunt-source-manifest"
)

// downloads is the private directory that Terragrunt uses in place of its cache.
func (tg *terragrunt) downloads() string { return filepath.Join(tg.private, "downloads") }

// userCache is where Terragrunt keeps a unit's working copies when the user runs it.
func (tg *terragrunt) userCache(unit string) string {
	return absolute(unit, cmp.Or(os.Getenv("TG_DOWNLOAD_DIR"), tg.config.DownloadDir, ".terragrunt-cache"))
}

// cacheKey is the name of a unit's directory in any cache.
func cacheKey(unit string) string {
	sum := sha1.Sum([]byte(filepath.ToSlash(unit)))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// copyCaches gives Terragrunt what init left for each unit, and any local
// state. In an empty cache it would take mock outputs for those of a dependency.
func (tg *terragrunt) copyCaches(units []string) error {
	if err := os.RemoveAll(tg.downloads()); err != nil {
		return err
	}
	for _, unit := range units {
		from, to := filepath.Join(tg.userCache(unit), cacheKey(unit)), filepath.Join(tg.downloads(), cacheKey(unit))
		if !exists(from) {
			continue
		}
		if err := copyTree(from, to); err != nil {
			return err
		}
		err := filepath.WalkDir(to, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && (entry.Name() == moduleManifest || entry.Name() == sourceManifest) {
				return moveManifest(path, from, to)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// moveManifest points a manifest's absolute paths at the copy. Otherwise a file
// that was deleted from the source would stay there, and be planned.
func moveManifest(path, from, to string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var moved bytes.Buffer
	decoder, encoder := gob.NewDecoder(bytes.NewReader(text)), gob.NewEncoder(&moved)
	for {
		var entry struct {
			Path  string
			IsDir bool
		}
		if err := decoder.Decode(&entry); errors.Is(err, io.EOF) {
			return os.WriteFile(path, moved.Bytes(), 0o600)
		} else if err != nil {
			return &fs.PathError{Op: "decode", Path: filepath.Base(path), Err: err}
		}
		entry.Path, _ = rebase(entry.Path, from, to)
		if err := encoder.Encode(entry); err != nil {
			return err
		}
	}
}
