package workspace

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/policy"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// Breach is a forbid block that an entry goes against.
type Breach struct {
	Ban   policy.Ban
	entry schema.Path
	// listed is the block's entry that this one is or covers.
	listed schema.Pattern
}

func (b Breach) String() string {
	text := fmt.Sprintf("the policy %s forbids %s", source.Quote(b.Ban.Label), b.entry)
	if len(b.listed.Names()) > 0 && !b.listed.Match(b.entry) {
		text += ", which covers " + b.listed.String()
	}
	if b.Ban.Reason != "" {
		text += ": " + b.Ban.Reason
	}
	return text
}

// WayOut says how to lift the ban for one resource.
func (b Breach) WayOut() string {
	return fmt.Sprintf("name the resource in except, in the block at %s:%d", b.Ban.At.Filename, b.Ban.At.Start.Line)
}

// BansOn returns the forbid blocks that select a resource.
func (m *Module) BansOn(r *config.Resource) (bans []policy.Ban) {
	for _, ban := range m.policy.Bans {
		if ban.Selector.SelectsIn(m.Installed.CallPaths(), r.Type, r.Name) && m.IsIn(ban.Files, r.Parts[0].File) {
			bans = append(bans, ban)
		}
	}
	return bans
}

// CheckedBansOn leaves out of BansOn those that do not ask about an installed module's own entries.
func (m *Module) CheckedBansOn(r *config.Resource) []policy.Ban {
	return slices.DeleteFunc(m.BansOn(r), func(ban policy.Ban) bool { return !m.isOwnOrIn(ban.Modules) })
}

// Forbids returns an *outcome.Refusal if the policy forbids an entry on a loaded
// resource, and otherwise nil. The empty path is the keyword all.
func (m *Module) Forbids(r *config.Resource, entry schema.Path) error {
	if found := Breaches(m.BansOn(r), r, entry); found != nil {
		return outcome.Refuse(found[0].String(), "if the entry is right after all, "+found[0].WayOut())
	}
	return nil
}

// Breaches returns those of a loaded resource's bans that an entry goes against. What
// counts is what the entry really ignores, which may be more than it says, or nothing.
func Breaches(bans []policy.Ban, r *config.Resource, entry schema.Path) (found []Breach) {
	if len(bans) == 0 {
		return nil
	}
	ignores := entry
	if verdict := r.Verdict(entry); verdict.Works() {
		ignores = verdict.Ignores
	} else if verdict.Fault == schema.NoEffect {
		return nil
	}
	// The only element of a block is as much as the block.
	if last := len(ignores) - 1; last > 0 && ignores[last].Kind == schema.IndexStep {
		if parent := r.Verdict(ignores[:last]).Node; parent != nil && parent.Single() {
			ignores = ignores[:last]
		}
	}
	for _, ban := range bans {
		if i := slices.IndexFunc(ban.Entries, func(listed schema.Pattern) bool { return isOrCovers(r, ignores, listed) }); i >= 0 {
			found = append(found, Breach{ban, entry, ban.Entries[i]})
		}
	}
	return found
}

// isOrCovers also counts a field that the resource does not set, since it can drift too.
func isOrCovers(r *config.Resource, ignores schema.Path, listed schema.Pattern) bool {
	switch {
	case len(listed.Names()) == 0 || listed.Match(ignores):
		return listed.Match(ignores)
	case len(ignores) > 0 && !policy.IsAnyDepth(listed) && ignores[0].Name != listed.Names()[0]:
		return false
	case r.Lacks(listed) != nil:
		return false
	case len(ignores) == 0:
		return true
	}
	resolution, err := r.Resolve(listed)
	if slices.ContainsFunc(resolution.Paths, ignores.Covers) {
		return true
	}
	if node := r.Verdict(ignores).Node; node != nil && policy.IsAnyDepth(listed) {
		if _, problem := node.Resolve(listed); problem == nil || problem.Cause != schema.NoField {
			return true
		}
	}
	// Where the source does not tell which element has a name, any of them may.
	var problem *schema.Problem
	isPlaced := err == nil || errors.As(err, &problem) && problem.Cause == schema.NotWritten
	return policy.SpellsOrHolds(ignores, listed, !isPlaced)
}

// checkAllowed refuses a proposal that would write a forbidden entry. One that is there
// already does not stand in the way of other edits.
func (m *Module) checkAllowed(p *edit.Proposal) error {
	if p == nil || p.List == nil || len(m.policy.Bans) == 0 {
		return nil
	}
	for _, entry := range p.List.Entries() {
		if entry.IsOriginal() || entry.Invalid != "" {
			continue
		}
		if err := m.Forbids(p.Resource, entry.Path); err != nil {
			return err
		}
	}
	return nil
}
