// Package terragrunt holds all that is known of Terragrunt's files and cache. It never runs Terragrunt.
package terragrunt

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/form"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

// UnitFile makes a directory a unit. So does its JSON form.
const UnitFile = "terragrunt.hcl"

// IsUnitFile reports whether a file of this name makes its directory a unit.
func IsUnitFile(name string) bool { return strings.TrimSuffix(name, ".json") == UnitFile }

// IsOwnFile reports whether a file of this name declares a unit or a stack of units.
func IsOwnFile(name string) bool { return IsUnitFile(name) || name == stackFile }

// IsUnit reports whether a directory is a unit, and not the copy of one in the cache.
func IsUnit(in files.FS, dir string) bool {
	return in.Exists(filepath.Join(dir, unitFileIn(in, dir))) && !in.Exists(filepath.Join(dir, moduleManifest))
}

// unitFileIn prefers the JSON form, as Terragrunt does.
func unitFileIn(in files.FS, dir string) string {
	if in.Exists(filepath.Join(dir, UnitFile+".json")) {
		return UnitFile + ".json"
	}
	return UnitFile
}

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
	// File declares the unit. For a stack's unit, it is the file that the stack copies to Path.
	File File
	Kind SourceKind
	// SourceDir is the root module's path, unless Kind is unknown or remote.
	SourceDir string
	// Stack is the directory of the outermost stack that generates the unit, or "".
	Stack string
	// Includes holds the paths of the included files that were found.
	Includes []string
	// Err says why the unit, or its local source, cannot be read.
	Err error

	view files.View
	// address is the source, or "" if only its kind is known.
	address string
	// layers holds the unit's own file first, and then the included ones by precedence.
	layers []hcl.Body
	// downloadDir is "" unless one of them moves the cache.
	downloadDir string
	// origin is the block of the stack that generates the unit, or nil.
	origin *stackBlock
}

// File is a unit's own file.
type File struct {
	// Name is how messages call it. Path is absolute, and may be a link.
	Name, Path string
	IsLink     bool
	Text       []byte
}

// Reader reads units, and parses each file that they include once. It is safe for concurrent use.
type Reader struct{ form.Files }

// Unit reads the unit in a directory. Its source is followed where that takes no run of Terragrunt.
func (r *Reader) Unit(name, path string) *Unit { return r.read(name, path, name, path, nil) }

// read takes the unit's file from another directory where a stack copies it.
func (r *Reader) read(name, path, homeName, home string, origin *stackBlock) *Unit {
	base := unitFileIn(r.View.FS, home)
	u := &Unit{Dir: name, Path: path, view: r.View, origin: origin}
	u.File = File{Name: filepath.Join(homeName, base), Path: filepath.Join(home, base)}
	resolved, err := r.View.FS.Resolve(u.File.Path)
	u.File.IsLink = err == nil && resolved != u.File.Path
	if u.File.Text, u.Err = r.View.Read(u.File.Name, u.File.Path, source.MaxBytes); u.Err != nil {
		return u
	}
	body, err := source.Parse(u.File.Name, u.File.Text)
	if u.Err = err; err != nil {
		return u
	}
	own := (&config{path: u.File.Path, dir: path, body: body, origin: origin}).in(r.NewBuilder())
	lacksLayers := false
	for _, parent := range own.includes() {
		if lacksLayers = lacksLayers || parent.body == nil; parent.body != nil {
			u.Includes = append(u.Includes, parent.path)
		}
	}
	for _, layer := range own.layers() {
		u.layers = append(u.layers, layer.body)
		if dir, known := layer.text(source.Argument(layer.body, "download_dir")); known {
			u.downloadDir = cmp.Or(u.downloadDir, dir)
		}
	}
	if layer, expr := own.source(); expr != nil {
		return u.following(layer, expr)
	}
	entries, _ := r.View.FS.ReadDir(home)
	if !lacksLayers || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return files.IsConfig(e.Name()) }) {
		u.Kind, u.SourceDir = OwnCode, home
	}
	return u
}

// Place is a file for which IsOwnFile holds, by its name in messages and its path.
type Place struct{ Name, Path string }

// Units reads the units that some files declare, in the order of their paths. It leaves out a file that only holds
// what other units include, or what a stack copies.
func (r *Reader) Units(places []Place) []*Unit {
	units := slices.Concat(parallel.Map(places, func(at Place) []*Unit {
		if filepath.Base(at.Path) == stackFile {
			units := r.stackUnits(at.Path, filepath.Dir(at.Path), nil, maxStackDepth)
			for _, unit := range units {
				unit.Stack = filepath.Dir(at.Path)
			}
			return units
		}
		return []*Unit{r.Unit(filepath.Dir(at.Name), filepath.Dir(at.Path))}
	})...)
	slices.SortStableFunc(units, func(a, b *Unit) int { return cmp.Compare(a.Path, b.Path) })
	units = slices.CompactFunc(units, func(a, b *Unit) bool { return a.Path == b.Path })
	isPart := map[string]bool{}
	for _, unit := range units {
		for _, path := range unit.Includes {
			isPart[filepath.Dir(path)] = isPart[filepath.Dir(path)] || IsUnitFile(filepath.Base(path))
		}
		if home := filepath.Dir(unit.File.Path); home != unit.Path {
			isPart[home] = true
		}
	}
	return slices.DeleteFunc(units, func(unit *Unit) bool { return isPart[unit.Path] })
}
