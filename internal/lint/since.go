package lint

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/env"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/workspace"
)

// earlier is one module's past, for check --since.
type earlier struct {
	revision   *workspace.Revision
	now        *workspace.Module
	options    Options
	checkers   parallel.Memo[string, *pastChecker]
	sameInputs parallel.Memo[*env.Module, bool]
	findings   parallel.Memo[[2]string, map[findingKey]bool]
}

// pastChecker checks a module of the revision, one resource at a time as they are asked about.
type pastChecker struct {
	*checker
	moduleFindings func() []outcome.Finding
}

// findingKey tells whether two revisions have the same finding on one block.
type findingKey struct{ rule, entry string }

func keyOf(rule, entry string) findingKey {
	return findingKey{rule, strings.Join(strings.Fields(entry), "")}
}

// checkerAt returns nil for a directory that the revision lacks.
func (e *earlier) checkerAt(path string) *pastChecker {
	found, _ := e.checkers.Get(path, func() (*pastChecker, error) {
		if m := e.revision.Module(path); m != nil {
			c, _ := e.options.newChecker(m)
			return &pastChecker{c, sync.OnceValue(func() []outcome.Finding {
				return c.checkModule().Findings
			})}, nil
		}
		return nil, nil
	})
	return found
}

// dirsOf returns the directories in which the revision may have a block of a file.
func (e *earlier) dirsOf(file *config.File) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !yield(file.Module.Path) {
			return
		}
		// Without git's answer the block counts as new, so more is reported and not less.
		if path, _ := e.revision.FormerPath(file.Path); path != "" && filepath.Dir(path) != file.Module.Path {
			yield(filepath.Dir(path))
		}
	}
}

// resource returns what a resource was in the revision, or nil if it is new.
func (e *earlier) resource(block config.Declaration) *config.Resource {
	for dir := range e.dirsOf(block.File) {
		if m := e.revision.Module(dir); m != nil {
			if found := formerIn(m.Module, block); found != nil {
				return found
			}
		}
	}
	return nil
}

// formerIn finds a resource in an earlier version of its module.
func formerIn(then *env.Module, block config.Declaration) *config.Resource {
	for _, address := range block.File.Module.FormerAddresses(strings.Join(block.Labels, ".")) {
		resourceType, name, _ := strings.Cut(address, ".")
		versions := then.Resources(blocksOf(then, resourceType, name))
		// Of x.tf and x.tofu, each is compared with its own past.
		i := slices.IndexFunc(versions, func(r *config.Resource) bool { return r.Parts[0].File.OnlyReader() == block.File.OnlyReader() })
		if len(versions) > 0 {
			return versions[max(i, 0)]
		}
	}
	return nil
}

// blocksOf returns a resource's block and its overrides.
func blocksOf(m *env.Module, resourceType, name string) []config.Declaration {
	blocks, _ := m.Find("resource", resourceType) // the file's fault is reported where it is read
	return slices.DeleteFunc(slices.Clone(blocks), func(d config.Declaration) bool { return !slices.Equal(d.Labels, []string{resourceType, name}) })
}

// had reports whether the revision had the same finding. It is false on a nil receiver.
func (e *earlier) had(p problem) bool {
	if e == nil || e.now.Installed != nil {
		return false
	}
	found, _ := e.findings.Get([2]string{p.block.File.Path, p.block.Address()}, func() (map[findingKey]bool, error) {
		keys := map[findingKey]bool{}
		for _, finding := range e.findingsOn(p.block) {
			keys[keyOf(finding.Rule, finding.Entry)] = true
		}
		return keys, nil
	})
	return found[keyOf(p.rule.Name, p.entry)]
}

func (e *earlier) findingsOn(block config.Declaration) (found []outcome.Finding) {
	if block.Type == "resource" && len(block.Labels) == 2 {
		if r := e.resource(block); r != nil {
			c := e.checkerAt(r.Module.Path)
			_, out, _ := c.checkResource(r) // what could not be checked then has no findings
			return append(out.Findings, slices.DeleteFunc(slices.Clone(c.moduleFindings()), func(f outcome.Finding) bool { return f.Resource != r.Address() })...)
		}
		return nil
	}
	for dir := range e.dirsOf(block.File) {
		if c := e.checkerAt(dir); c != nil {
			found = append(found, c.moduleFindings()...)
		}
	}
	return found
}

// moduleOf returns the module of a resource of the revision.
func (e *earlier) moduleOf(r *config.Resource) *env.Module {
	return e.revision.Module(r.Module.Path).Module
}
