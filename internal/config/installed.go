package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Installation is a module that init copied into a root module's data directory, or
// the source of a Terragrunt unit as that unit alone sees it.
type Installation struct {
	// Root is the path of the root module, or of the unit.
	Root string
	// Key is the path of calls by which messages name it, as in "app.db". It is "" for a unit's root module.
	Key string
	// SharedBy holds every call that leads to the directory. There are several if
	// the module above calls one of its own directories more than once.
	SharedBy []string
	// Unit is set if a generate block of that unit writes the override, at the path Generated.
	Unit      *terragrunt.Unit
	Generated string

	path, rootModule string
}

// CallPaths returns the calls that lead to an installed module, and nil for the user's own.
func (i *Installation) CallPaths() []string {
	if i == nil {
		return nil
	}
	return i.SharedBy
}

func modulesDir(root string) string {
	return filepath.Join(files.DataDir(root, os.Getenv("TF_DATA_DIR")), "modules")
}

// MayBeInitialised is false if the listing alone shows that init has installed nothing.
func (l Listing) MayBeInitialised() bool { return !l.HidesNothing || os.Getenv("TF_DATA_DIR") != "" }

// InstalledIn reads the manifest that init wrote for the root module at a path,
// which messages call by name. It leaves out the local modules.
func (p *Project) InstalledIn(name, root string) ([]Installation, error) {
	records, err := p.readManifest(modulesDir(name), modulesDir(root))
	var installed []Installation
	calls := map[string][]string{}
	for _, record := range records {
		if dir := files.From(root, record.Dir); files.Within(dir, modulesDir(root)) {
			installed, calls[dir] = append(installed, Installation{Root: root, Key: record.Key, path: dir}),
				append(calls[dir], record.Key)
		}
	}
	for i, each := range installed {
		installed[i].SharedBy = slices.Sorted(slices.Values(calls[each.path]))
	}
	return installed, err
}

// ListInstalled reads an installed module's directory.
func (p *Project) ListInstalled(installed Installation) (Listing, error) {
	name := p.Display(installed.path)
	path, err := p.FS.Resolve(installed.path)
	if err != nil {
		return Listing{}, &source.Error{File: name, Text: source.Cause(err).Error() + "; run terraform init"}
	}
	if home, _ := p.FS.Resolve(modulesDir(installed.Root)); home == "" || !files.Within(path, home) {
		return Listing{}, outcome.Refuse(
			fmt.Sprintf("init linked the module %s to %s instead of copying it", installed.Key, path),
			"name that directory as a target to edit it in place")
	}
	listing, _, err := p.List(name, path)
	listing.root, listing.Installed = installed.Root, &installed
	return listing, err
}

// IsGenerated reports whether the file has the place of tfignore's override.
func (f *File) IsGenerated() bool {
	installed := f.Module.Installed
	return installed != nil &&
		(filepath.Base(f.Name) == files.OverrideName || installed.Unit != nil && f.Path == installed.Unit.File.Path)
}

// generatedFile stands for tfignore's override. In a unit it goes by the file that holds its text.
func (m *Module) generatedFile(src []byte) *File {
	file := &File{Module: m, contents: &contents{},
		Name: filepath.Join(m.Dir, files.OverrideName),
		Path: filepath.Join(m.Path, files.OverrideName), IsOverride: true, readers: byBoth}
	if unit := m.Installed.Unit; unit != nil && !source.IsJSON(unit.File.Name) {
		file.Name, file.Path = unit.File.Name, unit.File.Path
	}
	file.readOnce.Do(func() { file.src = src })
	return file
}

// OwnEntries returns the entries that an installed module itself gives the
// loaded resource, and nil in the user's own modules.
func (r *Resource) OwnEntries() []rewrite.Entry {
	if r.Module.Installed == nil {
		return nil
	}
	return inEffect(slices.DeleteFunc(slices.Clone(r.Parts),
		func(p *Part) bool { return p.File.IsGenerated() })).Entries()
}

// IsModulesOwn reports whether an entry is among OwnEntries.
func (r *Resource) IsModulesOwn(entry rewrite.Entry) bool {
	return slices.ContainsFunc(r.OwnEntries(), func(own rewrite.Entry) bool {
		return slices.Equal(own.Path, entry.Path)
	})
}

// draftOverride returns the block that tfignore's override would get for a loaded
// resource. It repeats the module's own entries, since an override replaces a list.
func (r *Resource) draftOverride() (*Part, error) {
	list := "[\n"
	for _, entry := range r.OwnEntries() {
		if entry.Invalid == "" {
			entry.Text = entry.Path.String()
		}
		list += "      " + entry.Text + ",\n"
	}
	if list += "    ]"; list == "[\n      all,\n    ]" {
		list = "all"
	}
	file := r.Module.generatedFile(fmt.Appendf(nil, "resource %s %s {\n  lifecycle {\n    ignore_changes = %s\n  }\n}",
		source.Quote(r.Type), source.Quote(r.Name), list))
	blocks, err := file.Blocks("")
	if err != nil {
		return nil, err
	}
	part := &Part{Declaration: Declaration{blocks[0], file}}
	return part, part.load()
}

// liftedMark starts a comment in tfignore's override. It tells an entry that was left
// out on purpose from one that the module has gained since.
const liftedMark = "  # Lifted from the module's own list: "

// MarkLifted returns an override's block with one such comment for each path.
func MarkLifted(block string, paths []schema.Path) string {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(block)), func(line string) bool {
		return strings.HasPrefix(line, liftedMark)
	})
	for i, path := range paths {
		lines = slices.Insert(lines, min(1+i, len(lines)), liftedMark+path.String()+"\n")
	}
	return strings.Join(lines, "")
}

// LiftsAny reports whether tfignore's override leaves out some of the module's own entries on purpose.
func (r *Resource) LiftsAny() bool {
	return r.Home().File.IsGenerated() && r.Home().Mentions(liftedMark)
}

// IsLifted reports whether it leaves out this one.
func (r *Resource) IsLifted(path schema.Path) bool {
	return r.LiftsAny() && r.Home().Mentions(liftedMark+path.String()+"\n")
}

// InertEntry returns an entry that changes no plan of the loaded resource, or nil if none is known.
func (r *Resource) InertEntry() schema.Path {
	fitting, err := r.Fitting()
	if err != nil {
		return nil
	}
	fields := fitting[0].Node.Fields
	// Terraform calls a read-only entry redundant, but most providers do not declare id so.
	for _, name := range append([]string{"id"}, slices.Sorted(maps.Keys(fields))...) {
		if field := fields[name]; field != nil && field.Kind == schema.Primitive && r.Argument(name) == nil &&
			(field.ReadOnly() || name == "id" && field.Computed()) {
			return schema.Path{}.Attr(name)
		}
	}
	return nil
}
