package workspace

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

// policyFile is one policy file or, with a chain, the policy that holds in a directory.
type policyFile struct {
	*policy.Policy
	path string
	// chain holds the nearest file, and then those that it extends.
	chain []*policyFile
}

// policyFor returns the nearest policy at or above dir within its repository, or an
// empty one. With an error, it still holds the chain as far as that was followed.
func (w *Workspace) policyFor(dir string) (*policyFile, error) {
	return w.policies.Get(dir, func() (*policyFile, error) {
		if isMarked, isListed := w.listed[dir]; isListed && !isMarked && filepath.Dir(dir) != dir {
			return w.policyFor(filepath.Dir(dir))
		}
		path := filepath.Join(dir, policy.FileName)
		if !w.FS.Exists(path) {
			if filepath.Dir(dir) == dir || isRepository(dir) {
				return &policyFile{Policy: &policy.Policy{}}, nil
			}
			return w.policyFor(filepath.Dir(dir))
		}
		chain, err := w.chainFrom(path)
		joined := &policyFile{path: path, chain: chain}
		if err == nil {
			joined.Policy, err = join(chain)
		}
		return joined, err
	})
}

func join(chain []*policyFile) (*policy.Policy, error) {
	files := make([]*policy.Policy, len(chain))
	for i, file := range chain {
		files[i] = file.Policy
	}
	return policy.Join(files)
}

// readPolicy reads a file once, however many others extend it.
func (w *Workspace) readPolicy(path string) (*policyFile, error) {
	// The separator keeps the key apart from any directory's.
	return w.policies.Get(path+string(filepath.Separator), func() (*policyFile, error) {
		file, name := &policyFile{path: path}, w.project.Display(path)
		src, err := w.project.Read(name, path, policy.MaxBytes)
		if err == nil {
			file.Policy, err = policy.ParseIn(filepath.Dir(path), name, src)
		}
		return file, err
	})
}

func (w *Workspace) chainFrom(path string) (chain []*policyFile, err error) {
	for {
		file, err := w.readPolicy(path)
		if chain = append(chain, file); err != nil || file.Extends == "" {
			return chain, err
		}
		if path, err = w.extendedBy(file); err != nil {
			return chain, err
		}
		if i := slices.IndexFunc(chain, func(f *policyFile) bool { return f.path == path }); i >= 0 {
			return chain, w.cycleError(chain[i:])
		}
	}
}

func (w *Workspace) extendedBy(file *policyFile) (string, error) {
	path := filepath.Join(filepath.Dir(file.path), filepath.FromSlash(file.Extends))
	dir, err := w.FS.Resolve(filepath.Dir(path))
	switch {
	case err != nil || !w.FS.Exists(path):
		return "", source.ErrorAt(file.ExtendsAt, fmt.Sprintf("there is no file %s to extend; the path starts at this file's directory", w.project.Display(path)))
	case w.FS.IsDir(path):
		return "", source.ErrorAt(file.ExtendsAt, "extends names a file, and this is a directory; write "+
			source.Quote(strings.TrimSuffix(file.Extends, "/")+"/"+policy.FileName))
	}
	return filepath.Join(dir, filepath.Base(path)), nil
}

// cycleError gives the same error from whichever file the cycle was entered. It blames
// the file nearest the root, which the others most likely should extend.
func (w *Workspace) cycleError(cycle []*policyFile) error {
	blamed := slices.MinFunc(cycle, func(a, b *policyFile) int {
		if len(a.path) != len(b.path) {
			return len(a.path) - len(b.path)
		}
		return strings.Compare(a.path, b.path)
	})
	var names []string
	for i := range len(cycle) + 1 {
		names = append(names, w.project.Display(cycle[(slices.Index(cycle, blamed)+i)%len(cycle)].path))
	}
	return source.ErrorAt(blamed.ExtendsAt, fmt.Sprintf("extends goes round in a circle: %s extends %s; remove extends from the file that the others build on",
		names[0], strings.Join(names[1:], ", which extends ")))
}

func (p *policyFile) excludes(path string) bool { return p.Excludes(path) }

// Policy returns the policy that governs the module, with all that it extends.
func (m *Module) Policy() *policy.Policy { return m.policy.Policy }

// Rules returns the policy's rules that cover the module, in one file of it or more.
func (m *Module) Rules() []policy.Rule {
	return slices.DeleteFunc(slices.Clone(m.policy.Rules), func(rule policy.Rule) bool {
		return !m.isOwnOrIn(rule.Modules) || !m.HasFileIn(rule.Files)
	})
}

// RulesOn returns the policy's rules that ask for entries on a resource.
func (m *Module) RulesOn(r *config.Resource) []policy.Rule {
	return slices.DeleteFunc(m.Rules(), func(rule policy.Rule) bool { return !m.Selects(rule, r) })
}

// Selects reports whether a rule asks for entries on a resource, by its address and its file.
func (m *Module) Selects(rule policy.Rule, r *config.Resource) bool {
	return !rule.OnProvider && rule.SelectsIn(m.Installed.CallPaths(), r.Type, r.Name) && m.IsIn(rule.Files, r.Parts[0].File)
}

// HasFileIn reports whether a block's paths hold any file of the module.
func (m *Module) HasFileIn(files policy.Files) bool {
	return !files.IsLimited() || slices.ContainsFunc(m.Files, func(file *config.File) bool { return m.IsIn(files, file) })
}

// IsIn reports whether a block's paths hold a file. An installed module goes by the
// directory of the root module that installed it.
func (m *Module) IsIn(files policy.Files, file *config.File) bool {
	if m.Installed != nil {
		return files.Hold(m.Installed.Root)
	}
	return files.Hold(file.Path)
}
