package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
)

func (c *checker) ruleNamed(name string) *Rule {
	if i := slices.IndexFunc(c.rules, func(rule *Rule) bool { return rule.Name == name }); i >= 0 {
		return c.rules[i]
	}
	return nil
}

func (c *checker) ruleNames() (names []string) {
	for _, rule := range c.rules {
		names = append(names, rule.Name)
	}
	return names
}

// checkLevels rejects a policy that names a rule which does not exist, since the one it meant would stay as it is.
func (c *checker) checkLevels() error {
	for _, set := range c.module.Policy().Levels {
		if c.ruleNamed(set.Rule) == nil {
			return source.ErrorAt(set.At, fmt.Sprintf("there is no rule %q%s", set.Rule,
				cmp.Or(source.DidYouMean(source.Nearest(set.Rule, c.ruleNames())), "; tfignore check --help lists the rules")))
		}
	}
	return nil
}

func (c *checker) isOn(rule string) bool {
	level := c.module.Policy().LevelOf(rule)
	return level != policy.Off && (level != "" || !c.ruleNamed(rule).OptIn)
}

func (c *checker) severityOf(p problem) outcome.Severity {
	return cmp.Or(outcome.Severity(c.module.Policy().LevelOf(p.rule.Name)), p.severity, p.rule.Severity)
}
