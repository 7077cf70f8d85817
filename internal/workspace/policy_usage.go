package workspace

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/schema"
)

// Usage gathers, over all modules of a run, what the blocks of one policy file met.
type Usage struct {
	mutex sync.Mutex
	met   map[usageKey]Met
}

// usageKey is a block, or one entry of it.
type usageKey struct {
	block int // its first byte
	entry string
}

// Met is the best that a block, or an entry of it, did on any resource.
type Met struct {
	// Selected is set once the block has selected a resource, and Fitted once that may have the field.
	Selected, Fitted bool
	// Lack is why the resource type that came closest does not have the field.
	Lack *schema.Problem
	Type string
}

func (m Met) with(other Met) Met {
	m.Selected, m.Fitted = m.Selected || other.Selected, m.Fitted || other.Fitted
	// The type's name settles a tie, so that the order of the modules does not.
	if other.Lack != nil && (m.Lack == nil || cmp.Or(len(m.Lack.Path)-len(other.Lack.Path), strings.Compare(other.Type, m.Type)) < 0) {
		m.Lack, m.Type = other.Lack, other.Type
	}
	return m
}

// Of returns what a block met or, unless entry is "", one entry of it.
func (u *Usage) Of(block hcl.Range, entry string) Met {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	return u.met[usageKey{block.Start.Byte, entry}]
}

// Record adds to what a block met or, unless entry is "", one entry of it.
func (m *Module) Record(block hcl.Range, entry string, met Met) {
	for _, file := range m.policy.chain {
		if len(file.Blocks) == 0 || file.Blocks[0].At.Filename != block.Filename {
			continue
		}
		key, u := usageKey{block.Start.Byte, entry}, file.usage
		u.mutex.Lock()
		u.met[key] = u.met[key].with(met)
		u.mutex.Unlock()
	}
}

// UsedPolicy is a policy file that a run has read, without what it extends.
type UsedPolicy struct {
	*policy.Policy
	*Usage
	// InEffect is the file together with what it extends.
	InEffect *policy.Policy
	// SawAll is set if the run took in every resource that the file governs.
	SawAll bool
	Source []byte
}

// UsedPolicies returns the sound policy files that a finished run over the targets has read, in order.
func (w *Workspace) UsedPolicies(targets []string) (used []UsedPolicy) {
	named := w.policiesAmong(targets)
	files := slices.DeleteFunc(w.policies.Values(), func(file *policyFile) bool { return file.usage == nil })
	slices.SortFunc(files, func(a, b *policyFile) int { return strings.Compare(a.path, b.path) })
	for _, file := range files {
		chain, err := w.chainFrom(file.path)
		if err != nil {
			continue
		}
		inEffect, err := join(chain)
		if err != nil {
			continue
		}
		// Any policy of the repository may extend this one.
		top := cmp.Or(repositoryOf(filepath.Dir(file.path)), filepath.Dir(file.path))
		isWalked := slices.ContainsFunc(w.walked, func(dir string) bool { return config.Within(top, dir) })
		sawAll := (isWalked || slices.Contains(named, file.path)) && !w.Selector.IsSet() && len(w.Exclude) == 0
		used = append(used, UsedPolicy{file.Policy, file.usage, inEffect, sawAll, file.source})
	}
	return used
}
