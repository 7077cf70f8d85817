package lint

import (
	"slices"
	"strings"
	"sync"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/internal/since"
	"github.com/tfignore/tfignore/internal/workspace"
)

// earlier tells which of one module's findings are old, for check --since.
type earlier struct {
	base     *since.Base
	options  Options
	checkers parallel.Memo[*workspace.Module, *pastChecker]
	findings parallel.Memo[[2]string, map[findingKey]bool]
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

// had reports whether the revision had the same finding. It is false on a nil receiver.
func (e *earlier) had(p problem) bool {
	if e == nil || p.block.File.Module.Installed != nil {
		return false
	}
	return e.findings.Value([2]string{p.block.File.Path, p.block.Address()}, func() map[findingKey]bool {
		keys := map[findingKey]bool{}
		for _, finding := range e.findingsOn(p.block) {
			keys[keyOf(finding.Rule, finding.Entry)] = true
		}
		return keys
	})[keyOf(p.rule.Name, p.entry)]
}

func (e *earlier) findingsOn(block config.Declaration) (found []outcome.Finding) {
	for _, past := range e.base.Pasts(block) {
		c := e.checkers.Value(past.Module, func() *pastChecker {
			c, _ := e.options.newChecker(past.Module)
			return &pastChecker{c, sync.OnceValue(func() []outcome.Finding { return c.checkModule().Findings })}
		})
		own := slices.Clone(c.moduleFindings())
		if r := past.Resource; r != nil {
			_, out, _ := c.checkResource(r) // what could not be checked then has no findings
			own = slices.DeleteFunc(own, func(f outcome.Finding) bool { return f.Resource != r.Address() })
			own = append(own, out.Findings...)
		}
		found = append(found, own...)
	}
	return found
}
