// Package config is a read-only model of Terraform's modules, files, resources
// and providers. It reads and parses only as much as it is asked about.
package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// FS is all that the model reads through. Its paths are absolute.
type FS interface {
	ReadDir(path string) ([]fs.DirEntry, error)
	// ReadFile returns UTF-8 text of at most limit bytes.
	ReadFile(path string, limit int64) ([]byte, error)
	// Resolve follows every symbolic link in a path.
	Resolve(path string) (string, error)
	// Exists is also true for a link that leads nowhere.
	Exists(path string) bool
	IsDir(path string) bool
}

// Repository answers what a module's own directory cannot.
type Repository interface {
	// CallersOf returns the module blocks whose local source is the module.
	CallersOf(*Module) []Caller
	// KnowsCallersOf is false if the run would rather not look for them.
	KnowsCallersOf(*Module) bool
	// UnitsOf returns the Terragrunt units whose root module it is. Complete is false
	// if the repository has units whose source is not known.
	UnitsOf(*Module) (units []*Unit, complete bool)
	// NameInstalled picks the call by which messages name an installed module.
	NameInstalled(Installation) string
	// TextOf works out a string from variables and locals, or returns "".
	TextOf(*Module, hcl.Expression) string
}

// Project is what the modules of one run share. It is safe for concurrent use.
type Project struct {
	FS         FS
	Repository Repository
	Catalog    *schema.Catalog
	// Cwd is the directory that names in messages are relative to.
	Cwd string

	requirements parallel.Memo[string, requirement]
	locks        parallel.Memo[string, map[string]string]
	matches      parallel.Memo[Provider, []schema.Match]
	includes     parallel.Memo[string, hcl.Body]
	cutOffs      sync.Map
}

// Display returns the shortest way to call an absolute path.
func (p *Project) Display(path string) string {
	if relative, err := filepath.Rel(p.Cwd, path); err == nil && len(relative) < len(path) {
		return relative
	}
	return path
}

// Read returns the file at a path. An error calls it by name.
func (p *Project) Read(name, path string, limit int64) ([]byte, error) {
	src, err := p.FS.ReadFile(path, limit)
	if fault := (*source.Error)(nil); errors.As(err, &fault) {
		fault.File = name
	}
	return src, err
}

func (p *Project) parse(name, path string) (hcl.Body, error) {
	src, err := p.Read(name, path, source.MaxBytes)
	if err != nil {
		return nil, err
	}
	return source.Parse(name, src)
}

// Listing is a module before any of its files is read.
type Listing struct {
	// Dir is the directory as messages call it. Path is absolute, with links resolved.
	Dir, Path string
	// Installed is nil for the user's own code.
	Installed *Installation

	root      string // the path of the root module, where that is known
	unit      *Unit  // the unit through which the module was reached, or nil
	entries   []fs.DirEntry
	variables []string
}

// List reads a directory, and also returns all that it holds.
func (p *Project) List(name, path string) (Listing, []fs.DirEntry, error) {
	entries, err := p.FS.ReadDir(path)
	if err != nil {
		return Listing{}, nil, source.FileError(name, err)
	}
	listing := Listing{Dir: name, Path: path, root: path}
	var automatic []string
	for _, entry := range entries {
		switch base := strings.TrimSuffix(entry.Name(), ".json"); {
		case base == "terraform.tfvars":
			listing.variables = append(listing.variables, entry.Name())
		case strings.HasSuffix(base, ".auto.tfvars"):
			automatic = append(automatic, entry.Name())
		case (isLink(entry) || entry.Type().IsRegular()) && isConfig(entry.Name()):
			listing.entries = append(listing.entries, entry)
		}
	}
	listing.variables = append(listing.variables, automatic...)
	return listing, entries, nil
}

// FileNames returns the configuration files, in order.
func (l Listing) FileNames() []string {
	names := make([]string, len(l.entries))
	for i, entry := range l.entries {
		names[i] = entry.Name()
	}
	return names
}

func isLink(entry fs.DirEntry) bool { return entry.Type()&fs.ModeSymlink != 0 }

// isConfig reports whether Terraform or OpenTofu loads a file of this name.
func isConfig(name string) bool {
	base := strings.TrimSuffix(name, ".json")
	return name[0] != '.' && (strings.HasSuffix(base, ".tf") || strings.HasSuffix(base, ".tofu"))
}

// IsLoaded reports whether Terraform or OpenTofu loads a file of this name by itself, as code or as variables.
func IsLoaded(name string) bool {
	base := strings.TrimSuffix(name, ".json")
	return isConfig(name) || base == "terraform.tfvars" || strings.HasSuffix(base, ".auto.tfvars")
}

// Within reports whether path is dir or lies below it.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(dir[len(dir)-1]))
}
