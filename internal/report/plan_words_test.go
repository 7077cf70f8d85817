package report

import (
	"slices"
	"testing"

	"github.com/tfignore/tfignore/internal/outcome"
)

func TestEveryDifferenceHasANextStep(t *testing.T) {
	// These are the user's own doing, or their sentence or a refusal says what to do.
	needNone := []outcome.Reason{outcome.Created, outcome.Deleted, outcome.Replaced, outcome.Declined,
		outcome.EntryRefused, outcome.StruckOut, outcome.ToldByProvider}
	// These are only ever left with the command that takes them.
	haveCommand := []outcome.Reason{outcome.CouldHideIntrusion, outcome.ConfiguredValue, outcome.UnwrittenBlock,
		outcome.KeyInState, outcome.KeyOfSibling, outcome.NoExactEntry, outcome.KeyOfUnseen}
	for reason := range outcome.NotShown + 1 {
		left := outcome.Remaining{Reason: reason}
		if slices.Contains(haveCommand, reason) {
			left.Command = "tfignore add"
		}
		if adviceFor(left) == "" && !slices.Contains(needNone, reason) {
			t.Errorf("there is no next step for %q", whyLeft(left))
		}
	}
}
