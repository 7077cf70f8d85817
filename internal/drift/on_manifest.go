package drift

import (
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
)

// judgeManifest decides on the changed fields of an object, which only the resource's list of fields can keep.
func (p *proposer) judgeManifest(d *decision) {
	for _, l := range d.leaves {
		d.left.Inner = append(d.left.Inner, l.inner)
	}
	d.left.Reason, d.left.Detail = outcome.ToldByProvider, *provider.PlanHooksOf(p.r).ExplainDrift(p.r, d.left.Inner)
	var rules []policy.Rule
	for _, preset := range p.presets {
		if preset.Routine || slices.Contains(p.Presets, preset.Name) {
			rules = append(rules, preset.Rules...)
		}
	}
	fields, routine := provider.FieldsAt(p.r, d.left.Inner, rules)
	if len(fields) == 0 || p.r.Module.Installed != nil {
		return
	}
	words := []string{"tfignore add --on-manifest -w -r", outcome.ShellWord(p.r.Address())}
	for _, field := range fields {
		words = append(words, "-e", outcome.ShellWord(field))
	}
	d.left.Command = strings.Join(append(words, outcome.ShellPath(p.r.Parts[0].File.Name)), " ")
	if p.OnManifest {
		d.fields, d.mayTake, d.take = fields, true, routine || p.AnyValue
		d.taken.Path, d.taken.Grounds, d.taken.Setting = strings.Join(fields, ", "), outcome.ChangedOutside, provider.For(p.r).Fields.Argument
	}
}

// proposeFields returns nil unless fields of a manifest are taken.
func (p *proposer) proposeFields() (*edit.Proposal, error) {
	for _, d := range p.decisions {
		if d.take && d.fields != nil {
			proposal, err := provider.For(p.r).Fields.Propose(p.r, outcome.Add, d.fields, p.Comment)
			if proposal != nil {
				d.change = proposal.Changes[0]
			}
			return proposal, err
		}
	}
	return nil, nil
}
