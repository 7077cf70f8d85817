package policy

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfignore/tfignore/schema"
)

// Ban is a forbid block: entries that some resources must not have.
type Ban struct {
	Label string
	At    hcl.Range
	// Entries may hold the keyword all, and keys with *.
	Entries  []schema.Pattern
	Selector Selector
	Files    Files
	Reason   string
	// Modules are globs for the installed modules whose own entries are checked and lifted too.
	Modules []string
}

// Word returns text that a file must contain for the ban to apply in it.
func (b Ban) Word() string { return Rule{Selectors: []Selector{b.Selector}}.Word() }

func (d *decoder) ban(block *hclsyntax.Block) Ban {
	body := block.Body
	d.allow(body, []string{"entries", "types", "resources", "except", "paths", "except_paths", "modules",
		"reason"}, nil)
	ban := Ban{Label: block.Labels[0], At: block.DefRange(), Reason: d.text(body, "reason", nil),
		Modules: d.texts(body, "modules", CheckGlob),
		Entries: d.entries(body, func(schema.Pattern) error { return nil })}
	ban.Selector, ban.Files = d.selection(body)
	if len(ban.Entries) == 0 {
		d.fail(ban.At, "this block forbids nothing; give it entries = [ … ]")
	}
	return ban
}

// SpellsOrHolds reports whether a path is a spelling of the pattern, or of one of its
// parents. It needs no schema. With anyElement, a position passes for any element's name.
func SpellsOrHolds(path schema.Path, pattern schema.Pattern, anyElement bool) bool {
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
			if want.Kind == schema.IndexStep || !matchKey(want.Name, have.Name) {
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

// matchKey lets * stand for any text, slashes included.
func matchKey(glob, key string) bool {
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
