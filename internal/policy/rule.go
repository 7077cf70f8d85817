// Package policy reads .tfignore.hcl and the presets, which share its language.
package policy

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfignore/tfignore/internal/parallel"
	"github.com/tfignore/tfignore/schema"
)

// Condition limits an entry to some configurations.
type Condition string

// The conditions.
const (
	Always    Condition = ""
	WhenSet   Condition = "set"
	WhenUnset Condition = "unset"
)

// Rule asks for entries on some resources. The command line's entries, a
// policy's blocks and a preset's blocks all become rules.
type Rule struct {
	// Label names the entry, preset or policy block in messages.
	Label string
	// At is where a policy file states the rule.
	At hcl.Range
	// Preset is the preset that the rule comes from, if any.
	Preset  string
	Entries []schema.Pattern
	// A resource must pass every selector.
	Selectors []Selector
	Files     Files
	// Modules are globs for the installed modules that the rule also covers.
	Modules    []string
	Comment    string
	When       Condition
	Narrow     bool
	OnProvider bool
	// MachineWritten marks keys that people never put in a configuration.
	MachineWritten bool
}

// Selects reports whether the rule covers a resource in some module.
func (r Rule) Selects(resourceType, name string) bool {
	return !slices.ContainsFunc(r.Selectors, func(s Selector) bool { return !s.Selects(resourceType, name) })
}

// Selector picks resources by globs. Types and Resources both have to match,
// unless empty.
type Selector struct {
	Types []string
	// Resources holds type.name for any module, or module.NAME.type.name for the
	// installed module of that call alone.
	Resources []string
	Except    []string // a type, or as in Resources
}

// IsSet reports whether the selector names what it wants.
func (s Selector) IsSet() bool { return len(s.Types)+len(s.Resources) > 0 }

// Selects reports whether a resource passes in some module.
func (s Selector) Selects(resourceType, name string) bool {
	return s.selects(resourceType, name, func(string) bool { return true }, func(string) bool { return false })
}

// SelectsIn reports whether a resource passes in the installed module that some
// calls lead to or, with no calls, in the user's own code.
func (s Selector) SelectsIn(calls []string, resourceType, name string) bool {
	reached := func(glob string) bool {
		return slices.ContainsFunc(calls, func(call string) bool { return match(glob, call) })
	}
	return s.selects(resourceType, name, reached, reached)
}

func (s Selector) selects(resourceType, name string, included, excepted func(callGlob string) bool) bool {
	if len(s.Types) > 0 && !matchAny(s.Types, resourceType) {
		return false
	}
	if len(s.Resources)+len(s.Except) == 0 {
		return true
	}
	matches := func(globs []string, text string, reached func(string) bool) bool {
		return slices.ContainsFunc(globs, func(glob string) bool {
			call, resource := SplitAddress(glob)
			return (call == "" || reached(call)) && match(resource, text)
		})
	}
	address := resourceType + "." + name
	return (len(s.Resources) == 0 || matches(s.Resources, address, included)) &&
		!matches(s.Except, address, excepted) && !matches(s.Except, resourceType, excepted)
}

// SplitAddress cuts module.app.module.db.type.name into app.db and type.name.
func SplitAddress(address string) (call, resource string) {
	for strings.HasPrefix(address, "module.") {
		var name string
		name, address, _ = strings.Cut(strings.TrimPrefix(address, "module."), ".")
		call += "." + name
	}
	return strings.TrimPrefix(call, "."), address
}

// NamesType reports whether the selector names a resource's type without a glob.
func (s Selector) NamesType(resourceType string) bool {
	return slices.Contains(s.Types, resourceType) ||
		slices.ContainsFunc(s.Resources, func(glob string) bool {
			_, resource := SplitAddress(glob)
			return strings.HasPrefix(resource, resourceType+".")
		})
}

func matchAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return match(glob, name) })
}

func match(glob, name string) bool {
	matched, _ := path.Match(glob, name) // CheckGlob has seen it
	return matched
}

// MatchCall reports whether a glob selects a module call such as "app.db", or
// a call above it. The glob may be spelled app.db or module.app.module.db.
func MatchCall(globs []string, call string) bool {
	names := strings.Split(call, ".")
	for i := range names {
		if matchAny(globs, strings.Join(names[:i+1], ".")) ||
			matchAny(globs, "module."+strings.Join(names[:i+1], ".module.")) {
			return true
		}
	}
	return false
}

// MayMatchBelow reports whether a glob may select a call inside a module whose
// source is not at hand.
func MayMatchBelow(glob, call string) bool {
	if below, rest := SplitAddress(glob); rest == "" {
		glob = below
	}
	fixed := fixedStart(glob)
	return strings.HasPrefix(fixed, call+".") || fixed != glob && strings.HasPrefix(call+".", fixed)
}

// fixedStart returns what comes before a glob's first wildcard.
func fixedStart(glob string) string { return glob[:strings.IndexAny(glob+"*", "*?")] }

// CheckGlob rejects a glob for types, resources or modules that cannot match.
func CheckGlob(glob string) error {
	switch {
	case glob == "":
		return errors.New("a glob cannot be empty")
	case strings.ContainsAny(glob, `[]\`):
		return fmt.Errorf("%s: all instances share one source block, so leave out the [key]; globs have * and ?", glob)
	case strings.ContainsAny(glob, ", "):
		return fmt.Errorf("%s: give each glob on its own, without commas or spaces", glob)
	}
	return nil
}

// CheckTypeGlob is CheckGlob for a resource type.
func CheckTypeGlob(glob string) error {
	if strings.Contains(glob, ".") {
		return fmt.Errorf("%s is not a type; type.name selects a resource (-r, or resources in a policy)", glob)
	}
	return CheckGlob(glob)
}

// CheckResourceGlob is CheckGlob for type.name, which may follow module.NAME.
func CheckResourceGlob(glob string) error {
	switch _, resource := SplitAddress(glob); {
	case resource == "" && glob != "":
		return fmt.Errorf(
			"%s is a module; select one of your own by its directory, and an installed one with --modules", glob)
	case !strings.ContainsAny(resource, ".*"):
		return fmt.Errorf("%s is not type.name; for every resource of a type, write %s.*", glob, glob)
	}
	return CheckGlob(glob)
}

// Word returns text that a file must contain for the rule to apply in it.
func (r Rule) Word() string {
	if r.OnProvider {
		return "provider"
	}
	for _, selector := range r.Selectors {
		if len(selector.Types) == 0 {
			continue
		}
		prefix := fixedStart(selector.Types[0])
		for _, glob := range selector.Types {
			for !strings.HasPrefix(glob, prefix) {
				prefix = prefix[:len(prefix)-1]
			}
		}
		if prefix != "" {
			return prefix
		}
	}
	return "resource"
}

// IsTyped reports whether the rule is an entry from the command line.
func (r Rule) IsTyped() bool { return r.Preset == "" && r.At.Filename == "" }

// AsksFor reports whether the rule has an entry for exactly this path of a resource.
func (r Rule) AsksFor(resourceType, name string, entry schema.Path) bool {
	return !r.OnProvider && r.Selects(resourceType, name) &&
		slices.ContainsFunc(r.Entries, func(p schema.Pattern) bool { return p.Match(entry) })
}

var instanceKey = parallel.Regexp(`\[(\d+|"(\\.|[^"\\])*")\]`)

// WithoutKeys turns the address of an instance, as a plan prints it, into that of its block.
func WithoutKeys(address string) string {
	if !strings.Contains(address, "[") {
		return address
	}
	return instanceKey().ReplaceAllString(address, "")
}
