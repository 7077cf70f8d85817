package config

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

// readers is the set of CLIs that load a file.
type readers uint8

const (
	byTerraform readers = 1 << iota
	byOpenTofu
	byBoth = byTerraform | byOpenTofu
)

// File is one of a module's files.
type File struct {
	Module *Module
	// Name is how messages call it. Path is absolute, and may be a link.
	Name, Path         string
	IsLink, IsOverride bool

	readers readers
	*contents
}

// contents is a file's text and its blocks. Each part is read on first use.
type contents struct {
	readOnce, splitOnce, syntaxOnce, parseOnce sync.Once
	readErr, splitErr, syntaxErr, parseErr     error
	src                                        []byte
	blocks                                     []*source.Block
}

// readersOf knows that OpenTofu skips x.tf when x.tofu stands beside it.
func readersOf(name string, tofuFiles map[string]bool) readers {
	switch {
	case tofuFiles[name]:
		return byOpenTofu
	case len(tofuFiles) > 0 && tofuFiles[files.Stem(name)+".tofu"+strings.TrimPrefix(name, files.Stem(name)+".tf")]:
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
	f.readOnce.Do(func() { f.src, f.readErr = f.Module.Project.Read(f.Name, f.Path, source.MaxBytes) })
	return f.src
}

// ReadError says why the file cannot be read.
func (f *File) ReadError() error {
	f.Source()
	return f.readErr
}

// Blocks returns the file's blocks if it holds any of the words.
func (f *File) Blocks(words ...string) ([]*source.Block, error) {
	src := f.Source()
	if f.readErr != nil ||
		!slices.ContainsFunc(words, func(word string) bool { return source.Mentions(f.Name, src, word) }) {
		return nil, f.readErr
	}
	f.splitOnce.Do(func() { f.blocks, f.splitErr = source.Blocks(f.Name, src) })
	return f.blocks, f.splitErr
}

// CheckedBlocks is Blocks for a file that must parse, whatever words it holds.
func (f *File) CheckedBlocks(words ...string) ([]*source.Block, error) {
	blocks, err := f.Blocks(words...)
	if err == nil && !source.IsJSON(f.Name) { // splitting JSON parses all of it
		f.syntaxOnce.Do(func() { f.syntaxErr = source.Check(f.Name, f.src, blocks...) })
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
	return outcome.Excerpt{Before: string(before), Subject: string(after[:length]), After: string(after[length:]),
		Rest: string(src[start+length : at.End.Byte])}
}

// Parse puts every block through the parser, and returns the first fault.
func (f *File) Parse() error {
	f.parseOnce.Do(func() {
		var blocks []*source.Block
		blocks, f.parseErr = f.Blocks("")
		for _, block := range blocks {
			if f.parseErr == nil {
				_, f.parseErr = block.Body()
			}
		}
	})
	return f.parseErr
}

func (f *File) mentionsAfterFault(word string) bool {
	rest := f.src
	if len(f.blocks) > 0 {
		rest = rest[f.blocks[len(f.blocks)-1].Range.End.Byte:]
	}
	return bytes.Contains(rest, []byte(word))
}
