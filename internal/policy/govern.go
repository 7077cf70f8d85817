package policy

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/files"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/source"
)

// Finder says which policy governs a directory, and reads each file once. It is safe for concurrent use.
type Finder struct {
	View      files.View
	files     parallel.Memo[string, *File]
	governing parallel.Memo[string, *Governing]
}

// File is one policy file, without those that it extends.
type File struct {
	*Policy
	Path string
	Text []byte
}

// Governing is the policy that holds in a directory.
type Governing struct {
	*Policy
	// Chain holds the nearest file, and then those that it extends. It is empty where there is no policy.
	Chain []*File
}

// None governs where there is no policy.
func None() *Governing { return &Governing{Policy: &Policy{}} }

// For returns the nearest policy at or above dir within its repository. With an error, the result still holds the
// chain as far as that was followed.
func (f *Finder) For(dir string) (*Governing, error) {
	return f.governing.Get(dir, func() (*Governing, error) {
		path := filepath.Join(dir, FileName)
		if !f.View.FS.Exists(path) {
			if filepath.Dir(dir) == dir || files.Disk().Exists(filepath.Join(dir, ".git")) {
				return None(), nil
			}
			return f.For(filepath.Dir(dir))
		}
		chain, err := f.chainFrom(path)
		found := &Governing{Chain: chain}
		if err == nil {
			found.Policy, err = join(chain)
		}
		return found, err
	})
}

// Files returns the files that have been read without an error, in order.
func (f *Finder) Files() []*File {
	return slices.SortedFunc(slices.Values(f.files.Values()), func(a, b *File) int {
		return strings.Compare(a.Path, b.Path)
	})
}

func (f *Finder) read(path string) (*File, error) {
	return f.files.Get(path, func() (*File, error) {
		file, name := &File{Path: path}, f.View.Display(path)
		src, err := f.View.Read(name, path, MaxBytes)
		if err == nil {
			file.Text = src
			file.Policy, err = Parse(filepath.Dir(path), name, src)
		}
		return file, err
	})
}

func (f *Finder) chainFrom(path string) (chain []*File, err error) {
	for {
		file, err := f.read(path)
		if chain = append(chain, file); err != nil || file.Extends == "" {
			return chain, err
		}
		if path, err = f.extendedBy(file); err != nil {
			return chain, err
		}
		if i := slices.IndexFunc(chain, func(f *File) bool { return f.Path == path }); i >= 0 {
			return chain, f.cycleError(chain[i:])
		}
	}
}

func (f *Finder) extendedBy(file *File) (string, error) {
	path := filepath.Join(filepath.Dir(file.Path), filepath.FromSlash(file.Extends))
	dir, err := f.View.FS.Resolve(filepath.Dir(path))
	switch {
	case err != nil || !f.View.FS.Exists(path):
		return "", source.ErrorAt(file.ExtendsAt,
			fmt.Sprintf("there is no file %s to extend; the path starts at this file's directory",
				f.View.Display(path)))
	case f.View.FS.IsDir(path):
		return "", source.ErrorAt(file.ExtendsAt, "extends names a file, and this is a directory; write "+
			source.Quote(strings.TrimSuffix(file.Extends, "/")+"/"+FileName))
	}
	return filepath.Join(dir, filepath.Base(path)), nil
}

// cycleError gives the same error from whichever file the cycle was entered. It blames the file nearest the root,
// which the others most likely should extend.
func (f *Finder) cycleError(cycle []*File) error {
	blamed := slices.MinFunc(cycle, func(a, b *File) int {
		return cmp.Or(len(a.Path)-len(b.Path), strings.Compare(a.Path, b.Path))
	})
	var names []string
	for i := range len(cycle) + 1 {
		names = append(names, f.View.Display(cycle[(slices.Index(cycle, blamed)+i)%len(cycle)].Path))
	}
	return source.ErrorAt(blamed.ExtendsAt, fmt.Sprintf(
		"extends goes round in a circle: %s extends %s; remove extends from the file that the others build on",
		names[0], strings.Join(names[1:], ", which extends ")))
}

// join returns the policy of a file together with those that it extends. The files
// come nearest first, and the nearest has the last word on levels and excludes.
func join(chain []*File) (*Policy, error) {
	joined := &Policy{}
	blocks := map[[2]string]hcl.Range{}
	for _, file := range slices.Backward(chain) {
		for _, block := range file.Blocks {
			// Messages and allow comments know a block by its name alone.
			if at, taken := blocks[[2]string{block.Kind, block.Label}]; taken {
				return nil, source.ErrorAt(block.At,
					fmt.Sprintf("this file extends %s, whose %s block on line %d is also called %q; rename one",
						at.Filename, block.Kind, at.Start.Line, block.Label))
			}
			blocks[[2]string{block.Kind, block.Label}] = block.At
		}
		joined.Exclude = append(joined.Exclude, file.Exclude...)
		joined.Blocks = append(joined.Blocks, file.Blocks...)
		joined.Rules = append(joined.Rules, file.Rules...)
		joined.Bans = append(joined.Bans, file.Bans...)
		joined.Levels = append(joined.Levels, file.Levels...)
	}
	joined.words = lists.Map(joined.Rules, Rule.Word)
	for _, ban := range joined.Bans {
		joined.words = append(joined.words, Rule{Selectors: []Selector{ban.Selector}}.Word())
	}
	if joined.CoversModules() {
		joined.words = append(joined.words, "module")
	}
	joined.words = lists.Sorted(joined.words)
	return joined, nil
}
