package lint

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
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
func (s *subject) readRequirements(out *outcome.Outcome) error {
	for _, rule := range s.rulesOn(s.r) {
		for _, pattern := range rule.Entries {
			found, err := s.resolver.Resolve(s.r, rule, pattern)
			var skipped *mend.Skipped
			switch {
			case errors.As(err, &skipped):
				skipped.Record(s.r, rule, out)
				s.unmet = append(s.unmet, unmet{rule, pattern, skipped.Cause})
				continue
			case errors.As(err, new(*outcome.Refusal)):
				s.unmet = append(s.unmet, unmet{rule, pattern, err})
			case err != nil:
				return err
			}
			out.Fit(rule.Label)
			s.wants = append(s.wants, found...)
		}
	}
	return s.checkOverrideAlone()
}

// checkOverrideAlone stops an override from passing when it is checked without the
// file that holds its resource, which is where the finding belongs.
func (s *subject) checkOverrideAlone() error {
	r, wants := s.r, s.wants
	base := r.Parts[0].File
	if len(wants) == 0 || s.module.IsTarget(base) || !s.module.IsTarget(r.Active().File) {
		return nil
	}
	if results, _ := mend.Merge(r, r.List(), wants, rewrite.Mode{}); !slices.ContainsFunc(results, rewrite.Result.Edits) {
		return nil
	}
	return outcome.Refuse(fmt.Sprintf("%s, and the list in effect, in %s, lacks it", requires(wants[0].Label, mend.JoinWants(wants)), r.Active().File.Name),
		"run tfignore check --fix "+outcome.ShellPath(base.Name)+" "+outcome.ShellPath(r.Active().File.Name))
}
