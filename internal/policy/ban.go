package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/source"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/schema"
)

// Ban is a forbid block: entries that some resources must not have. In the installed modules that it names, their
// own entries are checked and lifted too.
type Ban struct {
	Block
	// Entries may hold the keyword all, and keys with *.
	Entries []schema.Pattern
	Reason  string
}

func (d *decoder) ban(block Block, body *hclsyntax.Body) Ban {
	ban := Ban{block, d.entries(body, nil), d.text(body, "reason", nil)}
	if len(ban.Entries) == 0 {
		d.fail(ban.At, "this block forbids nothing; give it entries = [ … ]")
	}
	return ban
}

// Breach is a forbid block that an entry goes against.
type Breach struct {
	Ban   Ban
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
	return "name the resource in except, in the block at " + source.FileAndLine(b.Ban.At)
}

// Breaches returns those of a loaded resource's bans that an entry goes against. What
// counts is what the entry really ignores, which may be more than it says, or nothing.
func Breaches(bans []Ban, r *config.Resource, entry schema.Path) (found []Breach) {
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
		if listed, ok := lists.Find(ban.Entries, func(p schema.Pattern) bool { return isOrCovers(r, ignores, p) }); ok {
			found = append(found, Breach{ban, entry, listed})
		}
	}
	return found
}

// isOrCovers also counts a field that the resource does not set, since it can drift too.
func isOrCovers(r *config.Resource, ignores schema.Path, listed schema.Pattern) bool {
	switch {
	case len(listed.Names()) == 0 || listed.Match(ignores):
		return listed.Match(ignores)
	case len(ignores) > 0 && !IsAnyDepth(listed) && ignores[0].Name != listed.Names()[0]:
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
	if node := r.Verdict(ignores).Node; node != nil && IsAnyDepth(listed) {
		if _, problem := node.Resolve(listed); problem == nil || problem.Cause != schema.NoField {
			return true
		}
	}
	// Where the source does not tell which element has a name, any of them may.
	var problem *schema.Problem
	isPlaced := err == nil || errors.As(err, &problem) && problem.Cause == schema.NotWritten
	return spellsOrHolds(ignores, listed, !isPlaced)
}

// spellsOrHolds reports whether a path is a spelling of the pattern, or of one of its
// parents. It needs no schema. With anyElement, a position passes for any element's name.
func spellsOrHolds(path schema.Path, pattern schema.Pattern, anyElement bool) bool {
	steps, _ := pattern.Literal()
	if !IsAnyDepth(pattern) {
		return leadsTo(path, steps, anyElement)
	}
	for start, step := range path {
		if step.Kind == schema.AttrStep && leadsTo(path[start:], steps, anyElement) {
			return true
		}
	}
	return false
}

// IsAnyDepth reports whether a pattern starts with **.
func IsAnyDepth(pattern schema.Pattern) bool { return strings.HasPrefix(pattern.String(), "**.") }

func leadsTo(path, steps schema.Path, anyElement bool) bool {
	for _, have := range path {
		if len(steps) == 0 {
			return false
		}
		switch want := steps[0]; {
		case !slices.Contains([]schema.StepKind{schema.AttrStep, schema.IndexStep, schema.KeyStep}, want.Kind):
			// [*] stands for any position or key.
		case have.Kind != schema.IndexStep:
			if want.Kind == schema.IndexStep || !MatchKey(want.Name, have.Name) {
				return false
			}
		case want.Kind == schema.AttrStep:
			continue // The position was left out.
		case want.Kind == schema.KeyStep && !anyElement, want.Kind == schema.IndexStep && want.Index != have.Index:
			return false
		}
		steps = steps[1:]
	}
	return true
}

// MatchKey reports whether a map's key matches a glob in which * stands for any text, slashes included.
func MatchKey(glob, key string) bool {
	parts := strings.Split(glob, "*")
	rest, ok := strings.CutPrefix(key, parts[0])
	if !ok || len(parts) == 1 {
		return glob == key
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}
