package terragrunt

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

// remoteStart is enough to tell a remote source, whatever follows.
var remoteStart = parallel.Regexp(`^(\w+::|git@|github\.com/|bitbucket\.org/|(tfr|https?|ssh|s3|gcs|oci)://)`)

func (u *Unit) following(in layer, expr hcl.Expression) *Unit {
	address, known := u.text(in, expr)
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

// text works out a string, or returns as much of its start as is known.
func (u *Unit) text(in layer, expr hcl.Expression) (text string, known bool) {
	switch expr := expr.(type) {
	case nil:
		return "", false
	case *hclsyntax.TemplateWrapExpr:
		return u.text(in, expr.Wrapped)
	case *hclsyntax.TemplateExpr:
		for _, part := range expr.Parts {
			next, known := u.text(in, part)
			if text += next; !known || len(text) > source.MaxExpressionBytes {
				return text, false
			}
		}
		return text, true
	case *hclsyntax.FunctionCallExpr:
		if len(expr.Args) > 1 {
			return "", false
		}
		for _, argument := range expr.Args {
			if text, known = u.text(in, argument); !known {
				return "", false
			}
		}
		text = u.call(in, expr.Name, text)
		return text, text != ""
	case hclsyntax.Expression:
		return source.String(expr)
	}
	// A string in JSON is a template.
	if value, _ := expr.Value(nil); value.Type() == cty.String && source.Size(expr) <= source.MaxExpressionBytes {
		if parsed, diags := hclsyntax.ParseTemplate([]byte(value.AsString()), "", hcl.InitialPos); !diags.HasErrors() {
			return u.text(in, parsed)
		}
	}
	return "", false
}

// call returns "" for any function but those that only look at paths.
func (u *Unit) call(in layer, function, argument string) string {
	switch {
	case function == "get_terragrunt_dir":
		return u.Path
	case function == "get_parent_terragrunt_dir" && in.dir != u.Path:
		return in.dir
	case function == "dirname":
		return filepath.Dir(argument)
	case function == "get_repo_root":
		return files.RepositoryOf(u.Path)
	case function == "find_in_parent_folders":
		name := cmp.Or(argument, UnitFile)
		for dir := u.Path; filepath.Dir(dir) != dir; {
			if dir = filepath.Dir(dir); u.view.FS.Exists(filepath.Join(dir, name)) {
				return filepath.Join(dir, name)
			}
		}
	}
	return ""
}
