package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfignore/tfignore/internal/lists"
	"github.com/tfignore/tfignore/internal/outcome"
	"github.com/tfignore/tfignore/internal/planfile"
	"github.com/tfignore/tfignore/internal/provider"
	"github.com/tfignore/tfignore/schema"
)

// explainKey finds what else than an outsider or an edit makes a key differ.
func explainKey(l *Leaf) {
	of := l.Instance
	key, isKey := l.Path.FinalKey()
	if !isKey || l.InKeyedSet {
		return
	}
	parent := l.Path.Parent()
	switch {
	case l.Kind == AddedKey || l.Kind == Changed:
		l.Told = provider.ExplainCase(of.Resource, of.Instance, l.Path)
	case l.Kind == Edited && !planfile.IsPresent(of.At(l.Path).Live):
		l.Told = provider.ExplainIgnoredTag(of.Resource, l.Path, of.environ())
	}
	if !l.DeletesKey {
		return
	}
	// A key that the source spells out is never an outsider's, whatever the plan makes of it.
	if _, isSpelled := of.SuppliedKeys(parent).Values[key]; !isSpelled {
		return
	}
	l.Kind = Edited
	defaults := provider.DefaultsOf(of.Resource)
	for _, use := range defaults.Uses(of.Resource, of.ModuleScope(), parent) {
		if slices.Contains(movingFunctions, use.Function) {
			l.MovesBy, l.Told = use.Function+"()", &outcome.Remark{
				Text: fmt.Sprintf("%s is in %s, where %s() makes every key unknown to the plan", l.Path, defaults.Block,
					use.Function),
				Advice: "give " + defaults.Block + " only stable values, such as a date from a variable"}
		}
	}
}

// isRespelt reports whether a text that is no secret differs from the live one only in case or white space.
func isRespelt(of *Instance, path schema.Path) bool {
	v := of.At(path)
	live, planned := v.Live.Str, v.Planned.Str
	return live != "" && planned != "" && live != planned &&
		!planfile.IsMarked(of.PlannedMarks, path) && !planfile.IsMarked(of.LiveMarks, path) &&
		slices.EqualFunc(strings.Fields(live), strings.Fields(planned), strings.EqualFold)
}

// undoer blames the resource whose apply takes away an instance that is gone, or returns nil.
func undoer(of *Instance) *outcome.Remark {
	for owner, field := range provider.Owners(of.Plan.File, of.Instance) {
		rival, found := lists.Find(of.Plan.Instances, func(each *Instance) bool { return each.Instance == owner })
		if !found || rival.Resource == nil || rival.Resource.Load() != nil {
			continue
		}
		r := rival.Resource
		if node := r.Judge(field).Node; r.IsUnset(field) && node != nil && !node.Computed() && !IsIgnored(r, field) {
			command := outcome.Command{Name: "add", Write: true, Resource: r.Address(), Entry: field.String(),
				Paths: []string{r.Active().File.Name}}
			return &outcome.Remark{Advice: "to leave it to this resource: " + command.String(),
				Text: fmt.Sprintf(
					"is gone, and an apply of %s removes it from %s, so two of your own resources undo each other",
					owner.Address, field)}
		}
	}
	return nil
}
