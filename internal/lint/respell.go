package lint

import (
	"errors"
	"strconv"
	"strings"

	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/internal/source"
	"github.com/tfignore/tfignore/schema"
)

// fixed gives a problem the fix that writes paths in the entry's place.
func (j judge) fixed(p entryProblem, safe bool, paths ...schema.Path) entryProblem {
	texts := make([]string, len(paths))
	for i, path := range paths {
		if texts[i] = path.String(); source.IsJSON(p.block.File.Name) {
			texts[i] = strconv.Quote(texts[i])
		}
	}
	text := strings.Join(texts, ", ")
	switch {
	case len(paths[0]) == 0 && j.inList:
		text += ", without brackets"
	case len(paths[0]) > 0 && !j.inList:
		text = "[" + text + "]"
	}
	p.replacement, p.fix = paths, &outcome.Fix{Description: "write " + text, Safe: safe}
	return p
}

// flatKey reads a quoted entry as Terraform 0.11 did, where all that follows a
// map's name is one key, as in "tags.kubernetes.io/cluster".
func (j judge) flatKey() (schema.Path, bool) {
	text := strings.Trim(j.entry.Text, `"`)
	if !j.entry.Legacy || text == j.entry.Text || strings.ContainsAny(text, `[\%#*$`) {
		return nil, false
	}
	words := strings.Split(text, ".")
	for i := 1; i < len(words); i++ {
		pattern, err := schema.ParsePattern(strings.Join(words[:i], "."))
		if err != nil {
			break
		}
		resolution, _, err := provider.Resolve(j.r, pattern)
		if err != nil || len(resolution.Paths) != 1 {
			break
		}
		if node := j.r.Read(resolution.Paths[0]).Node; node != nil && node.Kind == schema.Map && node.Elem.Kind == schema.Primitive {
			return resolution.Paths[0].Key(strings.Join(words[i:], ".")), true
		}
	}
	return nil, false
}

// intent reads a wrong entry as its author may have meant it.
func (j judge) intent() (schema.Pattern, bool) {
	path := j.entry.Path
	switch {
	case j.entry.Invalid != "":
		// 0.11 counted a map's keys as .% and a list's elements as .#
		text := strings.TrimSuffix(strings.TrimSuffix(strings.Trim(j.entry.Text, `"()`), ".%"), ".#")
		pattern, err := schema.ParsePattern(text)
		return pattern, err == nil && len(pattern.Names()) > 0
	case len(path) > 1 && path[0].Name == "self":
		path = path[1:]
	case len(path) > 2 && path[0].Name == j.r.Type && path[1].Name == j.r.Name:
		path = path[2:]
	}
	return path.Pattern(), path[0].Kind == schema.AttrStep
}

// respelt adds the right spelling as a fix, or the reason that there is none.
func (j judge) respelt(p entryProblem) entryProblem {
	if path, ok := j.flatKey(); ok {
		return j.fixed(p, false, path)
	}
	pattern, ok := j.intent()
	if !ok {
		return p
	}
	resolution, _, err := provider.Resolve(j.r, pattern)
	var unresolved *schema.Problem
	switch {
	case err == nil:
		return j.fixed(p, false, resolution.Paths...)
	case strings.Contains(strings.Join(pattern.Names(), ""), "*"):
		used, _ := j.r.Provider()
		p.advice = provider.GlobAdvice(pattern, used.Source)
	case errors.As(err, &unresolved) && unresolved.Cause == schema.ProviderOnly:
		p.advice = unresolved.Error() + "; remove the entry"
	case unresolved != nil:
		if p.advice = unresolved.Advice; p.advice == "" && p.rule != invalidEntry {
			p.advice = unresolved.Error()
		}
	}
	return p
}
