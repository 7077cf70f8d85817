package lint

import (
	"slices"

	"github.com/tfignore/tfignore/internal/config"
	"github.com/tfignore/tfignore/internal/edit"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/internal/workspace"
	"github.com/tfignore/tfignore/schema"
)

// ListJudged is List, and also says what each entry covers. A policy or a comment that silences a rule changes
// nothing here, since the entry still does nothing.
func ListJudged(m *workspace.Module) edit.Draft {
	c, _ := Options{}.newChecker(m) // The list reports the files that do not parse.
	draft := inventory(m, c.judgeEntries)
	if slices.ContainsFunc(draft.Entries, func(e outcome.Entry) bool { return e.Setting != "" }) {
		problems, _ := noEffectSetting.checkModule(c)
		for _, p := range problems {
			markIdle(draft.Entries, p.of(noEffectSetting))
		}
	}
	return draft
}

// judgeEntries takes the entries of a loaded resource, in the order of its list.
func (c *checker) judgeEntries(r *config.Resource, listed []outcome.Entry) (out outcome.Outcome, err error) {
	s := &subject{checker: c, r: r, linted: true, list: r.Active().List()}
	if out, err = s.load(); err != nil {
		return out, err
	}
	problems := s.inspect()
	for i := range listed {
		if listed[i].Covers = outcome.CoversUnknown; i < len(s.entries) {
			listed[i].Covers = s.entries[i].covers()
		}
	}
	for _, p := range problems {
		if slices.Contains([]*Rule{noEffect, invalidEntry, redundantEntry, computedOnly, manifestEntry}, p.rule) {
			markIdle(listed, p)
		}
	}
	return out, nil
}

func markIdle(listed []outcome.Entry, p problem) {
	for i, e := range listed {
		if e.Place == outcome.At(p.at, e.Resource) && e.Rule == "" {
			listed[i].Covers, listed[i].Rule = outcome.CoversNothing, p.rule.Name
		}
	}
}

// covers says whether the configuration sets a value under an entry that works.
func (e entry) covers() outcome.Coverage {
	path := e.Ignores
	if e.class == unproven || e.Node == nil && len(path) == 0 {
		path = e.Path
	}
	isSet, isKnown := false, true
	expr, isUnset := e.r.Written(path)
	switch key, isKey := path.FinalKey(); {
	case isKey:
		keys := e.resolver.Keys.At(e.r, path[:len(path)-1])
		_, isSet = keys.Values[key]
		isKnown = keys.Complete
	case isUnset:
	case expr != nil:
		isSet = !source.IsUnset(expr)
	default:
		isSet, isKnown = isWrittenOut(e.r, path), false
	}
	switch {
	case isSet:
		return outcome.CoversConfigured
	case isKnown:
		return outcome.CoversUnset
	}
	return outcome.CoversUnknown
}

// isWrittenOut takes a path that may be set and that ends at no expression. That is a block, unless it lies in an
// argument or a dynamic block, or no schema tells.
func isWrittenOut(r *config.Resource, path schema.Path) bool {
	if len(path) == 0 {
		return true
	}
	if _, err := r.Fitting(); err != nil {
		return len(path) == 1 && r.Argument(path[0].Name) != nil
	}
	for end := 1; end < len(path); end++ {
		if expr, _ := r.Written(path[:end]); expr != nil || r.Mentions("dynamic") {
			return false
		}
	}
	return true
}
