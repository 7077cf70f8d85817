package lint

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"

	"github.com/tfignore/tfignore/internal/mend"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// safety says whether a fix can change a plan.
type safety int

const (
	safeFix safety = iota
	unsafeFix
)

// withFix gives a problem the fix that writes paths in the entry's place.
func (e entry) withFix(p *problem, grade safety, paths ...schema.Path) *problem {
	texts := make([]string, len(paths))
	for i, path := range paths {
		if texts[i] = path.String(); source.IsJSON(p.block.File.Name) {
			texts[i] = strconv.Quote(texts[i])
		}
	}
	text := strings.Join(texts, ", ")
	switch {
	case len(paths[0]) == 0 && e.list.IsLiteral():
		text += ", without brackets"
	case len(paths[0]) > 0 && !e.list.IsLiteral():
		text = "[" + text + "]"
	}
	p.fix = &fix{Fix: outcome.Fix{Description: "write " + text, Safe: grade == safeFix}, position: e.position,
		paths: paths}
	return p
}

// withRemoval gives a problem the fix that takes the entry out.
func (e entry) withRemoval(p *problem, grade safety) *problem {
	if mend.LeavesAllowance(e.r, e.Entry) {
		p.Advice = "remove it together with its " + policy.AllowWord +
			" comment, which would otherwise silence the next entry"
	} else {
		p.fix = &fix{Fix: outcome.Fix{Description: "remove the entry", Safe: grade == safeFix}, position: e.position}
	}
	return p
}

// withRespelling adds the right spelling as a fix, or the reason that there is none.
func (e entry) withRespelling(p *problem) *problem {
	paths, err := mend.Respell(e.resolver.Keys, e.r, e.Entry)
	intent := mend.Intent(e.r, e.Entry)
	pattern, _ := schema.ParsePattern(intent)
	var unresolved *schema.Problem
	var refusal *outcome.Refusal
	switch {
	case err == nil:
		return e.withFix(p, unsafeFix, paths...)
	case errors.Is(err, mend.ErrCount):
		return e.withoutCount(p, intent[:len(intent)-len(".%")])
	case strings.Contains(strings.Join(pattern.Names(), ""), "*"):
		used, _ := e.r.Provider()
		p.Advice = provider.GlobAdvice(pattern, used.Source)
	case errors.As(err, &unresolved) && unresolved.Cause == schema.ProviderOnly:
		p.Advice = unresolved.Error() + "; remove the entry"
	case errors.As(err, &refusal):
		p.Advice = strings.TrimSuffix(refusal.Text+"; "+refusal.Advice, "; ")
	case unresolved != nil:
		if p.Advice = unresolved.Advice; p.Advice == "" && e.class != rejected {
			p.Advice = unresolved.Error()
		}
	}
	return p
}

// withoutCount mends "tags.%", which Terraform 0.11 needed beside the entry for a
// key. To write tags in its place would ignore every key.
func (e entry) withoutCount(p *problem, parent string) *problem {
	p.Advice = "Terraform 0.11 counted the elements there; name each one that others set instead"
	namesElement := func(other entry) bool {
		intent := mend.Intent(e.r, other.Entry)
		return other.position != e.position &&
			(strings.HasPrefix(intent, parent+".") || strings.HasPrefix(intent, parent+"["))
	}
	if slices.ContainsFunc(e.entries, namesElement) {
		p.Advice = ""
		return e.withRemoval(p, unsafeFix)
	}
	return p
}

// Each preview edits and parses the whole block, so a long list would cost its square.
const maxPreviews = 20

// withEdits gives each fix the edits that make it on the list as it stands.
func (s *subject) withEdits(problems []problem) []problem {
	previews := 0
	for _, p := range problems {
		if !s.Previews || previews == maxPreviews {
			break
		}
		if p.fix == nil || !s.shows(p) {
			continue
		}
		proposal := edit.To(s.r)
		if proposal.List = p.fix.list; proposal.List == nil {
			proposal.List = s.list.Clone()
			proposal.List.Replace(p.fix.position, p.fix.paths, "")
		}
		p.fix.Edits = s.module.Preview(proposal)
		previews++
	}
	return problems
}

// settingEdits returns the edits that add one setting to a provider block.
func (c *checker) settingEdits(block *config.ProviderBlock, setting provider.Setting) []outcome.Edit {
	if !c.Previews {
		return nil
	}
	proposal, err := provider.ProposeSettings(block, []provider.Setting{setting}, outcome.Add)
	if err != nil {
		return nil // --fix says why
	}
	return c.module.Preview(proposal)
}
