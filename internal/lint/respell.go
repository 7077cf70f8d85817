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
	p.fix = &fix{Fix: outcome.Fix{Description: "write " + text, Safe: grade == safeFix}, position: e.position, paths: paths}
	return p
}

// flatKey reads a quoted entry as Terraform 0.11 did, where all that follows a
// map's name is one key, as in "tags.kubernetes.io/cluster".
func (e entry) flatKey() (schema.Path, bool) {
	text := strings.Trim(e.Text, `"`)
	if !e.Legacy || text == e.Text || strings.ContainsAny(text, `[\%#*$`) {
		return nil, false
	}
	words := strings.Split(text, ".")
	for i := 1; i < len(words); i++ {
		pattern, err := schema.ParsePattern(strings.Join(words[:i], "."))
		if err != nil {
			break
		}
		resolution, _, err := provider.Resolve(e.r, pattern)
		if err != nil || len(resolution.Paths) != 1 {
			break
		}
		if node := e.r.Judge(resolution.Paths[0]).Node; node != nil && node.Kind == schema.Map && node.Elem.Kind == schema.Primitive {
			return resolution.Paths[0].Key(strings.Join(words[i:], ".")), true
		}
	}
	return nil, false
}

// intent reads a wrong entry as its author may have meant it.
func (e entry) intent() (schema.Pattern, bool) {
	path := e.Path
	switch {
	case e.Invalid != "":
		// 0.11 counted a map's keys as .% and a list's elements as .#
		text := strings.TrimSuffix(strings.TrimSuffix(e.bare(), ".%"), ".#")
		pattern, err := schema.ParsePattern(text)
		return pattern, err == nil && len(pattern.Names()) > 0
	case len(path) > 1 && path[0].Name == "self":
		path = path[1:]
	case len(path) > 2 && path[0].Name == e.r.Type && path[1].Name == e.r.Name:
		path = path[2:]
	}
	return path.Pattern(), path[0].Kind == schema.AttrStep
}

// withRespelling adds the right spelling as a fix, or the reason that there is none.
func (e entry) withRespelling(p *problem) *problem {
	if path, ok := e.flatKey(); ok {
		return e.withFix(p, unsafeFix, path)
	}
	pattern, ok := e.intent()
	if !ok {
		return p
	}
	resolution, _, err := provider.Resolve(e.r, pattern)
	var unresolved *schema.Problem
	switch {
	case err == nil:
		return e.withFix(p, unsafeFix, resolution.Paths...)
	case strings.Contains(strings.Join(pattern.Names(), ""), "*"):
		used, _ := e.r.Provider()
		p.Advice = provider.GlobAdvice(pattern, used.Source)
	case errors.As(err, &unresolved) && unresolved.Cause == schema.ProviderOnly:
		p.Advice = unresolved.Error() + "; remove the entry"
	case unresolved != nil:
		if p.Advice = unresolved.Advice; p.Advice == "" && e.class != rejected {
			p.Advice = unresolved.Error()
		}
	}
	return p
}
