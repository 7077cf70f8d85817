package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// Below this many files or resources, the other directories keep the cores busy.
const parallelFrom = 32

// Module is one directory. All of its files are context, and only its targets
// are reported on or edited.
type Module struct {
	// Dir is the directory as messages call it.
	Dir string
	// Call is set for a module that init installed, as in "app.db".
	Call string

	workspace    *Workspace
	path, root   string
	policy       *policyFile
	files        []*File
	hasOverrides bool
	generated    *generatedFile

	requirements      func() (map[string]requirement, error)
	oldTerraform      func() bool
	found             parallel.Memo[[2]string, []Declaration]
	legacyConstraints parallel.Memo[string, string]
	calls             func() ([]*ModuleCall, error)
}

func (w *Workspace) open(dir *directory) (*Module, error) {
	m := &Module{Dir: dir.name, Call: dir.call, workspace: w, path: dir.path, root: cmp.Or(dir.root, dir.path)}
	m.requirements = sync.OnceValues(m.readRequirements)
	m.oldTerraform = sync.OnceValue(m.readOldTerraform)
	m.calls = sync.OnceValues(m.readCalls)
	governed := m.path
	if m.Call != "" {
		governed = m.root
	}
	var err error
	if m.policy, err = w.policyFor(governed); err != nil {
		return nil, err
	}
	tofuFiles := map[string]bool{}
	for _, listed := range dir.files {
		if strings.HasSuffix(strings.TrimSuffix(listed.name, ".json"), ".tofu") {
			tofuFiles[listed.name] = true
		}
	}
	for _, listed := range dir.files {
		file := &File{Name: filepath.Join(dir.name, listed.name), module: m, path: filepath.Join(dir.path, listed.name),
			link: listed.link, override: isOverride(listed.name), readers: readersOf(listed.name, tofuFiles)}
		file.Target = listed.target && (m.Call != "" || !m.excludes(file.Name, file.path))
		m.files = append(m.files, file)
		m.hasOverrides = m.hasOverrides || file.override
	}
	if m.Call != "" {
		m.generated = newGeneratedFile(m)
	}
	return m, nil
}

func (m *Module) excludes(name, path string) bool {
	return m.policy.excludes(path) || m.workspace.excludedByFlag(name, path)
}

// Rules returns the policy's rules that cover the module.
func (m *Module) Rules() []policy.Rule {
	if m.Call == "" {
		return m.policy.Rules
	}
	return slices.DeleteFunc(slices.Clone(m.policy.Rules), func(rule policy.Rule) bool {
		return !m.isSelectedBy(rule.Modules)
	})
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
	for _, file := range m.files {
		if !bytes.Contains(file.Source(), []byte(blockType)) {
			continue
		}
		blocks, err := file.blocksIf(word)
		if err != nil && file.mentionsAfterFault(word) {
			firstErr = cmp.Or(firstErr, err)
		}
		for _, block := range blocks {
			switch {
			case block.Type != blockType || !block.Mentions(word):
			case file.override:
				overriding = append(overriding, Declaration{block, file})
			default:
				found = append(found, Declaration{block, file})
			}
		}
	}
	return append(found, overriding...), firstErr
}

func (f *File) mentionsAfterFault(word string) bool {
	rest := f.src
	if len(f.blocks) > 0 {
		rest = rest[f.blocks[len(f.blocks)-1].Range.End.Byte:]
	}
	return bytes.Contains(rest, []byte(word))
}

// Declarations returns the blocks of the target files that mention any of the
// words, and reports those files that do not parse. Where there are override
// files, it returns the blocks of all files.
func (m *Module) Declarations(out *outcome.Outcome, words ...string) []Declaration {
	if !m.hasTarget() {
		return nil
	}
	if m.hasOverrides {
		words = []string{""}
	}
	type result struct {
		blocks []*source.Block
		err    error
	}
	split := func(file *File) (r result) {
		if file.Target || file.override {
			r.blocks, r.err = file.checkedBlocksIf(words...)
		} else if m.hasOverrides {
			r.blocks, r.err = file.blocksIf(words...)
		}
		return r
	}
	var found []Declaration
	for i, r := range mapIf(len(m.files) >= parallelFrom, m.files, split) {
		switch file := m.files[i]; {
		case r.err == nil:
			for _, block := range r.blocks {
				found = append(found, Declaration{block, file})
			}
		case file.Target || file.override:
			out.Report(outcome.Place{}, r.err)
		}
	}
	return found
}

func mapIf[In, Out any](inParallel bool, items []In, f func(In) Out) []Out {
	if inParallel {
		return parallel.Map(items, f)
	}
	results := make([]Out, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// Each visits resources and merges their outcomes in order. An error becomes a
// message about its resource.
func (m *Module) Each(resources []*Resource, out *outcome.Outcome, visit func(*Resource, *outcome.Outcome) error) {
	// With overrides, two resources may share a list.
	for _, result := range mapIf(len(resources) >= parallelFrom && !m.hasOverrides, resources, func(r *Resource) *outcome.Outcome {
		result := &outcome.Outcome{}
		if err := visit(r, result); err != nil {
			result.Report(r.Place(), err)
		}
		return result
	}) {
		out.Merge(result)
	}
}

// noteUnreadContext points out the siblings that the run looked in and could not
// read. Targets and overrides have been reported as failures.
func (m *Module) noteUnreadContext(out *outcome.Outcome) {
	for _, file := range m.files {
		var fault *source.Error
		if !file.Target && !file.override && errors.As(file.readErr, &fault) {
			out.Note(outcome.Place{File: file.Name}, "not read, so any provider versions in it are not known: "+fault.Text, "")
		}
	}
}

// collect adds the module's edited files to the outcome.
func (m *Module) collect(out *outcome.Outcome) {
	if m.generated != nil {
		m.generated.collect(out)
		return
	}
	for _, file := range m.files {
		if len(file.edits) == 0 {
			continue
		}
		if after, err := file.edited(); err != nil {
			out.Report(outcome.Place{}, source.FileError(file.Name, err))
		} else if !bytes.Equal(after, file.src) {
			out.Files = append(out.Files, outcome.File{Name: file.Name, Path: file.path, Before: file.src, After: after})
		}
	}
}

// HasUnreadable reports whether a file of the module cannot be read as text.
func (m *Module) HasUnreadable() bool {
	return slices.ContainsFunc(m.files, func(f *File) bool {
		_, err := f.blocksIf()
		return err != nil
	})
}

func (m *Module) hasTarget() bool {
	return slices.ContainsFunc(m.files, func(f *File) bool { return f.Target })
}
