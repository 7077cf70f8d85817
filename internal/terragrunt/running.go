package terragrunt

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfignore/tfignore/internal/files"
)

// This is the list of the files that came from a local source.
const sourceManifest = ".terragrunt-source-manifest"

// Spellings returns the environment variables that give a setting, such as "SOURCE". The first one wins.
func Spellings(setting string) []string {
	switch setting {
	case "TF_PATH":
		return []string{"TG_TF_PATH", "TERRAGRUNT_TFPATH"}
	case "DOWNLOAD_DIR":
		return []string{"TG_DOWNLOAD_DIR", "TERRAGRUNT_DOWNLOAD", "TERRAGRUNT_DOWNLOAD_DIR"}
	}
	return []string{"TG_" + setting, "TERRAGRUNT_" + setting}
}

// Setting returns the first of some settings that the environment gives, and the variable that gives it.
func Setting(settings ...string) (value, variable string) {
	for _, setting := range settings {
		for _, variable := range Spellings(setting) {
			if value := os.Getenv(variable); value != "" {
				return value, variable
			}
		}
	}
	return "", ""
}

// FileIn returns the path of the file that makes a directory a unit.
func FileIn(dir string) string { return filepath.Join(dir, unitFileIn(files.Disk(), dir)) }

// MayMention reports whether a word is in any file that the unit is likely to read: those beside it and above it.
func MayMention(unitDir, word string) bool {
	start, _ := filepath.Abs(unitDir) // Without a working directory, nothing is found.
	for dir, below := start, ""; dir != below; dir, below = filepath.Dir(dir), dir {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".hcl") {
				if text, _ := os.ReadFile(filepath.Join(dir, entry.Name())); bytes.Contains(text, []byte(word)) {
					return true
				}
			}
		}
	}
	return false
}

// CacheIn returns the directory that holds a unit's working copies below a download directory.
func CacheIn(downloadDir, unitDir string) string {
	return filepath.Join(downloadDir, cacheKey(filepath.ToSlash(unitDir)))
}

// CacheOf is CacheIn for the user's own runs. DownloadDir is the unit's download_dir, or "".
func CacheOf(unitDir, downloadDir string) string {
	return CacheIn(downloadsOf(unitDir, downloadDir), unitDir)
}

// downloadsOf returns a unit's download directory. The environment wins, unless it names the usual one.
func downloadsOf(unitDir, downloadDir string) string {
	given, _ := Setting("DOWNLOAD_DIR")
	if dir := files.From(unitDir, cmp.Or(given, CacheName)); dir != filepath.Join(unitDir, CacheName) {
		return dir
	}
	return files.From(unitDir, cmp.Or(downloadDir, CacheName))
}

// CopyHolding returns the name of the working copy in a unit's cache that holds a directory, or "".
func CopyHolding(cache, dir string) string {
	below, err := filepath.Rel(cache, dir)
	if err != nil || below == "." || !filepath.IsLocal(below) {
		return ""
	}
	name, _, _ := strings.Cut(below, string(filepath.Separator))
	return name
}

// AdoptCopy points the manifests in a copy of a cache at that copy. Terragrunt deletes the files that they list once
// those leave the source, and they list them by absolute paths.
func AdoptCopy(original, copied string) error {
	return filepath.WalkDir(copied, func(path string, entry fs.DirEntry, err error) error {
		name := filepath.Base(path)
		if err == nil && entry.Type().IsRegular() && (name == moduleManifest || name == sourceManifest) {
			return moveManifest(path, original, copied)
		}
		return err
	})
}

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
		if files.Within(entry.Path, from) {
			entry.Path = to + entry.Path[len(from):]
		}
		if err := encoder.Encode(entry); err != nil {
			return err
		}
	}
}
