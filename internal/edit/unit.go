package edit

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

const (
	generateHeader = overrideMark + " An override replaces a list, so each one here repeats\n# the module's own entries.\n"
	// Terragrunt leaves a generated file in its cache when the block goes.
	emptyGenerate = overrideMark + " This empties the override in Terragrunt's cache.\n# Delete the block once every checkout has run with it.\n"
)

// checkUnit refuses what a generate block cannot do for a resource under Terragrunt.
func checkUnit(r *config.Resource) error {
	unit := r.Module.Installed.Unit
	if unit == nil {
		if r.Parts[0].File.IsInTerragruntCache() {
			return outcome.Refuse("init installs this module after Terragrunt has generated its files, so no edit there would last",
				"make the module the source of a unit, or copy it into your repository")
		}
		return nil
	}
	if at, found := unit.RivalOf(r.Type, r.Name); found {
		return outcome.Refuse(fmt.Sprintf("the generate block at %s:%d already overrides this resource", r.Module.Project.Display(at.Filename), at.Start.Line),
			"put the entry into that block")
	}
	switch block, found := unit.Override(r.Module.Installed.Generated); {
	case unit.File.IsLink:
		return outcome.Refuse(unit.File.Name+" is a link, so an edit may reach other units", "replace the link by a copy")
	case found && (!block.IsLiteral || !strings.HasPrefix(block.Contents, overrideMark)):
		return outcome.Refuse(fmt.Sprintf("the generate block at %s:%d is not as tfignore writes it", unit.File.Name, block.Range.Start.Line),
			"put the entry into that block yourself, or give its file another name")
	case !found && bytes.Contains(unit.File.Source(), []byte("generate "+source.Quote(generateLabel(r.Module.Installed.Generated)))):
		return outcome.Refuse(unit.File.Name+" has another generate block of tfignore's name", "rename that block")
	}
	return nil
}

func generateLabel(path string) string {
	if dir := strings.TrimSuffix(path, config.OverrideName); dir != "" {
		return "tfignore " + strings.TrimSuffix(dir, "/")
	}
	return "tfignore"
}

// unitFile returns a unit's terragrunt.hcl with these resource blocks in the override at a path.
func unitFile(unit *config.Unit, path, blocks string) outcome.File {
	file := outcome.File{Name: unit.File.Name, Path: unit.File.Path, Before: append([]byte{}, unit.File.Source()...)}
	contents := generateHeader + blocks
	if _, found := unit.Override(path); blocks == "" && found {
		contents = emptyGenerate
	} else if blocks == "" {
		file.After = file.Before
		return file
	}
	file.After = withGenerate(file.Before, path, contents)
	return file
}

// withGenerate sets the contents of the block that writes to a path, or appends one.
func withGenerate(src []byte, path, contents string) []byte {
	value := source.Quote(contents)
	// A heredoc reads better, but would make a template of these signs.
	if !strings.Contains(contents, "${") && !strings.Contains(contents, "%{") {
		value = "<<-TFIGNORE\n"
		for line := range strings.Lines(contents) {
			if line != "\n" {
				value += "    "
			}
			value += line
		}
		value += "  TFIGNORE"
	}
	withEndings := func(text string) []byte {
		if bytes.Contains(src, []byte("\r\n")) {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		return []byte(text)
	}
	for _, block := range config.Generates(config.UnitFile, src) {
		if block.Path == path {
			at := block.Syntax().Body.Attributes["contents"].Expr.Range()
			end := len(bytes.TrimRight(src[:at.End.Byte], "\r"))
			return slices.Concat(src[:at.Start.Byte], withEndings(value), src[end:])
		}
	}
	gap := "\n\n"
	switch text := strings.ReplaceAll(string(source.TrimBOM(src)), "\r", ""); {
	case text == "" || strings.HasSuffix(text, "\n\n"):
		gap = ""
	case strings.HasSuffix(text, "\n"):
		gap = "\n"
	}
	return slices.Concat(src, withEndings(fmt.Sprintf("%sgenerate %s {\n  path      = %s\n  if_exists = \"overwrite_terragrunt\"\n  contents  = %s\n}\n",
		gap, source.Quote(generateLabel(path)), source.Quote(path), value)))
}

// mergeUnits leaves one edit for a unit in which several modules changed, each in its own block.
func mergeUnits(edited []outcome.File) (files []outcome.File) {
	merged := map[string]int{}
	for _, file := range edited {
		i, seen := merged[file.Path]
		if !seen || filepath.Base(file.Path) != config.UnitFile {
			merged[file.Path], files = len(files), append(files, file)
			continue
		}
		before := config.Generates(file.Name, file.Before)
		for _, block := range config.Generates(file.Name, file.After) {
			if !slices.ContainsFunc(before, func(old config.Generate) bool { return old.Path == block.Path && old.Contents == block.Contents }) {
				files[i].After = withGenerate(files[i].After, block.Path, block.Contents)
			}
		}
	}
	return files
}

// checkUnitIntact refuses the edit of a unit that no longer parses, or whose other text has changed.
func checkUnitIntact(file outcome.File) error {
	if filepath.Base(file.Path) != config.UnitFile {
		return nil
	}
	_, err := source.Parse(file.Name, file.After)
	if err != nil || !bytes.Equal(withoutGenerates(file.Before), withoutGenerates(file.After)) {
		return outcome.Refuse("the generate block cannot be written without damage to this file", "write the block yourself")
	}
	return nil
}

func withoutGenerates(src []byte) []byte {
	for _, block := range slices.Backward(config.Generates(config.UnitFile, src)) {
		if _, err := source.Blocks(config.OverrideName, []byte(block.Contents)); block.IsLiteral && err == nil {
			src = slices.Concat(src[:block.Range.Start.Byte], src[block.Range.End.Byte:])
		}
	}
	return bytes.TrimSpace(src)
}
