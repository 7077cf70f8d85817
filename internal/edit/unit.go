package edit

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/terragrunt"
)

const (
	generateHeader = overrideMark +
		" An override replaces a list, so each one here repeats\n# the module's own entries.\n"
	// Terragrunt leaves a generated file in its cache when the block goes.
	emptyGenerate = overrideMark +
		" This empties the override in Terragrunt's cache.\n# Delete the block once every checkout has run with it.\n"
)

// checkUnit refuses what a generate block cannot do for a resource under Terragrunt.
func checkUnit(r *config.Resource) error {
	unit := r.Module.Installed.Unit
	if unit == nil {
		if r.Parts[0].File.IsInTerragruntCache() {
			return outcome.Refuse(
				"init installs this module after Terragrunt has generated its files, so no edit there would last",
				"make the module the source of a unit, or copy it into your repository")
		}
		return nil
	}
	if at, found := unit.RivalOf(r.Type, r.Name); found {
		return outcome.Refuse(
			fmt.Sprintf("the generate block at %s:%d already overrides this resource",
				r.Module.Project.Display(at.Filename), at.Start.Line),
			"put the entry into that block")
	}
	switch block, found := unit.Override(r.Module.Installed.Generated); {
	case unit.IsCopy():
		return outcome.Refuse("a stack generates the unit "+unit.Dir+", so a generate block there would be lost",
			"leave out --modules to edit a local source, or put the override into the unit that the stack copies")
	case source.IsJSON(unit.File.Name):
		return outcome.Refuse("the generate block belongs in "+unit.File.Name+", and JSON files are not edited",
			"make the change in the program that generates the file")
	case unit.File.IsLink:
		return outcome.Refuse(unit.File.Name+" is a link, so an edit may reach other units",
			"replace the link by a copy")
	case found && (!block.IsLiteral || !strings.HasPrefix(block.Contents, overrideMark)):
		return outcome.Refuse(
			"the generate block at "+source.FileAndLine(block.Range)+" is not as tfignore writes it",
			"put the entry into that block yourself, or give its file another name")
	case !found && unit.UsesLabelOf(r.Module.Installed.Generated):
		return outcome.Refuse(unit.File.Name+" has another generate block of tfignore's name", "rename that block")
	}
	return nil
}

// unitFile returns a unit's terragrunt.hcl with these resource blocks in the override at a path.
func unitFile(unit *terragrunt.Unit, path, blocks string) outcome.File {
	file := outcome.File{Name: unit.File.Name, Path: unit.File.Path, Before: append([]byte{}, unit.File.Text...)}
	contents := generateHeader + blocks
	if _, found := unit.Override(path); blocks == "" && found {
		contents = emptyGenerate
	} else if blocks == "" {
		file.After = file.Before
		return file
	}
	file.After = terragrunt.WithGenerate(file.Before, path, contents)
	return file
}

// mergeUnits leaves one edit for a unit in which several modules changed, each in its own block.
func mergeUnits(edited []outcome.File) (files []outcome.File) {
	merged := map[string]int{}
	for _, file := range edited {
		i, seen := merged[file.Path]
		if !seen || filepath.Base(file.Path) != terragrunt.UnitFile {
			merged[file.Path], files = len(files), append(files, file)
			continue
		}
		before := terragrunt.Generates(file.Name, file.Before)
		for _, block := range terragrunt.Generates(file.Name, file.After) {
			isSame := func(old terragrunt.Generate) bool {
				return old.Path == block.Path && old.Contents == block.Contents
			}
			if !slices.ContainsFunc(before, isSame) {
				files[i].After = terragrunt.WithGenerate(files[i].After, block.Path, block.Contents)
			}
		}
	}
	return files
}

// checkUnitIntact refuses the edit of a unit that no longer parses, or whose other text has changed.
func checkUnitIntact(file outcome.File) error {
	if filepath.Base(file.Path) == terragrunt.UnitFile && !terragrunt.ChangesOnlyOverrides(file.Before, file.After) {
		return outcome.Refuse("the generate block cannot be written without damage to this file",
			"write the block yourself")
	}
	return nil
}
