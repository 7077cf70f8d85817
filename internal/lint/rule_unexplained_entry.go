package lint

import (
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
)

var unexplainedEntry = &Rule{
	Name: "unexplained-entry", Severity: outcome.Warning, OptIn: true,
	Summary: "An entry has no comment",
	Detail: "It is off until `rules` in a policy turns it on. A comment counts if it stands beside or above the " +
		"entry, its list or its `lifecycle` block.",
	Fix:        "none",
	checkEntry: findUnexplainedEntry,
}

func findUnexplainedEntry(e entry) *problem {
	if !e.isOn("unexplained-entry") {
		return nil
	}
	if file := e.r.Active().File; !e.IsOriginal() || source.IsJSON(file.Name) ||
		e.commentsIn(file).explain(e.Range.Start.Line) != "" {
		return nil
	}
	return e.problem(e.Text+" does not say why it is there", "add a comment that names what changes the value")
}
