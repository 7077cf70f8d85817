package workspace

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/rewrite"
)

// readers is the set of CLIs that load a file.
type readers uint8

const (
	byTerraform readers = 1 << iota
	byOpenTofu
	byBoth = byTerraform | byOpenTofu
)

// File is one of a module's files. It is read, split and parsed only as far as
// a command asks.
type File struct {
	Name string
	// Target is set if the run reports on the file and may edit it.
	Target bool

	module   *Module
	path     string
	link     bool
	override bool
	readers  readers

	readOnce, splitOnce, syntaxOnce, editOnce sync.Once
	readErr, splitErr, syntaxErr, editErr     error
	src                                       []byte
	blocks                                    []*source.Block

	mutex sync.Mutex
	edits map[*source.Block]rewrite.Edit
}

func stem(name string) string {
	name = strings.TrimSuffix(name, ".json")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

func isOverride(name string) bool {
	return stem(name) == "override" || strings.HasSuffix(stem(name), "_override")
}

// readersOf knows that OpenTofu skips x.tf when x.tofu stands beside it.
func readersOf(name string, tofuFiles map[string]bool) readers {
	switch {
	case tofuFiles[name]:
		return byOpenTofu
	case len(tofuFiles) > 0 && tofuFiles[stem(name)+".tofu"+strings.TrimPrefix(name, stem(name)+".tf")]:
		return byTerraform
	}
	return byBoth
}

// OnlyReader names the one CLI that loads the file, or is "" if both do.
func (f *File) OnlyReader() string {
	return map[readers]string{byTerraform: "Terraform", byOpenTofu: "OpenTofu"}[f.readers]
}

// Source returns the file's bytes, or nil if it cannot be read.
func (f *File) Source() []byte {
	f.readOnce.Do(func() { f.src, f.readErr = source.Read(f.Name, source.MaxBytes) })
	return f.src
}

// blocksIf returns the file's blocks if it holds any of the words.
func (f *File) blocksIf(words ...string) ([]*source.Block, error) {
	src := f.Source()
	if f.readErr != nil || !slices.ContainsFunc(words, func(word string) bool { return source.Mentions(f.Name, src, word) }) {
		return nil, f.readErr
	}
	f.splitOnce.Do(func() { f.blocks, f.splitErr = source.Blocks(f.Name, src) })
	return f.blocks, f.splitErr
}

// checkedBlocksIf is blocksIf for a file that must parse, whatever words it holds.
func (f *File) checkedBlocksIf(words ...string) ([]*source.Block, error) {
	blocks, err := f.blocksIf(words...)
	if err == nil && !source.IsJSON(f.Name) { // splitting JSON parses all of it
		f.syntaxOnce.Do(func() { f.syntaxErr = source.Check(f.Name, f.src) })
		err = f.syntaxErr
	}
	return blocks, err
}

// Excerpt returns the line on which a range starts.
func (f *File) Excerpt(at hcl.Range) outcome.Excerpt {
	const reach = 200 // a generated file may be one line
	src, start := f.Source(), at.Start.Byte
	before, after := src[max(0, start-reach):start], src[start:min(len(src), start+2*reach)]
	before = source.TrimBOM(before[bytes.LastIndexByte(before, '\n')+1:])
	if end := bytes.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	length := min(at.End.Byte-start, len(after))
	return outcome.Excerpt{Before: string(before), Subject: string(after[:length]), After: string(after[length:])}
}

// editable returns why the file may not be edited, if so. Only here does all of a
// file go through the parser, which has the last word before an edit.
func (f *File) editable() error {
	f.editOnce.Do(func() { f.editErr = f.checkEditable() })
	return f.editErr
}

func (f *File) checkEditable() error {
	switch {
	case source.IsJSON(f.Name):
		return outcome.Refuse(fmt.Sprintf("the edit belongs in %s, and JSON files are not edited", f.Name),
			"make the change in the program that generates the file")
	case !f.Target:
		return outcome.Refuse(fmt.Sprintf("the edit belongs in %s, which is not among the files to edit", f.Name),
			"name that file as a target too, and check that it is not excluded")
	case f.link:
		w := f.module.workspace
		path, err := filepath.EvalSymlinks(f.path)
		if err != nil {
			return source.FileError(f.Name, err)
		}
		if inDataDir(path) || f.module.excludes(w.display(path), path) ||
			!slices.ContainsFunc(w.trees, func(tree string) bool { return within(path, tree) }) {
			return outcome.Refuse(fmt.Sprintf("%s is a link to %s, which is outside the files to edit", f.Name, path),
				"name the link or its target on the command line")
		}
		f.path = path
	}
	for _, block := range f.blocks {
		if _, err := block.Body(); err != nil {
			return err
		}
	}
	return nil
}

// stage keeps the edit of a block, in place of any earlier one.
func (f *File) stage(block *source.Block, edit rewrite.Edit) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.edits == nil {
		f.edits = map[*source.Block]rewrite.Edit{}
	}
	f.edits[block] = edit
}

// edited returns the file with its staged edits made.
func (f *File) edited() ([]byte, error) {
	edits := make([]rewrite.Edit, 0, len(f.edits))
	for _, edit := range f.edits {
		edits = append(edits, edit)
	}
	return rewrite.Apply(f.src, edits...)
}
