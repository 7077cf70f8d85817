package lint

import (
	"fmt"

	"github.com/tfignore/tfignore/internal/outcome"
)

var ignoresTooMuch = &Rule{
	Name: "ignores-too-much", Severity: outcome.Error,
	Summary: "The entry ignores its whole parent",
	Detail: "Terraform cuts a final string index off and uses it only if the parent is a map. On a block, " +
		"list or object, as in " +
		"`default_node_pool[\"node_count\"]`, the whole parent is ignored, and so are your own edits to it.",
	Fix:        "unsafe, since the edits that it hid reach the next plan",
	checkEntry: findIgnoresTooMuch,
}

func findIgnoresTooMuch(e entry) *problem {
	if e.class != tooBroad {
		return nil
	}
	return e.withRespelling(e.problem(fmt.Sprintf("%s ignores all of %s: %s", e.Text, e.Ignores, e.Reason), ""))
}
