package terragrunt

import (
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

// remoteStart is enough to tell a remote source, whatever follows.
var remoteStart = parallel.Regexp(`^(\w+::|git@|github\.com/|bitbucket\.org/|(tfr|https?|ssh|s3|gcs|oci)://)`)

func (u *Unit) following(in *config, expr hcl.Expression) *Unit {
	address, known := in.text(expr)
	if known {
		return u.WithSource(address)
	}
	if remoteStart().MatchString(address) {
		u.Kind = RemoteSource
	}
	return u
}

// IsFollowed reports whether the whole source is known.
func (u *Unit) IsFollowed() bool { return u.Kind == OwnCode || u.address != "" }

// Source returns the unit's source for a comparison, or null if it has none.
func (u *Unit) Source(b *form.Builder) *form.Form {
	layer, expr := u.config(b).source()
	return layer.Expr(expr)
}

// source returns the expression that counts, or nil, and the file that holds it.
func (c *config) source() (*config, hcl.Expression) {
	for _, layer := range c.layers() {
		for _, block := range layer.blocks("terraform", 0) {
			if expr := source.Argument(block.Body, "source"); expr != nil {
				return layer, expr
			}
		}
	}
	return c, nil
}

// WithSource returns the unit with the source that Terragrunt has worked out.
func (u *Unit) WithSource(address string) *Unit {
	known := *u
	known.address, known.Kind = address, RemoteSource
	switch top, subdir := LocalParts(u.view.FS, u.Path, address); {
	case address == "":
		known.Kind, known.SourceDir = OwnCode, u.Path
	case top != "":
		dir := filepath.Join(top, subdir)
		path, err := u.view.FS.Resolve(dir)
		if known.Kind, known.SourceDir = LocalSource, path; err != nil {
			known.Err = &source.Error{File: u.File.Name,
				Text: "its source " + u.view.Display(dir) + " cannot be read: " + source.Cause(err).Error()}
		} else if path == u.Path {
			known.Kind = OwnCode
		}
	}
	return &known
}

// LocalParts returns the directory that Terragrunt copies for a unit's source, and the root module's place in it.
// The directory is "" for a remote source.
func LocalParts(in files.FS, unitDir, address string) (top, subdir string) {
	top, subdir, _ = splitSource(strings.TrimPrefix(address, "file://"))
	path := files.From(unitDir, top)
	if remoteStart().MatchString(address) || !filepath.IsAbs(top) && !strings.HasPrefix(top, ".") && !in.IsDir(path) {
		return "", ""
	}
	return path, subdir
}

// splitSource takes apart an address such as git::https://host/repo//app?ref=v1.
func splitSource(address string) (top, subdir, query string) {
	address, query, _ = strings.Cut(address, "?")
	scheme := 0
	if at := strings.Index(address, "://"); at >= 0 {
		scheme = at + len("://")
	}
	top, subdir, _ = strings.Cut(address[scheme:], "//")
	return address[:scheme] + top, filepath.FromSlash(subdir), query
}
