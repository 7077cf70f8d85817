package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

// Module is one directory of configuration files.
type Module struct {
	Listing
	Project      *Project
	Files        []*File
	HasOverrides bool

	requirements      func() (map[string]requirement, error)
	oldTerraform      func() bool
	calls             func() ([]*ModuleCall, error)
	found             parallel.Memo[[2]string, []Declaration]
	legacyConstraints parallel.Memo[string, string]
}

// Open returns the module of a directory, without reading a file yet.
func (p *Project) Open(listing Listing) *Module {
	m := &Module{Listing: listing, Project: p}
	m.requirements = sync.OnceValues(m.readRequirements)
	m.oldTerraform = sync.OnceValue(func() bool { return m.admitsNothingFrom("0.14") })
	m.calls = sync.OnceValues(m.readCalls)
	tofuFiles := map[string]bool{}
	for _, entry := range listing.entries {
		if strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".tofu") {
			tofuFiles[entry.Name()] = true
		}
	}
	dir, path := prefixOf(m.Dir), prefixOf(m.Path)
	m.Files = make([]*File, len(listing.entries))
	for i, entry := range listing.entries {
		name := entry.Name()
		m.Files[i] = &File{Module: m, Name: dir + name, Path: path + name,
			IsLink: isLink(entry), IsOverride: files.IsOverride(name), readers: readersOf(name, tofuFiles),
			contents: &contents{}}
		m.HasOverrides = m.HasOverrides || m.Files[i].IsOverride
	}
	return m
}

// Share saves a module that has just been opened from reading and parsing the files that another copy of it has too.
// Differs names those that it must read for itself, and may be nil.
func (m *Module) Share(other *Module, differs func(*File) bool) {
	byName := make(map[string]*File, len(other.Files))
	for _, file := range other.Files {
		byName[file.Name] = file
	}
	for _, file := range m.Files {
		if same := byName[file.Name]; same != nil && same.Path == file.Path && (differs == nil || !differs(file)) {
			file.contents = same.contents
		}
	}
}

// prefixOf returns what filepath.Join puts before a name, which saves cleaning it for each file.
func prefixOf(dir string) string { return strings.TrimSuffix(filepath.Join(dir, "x"), "x") }

// Declaration is a top-level block and the file that holds it.
type Declaration struct {
	*source.Block
	File *File
}

// Find returns the blocks of a type that mention a word, from every file, with
// those of override files last. The error is for a file that might hold more.
func (m *Module) Find(blockType, word string) ([]Declaration, error) {
	return m.found.Get([2]string{blockType, word}, func() ([]Declaration, error) { return m.find(blockType, word) })
}

func (m *Module) find(blockType, word string) ([]Declaration, error) {
	var found, overriding []Declaration
	var firstErr error
	for _, file := range m.Files {
		if source.Index(file.Source(), blockType) < 0 {
			continue
		}
		blocks, err := file.Blocks(word)
		if err != nil && file.mentionsAfterFault(word) {
			firstErr = cmp.Or(firstErr, err)
		}
		for _, block := range blocks {
			switch {
			case block.Type != blockType || !block.Mentions(word):
			case file.IsOverride:
				overriding = append(overriding, Declaration{block, file})
			default:
				found = append(found, Declaration{block, file})
			}
		}
	}
	return append(found, overriding...), firstErr
}

// HasUnreadable reports whether a file of the module cannot be read as text.
func (m *Module) HasUnreadable() bool {
	return slices.ContainsFunc(m.Files, func(f *File) bool {
		_, err := f.Blocks()
		return err != nil
	})
}

// Literal returns an argument that is a string literal, or "".
func (d Declaration) Literal(name string) string {
	body, err := d.Outline()
	if err != nil {
		return ""
	}
	return source.LiteralArgument(body, name)
}

// Sets reports whether the block has an argument.
func (d Declaration) Sets(name string) bool {
	if outlined := d.OutlinedSyntax(); outlined != nil {
		return outlined.Body.Attributes[name] != nil
	}
	return Argument([]Declaration{d}, name) != nil
}

// Argument returns the expression in effect among a block and its overrides, or nil.
func Argument(parts []Declaration, name string) hcl.Expression {
	for _, part := range slices.Backward(parts) {
		if body, err := part.Outline(); err == nil && source.Argument(body, name) != nil {
			return source.Argument(body, name)
		}
	}
	return nil
}

// HasBackend reports whether the module says where its state is kept.
func (m *Module) HasBackend() bool { return m.Backend() != nil }

// Backend returns the module's backend or cloud block, or nil.
func (m *Module) Backend() *hcl.Block {
	for labels, name := range []string{"cloud", "backend"} {
		settings, _ := m.Find("terraform", name)         // the file's fault is reported where it is read
		for _, each := range slices.Backward(settings) { // an override comes last
			if body, err := each.Outline(); err == nil && len(source.Nested(body, name, labels)) > 0 {
				return source.Nested(body, name, labels)[0]
			}
		}
	}
	return nil
}
