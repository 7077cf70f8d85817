package config

import (
	"cmp"
	"crypto/sha1"
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/tfignore/tfignore/internal/source"
)

// workDir returns where Terragrunt last ran this version of the source, or "". It is only read.
func (u *Unit) workDir() string {
	if !u.IsFollowed() {
		return ""
	}
	_, subdir, query := splitSource(u.address)
	parameters, _ := url.ParseQuery(query)
	var newest string
	var newestTime time.Time
	for _, copied := range u.copies() {
		if u.Kind == RemoteSource {
			version, _ := u.project.FS.ReadFile(filepath.Join(copied, ".terragrunt-source-version"), source.MaxExpressionBytes)
			if string(version) != cacheKey(parameters.Encode()) {
				continue
			}
		}
		entries, _ := u.project.FS.ReadDir(filepath.Join(copied, subdir))
		for _, entry := range entries {
			if entry.Name() != ".terragrunt-module-manifest" {
				continue
			}
			if info, err := entry.Info(); err == nil && (newest == "" || info.ModTime().After(newestTime)) {
				newest, newestTime = filepath.Join(copied, subdir), info.ModTime()
			}
		}
	}
	if newest != "" {
		newest, _ = u.project.FS.Resolve(newest)
	}
	return newest
}

// copies lists the directories CACHE/UNIT-KEY/SOURCE-KEY, one for each source that the unit has had.
func (u *Unit) copies() (dirs []string) {
	shared := os.Getenv("TG_DOWNLOAD_DIR")
	for _, layer := range u.layers {
		if dir, known := u.text(layer, source.Argument(layer.body, "download_dir")); known {
			shared = cmp.Or(shared, dir)
		}
	}
	below := func(dir string) (paths []string) {
		entries, _ := u.project.FS.ReadDir(dir)
		for _, entry := range entries {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
		return paths
	}
	if shared != "" {
		return below(filepath.Join(u.absolute(shared), cacheKey(filepath.ToSlash(u.Path))))
	}
	for _, dir := range below(filepath.Join(u.Path, ".terragrunt-cache")) {
		dirs = append(dirs, below(dir)...)
	}
	return dirs
}

// cacheKey is how Terragrunt names things in its cache.
func cacheKey(text string) string {
	sum := sha1.Sum([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}
