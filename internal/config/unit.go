package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

// UnitFile makes a directory a Terragrunt unit.
const UnitFile = "terragrunt.hcl"

// SourceKind says where a unit's root module lies.
type SourceKind int

// The kinds of source.
const (
	UnknownSource SourceKind = iota
	OwnCode
	LocalSource
	RemoteSource
)

// Unit is a Terragrunt unit, as far as its files tell without Terragrunt.
type Unit struct {
	// Dir is the directory as messages call it. Path is absolute, with links resolved.
	Dir, Path string
	// File is its terragrunt.hcl.
	File *File
	Kind SourceKind
	// SourceDir is the root module's path, unless Kind is unknown or remote.
	SourceDir string
	// Includes holds the paths of the included files that were found.
	Includes []string
	// Err says why the unit, or its local source, cannot be read.
	Err error

	project *Project
	// address is the source, or "" if only its kind is known.
	address string
	// layers holds the unit's own file first, and then the others by precedence.
	layers      []unitLayer
	lacksLayers bool
}

// unitLayer is a unit's file, or one that it includes.
type unitLayer struct {
	dir  string
	body hcl.Body
}

// ReadUnit reads the unit in a directory. Its source is followed where it is made
// of text and of Terragrunt's functions for paths.
func (p *Project) ReadUnit(name, path string) *Unit {
	u := &Unit{Dir: name, Path: path, project: p}
	u.File = &File{Module: &Module{Project: p}, Name: filepath.Join(name, UnitFile), Path: filepath.Join(path, UnitFile)}
	if resolved, err := p.FS.Resolve(u.File.Path); err == nil && resolved != u.File.Path {
		u.File.IsLink = true
	}
	body, err := source.Parse(u.File.Name, u.File.Source())
	if u.Err = cmp.Or(u.File.ReadError(), err); u.Err != nil {
		return u
	}
	u.layers = []unitLayer{{path, body}}
	u.readIncludes(body)
	for _, layer := range u.layers {
		for _, block := range source.Nested(layer.body, "terraform", 0) {
			if expr := source.Argument(block.Body, "source"); expr != nil {
				u.follow(layer, expr)
				return u
			}
		}
	}
	if listing, _, _ := p.List(name, path); !u.lacksLayers || len(listing.entries) > 0 {
		u.Kind, u.SourceDir = OwnCode, path
	}
	return u
}

func (u *Unit) readIncludes(body hcl.Body) {
	for _, block := range slices.Backward(body.(*hclsyntax.Body).Blocks) {
		if block.Type != "include" {
			continue
		}
		path, known := u.text(u.layers[0], source.Argument(block.Body, "path"))
		path = u.absolute(path)
		var included hcl.Body
		if known {
			included, _ = u.project.includes.Get(path, func() (hcl.Body, error) { return u.project.parse(path, path) })
		}
		if included == nil {
			u.lacksLayers = true
			continue
		}
		u.Includes = append(u.Includes, path)
		if strategy, _ := source.String(source.Argument(block.Body, "merge_strategy")); strategy != "no_merge" {
			u.layers = append(u.layers, unitLayer{filepath.Dir(path), included})
		}
	}
}

// remoteStart is enough to tell a remote source, whatever follows.
var remoteStart = parallel.Regexp(`^(\w+::|git@|github\.com/|bitbucket\.org/|(tfr|https?|ssh|s3|gcs|oci)://)`)

func (u *Unit) follow(layer unitLayer, expr hcl.Expression) {
	if address, known := u.text(layer, expr); known {
		*u = *u.WithSource(address)
	} else if remoteStart().MatchString(address) {
		u.Kind = RemoteSource
	}
}

// IsFollowed reports whether the whole source is known.
func (u *Unit) IsFollowed() bool { return u.Kind == OwnCode || u.address != "" }

// WithSource returns the unit with the source that Terragrunt has worked out.
func (u *Unit) WithSource(address string) *Unit {
	known := *u
	known.address, known.Kind = address, RemoteSource
	top, subdir, _ := splitSource(strings.TrimPrefix(address, "file://"))
	switch {
	case address == "":
		known.Kind, known.SourceDir = OwnCode, u.Path
	case !remoteStart().MatchString(address) && (filepath.IsAbs(top) || strings.HasPrefix(top, ".") || u.project.FS.IsDir(u.absolute(top))):
		dir := filepath.Join(u.absolute(top), subdir)
		path, err := u.project.FS.Resolve(dir)
		if known.Kind, known.SourceDir = LocalSource, path; err != nil {
			known.Err = &source.Error{File: u.File.Name, Text: "its source " + u.project.Display(dir) + " cannot be read: " + source.Cause(err).Error()}
		} else if path == u.Path {
			known.Kind = OwnCode
		}
	}
	return &known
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

func (u *Unit) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(u.Path, filepath.FromSlash(path))
}

// text works out a string, or returns as much of its start as is known.
func (u *Unit) text(layer unitLayer, expr hcl.Expression) (text string, known bool) {
	switch expr := expr.(type) {
	case *hclsyntax.TemplateWrapExpr:
		return u.text(layer, expr.Wrapped)
	case *hclsyntax.TemplateExpr:
		for _, part := range expr.Parts {
			next, known := u.text(layer, part)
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
			if text, known = u.text(layer, argument); !known {
				return "", false
			}
		}
		text = u.call(layer, expr.Name, text)
		return text, text != ""
	}
	return source.String(expr)
}

// call returns "" for any function but those that only look at paths.
func (u *Unit) call(layer unitLayer, function, argument string) string {
	switch {
	case function == "get_terragrunt_dir":
		return u.Path
	case function == "get_parent_terragrunt_dir" && layer.dir != u.Path:
		return layer.dir
	case function == "dirname":
		return filepath.Dir(argument)
	case function == "get_repo_root":
		return u.holderOf(u.Path, ".git")
	case function == "find_in_parent_folders":
		name := cmp.Or(argument, UnitFile)
		if dir := u.holderOf(filepath.Dir(u.Path), name); dir != "" {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// holderOf returns the nearest directory, from dir upwards, that holds name, or "".
func (u *Unit) holderOf(dir, name string) string {
	for !u.project.FS.Exists(filepath.Join(dir, name)) {
		if filepath.Dir(dir) == dir {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Input returns what the unit gives a variable, or nil for the default. Known is false
// if the value may come from somewhere else.
func (u *Unit) Input(name string) (expr hcl.Expression, known bool) {
	if u.lacksLayers || u.Err != nil {
		return nil, false
	}
	known = true
	for _, layer := range u.layers {
		for _, block := range source.Nested(layer.body, "terraform", 0) {
			if len(source.Nested(block.Body, "extra_arguments", 1)) > 0 {
				return nil, false
			}
		}
		if inputs := source.Argument(layer.body, "inputs"); inputs != nil {
			value, certain := source.Item(inputs, name)
			// Two layers' values may be merged.
			known = known && certain && (value == nil || expr == nil)
			expr = cmp.Or(expr, value)
		}
	}
	return expr, known
}
