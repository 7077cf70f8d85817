package config

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/terragrunt"
)

// ListUnit returns a unit's root module. With overridden, and for any remote source, it counts as installed: its
// edits go to a generate block of the unit.
func (p *Project) ListUnit(u *terragrunt.Unit, overridden bool) (Listing, error) {
	workDir := u.WorkDir()
	path := cmp.Or(u.SourceDir, workDir)
	switch {
	case u.Err != nil:
		return Listing{}, u.Err
	case path == "":
		return Listing{}, outcome.Refuse("Terragrunt has not downloaded this version of the unit's source",
			"run terragrunt init in "+outcome.ShellPath(u.Dir)+" first")
	}
	name := p.Display(path)
	if path == u.Path {
		name = u.Dir
	}
	listing, _, err := p.List(name, path)
	listing.unit, listing.root = u, cmp.Or(workDir, u.Path)
	// Before 1.0, Terragrunt ran a unit's own code where it lay.
	if u.Kind == terragrunt.OwnCode && p.HoldsManifest(modulesDir(u.Path)) {
		listing.root = u.Path
	}
	if u.Kind == terragrunt.RemoteSource || u.Kind == terragrunt.LocalSource && overridden {
		listing.Installed = installedBy(u, []string{""}, path, path)
	}
	return listing, err
}

func installedBy(u *terragrunt.Unit, calls []string, rootModule, path string) *Installation {
	relative, _ := filepath.Rel(rootModule, path)
	return &Installation{Root: u.Path, Key: calls[0], SharedBy: calls, Unit: u, path: path, rootModule: rootModule,
		Generated: filepath.ToSlash(filepath.Join(relative, files.OverrideName))}
}

// OpenPlanned is Open, with the files that Terragrunt lays over a unit's code: those that it generates, those of
// the unit's own directory, and tfignore's override.
func (p *Project) OpenPlanned(listing Listing) *Module {
	m, u := p.Open(listing), listing.unit
	if u == nil {
		return m
	}
	if workDir := u.WorkDir(); m.Path == cmp.Or(u.SourceDir, workDir) {
		m.layOver(workDir, func(f *File) bool { return terragrunt.IsGenerated(f.Source()) })
		m.layOver(filepath.Dir(u.File.Path), func(*File) bool { return true })
	}
	if m.Installed == nil || m.Installed.Unit == nil {
		return m
	}
	m.Files = slices.DeleteFunc(m.Files, func(f *File) bool {
		return filepath.Base(f.Name) == files.OverrideName && f.IsInTerragruntCache()
	})
	if block, found := u.Override(m.Installed.Generated); found {
		m.Files, m.HasOverrides = append(m.Files, m.generatedFile([]byte(block.Contents))), true
	}
	return m
}

// layOver lets the chosen files of another directory take the place of the module's own, while it is being opened.
func (m *Module) layOver(dir string, chosen func(*File) bool) {
	if dir == "" || dir == m.Path {
		return
	}
	other, _, _ := m.Project.List(m.Project.Display(dir), dir) // a directory that cannot be read has no files
	for _, file := range m.Project.Open(other).Files {
		if name := filepath.Base(file.Path); name != files.OverrideName && chosen(file) {
			m.Files = slices.DeleteFunc(m.Files, func(f *File) bool { return filepath.Base(f.Path) == name })
			file.Module, m.Files, m.HasOverrides = m, append(m.Files, file), m.HasOverrides || file.IsOverride
		}
	}
	slices.SortFunc(m.Files, func(a, b *File) int { return cmp.Compare(filepath.Base(a.Path), filepath.Base(b.Path)) })
}

// IsInTerragruntCache reports whether the file is one of Terragrunt's copies, or one that it generated.
func (f *File) IsInTerragruntCache() bool {
	return f.Module.unit != nil && f.Module.unit.Caches(f.Path)
}
