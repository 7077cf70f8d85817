package workspace

import (
	"path/filepath"
	"slices"

	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/policy"
)

type policyFile struct {
	*policy.Policy
	dir string
}

// policyFor returns the nearest policy at or above dir within its repository,
// or an empty one.
func (w *Workspace) policyFor(dir string) (*policyFile, error) {
	return w.policies.Get(dir, func() (*policyFile, error) {
		path := filepath.Join(dir, policy.FileName)
		if !w.FS.Exists(path) {
			if filepath.Dir(dir) == dir || isRepository(dir) {
				return &policyFile{Policy: &policy.Policy{}}, nil
			}
			return w.policyFor(filepath.Dir(dir))
		}
		name := w.project.Display(path)
		src, err := w.project.Read(name, path, policy.MaxBytes)
		if err != nil {
			return nil, err
		}
		parsed, err := policy.Parse(name, src)
		return &policyFile{parsed, dir}, err
	})
}

func (p *policyFile) excludes(path string) bool {
	return excludedFrom(p.dir, path, p.Exclude)
}

// Rules returns the policy's rules that cover the module.
func (m *Module) Rules() []policy.Rule {
	return slices.DeleteFunc(slices.Clone(m.policy.Rules), func(rule policy.Rule) bool { return !m.isOwnOrIn(rule.Modules) })
}

func (m *Module) checkAllowed(*edit.Proposal) error { return nil }
