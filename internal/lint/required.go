package lint

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

func requires(label, entry string) string {
	return fmt.Sprintf("the policy %s requires %s", source.Quote(label), entry)
}

// unmet is an entry that the policy requires, and why it cannot be spelled.
type unmet struct {
	rule    policy.Rule
	pattern schema.Pattern
	err     error
}

// readRequirements works out what the policy asks of the resource.
func (s *subject) readRequirements() (out outcome.Outcome, _ error) {
	for _, rule := range policy.RulesOn(s.r, s.Rules) {
		for _, pattern := range rule.Entries {
			found, err := s.resolver.Resolve(s.r, rule, pattern)
			var skipped *mend.Skipped
			switch {
			case errors.As(err, &skipped):
				out.Merge(skipped.Outcome(s.r, rule))
				s.unmet = append(s.unmet, unmet{rule, pattern, skipped.Cause})
				continue
			case errors.As(err, new(*outcome.Refusal)):
				s.unmet = append(s.unmet, unmet{rule, pattern, err})
			case err != nil:
				return out, err
			}
			out.Fit(rule.Label)
			s.wants = append(s.wants, found...)
		}
	}
	return out, s.checkOverrideAlone()
}

// checkOverrideAlone stops an override from passing when it is checked without the
// file that holds its resource, which is where the finding belongs.
func (s *subject) checkOverrideAlone() error {
	r, wants := s.r, s.wants
	base := r.Parts[0].File
	if len(wants) == 0 || s.module.IsTarget(base) || !s.module.IsTarget(r.Active().File) {
		return nil
	}
	if results, _ := mend.Merge(s.resolver.Keys, r, r.List(), wants, rewrite.Mode{}); !slices.ContainsFunc(results,
		rewrite.Result.Edits) {
		return nil
	}
	return outcome.Refuse(
		fmt.Sprintf("%s, and the list in effect, in %s, lacks it", requires(wants[0].Label, mend.JoinWants(wants)),
			r.Active().File.Name),
		"run "+outcome.Command{Name: "check", Flags: []string{"--fix"},
			Paths: []string{base.Name, r.Active().File.Name}}.String())
}

// requiredSettings is what the policy asks of a module's provider blocks.
type requiredSettings struct {
	blocks []blockSettings
	// used holds the policy's blocks that select some provider block.
	used []hcl.Range
	errs []error
}

type blockSettings struct {
	block    *config.ProviderBlock
	settings []provider.Setting
}

func (c *checker) readSettings() (required requiredSettings) {
	var settings []provider.Setting
	byLabel := map[string]policy.Rule{}
	for _, rule := range c.Rules {
		byLabel[rule.Label] = rule
		found, err := provider.Settings([]policy.Rule{rule})
		if refusal := (*outcome.Refusal)(nil); errors.As(err, &refusal) {
			required.errs = append(required.errs, source.ErrorAt(rule.At, refusal.Text+"; "+refusal.Advice))
		}
		settings = append(settings, found...)
	}
	if settings == nil {
		return required
	}
	blocks, err := c.module.Providers()
	if err != nil {
		required.errs = append(required.errs, err)
	}
	for _, block := range blocks {
		applying := slices.DeleteFunc(slices.Clone(settings), func(s provider.Setting) bool {
			return !s.AppliesTo(block.Source) || !byLabel[s.Label].Files.HoldFile(block.Parts[0].File)
		})
		for _, setting := range applying {
			required.used = append(required.used, byLabel[setting.Label].At)
		}
		if !c.module.IsProxy(block) {
			required.blocks = append(required.blocks, blockSettings{block, applying})
		}
	}
	return required
}
