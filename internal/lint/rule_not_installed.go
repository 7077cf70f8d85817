package lint

import (
	"errors"
	"fmt"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

var notInstalled = &Rule{
	Name: "not-installed", Severity: outcome.Error,
	Summary: "The policy covers a module that is not installed",
	Detail: "A block in `.tfignore.hcl` has `modules`, and `init` has not fetched one of them, " +
		"so its override can be neither " +
		"checked nor written. In a job that never plans, you can set this rule to `off` in the policy's `rules`.",
	Fix:         "none",
	checkModule: findNotInstalled,
}

func findNotInstalled(c *checker) (problems []problem, _ []error) {
	for _, module := range c.module.Uninstalled() {
		why := "is not installed"
		if !errors.Is(module.Err, config.ErrNotInstalled) {
			why = "cannot be read: " + module.Err.Error()
		}
		p := onHeader(module.First.Parts[0], module.Key,
			fmt.Sprintf("the policy %s covers the module %s, which %s", source.Quote(module.Label), module.Key, why),
			"run terraform init in "+outcome.ShellPath(c.module.Dir)+", and then tfignore check --fix")
		if refusal := (*outcome.Refusal)(nil); errors.As(module.Err, &refusal) {
			p.Advice = refusal.Advice
		}
		p.label, p.address = module.Label, "module."+module.First.Name
		problems = append(problems, p)
	}
	return problems, nil
}
