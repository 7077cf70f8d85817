package policy_test

import (
	"testing"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
)

func TestAnAmendmentThatWouldBreakThePolicyIsRefused(t *testing.T) {
	out := policy.Amend([]outcome.Amendment{{Policy: outcome.File{Name: ".tfignore.hcl", Path: "/.tfignore.hcl"},
		Kind: "ignore", Label: "a", Arguments: "  unknown = true\n", Entry: "tags"}})
	if !out.Has(outcome.Refused) || out.Files != nil {
		t.Errorf("got %v", out)
	}
}
