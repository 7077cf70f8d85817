package lint

import (
	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/rewrite"
	"github.com/tfignore/tfignore/schema"
)

// Explain says what an entry in a loaded resource's list hides, as the rules judge it.
func Explain(m *workspace.Module, r *config.Resource, written rewrite.Entry) string {
	c := &checker{module: m, resolver: mend.NewResolver(m)}
	e := entry{subject: &subject{checker: c, r: r, list: r.List()}, Entry: written}
	class, hidden := e.classify(), e.Ignores.String()
	if len(e.Ignores) == 0 {
		hidden = "any argument"
	} else if e.Node != nil && e.Node.Kind != schema.Primitive {
		hidden += ", and to all inside it"
	}
	hides := "This entry hides every change to " + hidden +
		". Once the object exists, outside changes stay, and your own edits are not applied."
	switch {
	case class == rejected:
		return "Terraform rejects this entry: " + e.Reason + "."
	case class == unproven:
		return "What this entry hides is not known, since " + e.Candidate.String() + " may not be the version in use."
	case class == inert:
		return "This entry hides nothing: " + e.Reason + "."
	case class == readOnly:
		return "This entry hides nothing: only the provider sets " + e.Ignores.String() + "."
	case class == harmful:
		return "This entry does not work as it seems: " + e.drawback.Text + "."
	case class == tooBroad:
		return hides + " That is more than it names: " + e.Reason + "."
	case e.Candidate.Node == nil && len(e.Ignores) > 0:
		return hides + " No schema at hand confirms its spelling."
	}
	return hides
}
