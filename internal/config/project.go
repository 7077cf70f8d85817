// Package config is a read-only model of Terraform's modules, files, resources
// and providers. It reads and parses only as much as it is asked about.
package config

import (
	"io/fs"
	"strings"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/schema"
)

// Project is what the modules of one run share. It is safe for concurrent use.
type Project struct {
	files.View
	Catalog *schema.Catalog

	requirements parallel.Memo[string, requirement]
	resolved     parallel.Memo[string, string]
	called       parallel.Memo[string, Listing] // by path
	locks        parallel.Memo[string, map[string]string]
	matches      parallel.Memo[Provider, []schema.Match]
}

// Listing is a module before any of its files is read.
type Listing struct {
	// Dir is the directory as messages call it. Path is absolute, with links resolved.
	Dir, Path string
	// Installed is nil for the user's own code.
	Installed *Installation
	// VarFiles names the variable files that Terraform loads by itself. The last one wins.
	VarFiles []string
	// HidesNothing is set if no name in it starts with a dot, which saves looking for a policy or for init's files.
	HidesNothing bool

	root    string           // the path of the root module, where that is known
	unit    *terragrunt.Unit // the unit through which the module was reached, or nil
	entries []fs.DirEntry
}

// List reads a directory, and also returns all that it holds.
func (p *Project) List(name, path string) (Listing, []fs.DirEntry, error) {
	entries, err := p.FS.ReadDir(path)
	if err != nil {
		return Listing{}, nil, source.FileError(name, err)
	}
	listing := Listing{Dir: name, Path: path, root: path, HidesNothing: true}
	var automatic []string
	for _, entry := range entries {
		name := entry.Name()
		listing.HidesNothing = listing.HidesNothing && name[0] != '.'
		switch {
		case strings.TrimSuffix(name, ".json") == "terraform.tfvars":
			listing.VarFiles = append(listing.VarFiles, name)
		case files.IsAutomatic(name):
			automatic = append(automatic, name)
		case (isLink(entry) || entry.Type().IsRegular()) && files.IsConfig(name):
			listing.entries = append(listing.entries, entry)
		}
	}
	listing.VarFiles = append(listing.VarFiles, automatic...)
	return listing, entries, nil
}

// ID tells modules apart. A source that several units override is a different module in each.
func (l Listing) ID() string {
	if l.Installed != nil && l.Installed.Unit != nil {
		return l.Installed.Root + "\x00" + l.Path
	}
	return l.Path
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

// Len counts the configuration files.
func (l Listing) Len() int { return len(l.entries) }

// Links returns the configuration files that are symbolic links.
func (l Listing) Links() (names []string) {
	for _, entry := range l.entries {
		if isLink(entry) {
			names = append(names, entry.Name())
		}
	}
	return names
}
