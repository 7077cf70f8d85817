package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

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
	for _, entry := range listing.entries {
		name := entry.Name()
		m.Files = append(m.Files, &File{Module: m, Name: dir + name, Path: path + name,
			IsLink: isLink(entry), IsOverride: isOverride(name), readers: readersOf(name, tofuFiles)})
		m.HasOverrides = m.HasOverrides || isOverride(name)
	}
	return m
}

// prefixOf returns what filepath.Join puts before a name, which saves cleaning it for each file.
func prefixOf(dir string) string { return strings.TrimSuffix(filepath.Join(dir, "x"), "x") }

// OpenDir opens the directory at a path, which messages call by name.
func (p *Project) OpenDir(name, path string) (*Module, error) {
	listing, _, err := p.List(name, path)
	if err != nil {
		return nil, err
	}
	return p.Open(listing), nil
}

// Variables returns the values in the files that Terraform loads by itself.
func (m *Module) Variables() map[string]hcl.Expression {
	values := map[string]hcl.Expression{}
	for _, name := range m.variables {
		if body, err := m.Project.parse(filepath.Join(m.Dir, name), filepath.Join(m.Path, name)); err == nil {
			attributes, _ := body.JustAttributes()
			for name, attribute := range attributes {
				values[name] = attribute.Expr
			}
		}
	}
	return values
}

// VariableTexts returns the contents of the variable files that Terraform loads by itself.
func (m *Module) VariableTexts() (texts []string) {
	for _, name := range m.variables {
		text, _ := m.Project.Read(name, filepath.Join(m.Path, name), source.MaxBytes) // Variables passes over such a file too
		texts = append(texts, string(text))
	}
	return texts
}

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
	text, _ := source.String(source.Argument(body, name))
	return text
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

// IsRoot reports whether the module shows by itself that it is planned directly:
// it has variable files or a backend, or configures a provider.
func (m *Module) IsRoot() bool {
	backends, _ := m.Find("terraform", "backend")
	if m.Installed != nil || len(m.variables) > 0 || len(backends) > 0 {
		return m.Installed == nil
	}
	providers, _ := m.Providers()
	return slices.ContainsFunc(providers, func(b *ProviderBlock) bool { return !b.IsEmpty() })
}
